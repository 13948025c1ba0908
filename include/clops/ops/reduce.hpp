// Reductions over any axes. Their results are the same on every run.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <span>

#include "logic.hpp"
#include "math.hpp"
#include "range.hpp"
#include "reduction.hpp"

namespace clops {

/// A reduction leaves its axes with an extent of 1, and so keeps the layout.
struct KeepAxes {};
/// `arg_min` and `arg_max` find the last of equal values instead of the first.
struct Last {};

/// One axis or a list of them, in storage order. A negative one counts from the end.
class Axes {
 public:
  Axes(int axis) : Axes({axis}) {}
  template <std::floating_point Real>
  Axes(Real /*epsilon*/) : count_(0) {
    static_assert(sizeof(Real) == 0, "clops: an axis is an integer; give the axes before epsilon");
  }
  Axes(std::initializer_list<int> axes) : Axes(std::span(axes.begin(), axes.size())) {}
  Axes(std::span<const int> axes) : count_(std::min(axes.size(), list_.size())) {
    std::copy_n(axes.begin(), count_, list_.begin());
  }

  [[nodiscard]] static Axes all() {
    Axes every{std::span<const int>()};
    every.all_ = true;
    return every;
  }

  /// For recipes: it fails unless the shape has them.
  [[nodiscard]] detail::AxisSet in(const Shape& shape) const {
    detail::AxisSet set = all_ ? (1U << max_rank) - (1U << (max_rank - shape.rank())) : 0;
    for (const int axis : std::span(list_).first(count_)) {
      const int padded = detail::padded_axis(shape, axis);
      if (detail::has_axis(set, padded)) detail::fail("axis % of % is given twice", {axis, shape});
      set |= 1U << padded;
    }
    return set;
  }

 private:
  std::array<int, max_rank + 1> list_{};  // one too many is enough to show a fault
  std::size_t count_;
  bool all_ = false;
};

/// The stage that ranks the values of T for `arg_min` or `arg_max`.
template <Element T, bool Least, class... Policies>
struct Contest {
  static constexpr std::string_view name{};
  static constexpr Kernel kernel = registry.at("contest");
  static constexpr auto options = Options<64>{}
                                      .type<T>("T")
                                      .flag("LEAST", Least)
                                      .flag("LAST", detail::one_of<Last, Policies...>);
};

namespace detail {

/// The type of a sum of T, and that of a mean.
template <class T>
using Total = std::conditional_t<Floating<T>, T, s64>;
template <class T>
using Real = std::conditional_t<Floating<T>, T, f32>;

/// `x` without some of its axes, whose extents are 1.
inline NodePtr dropped(const NodePtr& x, AxisSet axes) {
  AxisMap moves{};
  for (int axis = max_rank - 1, kept = axis, gone = 0; axis >= 0; --axis)
    moves[axis] = has_axis(axes, axis) ? gone++ : kept--;
  return permuted(x, moves, x->shape.rank() - std::popcount(axes));
}

/// An expression of Out that `build(Expr<In>, AxisSet)` makes from the values of `x`.
template <Literal Name, class In, class Out, class... Policies, class E, class Build>
auto reduction(const E& x, const Axes& axes, Build build) {
  static_assert(
      ((one_of<Policies, KeepAxes> || (one_of<Policies, Last> && Name.view().starts_with("arg"))) &&
       ...),
      "clops: a reduction takes KeepAxes, and arg_min and arg_max also Last");
  constexpr bool keeps = one_of<KeepAxes, Policies...>;
  using L = typename E::layout_type;
  const auto recipe = [=](const NodePtr& input) {
    const AxisSet set = axes.in(input->shape);
    const NodePtr result = build(Expr<In>(input), set).node();
    return keeps ? result : dropped(result, set);
  };
  return Expr<Out, std::conditional_t<keeps, L, Plain>>(
      derived(Name.view(), recipe, operand<In, L>(x)));
}

// These are for recipes, and keep the axes.

template <Literal Fold, class T>
Expr<T> fold_of(const Expr<T>& x, AxisSet axes) {
  return Expr<T>(reduced<Fold, T>(x.node(), axes));
}

template <class T>
Expr<f32> mean_of(const Expr<T>& x, AxisSet axes) {
  return cast<f32>(fold_of<"SUM">(x, axes)) / count_along(shape_of(x.node()), axes);
}

template <class T>
Expr<T> squared(const Expr<T>& x) {
  return applied<Operation<"arithmetic", "square">, T, T, Wrap>(x);
}

/// `x` less its mean. Distances from a set's first value keep their precision if the mean is large.
inline Expr<f32> centred(const Expr<f32>& x, AxisSet axes) {
  if (x.shape().count() == 0) return x;
  const auto distance =
      x - Expr<f32>(viewed(x.node(), {without(x.shape(), axes), {}, Shape{}.padded()}));
  return distance - mean_of(distance, axes);
}

template <bool Least, class T>
Expr<T> extreme_of(const Expr<T>& x, AxisSet axes) {
  using Wide = std::conditional_t<Floating<T>, f32, Promoted<T, s32>>;
  const Expr<Wide> wide = cast<Wide>(x);
  const auto found = Least ? fold_of<"LEAST">(wide, axes) : fold_of<"GREATEST">(wide, axes);
  return Expr<T>(converted<T, Wide, Wrap>(found.node()));
}

template <bool Least, class... Policies, class T>
Expr<s64> place_of_extreme(const Expr<T>& x, AxisSet axes) {
  constexpr bool last = one_of<Last, Policies...>;
  constexpr s32 most = std::numeric_limits<s32>::max();
  const Shape set = without(x.shape(), ~axes);
  if constexpr (!std::is_same_v<T, s64>) {
    if (set.count() <= most) {
      const Expr<s64> entries(pointwise(stage_of<Contest<T, Least, Policies...>>, DType::S64,
                                        x.node(), positions<s32>(set).node()));
      const Expr<s64> low = extreme_of<false>(entries, axes) & most;
      return last ? low : low ^ most;
    }
  }
  // A value and its index do not fit in 64 bits, so one pass finds each.
  const auto wins = equal(x, extreme_of<Least>(x, axes)) | not_equal(x, x);
  return extreme_of<!last>(where(wins, positions<s64>(set), last ? -1 : set.count()), axes);
}

}  // namespace detail

/// Declares `call<Policies...>(x, axes)`: an expression of `Out`, from values `v` of `In` and the
/// padded axes `set`. T is the type of the values of `x`.
#define CLOPS_REDUCTION(call, In, Out, ...)                                               \
  template <class... Policies, Expression E, class T = typename detail::Traits<E>::Value> \
  [[nodiscard]] auto call(const E& x, const Axes& axes = Axes::all()) {                   \
    using namespace detail;                                                               \
    return reduction<#call, Computed<In>, Out, Policies...>(                              \
        x, axes, [](const Expr<Computed<In>>& v, AxisSet set) { return __VA_ARGS__; });   \
  }

// Integers give an s64, which is exact unless it wraps.
CLOPS_REDUCTION(sum, Total<T>, Total<T>, fold_of<"SUM">(v, set))
CLOPS_REDUCTION(product, Total<T>, Total<T>, fold_of<"PRODUCT">(v, set))
CLOPS_REDUCTION(sum_of_squares, Total<T>, Total<T>, fold_of<"SUM">(squared(v), set))

// Integers give an f32. The variance is the population's.
CLOPS_REDUCTION(mean, Total<T>, Real<T>, mean_of(v, set))
CLOPS_REDUCTION(variance, f32, Real<T>, mean_of(square(centred(v, set)), set))
CLOPS_REDUCTION(deviation, f32, Real<T>, sqrt(mean_of(square(centred(v, set)), set)))

// NaN wins. An index counts the elements of the reduced axes in storage order.
CLOPS_REDUCTION(reduce_min, T, T, extreme_of<true>(v, set))
CLOPS_REDUCTION(reduce_max, T, T, extreme_of<false>(v, set))
CLOPS_REDUCTION(arg_min, T, s64, place_of_extreme<true, Policies...>(v, set))
CLOPS_REDUCTION(arg_max, T, s64, place_of_extreme<false, Policies...>(v, set))
#undef CLOPS_REDUCTION

namespace detail {

/// The height and the width of images in the layout L.
template <class L>
Axes pixel_axes() {
  static_assert(ImageLayout<L>, "clops: this operator needs an NHWC or NCHW operand");
  return std::is_same_v<L, NHWC> ? Axes{1, 2} : Axes{2, 3};
}

}  // namespace detail

/// The mean of each channel of each image, as an image of one pixel.
template <class T, class L, class Q, class V = detail::ValueOf<T, Q>>
[[nodiscard]] auto global_average_pool(const Expr<T, L, Q>& x) {
  using namespace detail;
  using In = Computed<Total<V>>;
  return reduction<"global_average_pool", In, Real<V>, KeepAxes>(x, pixel_axes<L>(), mean_of<In>);
}

/// The same for the greatest value.
template <class T, class L, class Q, class V = detail::ValueOf<T, Q>>
[[nodiscard]] auto global_max_pool(const Expr<T, L, Q>& x) {
  using namespace detail;
  return reduction<"global_max_pool", Computed<V>, V, KeepAxes>(x, pixel_axes<L>(),
                                                                extreme_of<false, Computed<V>>);
}

}  // namespace clops
