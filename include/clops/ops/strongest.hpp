// Lists of the points with the greatest real scores.
#pragma once

#include "concatenate.hpp"
#include "histogram.hpp"
#include "points.hpp"

namespace clops {

namespace detail {

/// For recipes: the key of the `rank`th greatest score in each plane of `{N, 1, H, W}`, or the last
/// key if there are fewer. Each histogram finds some more of its 31 bits.
inline NodePtr key_of_rank(const NodePtr& scores, int rank) {
  constexpr int bits = 10;
  Expr<s32> key(scalar(0));
  for (const int shift : {2 * bits, bits, 0}) {
    const int bins = shift == 2 * bits ? 2 << bits : 1 << bits;
    const Expr<s32> base = mul<Wrap>(key, 1 << bits);
    const NodePtr digits =
        pointwise(stage_of<Levels<"DIGIT">>, DType::S32, scores, base.node(), {"SHIFT", shift});
    const Expr<s32> too_few = cast<s32>(integrated(counted(digits, bins)) < rank);
    const Expr<s32> digit = min(fold_of<"SUM">(too_few, 1U << NCHW::axes.w), bins - 1);
    key = Expr<s32>(computed_once(add<Wrap>(base, digit).node()));
  }
  return key.node();
}

/// The list for scores that are f32 and NCHW.
inline Points<f32> strongest(std::string_view name, const NodePtr& scores, s64 capacity) {
  // Bytes that rank as the scores do about the cutoff, so that their list is the same.
  const auto verdicts = [=](const NodePtr& x) {
    if (std::max(x->shape[2], x->shape[3]) > 1 << 24) fail("each side must be at most 2^24");
    const NodePtr cutoff = key_of_rank(x, static_cast<int>(std::clamp<s64>(capacity, 0, max_side)));
    return pointwise(stage_of<Levels<"VERDICT">>, DType::U8, x, cutoff);
  };
  const auto scored = [](const NodePtr& list, const NodePtr& x) {
    constexpr int field = max_rank - 1;
    const auto column = [&](s64 i) { return Expr<s32>(along(list, field, i, 1)); };
    const s64 width = x->shape[3], area = x->shape[2] * width;
    const Expr<s32> place =
        where(column(2) > 0, add<Wrap>(mul<Wrap>(column(1), width), column(0)), area);
    const NodePtr found =
        taken(reshaped(x, {x->shape[0], area, 1}), field - 1, place.node(), scalar(0.0F));
    return concatenated(converted<f32, s32>(along(list, field, 0, 2)), found, field, false);
  };
  const NodePtr planes = computed_once(scores);
  const PointList list = listed(name, derived(name, verdicts, planes), NCHW::axes, capacity);
  return {Expr<f32>(derived(name, scored, list.points.node(), planes)), list.totals};
}

}  // namespace detail

/// As `list_points`, for the pixels of a real image that are above 0.
template <class T, class L, class Q>
[[nodiscard]] Points<f32> strongest_points(const Expr<T, L, Q>& scores, s64 capacity) {
  using namespace detail;
  require_image<T, L, Q>();
  static_assert(!one_of<T, u32, s32, s64>,
                "clops: scores of 32- and 64-bit integers would lose bits; cast to f32 first");
  return strongest("strongest_points", operand<f32, NCHW>(scores), capacity);
}

}  // namespace clops
