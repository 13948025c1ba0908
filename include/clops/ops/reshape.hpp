// Operators that give the same elements another shape or order. They copy nothing of their own:
// each becomes strides in the kernel that reads or writes it.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <span>
#include <vector>

#include "../codegen/rearrangement.hpp"
#include "convert.hpp"

namespace clops {

namespace detail {

/// The expression that a recipe makes of the stored elements of `x`, and of any other nodes.
template <Layout To, class T, class L, class Q, class Build, class... Others>
Expr<T, To, Q> rearranged(std::string_view name, const Expr<T, L, Q>& x, Build build,
                          const Others&... others) {
  static_assert(!std::is_same_v<Q, PerChannel>,
                "clops: dequantize PerChannel data before moving its elements");
  return Expr<T, To, Q>(derived(name, std::move(build), x.node(), others...), x.quantization());
}

/// The elements of a tensor's type that stand for the real 0.
template <class Q>
NodePtr zero_of(DType type, const Q& quantization) {
  int zero = 0;
  if constexpr (Quantized<Q>) zero = quantization.zero_point;
  return pointwise(*typed_stages<Fill>[static_cast<std::size_t>(type)], type, {}, {},
                   {"VALUE", zero});
}

/// How many elements lie before a padded axis, along it, and after it.
inline std::array<s64, 3> around(const Shape& shape, int axis) {
  std::array<s64, 3> counts{1, shape.padded()[axis], 1};
  for (int other = 0; other < max_rank; ++other) {
    if (other != axis) counts[other < axis ? 0 : 2] *= shape.padded()[other];
  }
  return counts;
}

/// The shape with the extents of `part` in place of `count` axes, from an unpadded one on.
inline Shape spliced(const Shape& shape, int axis, int count, const Shape& part) {
  if (shape.rank() - count + part.rank() > max_rank)
    fail("the result would have over % axes", {max_rank});
  std::array<s64, max_rank> extents{};
  s64* end = std::copy(shape.begin(), shape.begin() + axis, extents.data());
  end = std::copy(part.begin(), part.end(), end);
  end = std::copy(shape.begin() + axis + count, shape.end(), end);
  return Shape(std::span<const s64>(extents.data(), end));
}

/// An axis, which counts from the end if it is negative, as it counts from the start.
inline int from_start(const Shape& shape, int axis) {
  return padded_axis(shape, axis) - (max_rank - shape.rank());
}

/// `x` in the shape `split`, with its axes in another order, and then in the shape `merged`.
inline NodePtr shuffled(const NodePtr& x, const Shape& split, std::initializer_list<int> order,
                        const Shape& merged) {
  return reshaped(reordered(reshaped(x, split), order), merged);
}

}  // namespace detail

/// The same elements, in storage order, in another shape. One extent may be -1, for what is left.
template <Layout To = Plain, class T, class L, class Q>
[[nodiscard]] Expr<T, To, Q> reshape(const Expr<T, L, Q>& x, const Shape& shape) {
  return detail::rearranged<To>("reshape", x, [=](const detail::NodePtr& input) {
    Shape whole = shape;
    if (const s64* open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
      s64& extent = whole[static_cast<int>(open - shape.begin())] = 1;
      extent = whole.count() > 0 ? input->shape.count() / whole.count() : -1;
    }
    if (!detail::shape_fault(whole).empty() || whole.count() != input->shape.count())
      detail::fail("% has not as many elements as %", {shape, input->shape});
    return detail::reshaped(input, whole);
  });
}

/// A matrix with a row for each index of the axes before `axis`, in storage order.
template <class T, class L, class Q>
[[nodiscard]] Expr<T, Plain, Q> flatten(const Expr<T, L, Q>& x, int axis = 1) {
  return detail::rearranged<Plain>("flatten", x, [=](const detail::NodePtr& input) {
    const Shape& shape = input->shape;
    if (axis == shape.rank()) return detail::reshaped(input, {shape.count(), 1});
    const auto [before, extent, after] = detail::around(shape, detail::padded_axis(shape, axis));
    return detail::reshaped(input, {before, extent * after});
  });
}

/// Axis i of the result is axis `order[i]` of `x`.
template <Layout To = Plain, class T, class L, class Q>
[[nodiscard]] Expr<T, To, Q> permute(const Expr<T, L, Q>& x, const std::vector<int>& order) {
  return detail::rearranged<To>("permute", x, [=](const detail::NodePtr& input) {
    std::vector<int> axes = order;
    for (int& axis : axes) axis = detail::from_start(input->shape, axis);
    const int* all = detail::same_axes.values;
    if (!std::is_permutation(axes.begin(), axes.end(), all, all + input->shape.rank()))
      detail::fail("the order must name each axis of % once", {input->shape});
    return detail::reordered(input, axes);
  });
}

/// Swaps the height and the width of images, or else the last two axes.
template <class T, class L, class Q>
[[nodiscard]] Expr<T, L, Q> transpose(const Expr<T, L, Q>& x) {
  return detail::rearranged<L>("transpose", x, [](const detail::NodePtr& input) {
    if (input->shape.rank() < 2) detail::fail("% has fewer than two axes", {input->shape});
    if (std::is_same_v<L, NHWC>) return detail::reordered(input, std::array{0, 2, 1, 3});
    return detail::permuted(input, {0, 1, 2, 3, 5, 4}, input->shape.rank());
  });
}

/// Indices `begin`, `begin + step`, ... of one axis, short of `end`. A negative step goes down, and
/// `end` may then be -1.
template <class T, class L, class Q>
[[nodiscard]] Expr<T, L, Q> slice(const Expr<T, L, Q>& x, int axis, s64 begin, s64 end,
                                  s64 step = 1) {
  return detail::rearranged<L>("slice", x, [=](const detail::NodePtr& input) {
    const int padded = detail::padded_axis(input->shape, axis);
    const s64 count = detail::slice_length(input->shape, axis, begin, end, step);
    return detail::along(input, padded, begin, count, step);
  });
}

/// A rectangle of each image.
template <class T, ImageLayout L, class Q>
[[nodiscard]] Expr<T, L, Q> crop(const Expr<T, L, Q>& x, const Region& region) {
  return detail::rearranged<L>("crop", x, [=](const detail::NodePtr& input) {
    detail::require_inside(region, detail::size_of(input->shape, L::axes));
    return detail::along(detail::along(input, L::axes.w, region.x, region.width), L::axes.h,
                         region.y, region.height);
  });
}

/// The same elements, with one axis running backwards.
template <class T, class L, class Q>
[[nodiscard]] Expr<T, L, Q> reverse(const Expr<T, L, Q>& x, int axis) {
  return detail::rearranged<L>("reverse", x, [=](const detail::NodePtr& input) {
    const int padded = detail::padded_axis(input->shape, axis);
    const s64 extent = input->shape.padded()[padded];
    return detail::along(input, padded, extent - 1, extent, -1);
  });
}

/// `x` repeated `repeats[i]` times along each axis i.
template <class T, class L, class Q>
[[nodiscard]] Expr<T, L, Q> tile(const Expr<T, L, Q>& x, const Shape& repeats) {
  return detail::rearranged<L>("tile", x, [=](detail::NodePtr input) {
    using namespace detail;
    if (repeats.rank() != input->shape.rank() || !shape_fault(repeats).empty())
      fail("the repeats are % but % needs a count, from 0, for each axis", {repeats, input->shape});
    // Each repeat is a new axis between two runs of old ones. The rank allows two to a pass.
    Shape result = input->shape, once{result.count()}, often = once;
    const auto repeated = [&] { return reshaped(spread(reshaped(input, once), often), result); };
    for (int axis = repeats.rank() - 1; axis >= 0; --axis) {
      if (repeats[axis] == 1) continue;
      if (once.rank() + 2 > max_rank) {
        input = repeated();
        once = often = {shape_of(input).count()};
      }
      const auto [before, extent, after] = around(result, result.padded_axis(axis));
      const s64 between = before == 0 ? 0 : once[0] / before;
      once = spliced(once, 0, 1, {before, 1, between});
      often = spliced(often, 0, 1, {before, repeats[axis], between});
      result[axis] = capped_product(extent, repeats[axis]);
      if (result.count() >= max_elements) fail("%", {shape_fault(result)});
    }
    return repeated();
  });
}

}  // namespace clops
