// From an image of scores to a list of its points.
#pragma once

#include "marks.hpp"
#include "reshape.hpp"

namespace clops {

/// A list for each of N images. Assign both in one call, so that they are found once.
template <Element T>
struct Points {
  Expr<T> points;    ///< `{N, capacity, 3}`: x, y and the score, in reading order; then rows of 0
  Expr<s32> totals;  ///< `{N}`: how many there are, with those for which there was no room
};

using PointList = Points<s32>;

/// The kernels of kernels/drivers/compact.cl.
template <int Step>
struct Compact {
  static constexpr std::string_view name = "list_points";
  static constexpr Kernel kernel = registry.at("compact");
  static constexpr auto options =
      Options<32>{}.flag("COUNT", Step == 0).flag("SCAN", Step == 1).flag("WRITE", Step == 2);
};

namespace detail {

/// Gives `{N, capacity + 1, 3}`, where each image's last row begins with its total.
class Compaction : public Procedure {
 public:
  Compaction(const ImageAxes& axes, s64 capacity) : axes_(axes), capacity_(capacity) {}

  void infer(Node& node) const override {
    if (refuses_marks(node, axes_)) return;
    if (capacity_ < 0 || capacity_ >= max_side)
      return node.refuse("the capacity is % but it must be from 0 to 2^29", {capacity_});
    node.type = DType::S32;
    node.shape = {node.shape[0], capacity_ + 1, 3};
  }

  NodePtr expand(Planner& planner, const Node& node) const override {
    const NodePtr& scores = node.inputs[0];
    if (scores->shape.count() == 0) return spread(scalar(0), node.shape);
    const bool gpu = planner.target.gpu;
    const Marks marks(planner, scores, axes_, gpu ? 512 : 8192, gpu ? 1023 : 63);
    const NodePtr counts = planner.temporary(DType::S32, {marks.images, 256, marks.chunks + 1});
    NodePtr list = planner.temporary(DType::S32, node.shape);
    const auto step = [&](const Stage& stage, s64 groups) {
      Pass pass(planner, stage, group_for(planner.target, 256), 1, &stage_of<Prefix<s32>>);
      pass.reads<"MAP">(*marks.map);
      pass.writes<"COUNTS">(*counts);
      pass.writes<"LIST">(*list);
      marks.describe(pass);
      pass.number("CAPACITY", capacity_);
      pass.close(marks.images * groups, node.shape);
    };
    step(stage_of<Compact<0>>, marks.chunks);
    step(stage_of<Compact<1>>, 256);
    step(stage_of<Compact<2>>, marks.chunks);
    return list;
  }

 private:
  ImageAxes axes_;
  s64 capacity_;
};

inline PointList listed(std::string_view name, const NodePtr& bytes, const ImageAxes& axes,
                        s64 capacity) {
  const NodePtr list = composite(name, make_ref<Compaction>(axes, capacity), {bytes});
  const auto points = [=](const NodePtr& all) { return along(all, max_rank - 2, 0, capacity); };
  const auto totals = [=](const NodePtr& all) {
    const NodePtr last = along(all, max_rank - 2, capacity, 1);
    return reshaped(along(last, max_rank - 1, 0, 1), {all->shape[0]});
  };
  return {Expr<s32>(derived(name, points, list)), Expr<s32>(derived(name, totals, list))};
}

}  // namespace detail

/// The pixels that are not 0. If there are over `capacity`, the greatest stay, and of equal ones
/// the first.
template <class T, class L, class Q>
[[nodiscard]] PointList list_points(const Expr<T, L, Q>& scores, s64 capacity) {
  using namespace detail;
  require_image<T, L, Q>();
  static_assert(std::is_same_v<T, u8> && !Quantized<Q>, "clops: list_points needs unquantized u8");
  return listed("list_points", scores.node(), L::axes, capacity);
}

}  // namespace clops
