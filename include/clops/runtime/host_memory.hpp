// Memory that the host and the device share: mapped tensors, pinned memory, and the caller's own.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "lease.hpp"
#include "tensor.hpp"

namespace clops {

/// A tensor's memory, from its first element to its last, for the host to read and write. Making
/// one waits for the work before it. Until it is gone, no operator may use the tensor.
template <Element T>
class Mapped {
 public:
  template <class L, class Q>
  explicit Mapped(const Tensor<T, L, Q>& tensor) : tensor_(tensor.node()) {
    if (tensor.shape().count() == 0) return;
    const detail::Interval used = detail::reach(tensor.view());
    if (used.begin != tensor.view().offset)
      detail::fail("map: the strides % run backwards", {tensor.view().strides});
    constexpr s64 bytes = sizeof(T);
    void* const place =
        queue().map(buffer(), used.begin * bytes, used.size() * bytes, CL_MAP_READ | CL_MAP_WRITE);
    elements_ = {static_cast<T*>(place), static_cast<std::size_t>(used.size())};
  }

  Mapped(Mapped&& other) noexcept
      : tensor_(std::move(other.tensor_)), elements_(std::exchange(other.elements_, {})) {}
  Mapped& operator=(Mapped&&) = delete;

  ~Mapped() {
    try {
      unmap();
    } catch (const Error&) {
    }
  }

  /// Ends the mapping now, and reports any fault, as the destructor cannot.
  void unmap() {
    if (!elements_.empty()) queue().unmap(buffer(), data());
    elements_ = {};
  }

  [[nodiscard]] T* data() const { return elements_.data(); }
  [[nodiscard]] std::size_t size() const { return elements_.size(); }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }
  T& operator[](std::size_t i) const { return elements_[i]; }

 private:
  [[nodiscard]] detail::Queue& queue() const { return detail::engine_of(*tensor_).queue; }
  [[nodiscard]] cl_mem buffer() const { return detail::allocation_of(*tensor_).buffer(); }

  detail::NodePtr tensor_;
  std::span<T> elements_;
};

/// A new dense tensor in memory that the host can reach. Where the device shares the host's memory,
/// mapping it copies nothing.
template <Element T, Layout L = Plain, Quantization Q = Unquantized>
[[nodiscard]] Tensor<T, L, Q> host_tensor(const Context& context, const Shape& shape,
                                          const Q& quantization = {}) {
  const s64 bytes = TensorInfo<T, L, Q>(shape, quantization).shape().count() * s64{sizeof(T)};
  const auto& engine = detail::engine_of(context);
  // A copy may still be using the memory when the tensor goes.
  const std::shared_ptr<detail::Sharing> guard(&engine->sharing,
                                               std::mem_fn(&detail::Sharing::finish_copies));
  return Tensor<T, L, Q>::wrap(context, engine->queue.allocate(bytes, CL_MEM_ALLOC_HOST_PTR),
                               View::dense(shape), quantization, guard);
}

/// Host memory that a GPU copies to and from at the full rate of its bus.
template <Element T>
[[nodiscard]] Mapped<T> pinned(const Context& context, s64 count) {
  return Mapped<T>(host_tensor<T>(context, {count}));
}

/// A view of the caller's memory. A device that shares the host's memory works in it; any other
/// keeps a copy. Until the tensor and all that is made from it are gone, the host may touch the
/// view's part, from its first byte to its last, only while it is `Mapped`. Then that part holds
/// the results.
template <Element T, Layout L = Plain, Quantization Q = Unquantized>
[[nodiscard]] Tensor<T, L, Q> borrow(const Context& context, std::span<T> memory, View view,
                                     const Q& quantization = {},
                                     const std::shared_ptr<const void>& owner = {}) {
  using namespace detail;
  constexpr s64 size = sizeof(T);
  if (TensorInfo<T, L, Q>(view, std::ssize(memory), quantization).shape().count() == 0)
    return {context, view.shape, quantization};
  const Interval used = reach(view);
  const auto lease = std::make_shared<Lease>(engine_of(context), std::as_writable_bytes(memory),
                                             Interval{used.begin * size, used.end * size}, owner);
  if ((Lease::address_of(memory.data()) | lease->offset()) % size != 0)
    fail("borrow: the memory is not aligned to its elements of % bytes", {size});
  view.offset += lease->offset() / size - used.begin;
  return Tensor<T, L, Q>::wrap(context, lease->buffer(), view, quantization, lease);
}

}  // namespace clops
