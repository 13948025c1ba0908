// Harris's corners.
#pragma once

#include "box.hpp"
#include "gradient.hpp"
#include "morphology.hpp"
#include "strongest.hpp"

namespace clops {

struct Harris {
  s64 window = 3;       ///< the side of the square whose gradients are summed
  f32 k = 0.04F;        ///< the more, the less an edge scores
  f32 quality = 0.01F;  ///< a corner has over this share of its image's highest score
  s64 spacing = 1;      ///< no higher score or edge is so near; from 2, nor is another corner
};

/// `det(M) - k trace(M)^2`, where M has the mean products of the 3x3 Sobel derivatives over the
/// window. A derivative counts quarters, and for u8 also 255ths.
template <class T, class L, class Q>
[[nodiscard]] Expr<f32, L> harris_score(const Expr<T, L, Q>& x, const Harris& how = {}) {
  using namespace detail;
  require_image<T, L, Q>();
  using V = ValueOf<T, Q>;
  static_assert(std::is_same_v<V, u8> || Floating<V>, "clops: harris_score needs u8 or reals");
  const auto recipe = [=](const NodePtr& input) {
    if (!std::isfinite(how.k)) fail("k is %, but must be finite", {how.k});
    const Expr<Computed<V>, L> image(computed_once(input));
    const auto kept = [](const auto& slope) {
      return cast<f32>(std::decay_t<decltype(slope)>(computed_once(slope.node())));
    };
    const auto dx = kept(sobel_x(image, Reflect{})), dy = kept(sobel_y(image, Reflect{}));
    const auto averaged = [&](const Expr<f32, L>& product) {
      return box(product, {how.window, how.window}, Reflect{});
    };
    const auto xx = averaged(dx * dx), xy = averaged(dx * dy), yy = averaged(dy * dy);
    constexpr f32 unit = Floating<V> ? 4 : 4 * 255;
    return ((xx * yy - xy * xy - square(xx + yy) * how.k) * (1 / (unit * unit * unit * unit)))
        .node();
  };
  return Expr<f32, L>(derived("harris_score", recipe, operand<Computed<V>, L>(x)));
}

/// The peaks of that score in a grey image, as `strongest_points` lists them.
template <class T, class L, class Q>
[[nodiscard]] Points<f32> harris_corners(const Expr<T, L, Q>& x, s64 capacity,
                                         const Harris& how = {}) {
  using namespace detail;
  const auto recipe = [=](const NodePtr& input) {
    if (!(how.quality >= 0 && how.quality < 1))
      fail("the quality is %, but must be from 0 to under 1", {how.quality});
    if (how.spacing < 1 || how.spacing > Window::longest_side / 2)
      fail("the spacing is %, but must be from 1 to %", {how.spacing, Window::longest_side / 2});
    if (input->shape.count() == 0) return input;
    constexpr f32 infinity = std::numeric_limits<f32>::infinity();
    const Expr<f32, L> raw(input);
    const Expr<f32, L> score(computed_once(where(raw < infinity, raw, 0.0F).node()));
    const Size near{2 * how.spacing + 1, 2 * how.spacing + 1};
    const auto peak = logical_and(score >= dilate(score, near, Constant{infinity}),
                                  score > global_max_pool(score) * how.quality);
    if (how.spacing == 1) return where(peak, score, 0.0F).node();
    // Peaks that are near each other are equal, and the first stays.
    const Expr<s32, L> place(positions<s32>(image_shape<L>(score.size(), 1)).node());
    const Expr<s32, L> order(
        computed_once(where(peak, place, std::numeric_limits<s32>::max()).node()));
    return where(equal(erode(order, near), place), score, 0.0F).node();
  };
  constexpr std::string_view name = "harris_corners";
  const NodePtr peaks = derived(name, recipe, harris_score(x, how).node());
  return strongest(name, laid_out<NCHW, L>(peaks), capacity);
}

}  // namespace clops
