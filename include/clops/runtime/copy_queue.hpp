// Copies that run beside a context's kernels.
#pragma once

#include <mutex>
#include <span>
#include <type_traits>
#include <vector>

#include "tensor.hpp"

namespace clops {

/// A queue of its own for copies to and from dense tensors. A copy follows the earlier ones here
/// and the events that it is given, but not the context's work. The host's elements must stay until
/// its event is complete; the destructor waits for that.
class CopyQueue {
 public:
  explicit CopyQueue(const Context& context)
      : engine_(detail::engine_of(context)), queue_(engine_->queue) {
    const std::lock_guard lock(engine_->sharing.mutex);
    engine_->sharing.copy_queues.push_back(queue_.handle());
  }

  ~CopyQueue() {
    clFinish(queue_.handle());
    const std::lock_guard lock(engine_->sharing.mutex);
    std::erase(engine_->sharing.copy_queues, queue_.handle());
  }

  template <class T, class L, class Q>
  [[nodiscard]] cl::Event write(const Tensor<T, L, Q>& to,
                                std::span<const std::type_identity_t<T>> from,
                                const std::vector<cl::Event>& after) const {
    return start(&detail::Transfer::write, *to.node(), static_cast<const void*>(from.data()),
                 from.size(), after);
  }

  /// A temporary's elements would be gone before they are copied.
  template <class To, class Temporary>
  requires(!std::ranges::borrowed_range<Temporary>) void write(
      const To& to, Temporary&& from, const std::vector<cl::Event>& after) const = delete;

  template <class T, class L, class Q>
  [[nodiscard]] cl::Event read(const Tensor<T, L, Q>& from, std::span<std::type_identity_t<T>> to,
                               const std::vector<cl::Event>& after) const {
    return start(&detail::Transfer::read, *from.node(), static_cast<void*>(to.data()), to.size(),
                 after);
  }

 private:
  template <class Copy, class Pointer>
  cl::Event start(Copy copy, const detail::Node& tensor, Pointer host, std::size_t count,
                  const std::vector<cl::Event>& events) const {
    using namespace detail;
    require_count(tensor.shape, count, "copy");
    if (tensor.context != engine_.get()) fail("copy: the tensor belongs to a different context");
    if (!tensor.view.is_dense()) fail("copy: the tensor % is not dense", {tensor.shape});
    cl_command_queue queue = queue_.handle();
    const WaitList after(events);
    cl::Event done;
    if (count == 0) {
      check(clEnqueueMarkerWithWaitList(queue, after.size(), after.data(), &done()), "copy");
    } else {
      const s64 size = facts(tensor.type).size;
      const Transfer transfer{allocation_of(tensor).buffer(), tensor.view.offset * size,
                              tensor.shape.count() * size};
      (transfer.*copy)(queue, host, after, &done());
      engine_->queue.count_transfer();
    }
    check(clFlush(queue), "start a copy");
    return done;
  }

  detail::Ref<detail::Engine> engine_;
  detail::SideQueue queue_;
};

/// Waits for an event. An empty one stands for nothing.
inline void wait_for(const cl::Event& event) {
  if (event() != nullptr) detail::check(clWaitForEvents(1, &event()), "wait for an event");
}

}  // namespace clops
