// A context: one device, one queue, and the programs built for them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine.hpp"

namespace clops {

template <Element T, Layout L = Plain, Quantization Q = Unquantized>
class Tensor;
class Context;

namespace detail {
inline const Ref<Engine>& engine_of(const Context& context);
}

/// A handle: its copies share one queue and one cache. Any thread may use it.
class Context {
 public:
  /// On the best device: a GPU if there is one.
  Context() : Context(std::string_view{}) {}

  /// On the first of `devices(device)`.
  explicit Context(std::string_view device, const ContextOptions& options = {})
      : Context(opened(detail::find_devices(device)[0], options)) {}

  explicit Context(const cl::Device& device, const ContextOptions& options = {})
      : Context(opened(device(), options)) {}

  /// On the caller's queue. If that is out-of-order, clops keeps only its own commands in order.
  explicit Context(const cl::CommandQueue& queue, const ContextOptions& options = {})
      : Context(detail::make_ref<detail::Engine>(queue, options, false)) {}

  /// Any of those, with kernels that are laid out for a given class of device.
  template <class Where>
  explicit Context(const Where& where, std::optional<DeviceClass> as)
      : Context(where, ContextOptions{.device_class = as}) {}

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
  void finish() const { engine_->queue.finish(); }

  /// Holds back the work that is enqueued from now on until the events are complete. The host does
  /// not wait. An empty event stands for nothing.
  void after(const std::vector<cl::Event>& events) const {
    detail::WaitList awaited(events);
    if (awaited.size() > 0) engine_->queue.mark(std::move(awaited));
  }

  /// An event that is complete when the work enqueued so far is done. Another queue may wait for
  /// it.
  [[nodiscard]] cl::Event event() const {
    cl::Event done = engine_->queue.mark({});
    detail::check(clFlush(queue()()), "start the queue's work");
    return done;
  }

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
  friend const detail::Ref<detail::Engine>& detail::engine_of(const Context& context);

  CLOPS_COLD static detail::Ref<detail::Engine> opened(cl_device_id device,
                                                       const ContextOptions& options) {
    // Held until the engine has it: Intel's driver ends a context that only a queue refers to.
    const cl::Context context = detail::make_context(device);
    return detail::make_ref<detail::Engine>(detail::make_queue(context(), device, 0), options,
                                            true);
  }

  explicit Context(detail::Ref<detail::Engine> engine) : engine_(std::move(engine)) {}

  detail::Ref<detail::Engine> engine_;
};

inline const detail::Ref<detail::Engine>& detail::engine_of(const Context& context) {
  return context.engine_;
}

}  // namespace clops
