// A PrivateUse1 backend for torch. The cache is this file's own, so it tests compat's routing and
// not torch's allocator. CPU kernels do the computing, and nothing is asynchronous.
#include <ATen/EmptyTensor.h>
#include <ATen/core/Tensor.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <ATen/native/CPUFallback.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/convolution_backward.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/view_as_complex_native.h>
#include <ATen/ops/view_as_real_native.h>
#include <ATen/ops/view_native.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#include <array>
#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <set>

#include "log.h"

namespace {

using at::Tensor;
using c10::Device;
using c10::DeviceIndex;
using c10::IntArrayRef;
using c10::Stream;
using std::optional;

constexpr auto kType = c10::DeviceType::PrivateUse1;
constexpr int kDevices = 2;
constexpr size_t kCapacity = size_t{256} << 20;
constexpr size_t kAlignment = 512;

std::array<std::atomic<size_t>, kDevices> bytes_held, wait_count;
bool has_float64 = true, has_integer_products = true;
thread_local int kernel_depth = 0;
thread_local DeviceIndex current_index = 0;
thread_local std::array<c10::StreamId, kDevices> current_stream{};

// Keeps freed blocks, and hands one out again for a request of exactly its size.
class Cache final : public c10::DeviceAllocator {
 public:
  static Cache& instance() {
    static auto* cache = new Cache;  // never destroyed, since tensors outlive statics
    return *cache;
  }

  c10::DataPtr allocate(size_t requested) override {
    const Device device(kType, current_index);
    if (requested == 0) return {nullptr, device};
    std::lock_guard guard(mutex_);
    const size_t size = (requested + kAlignment - 1) / kAlignment * kAlignment;
    auto* block = new Block{obtain(size), size, current_index};
    stats_[current_index].allocated_bytes[0].increase(size);
    return {block->memory, block, &Cache::recycle, device};
  }

  void emptyCache(c10::MempoolId_t) override {
    std::lock_guard guard(mutex_);
    for (int index = 0; index < kDevices; ++index) {
      for (const auto& [size, memory] : idle_[index]) {
        std::free(memory);
        bytes_held[index] -= size;
        stats_[index].reserved_bytes[0].decrease(size);
      }
      idle_[index].clear();
    }
  }

  c10::CachingDeviceAllocator::DeviceStats getDeviceStats(DeviceIndex index) override {
    return stats_.at(index);
  }
  void resetPeakStats(DeviceIndex index) override {
    stats_.at(index).allocated_bytes[0].reset_peak();
    stats_.at(index).reserved_bytes[0].reset_peak();
  }
  std::pair<size_t, size_t> getMemoryInfo(DeviceIndex index) override {
    return {kCapacity - bytes_held.at(index), kCapacity};
  }
  void copy_data(void* target, const void* source, size_t size) const override {
    std::memcpy(target, source, size);
  }
  bool initialized() override { return true; }
  void recordStream(const c10::DataPtr&, Stream) override {}
  void resetAccumulatedStats(DeviceIndex) override {}

 private:
  struct Block {
    void* memory;
    size_t size;
    DeviceIndex index;
  };

  void* obtain(size_t size) {
    auto& idle = idle_[current_index];
    if (auto match = idle.find(size); match != idle.end()) return idle.extract(match).mapped();
    if (bytes_held[current_index] + size > kCapacity) emptyCache({0, 0});
    TORCH_CHECK_WITH(OutOfMemoryError, bytes_held[current_index] + size <= kCapacity,
                     "simdev has no room for ", size, " bytes");
    bytes_held[current_index] += size;
    stats_[current_index].reserved_bytes[0].increase(size);
    return std::aligned_alloc(kAlignment, size);
  }

  static void recycle(void* context) {
    std::unique_ptr<Block> block(static_cast<Block*>(context));
    std::lock_guard guard(instance().mutex_);
    instance().idle_[block->index].emplace(block->size, block->memory);
    instance().stats_[block->index].allocated_bytes[0].decrease(block->size);
  }

  std::recursive_mutex mutex_;
  std::array<std::multimap<size_t, void*>, kDevices> idle_;
  std::array<c10::CachingDeviceAllocator::DeviceStats, kDevices> stats_;
};

// Devices, streams and events. A stream is a number, and an event is the time of its recording.
struct Runtime final : c10::impl::DeviceGuardImplInterface {
  using Clock = std::chrono::steady_clock;

  static DeviceIndex index_of(Device device) {
    return device.has_index() ? device.index() : current_index;
  }
  static Stream stream(Device device, c10::StreamId id) {
    return Stream(Stream::UNSAFE, Device(kType, index_of(device)), id);
  }
  static Clock::time_point& time(void* event) { return *static_cast<Clock::time_point*>(event); }

  c10::DeviceType type() const override { return kType; }
  DeviceIndex deviceCount() const noexcept override { return kDevices; }
  Device getDevice() const override { return {kType, current_index}; }
  void uncheckedSetDevice(Device device) const noexcept override { current_index = index_of(device); }
  void setDevice(Device device) const override {
    TORCH_CHECK(index_of(device) < kDevices, "simdev has no device ", device);
    uncheckedSetDevice(device);
  }
  Device exchangeDevice(Device device) const override {
    const Device previous = getDevice();
    setDevice(device);
    return previous;
  }
  void synchronizeDevice(const DeviceIndex index) const override { ++wait_count.at(index); }

  Stream getStream(Device device) const override {
    return stream(device, current_stream[index_of(device)]);
  }
  Stream getDefaultStream(Device device) const override { return stream(device, 0); }
  Stream getNewStream(Device device, int) const override {
    static std::atomic<c10::StreamId> last_id;
    return stream(device, ++last_id);
  }
  Stream exchangeStream(Stream next) const override {
    return stream(next.device(), std::exchange(current_stream[next.device_index()], next.id()));
  }
  void* getStreamNativeHandle(const Stream queue) const override {
    return reinterpret_cast<void*>(queue.id());
  }
  bool queryStream(const Stream&) const override { return true; }
  void synchronizeStream(const Stream&) const override {}

  void record(void** event, const Stream&, const DeviceIndex, const c10::EventFlag) const override {
    if (*event == nullptr) *event = new Clock::time_point;
    time(*event) = Clock::now();
  }
  void destroyEvent(void* event, const DeviceIndex) const noexcept override {
    delete static_cast<Clock::time_point*>(event);
  }
  double elapsedTime(void* start, void* end, const DeviceIndex) const override {
    return std::chrono::duration<double, std::milli>(time(end) - time(start)).count();
  }
  bool queryEvent(void*) const override { return true; }
  void synchronizeEvent(void*) const override {}
  void block(void*, const Stream&) const override {}
};

struct Hooks final : at::PrivateUse1HooksInterface {
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasPrimaryContext(DeviceIndex) const override { return true; }
};

// Logs a kernel, and keeps out of the log the copies by which it borrows the CPU's.
struct Running {
  Running(const std::string& name, c10::ScalarType dtype) {
    if (kernel_depth++ == 0) simdev::Log(name, c10::toString(dtype));
  }
  ~Running() { --kernel_depth; }
};

c10::ScalarType Supported(optional<c10::ScalarType> asked) {
  const auto dtype = c10::dtype_or_default(asked);
  TORCH_CHECK(has_float64 || (dtype != at::kDouble && dtype != at::kComplexDouble),
              "simdev has no float64");
  return dtype;
}

// The kernels that cannot be borrowed from the CPU: those that allocate, copy or alias.

Tensor EmptyStrided(IntArrayRef shape, IntArrayRef strides, optional<c10::ScalarType> dtype,
                    optional<c10::Layout>, optional<Device> device, optional<bool>) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_strided_generic(shape, strides, &Cache::instance(),
                                           c10::DispatchKeySet(c10::DispatchKey::PrivateUse1),
                                           Supported(dtype));
}

Tensor Empty(IntArrayRef shape, optional<c10::ScalarType> dtype, optional<c10::Layout>,
             optional<Device> device, optional<bool>, optional<c10::MemoryFormat> format) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_generic(shape, &Cache::instance(),
                                   c10::DispatchKeySet(c10::DispatchKey::PrivateUse1),
                                   Supported(dtype), format);
}

Tensor SeenFromHost(const Tensor& x) {
  if (x.is_cpu()) return x;
  Tensor alias = at::from_blob(x.data_ptr(), x.sizes(), x.strides(), x.options().device(c10::kCPU));
  alias._set_conj(x.is_conj());
  alias._set_neg(x.is_neg());
  return alias;
}

Tensor Copy(const Tensor& source, const Tensor& target, bool) {
  const Running running(source.is_cpu() ? "to_device" : target.is_cpu() ? "to_host" : "copy",
                        target.scalar_type());
  if (target.numel() > 0) SeenFromHost(target).copy_(SeenFromHost(source));
  return target;
}

const Tensor& Resize(const Tensor& x, IntArrayRef shape, optional<c10::MemoryFormat>) {
  const c10::DeviceGuard guard(x.device());
  x.unsafeGetTensorImpl()->set_sizes_contiguous(shape);
  const size_t needed = (x.storage_offset() + x.numel()) * x.itemsize();
  if (const auto& storage = x.storage(); needed > storage.nbytes()) {
    c10::DataPtr larger = Cache::instance().allocate(needed);
    if (storage.nbytes() > 0) std::memcpy(larger.get(), storage.data(), storage.nbytes());
    storage.set_data_ptr_noswap(std::move(larger));
    storage.set_nbytes(needed);
  }
  return x;
}

Tensor ResizeAndCopy(const Tensor& source, const Tensor& target) {
  if (source.sizes() != target.sizes()) target.resize_(source.sizes());
  return Copy(source, target, false);
}

Tensor Convolve(const Tensor& x, const Tensor& weight, const optional<Tensor>& bias,
                IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, bool transposed,
                IntArrayRef output_padding, int64_t groups) {
  const Running running("convolution", x.scalar_type());
  const Tensor offset = bias && bias->defined() ? bias->cpu() : Tensor();
  return at::convolution(x.cpu(), weight.cpu(), offset, stride, padding, dilation, transposed,
                         output_padding, groups)
      .to(x.device());
}

std::tuple<Tensor, Tensor, Tensor> ConvolveBackward(
    const Tensor& gradient, const Tensor& x, const Tensor& weight, IntArrayRef stride,
    IntArrayRef padding, IntArrayRef dilation, bool transposed, IntArrayRef output_padding,
    int64_t groups, std::array<bool, 3> wanted) {
  const Running running("convolution_backward", x.scalar_type());
  const auto [by_x, by_weight, by_bias] = at::convolution_backward(
      gradient.cpu(), x.cpu(), weight.cpu(), IntArrayRef{weight.size(0)}, stride, padding, dilation,
      transposed, output_padding, groups, wanted);
  const auto back = [&](const Tensor& t) { return t.defined() ? t.to(x.device()) : t; };
  return {back(by_x), back(by_weight), back(by_bias)};
}

void RunOnCpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  static const std::set<std::string> products{"mm", "bmm", "mv", "dot", "addmm", "addmv", "baddbmm"};
  const std::string name = op.schema().name().substr(std::strlen("aten::"));
  auto dtype = c10::ScalarType::Undefined;
  for (const auto& argument : torch::jit::last(stack, op.schema().arguments().size())) {
    if (!argument.isTensor() || !argument.toTensor().defined()) continue;
    dtype = argument.toTensor().scalar_type();
    if (!argument.toTensor().is_cpu()) break;
  }
  TORCH_CHECK_NOT_IMPLEMENTED(
      has_integer_products || !products.contains(name) || !c10::isIntegralType(dtype, true),
      "\"", name, "\" not implemented for '", dtype, "'");
  const Running running(name == "_local_scalar_dense" ? "to_host" : name, dtype);
  at::native::cpu_fallback(op, stack);
}

const struct Registration {
  Registration() {
    c10::SetAllocator(kType, &Cache::instance());
    at::RegisterPrivateUse1HooksInterface(new Hooks);
  }
} registration;

}  // namespace

extern "C" size_t simdev_held(int index) { return bytes_held[index]; }
extern "C" size_t simdev_waits(int index) { return wait_count[index]; }
extern "C" void simdev_restrict(bool float64, bool integer_products) {
  has_float64 = float64;
  has_integer_products = integer_products;
}

C10_REGISTER_GUARD_IMPL(PrivateUse1, Runtime);

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", Empty);
  library.impl("empty_strided", EmptyStrided);
  library.impl("resize_", Resize);
  library.impl("_copy_from", Copy);
  library.impl("_copy_from_and_resize", ResizeAndCopy);
  library.impl("as_strided", at::native::as_strided_tensorimpl);
  library.impl("view", at::native::view);
  library.impl("_reshape_alias", at::native::_reshape_alias);
  library.impl("view_as_real", at::native::view_as_real);
  library.impl("view_as_complex", at::native::view_as_complex);
  library.impl("convolution_overrideable", Convolve);
  library.impl("convolution_backward_overrideable", ConvolveBackward);
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<&RunOnCpu>());
}

// Copy handles torch's lazy flags itself. Resolving them first would need another copy, forever.
TORCH_LIBRARY_IMPL(aten, Conjugate, library) {
  library.impl("_copy_from", torch::CppFunction::makeFallthrough());
}
TORCH_LIBRARY_IMPL(aten, Negative, library) {
  library.impl("_copy_from", torch::CppFunction::makeFallthrough());
}
