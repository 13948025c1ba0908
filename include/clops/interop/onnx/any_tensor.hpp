// Tensors whose element type is known only at run time.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "../../runtime/tensor.hpp"

namespace clops {

using ElementType = detail::DType;

/// As in "f32".
constexpr std::string_view name_of(ElementType type) { return detail::facts(type).name; }
constexpr int size_of_element(ElementType type) { return detail::facts(type).size; }

/// A dense tensor on a device. It is a handle: its copies share its elements.
class AnyTensor {
 public:
  /// A new tensor, whose elements are not yet set.
  AnyTensor(const Context& context, ElementType type, const Shape& shape)
      : AnyTensor(
            Tensor<u8>(context, {TensorInfo<u8>(shape).shape().count(), size_of_element(type)}),
            type, View::dense(shape)) {}

  /// The same elements as a dense tensor.
  template <class T, class L>
  AnyTensor(const Tensor<T, L>& tensor) : AnyTensor(tensor, detail::dtype<T>, tensor.view()) {
    if (!tensor.view().is_dense())
      detail::fail("tensor: % is not dense; assign it to a new tensor first", {shape()});
  }

  [[nodiscard]] ElementType type() const { return node_->type; }
  [[nodiscard]] const Shape& shape() const { return node_->shape; }
  [[nodiscard]] std::size_t bytes() const {
    return static_cast<std::size_t>(shape().count() * size_of_element(type()));
  }

  /// Copies the elements from the host, in storage order, and waits until that is done.
  void write(std::span<const std::byte> from) const {
    if (from.size() != bytes()) {
      detail::fail("write: the % tensor % has % bytes but the host has %",
                   {name_of(type()), shape(), bytes(), from.size()});
    }
    as_bytes().write({reinterpret_cast<const u8*>(from.data()), from.size()});
  }

  /// Waits for the work before it, and copies the elements to the host.
  [[nodiscard]] std::vector<std::byte> read() const {
    std::vector<std::byte> to(bytes());
    as_bytes().read({reinterpret_cast<u8*>(to.data()), to.size()});
    return to;
  }

  /// The same elements as a typed tensor. T must be their type.
  template <Element T, Layout L = Plain>
  [[nodiscard]] Tensor<T, L> as() const {
    if (detail::dtype<T> != type())
      detail::fail("tensor: it holds %, not %", {name_of(type()), name_of(detail::dtype<T>)});
    return Tensor<T, L>::wrap(context_, buffer(), node_->view);
  }

  [[nodiscard]] const detail::NodePtr& node() const { return node_; }

 private:
  template <class T, class L>
  AnyTensor(const Tensor<T, L>& memory, ElementType type, const View& view)
      : context_(memory.context()), node_(detail::leaf(type, view, memory.node()->storage)) {}

  [[nodiscard]] const cl::Buffer& buffer() const { return detail::allocation_of(*node_).buffer; }

  [[nodiscard]] Tensor<u8> as_bytes() const {
    const View view{{static_cast<s64>(bytes())}, {1}, node_->view.offset * size_of_element(type())};
    return Tensor<u8>::wrap(context_, buffer(), view);
  }

  Context context_;
  detail::NodePtr node_;
};

}  // namespace clops
