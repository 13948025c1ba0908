// A context: one device, one queue, and the programs built for them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine.hpp"

namespace clops {

template <Element T, Layout L = Plain, Quantization Q = Unquantized>
class Tensor;

/// A handle: its copies share one queue and one cache. Any thread may use it.
class Context {
 public:
  /// On the best device: a GPU if there is one.
  Context() : Context(std::string_view{}) {}

  /// On the best device that fits "gpu", "cpu" or a part of a device's name, in either case.
  /// `as` lays kernels out for another class than the device's own.
  explicit Context(std::string_view device, std::optional<DeviceClass> as = {})
      : Context(detail::make_queue(detail::find_device(device)), as) {}

  /// On the caller's in-order queue.
  explicit Context(const cl::CommandQueue& queue, std::optional<DeviceClass> as = {})
      : engine_(detail::make_ref<detail::Engine>(queue, as)) {}

  /// A new tensor that holds a copy of `elements`, which are in storage order.
  template <Element T, Layout L = Plain, Quantization Q = Unquantized>
  [[nodiscard]] Tensor<T, L, Q> upload(std::span<const T> elements, const Shape& shape,
                                       const Q& quantization = {}) const {
    Tensor<T, L, Q> tensor(*this, shape, quantization);
    tensor.write(elements);
    return tensor;
  }

  template <Element T, Layout L = Plain, Quantization Q = Unquantized>
  [[nodiscard]] Tensor<T, L, Q> upload(const T* elements, const Shape& shape,
                                       const Q& quantization = {}) const {
    return upload<T, L, Q>({elements, static_cast<std::size_t>(shape.count())}, shape,
                           quantization);
  }

  /// Waits for all the work enqueued so far.
  void finish() const { detail::check(clFinish(queue()()), "finish the queue's work"); }

  /// Frees the temporaries and tables kept from earlier calls, except those that plans use.
  void release_scratch() const {
    const std::lock_guard lock(engine_->mutex);
    engine_->scratch.clear();
  }

  [[nodiscard]] std::string device_name() const {
    return detail::device_name(engine_->queue.device);
  }
  [[nodiscard]] DeviceClass device_class() const {
    return engine_->queue.target.gpu ? DeviceClass::Gpu : DeviceClass::Cpu;
  }
  [[nodiscard]] Counters counters() const { return engine_->queue.counters(); }
  [[nodiscard]] const cl::CommandQueue& queue() const { return engine_->queue.handle; }
  [[nodiscard]] const cl::Context& handle() const { return engine_->queue.context; }

 private:
  template <Element T, Layout L, Quantization Q>
  friend class Tensor;
  friend class Tuning;

  explicit Context(detail::Ref<detail::Engine> engine) : engine_(std::move(engine)) {}

  detail::Ref<detail::Engine> engine_;
};

}  // namespace clops
