// Where an image is least and greatest.
#pragma once

#include "concatenate.hpp"
#include "gather.hpp"
#include "reduce.hpp"
#include "spatial.hpp"

namespace clops {

/// Of each channel of each image. Assign both in one call, so that they are found once.
template <Element T>
struct Extreme {
  Expr<T> value;    ///< `{N, C}`
  Expr<s32> place;  ///< `{N, C, 2}`: x and y of the first such pixel, in reading order
};

namespace detail {

/// Only the first pass reads the image, and it carries no index. Then one row is searched.
template <bool Least, class T, class L, class Q, class V = ValueOf<T, Q>>
Extreme<V> find_extreme(std::string_view name, const Expr<T, L, Q>& x) {
  require_image<T, L, Q>();
  using C = Computed<V>;
  constexpr int down = NCHW::axes.h, across = NCHW::axes.w;
  constexpr AxisSet y_axis = 1U << down, x_axis = 1U << across;
  const auto of_rows = [](const NodePtr& image) {
    if (std::max(image->shape[2], image->shape[3]) >= max_side)
      fail("each side of an image must be under 2^29");
    return computed_once(extreme_of<Least>(Expr<C>(image), x_axis).node());
  };
  const auto value = [](const NodePtr& rows) {
    return dropped(extreme_of<Least>(Expr<C>(rows), y_axis).node(), y_axis | x_axis);
  };
  const auto place = [](const NodePtr& image, const NodePtr& rows) {
    const auto first = [](const NodePtr& values, AxisSet axis) {
      return cast<s32>(place_of_extreme<Least>(Expr<C>(values), axis)).node();
    };
    const NodePtr y = computed_once(first(rows, y_axis));
    const NodePtr row = taken(image, down, y, zero_of(image->type, Unquantized{}));
    return dropped(abutted(first(row, x_axis), y, across), y_axis);
  };
  const NodePtr image = computed_once(operand<C, NCHW>(x));
  const NodePtr rows = derived(name, of_rows, image);
  return {Expr<V>(derived(name, value, rows)), Expr<s32>(derived(name, place, image, rows))};
}

}  // namespace detail

/// NaN is both the least and the greatest value.
[[nodiscard]] auto find_min(const Expression auto& x) {
  return detail::find_extreme<true>("find_min", x);
}

[[nodiscard]] auto find_max(const Expression auto& x) {
  return detail::find_extreme<false>("find_max", x);
}

}  // namespace clops
