// Operators that join tensors along an axis, and that take them apart.
#pragma once

#include <span>
#include <vector>

#include "pixelwise.hpp"
#include "reshape.hpp"

namespace clops {

namespace detail {

/// For recipes: `a` and then `b`, of one type, along a padded axis.
inline NodePtr concatenated(NodePtr a, NodePtr b, int axis, bool is_channels) {
  if (a->type != b->type) {  // one of two halves is still a float
    a = converted<f32, f16>(a);
    b = converted<f32, f16>(b);
  }
  const s64 first = shape_of(a).padded()[axis];
  const s64 second = shape_of(b).padded()[axis];
  if (first == 0 || second == 0) return first == 0 ? b : a;
  // Parts that are shorter than a vector are joined in registers, and so are stored together.
  const bool is_short = axis == max_rank - 1 && first + second <= most_channels &&
                        (first | second) * facts(a->type).size % 16 != 0;
  if (is_short || (is_channels && first + second <= few_channels)) return joined(a, b, axis);
  return abutted(a, b, axis);
}

template <class L>
constexpr bool is_channel_axis(int padded) {
  if constexpr (ImageLayout<L>) return padded == L::axes.c;
  return false;
}

/// The parts, as `ready` makes each from its node, joined in pairs so that the tree stays shallow.
template <class Out, class E, class Ready>
Out concatenation(std::string_view name, std::span<const E> parts, int axis, Ready ready) {
  using T = typename E::element_type;
  if (parts.empty()) return Out(failure(name, "there is nothing to join"));
  const auto join = [=](const NodePtr& a, const NodePtr& b) {
    const int padded = padded_axis(a->shape, axis);
    if (a->shape.rank() != b->shape.rank() ||
        with_extent(a->shape, padded, 1) != with_extent(b->shape, padded, 1)) {
      fail("% and % differ on other axes than axis %", {a->shape, b->shape, axis});
    }
    return concatenated(a, b, padded, is_channel_axis<typename Out::layout_type>(padded));
  };
  const auto& quantization = parts[0].quantization();
  std::vector<NodePtr> nodes;
  nodes.reserve(parts.size());
  for (const E& part : parts) {
    NodePtr node = rearranged<Plain>(name, part, ready).node();
    if (part.quantization() != quantization)
      node = stored<T, T>(node, part.quantization(), quantization, node->shape);
    nodes.push_back(node);
  }
  for (std::size_t width = 1; width < nodes.size(); width *= 2) {
    for (std::size_t i = 0; i + width < nodes.size(); i += 2 * width)
      nodes[i] = derived(name, join, nodes[i], nodes[i + width]);
  }
  return Out(nodes[0], quantization);
}

/// The plain expression of any kind of tensor or expression.
template <Expression E>
using ExprOf =
    Expr<typename E::element_type, typename E::layout_type, typename E::quantization_type>;

}  // namespace detail

/// The parts one after another along an axis. Quantized parts take the first one's scale.
template <Expression E>
[[nodiscard]] auto concatenate(const std::vector<E>& parts, int axis) {
  return detail::concatenation<detail::ExprOf<E>, E>("concatenate", parts, axis,
                                                     [=](const detail::NodePtr& part) {
                                                       detail::padded_axis(part->shape, axis);
                                                       return part;
                                                     });
}

/// The parts, which have one shape, along a new axis.
template <Layout To = Plain, Expression E>
[[nodiscard]] auto stack(const std::vector<E>& parts, int axis) {
  using Out = Expr<typename E::element_type, To, typename E::quantization_type>;
  return detail::concatenation<Out, E>("stack", parts, axis, [=](const detail::NodePtr& part) {
    const int position = detail::from_start(detail::spliced(part->shape, 0, 0, {1}), axis);
    return detail::reshaped(part, detail::spliced(part->shape, position, 0, {1}));
  });
}

/// The same, for parts that are listed: `concatenate(3, a, relu(b))`.
template <Expression E, Expression... Others>
[[nodiscard]] auto concatenate(int axis, const E& first, const Others&... others) {
  static_assert((std::is_same_v<detail::ExprOf<E>, detail::ExprOf<Others>> && ...),
                "clops: the parts must have one type, layout and quantization scheme");
  return concatenate(std::vector<detail::ExprOf<E>>{first, others...}, axis);
}

/// The channels of some images, side by side.
template <Expression E, Expression... Others>
requires ImageLayout<typename E::layout_type>
[[nodiscard]] auto combine_channels(const E& first, const Others&... others) {
  return concatenate(E::layout_type::axes.c - max_rank, first, others...);
}

template <Layout To = Plain, Expression E, Expression... Others>
[[nodiscard]] auto stack(int axis, const E& first, const Others&... others) {
  static_assert((std::is_same_v<detail::ExprOf<E>, detail::ExprOf<Others>> && ...),
                "clops: the parts must have one type, layout and quantization scheme");
  return stack<To>(std::vector<detail::ExprOf<E>>{first, others...}, axis);
}

/// Slices of these lengths, which add up to the axis. Throws if they do not.
template <class T, class L, class Q>
[[nodiscard]] std::vector<Expr<T, L, Q>> split(const Expr<T, L, Q>& x, int axis,
                                               const std::vector<s64>& lengths) {
  std::vector<Expr<T, L, Q>> parts;
  parts.reserve(lengths.size());
  s64 left = x.shape()[axis];
  for (const s64 length : lengths) {
    if (length < 0 || length > left) break;
    const s64 begin = x.shape()[axis] - std::exchange(left, left - length);
    parts.push_back(slice(x, axis, begin, begin + length));
  }
  if (left != 0 || parts.size() != lengths.size())
    detail::fail("split: the lengths do not add up to axis % of %", {axis, x.shape()});
  return parts;
}

/// `count` slices of one length. Throws if it does not divide the axis.
template <class T, class L, class Q>
[[nodiscard]] std::vector<Expr<T, L, Q>> split(const Expr<T, L, Q>& x, int axis, int count) {
  if (count < 1 || x.shape()[axis] % count != 0)
    detail::fail("split: % does not divide axis % of %", {count, axis, x.shape()});
  return split(x, axis, std::vector<s64>(static_cast<std::size_t>(count), x.shape()[axis] / count));
}

/// What lies at each index of an axis, without that axis.
template <Layout To = Plain, class T, class L, class Q>
[[nodiscard]] std::vector<Expr<T, To, Q>> unstack(const Expr<T, L, Q>& x, int axis) {
  std::vector<Expr<T, To, Q>> parts;
  for (s64 i = 0; i < x.shape()[axis]; ++i) {
    const Shape shape = detail::spliced(x.shape(), detail::from_start(x.shape(), axis), 1, {});
    parts.push_back(reshape<To>(slice(x, axis, i, i + 1), shape));
  }
  return parts;
}

}  // namespace clops
