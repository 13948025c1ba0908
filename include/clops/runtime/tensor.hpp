// Tensors: typed views of device memory.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "context.hpp"

namespace clops {

namespace detail {

CLOPS_COLD inline View sliced(View view, int axis, s64 begin, s64 end, s64 step) {
  view.shape[axis] = slice_length(view.shape, axis, begin, end, step, "slice: ");
  if (view.shape.count() > 0) view.offset += begin * view.strides[axis];
  if (view.shape.count() > 0 && view.shape[axis] > 1) view.strides[axis] *= step;
  return view;
}

CLOPS_OUTLINE inline void require_count(const Shape& shape, std::size_t on_host,
                                        std::string_view doing) {
  if (std::cmp_not_equal(on_host, shape.count()))
    fail("%: the tensor % has % elements but the host has %",
         {doing, shape, shape.count(), on_host});
}

}  // namespace detail

/// A handle: its copies and its views share its elements. `assign` and `write` change them.
template <Element T, Layout L, Quantization Q>
class Tensor : public TensorInfo<T, L, Q> {
 public:
  /// A new dense tensor, whose elements are not yet set.
  Tensor(const Context& context, const Shape& shape, const Q& quantization = {})
      : Tensor(allocate(context, TensorInfo<T, L, Q>(shape, quantization).shape().count()),
               View::dense(shape), quantization) {}

  /// A view of the caller's buffer, which must belong to the context's `cl::Context`. The tensor
  /// keeps `owner` for as long as it, or any view, expression or plan of it, lives.
  static Tensor wrap(const Context& context, const cl::Buffer& buffer, const View& view,
                     const Q& quantization = {}, const std::shared_ptr<const void>& owner = {}) {
    auto storage = detail::make_ref<detail::Allocation>();
    storage->owner = owner;
    return {detail::storage_of(context.engine_, buffer, storage), view, quantization};
  }

  /// `=` only makes a handle refer to another tensor.
  template <class XT, class XL, class XQ>
  void operator=(
      const Expr<XT, XL, XQ>& /*x*/) const {  // NOLINT(misc-unconventional-assign-operator)
    static_assert(sizeof(XT) == 0, "clops: to compute into a tensor, use tensor.assign(x)");
  }

  /// Computes `x` into this tensor, converting its type, quantization and layout, and broadcasting
  /// it. Returns once the work is enqueued. `x` may read this tensor.
  template <Expression E>
  void assign(const E& x) const {
    const detail::Job job{this->node(), detail::assigned(*this, x)};
    allocation().engine->run({&job, 1}, Extents::Arguments);
  }

  /// Sets every element to a value, which for a quantized tensor is a real one.
  template <Scalar S>
  void fill(S value) const {
    assign(Expr<decltype(detail::widest(value))>(detail::scalar(detail::widest(value))));
  }

  /// Copies elements from the host, in storage order, and waits until that is done.
  void write(std::span<const T> elements) const {
    if (!has_bytes_for(elements.size(), "write")) return;
    if (this->view().is_dense())
      return queue().write(buffer()(), start(), bytes(), elements.data());
    assign(context().template upload<T, L, Q>(elements, this->shape(), this->quantization()));
  }

  /// Waits for the work before it, and copies the elements to the host, in storage order.
  void read(std::span<T> elements) const {
    if (has_bytes_for(elements.size(), "read")) read_into(elements.data());
  }

  /// As `read`, into a new vector. Bools come as bytes.
  [[nodiscard]] auto download() const {
    using Stored = std::conditional_t<std::is_same_v<T, bool>, u8, T>;
    std::vector<Stored> elements(static_cast<std::size_t>(this->shape().count()));
    if (!elements.empty()) read_into(elements.data());
    return elements;
  }

  /// Indices `begin`, `begin + step`, ... of one axis, short of `end`.
  [[nodiscard]] Tensor slice(int axis, s64 begin, s64 end, s64 step = 1) const {
    const View view = detail::sliced(this->view(), axis, begin, end, step);
    Q quantization = this->quantization();
    if constexpr (std::is_same_v<Q, PerChannel>) {
      if (view.shape.padded_axis(axis) == view.shape.padded_axis(quantization.axis)) {
        quantization.scales.clear();
        for (s64 i = 0; i < view.shape[axis]; ++i) {
          const auto from = static_cast<std::size_t>(begin + i * step);
          quantization.scales.push_back(this->quantization().scales[from]);
        }
      }
    }
    return {this->node()->storage, view, quantization};
  }

  /// A rectangle of each image.
  [[nodiscard]] Tensor crop(const Region& region) const requires ImageLayout<L> {
    detail::require_inside(region, this->size(), "crop: ");
    return slice(L::axes.w - max_rank, region.x, region.x + region.width)
        .slice(L::axes.h - max_rank, region.y, region.y + region.height);
  }

  /// The same elements, with one axis running backwards.
  [[nodiscard]] Tensor flip(int axis) const { return slice(axis, this->shape()[axis] - 1, -1, -1); }

  /// The elements of a dense tensor, in another shape.
  template <Layout To = L>
  [[nodiscard]] Tensor<T, To, Q> reshape(const Shape& shape) const {
    if (shape.count() != this->shape().count())
      detail::fail("reshape: % has not as many elements as %", {shape, this->shape()});
    if (!this->view().is_dense())
      detail::fail("reshape: % is not dense; assign it to a new tensor first", {this->shape()});
    return with_view<To>(View::dense(shape));
  }

  /// Any view of the same buffer. Its offset counts from this tensor's first element.
  template <Layout To = L>
  [[nodiscard]] Tensor<T, To, Q> with_view(View view) const {
    view.offset = std::min(view.offset, detail::max_elements) + this->view().offset;
    return {this->node()->storage, view, this->quantization()};
  }

  /// The description of this tensor, without its memory.
  [[nodiscard]] TensorInfo<T, L, Q> info() const {
    return {this->view(), allocation().bytes / element_bytes, this->quantization()};
  }

  [[nodiscard]] const cl::Buffer& buffer() const { return allocation().buffer; }
  [[nodiscard]] Context context() const { return Context(allocation().engine); }

 private:
  template <Element, Layout, Quantization>
  friend class Tensor;

  static constexpr s64 element_bytes = sizeof(T);

  CLOPS_COLD Tensor(const detail::Ref<const detail::Storage>& storage, const View& view,
                    const Q& quantization)
      : TensorInfo<T, L, Q>(view, storage->bytes / element_bytes, quantization, storage) {
    static_cast<void>(this->shape());  // throws if the description has a fault
  }

  static detail::Ref<const detail::Storage> allocate(const Context& context, s64 count) {
    const auto& engine = context.engine_;
    return detail::storage_of(engine, engine->queue.allocate(count * element_bytes));
  }

  [[nodiscard]] const detail::Allocation& allocation() const {
    return detail::allocation_of(*this->node());
  }
  [[nodiscard]] detail::Queue& queue() const { return allocation().engine->queue; }
  [[nodiscard]] s64 start() const { return this->view().offset * element_bytes; }
  [[nodiscard]] s64 bytes() const { return this->shape().count() * element_bytes; }

  [[nodiscard]] bool has_bytes_for(std::size_t count, std::string_view doing) const {
    detail::require_count(this->shape(), count, doing);
    return count > 0;
  }

  void read_into(void* to) const {
    if (this->view().is_dense()) return queue().read(buffer()(), start(), bytes(), to);
    const Tensor packed(context(), this->shape(), this->quantization());
    packed.assign(*this);
    packed.read_into(to);
  }
};

}  // namespace clops
