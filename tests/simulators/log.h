// What a simulated device was asked to do: one line for each kernel or transfer.
#pragma once

#include <mutex>
#include <string>

namespace simdev {

inline std::mutex log_mutex;
inline std::string log_text;
inline bool is_logging = false;

inline void Log(const std::string& name, const std::string& dtype) {
  std::lock_guard guard(log_mutex);
  if (is_logging) log_text += name + " " + dtype + "\n";
}

}  // namespace simdev

extern "C" void simdev_start_log() {
  std::lock_guard guard(simdev::log_mutex);
  simdev::log_text.clear();
  simdev::is_logging = true;
}

extern "C" const char* simdev_end_log() {
  std::lock_guard guard(simdev::log_mutex);
  simdev::is_logging = false;
  return simdev::log_text.c_str();
}
