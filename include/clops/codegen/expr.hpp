// The typed surface of expressions, and the check of an assignment that needs no device.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "conversion.hpp"
#include "node.hpp"

namespace clops {

/// A tensor that is not computed yet: assigning it runs it. Building one never throws; a fault in
/// it is reported when it is validated, prepared or assigned.
template <Element T, Layout L = Plain, Quantization Q = Unquantized>
class Expr {
  static_assert(detail::scheme_suits<T, Q>,
                "clops: Asymmetric is for u8 and s8, Symmetric for s8 and s16, PerChannel for s8");

 public:
  using element_type = T;
  using layout_type = L;
  using quantization_type = Q;

  explicit Expr(detail::NodePtr node, Q quantization = {})
      : node_(std::move(node)), quantization_(std::move(quantization)) {
    if (ImageLayout<L> && node_->error.empty() && node_->shape.rank() != 4) {
      node_ = detail::failure(L::name, "an image has 4 axes, but this is %", {node_->shape});
    }
  }

  /// Throws the expression's fault, if it has one.
  [[nodiscard]] const Shape& shape() const {
    if (!node_->error.empty()) throw Error(node_->error);
    return node_->shape;
  }

  [[nodiscard]] const Q& quantization() const { return quantization_; }

  [[nodiscard]] Size size() const requires ImageLayout<L> {
    return {shape().padded()[L::axes.w], shape().padded()[L::axes.h]};
  }
  [[nodiscard]] s64 channels() const requires ImageLayout<L> { return shape().padded()[L::axes.c]; }
  [[nodiscard]] s64 batch() const requires ImageLayout<L> { return shape()[0]; }

  /// The pixels that an assignment writes: all of them, unless a filter has an `Undefined` border.
  [[nodiscard]] Region valid_region() const requires ImageLayout<L> {
    const detail::Rim& rim = node_->rim;
    const Region region{rim.x, rim.y, size().width - 2 * rim.x, size().height - 2 * rim.y};
    return region.width > 0 && region.height > 0 ? region : Region{};
  }

  [[nodiscard]] const detail::NodePtr& node() const { return node_; }

 private:
  detail::NodePtr node_;
  Q quantization_;
};

/// Any `Expr`, `TensorInfo` or `Tensor`.
template <class E>
concept Expression = std::is_base_of_v<
    Expr<typename E::element_type, typename E::layout_type, typename E::quantization_type>, E>;

/// The description of a tensor, with no memory: it stands in for one in `validate`.
template <Element T, Layout L = Plain, Quantization Q = Unquantized>
class TensorInfo : public Expr<T, L, Q> {
 public:
  explicit TensorInfo(const Shape& shape, const Q& quantization = {})
      : TensorInfo(View::dense(shape), detail::max_elements, quantization) {}

  /// A view of a buffer of `capacity` elements.
  TensorInfo(const View& view, s64 capacity, const Q& quantization = {})
      : TensorInfo(view, capacity, quantization, {}) {}

  [[nodiscard]] const View& view() const { return this->node()->view; }

 protected:
  TensorInfo(const View& view, s64 capacity, const Q& quantization,
             const detail::Ref<const detail::Storage>& storage)
      : Expr<T, L, Q>(checked(view, capacity, quantization, storage), quantization) {}

 private:
  CLOPS_COLD static detail::NodePtr checked(const View& view, s64 capacity, const Q& quantization,
                                            const detail::Ref<const detail::Storage>& storage) {
    std::string fault = detail::shape_fault(view.shape);
    if (fault.empty()) fault = detail::view_fault(view, capacity);
    if (fault.empty()) fault = detail::quantization_fault<T>(quantization, view.shape);
    if (!fault.empty()) return detail::failure("tensor", "%", {fault});
    return detail::leaf(detail::dtype<T>, view, storage);
  }
};

namespace detail {

/// A node in the layout From, with its axes where To has them.
template <Layout To, Layout From>
NodePtr laid_out(NodePtr node) {
  if constexpr (std::is_same_v<To, NCHW> && one_of<From, NHWC, Channels>) {
    return permuted(std::move(node), {0, 1, 2, 4, 5, 3}, 4);
  } else if constexpr (std::is_same_v<To, NHWC> && std::is_same_v<From, NCHW>) {
    return permuted(std::move(node), {0, 1, 2, 5, 3, 4}, 4);
  } else {
    return node;
  }
}

/// The values of an expression, as To, in the layout L.
template <class To, class L, class T, class From, class Q>
NodePtr operand(const Expr<T, From, Q>& x) {
  return laid_out<L, From>(values<To, T>(x.node(), x.quantization()));
}

/// The node whose elements, as they are, an assignment of `x` writes to `out`.
template <class T, class L, class Q, class XT, class XL, class XQ>
NodePtr assigned(const TensorInfo<T, L, Q>& out, const Expr<XT, XL, XQ>& x) {
  if (!out.node()->error.empty()) return out.node();
  if constexpr (std::is_same_v<XQ, PerChannel> && !std::is_same_v<L, XL>) {
    // The scales follow an axis of x, so they apply before its axes move.
    return stored<T, f32>(operand<f32, L>(x), Unquantized{}, out.quantization(), out.shape());
  } else {
    return stored<T, XT>(laid_out<L, XL>(x.node()), x.quantization(), out.quantization(),
                         out.shape());
  }
}

/// Why `root` cannot be written to the leaf `out`, or nothing.
CLOPS_COLD inline std::string assignment_fault(const Node& out, const Node& root) {
  if (!root.error.empty()) return root.error;
  for (int axis = 0; axis < max_rank; ++axis) {
    const s64 extent = root.shape.padded()[axis];
    if (extent != 1 && extent != out.shape.padded()[axis]) {
      return text("%: the output is % but the result is %", {root.name, out.shape, root.shape});
    }
  }
  if (out.context != nullptr && root.context != nullptr && out.context != root.context) {
    return text("%: the output and the input belong to two different contexts", {root.name});
  }
  if (out.shape.count() > 0 && may_overlap_itself(out.view)) {
    return text("%: the output's strides make its elements overlap", {root.name});
  }
  return {};
}

}  // namespace detail

/// Whether `x` can be assigned to `out`. It needs no device and no memory.
template <class T, class L, class Q, Expression E>
Status validate(const TensorInfo<T, L, Q>& out, const E& x) {
  return Status(detail::assignment_fault(*out.node(), *detail::assigned(out, x)));
}

}  // namespace clops
