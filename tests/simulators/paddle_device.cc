// A CustomDevice plugin for Paddle. Paddle's own caching allocator sits on top of it, and its CPU
// kernels do the computing. Nothing is asynchronous.
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "paddle/phi/backends/device_ext.h"

namespace {

constexpr size_t kDevices = 2;
constexpr size_t kCapacity = size_t{256} << 20;
constexpr size_t kAlignment = 256;

std::array<std::atomic<size_t>, kDevices> bytes_held, wait_count;
thread_local int current_index = 0;

template <class... Arguments>
C_Status Succeed(Arguments...) {
  return C_SUCCESS;
}

template <class Handle>
C_Status NewHandle(C_Device, Handle* handle) {
  *handle = reinterpret_cast<Handle>(new char);
  return C_SUCCESS;
}

template <class Handle>
C_Status DeleteHandle(C_Device, Handle handle) {
  delete reinterpret_cast<char*>(handle);
  return C_SUCCESS;
}

// A full device answers with a null pointer and success, which starts Paddle's own recovery.
C_Status Allocate(C_Device device, void** memory, size_t size) {
  *memory = nullptr;
  if (bytes_held[device->id] + size <= kCapacity && posix_memalign(memory, kAlignment, size) == 0) {
    bytes_held[device->id] += size;
  }
  return C_SUCCESS;
}

C_Status Release(C_Device device, void* memory, size_t size) {
  std::free(memory);
  bytes_held[device->id] -= size;
  return C_SUCCESS;
}

C_Status Copy(C_Device, void* target, const void* source, size_t size) {
  std::memcpy(target, source, size);
  return C_SUCCESS;
}

C_Status CopyOnStream(C_Device device, C_Stream, void* target, const void* source, size_t size) {
  return Copy(device, target, source, size);
}

void DescribeDevices(C_DeviceInterface& api) {
  api.initialize = api.finalize = Succeed;
  api.init_device = api.deinit_device = Succeed;
  api.get_device_count = [](size_t* count) { return Succeed(*count = kDevices); };
  api.get_device_list = [](size_t* ids) {
    for (size_t id = 0; id < kDevices; ++id) ids[id] = id;
    return C_SUCCESS;
  };
  api.get_device = [](C_Device device) { return Succeed(device->id = current_index); };
  api.set_device = [](C_Device device) { return Succeed(current_index = device->id); };
  api.synchronize_device = [](C_Device device) { return Succeed(++wait_count[device->id]); };
}

void DescribeQueues(C_DeviceInterface& api) {
  api.create_stream = NewHandle;
  api.destroy_stream = DeleteHandle;
  api.create_event = NewHandle;
  api.destroy_event = DeleteHandle;
  api.query_stream = api.synchronize_stream = Succeed;
  api.query_event = api.synchronize_event = Succeed;
  api.record_event = api.stream_wait_event = Succeed;
}

void DescribeMemory(C_DeviceInterface& api) {
  api.device_memory_allocate = Allocate;
  api.device_memory_deallocate = Release;
  api.device_memory_set = [](C_Device, void* memory, unsigned char value, size_t size) {
    return Succeed(std::memset(memory, value, size));
  };
  api.memory_copy_h2d = api.memory_copy_d2h = api.memory_copy_d2d = Copy;
  api.async_memory_copy_h2d = api.async_memory_copy_d2h = api.async_memory_copy_d2d = CopyOnStream;
  api.device_min_chunk_size = [](C_Device, size_t* size) { return Succeed(*size = kAlignment); };
  api.device_memory_stats = [](C_Device device, size_t* total, size_t* free) {
    return Succeed(*total = kCapacity, *free = kCapacity - bytes_held[device->id]);
  };
}

}  // namespace

extern "C" size_t simdev_held(int device) { return bytes_held[device]; }
extern "C" size_t simdev_waits(int device) { return wait_count[device]; }

void InitPlugin(CustomRuntimeParams* plugin) {
  PADDLE_CUSTOM_RUNTIME_CHECK_VERSION(plugin);
  plugin->device_type = const_cast<char*>("simdev");
  plugin->sub_device_type = const_cast<char*>("test");
  DescribeDevices(*plugin->interface);
  DescribeQueues(*plugin->interface);
  DescribeMemory(*plugin->interface);
}
