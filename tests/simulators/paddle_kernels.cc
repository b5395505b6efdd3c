// Logs the kernels that Paddle picks for a device, forward and backward. Paddle has no hook for
// that, so this library is loaded first, and stands in front of KernelFactory's own method.
#include <dlfcn.h>

#include <cstdint>

#include "log.h"

#define SELECT_KERNEL                                                                            \
  "_ZNK3phi13KernelFactory24SelectKernelOrThrowErrorERKNSt7__cxx1112basic_stringIcSt11char_trait" \
  "sIcESaIcEEERKNS_9KernelKeyEb"

// As in paddle/phi/core/kernel_factory.h, which cannot be included before Paddle is loaded.
struct Key {
  uint8_t backend;
  int layout, dtype;
};
struct Choice {
  const void* kernel;
  bool falls_back, is_strided;
};
constexpr uint8_t kLastHostBackend = 2;

Choice Select(const void* factory, const std::string& name, const Key& key,
              bool strided) asm(SELECT_KERNEL);

Choice Select(const void* factory, const std::string& name, const Key& key, bool strided) {
  static const auto own = reinterpret_cast<decltype(&Select)>(
      dlsym(dlopen("libphi_core.so", RTLD_LAZY | RTLD_NOLOAD), SELECT_KERNEL));
  const Choice choice = own(factory, name, key, strided);
  if (key.backend > kLastHostBackend) simdev::Log(name, std::to_string(key.dtype));
  return choice;
}
