// Memory that the host and the device share: mapped tensors, pinned memory, and the caller's own.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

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
  const cl::Buffer buffer =
      detail::engine_of(context)->queue.allocate(bytes, CL_MEM_ALLOC_HOST_PTR);
  return Tensor<T, L, Q>::wrap(context, buffer, View::dense(shape), quantization);
}

/// Host memory that a GPU copies to and from at the full rate of its bus.
template <Element T>
[[nodiscard]] Mapped<T> pinned(const Context& context, s64 count) {
  return Mapped<T>(host_tensor<T>(context, {count}));
}

namespace detail {

/// A buffer over the caller's memory. OpenCL does not define two such buffers that overlap, so the
/// tensors in one piece of memory share one.
struct Loan {
  Ref<Engine> engine;
  std::uintptr_t begin = 0, end = 0;
  cl::Buffer buffer;
  std::shared_ptr<const void> owner;

  /// Gives the memory back, with all that the device has written.
  ~Loan() {
    if (buffer() == nullptr) return;
    Queue& queue = engine->queue;
    try {
      queue.unmap(buffer(), queue.map(buffer(), 0, static_cast<s64>(end - begin), CL_MAP_READ));
    } catch (const Error&) {
    }
    queue.drain();
  }
};

CLOPS_COLD inline std::shared_ptr<const Loan> loan_of(const Ref<Engine>& engine, void* memory,
                                                      std::size_t bytes,
                                                      const std::shared_ptr<const void>& owner) {
  const auto begin = reinterpret_cast<std::uintptr_t>(memory);
  const std::uintptr_t end = begin + bytes;
  std::vector<std::shared_ptr<const Loan>> others;  // so that none ends under the lock
  const std::lock_guard lock(engine->mutex);
  std::erase_if(engine->loans, [](const auto& loan) { return loan.expired(); });
  for (const auto& known : engine->loans) {
    const auto& other = others.emplace_back(known.lock());
    if (!other || other->end <= begin || end <= other->begin) continue;
    if (other->begin <= begin && end <= other->end) return other;
    fail("borrow: the memory overlaps some that another tensor has; borrow the whole of it first");
  }
  if (engine->queue.target.gpu && begin % 16 != 0)
    fail(
        "borrow: a GPU needs memory that starts at a multiple of 16 bytes; a view may start later");
  const auto loan = std::make_shared<Loan>();
  loan->engine = engine;
  loan->begin = begin;
  loan->end = end;
  loan->owner = owner;
  loan->buffer = engine->queue.allocate(static_cast<s64>(bytes), CL_MEM_USE_HOST_PTR, memory);
  engine->loans.emplace_back(loan);
  return loan;
}

}  // namespace detail

/// A view of the caller's memory. A device that shares the host's memory works in it; any other
/// keeps a copy. Until the tensor and all that is made from it are gone, the host may touch the
/// memory only while the tensor is `Mapped`. Then the memory holds the results.
template <Element T, Layout L = Plain, Quantization Q = Unquantized>
[[nodiscard]] Tensor<T, L, Q> borrow(const Context& context, std::span<T> memory, View view,
                                     const Q& quantization = {},
                                     const std::shared_ptr<const void>& owner = {}) {
  static_cast<void>(TensorInfo<T, L, Q>(view, std::ssize(memory), quantization).shape());
  const auto loan =
      detail::loan_of(detail::engine_of(context), memory.data(), memory.size_bytes(), owner);
  const std::uintptr_t skipped = reinterpret_cast<std::uintptr_t>(memory.data()) - loan->begin;
  if ((loan->begin | skipped) % sizeof(T) != 0)
    detail::fail("borrow: the memory is not aligned to its elements of % bytes", {sizeof(T)});
  view.offset += static_cast<s64>(skipped / sizeof(T));
  using Owners = std::pair<std::shared_ptr<const void>, std::shared_ptr<const void>>;
  return Tensor<T, L, Q>::wrap(context, loan->buffer, view, quantization,
                               std::make_shared<Owners>(owner, loan));
}

}  // namespace clops
