// Pyramidal Lucas-Kanade tracking of points from one frame to the next.
#pragma once

#include <cmath>
#include <vector>

#include "../codegen/pass.hpp"
#include "pyramid.hpp"

namespace clops {

struct Tracking {
  int window = 21;      ///< the side of the square that is matched: odd, from 3 to 51
  int levels = 4;       ///< with the frames themselves; each doubles the motion that is found
  int iterations = 30;  ///< the most steps on each level
  f32 epsilon = 0.01F;  ///< a step of so few pixels is the last
  f32 texture = 0.1F;   ///< the least mean squared slope, in any direction, that can be followed
};

/// The kernel of one level; the `Last` is that of the frames themselves.
template <bool Last>
struct Track {
  static constexpr std::string_view name = "track_points";
  static constexpr Kernel kernel = registry.at("track");
  static constexpr auto options = Options<16>{}.flag("LAST", Last);
};

namespace detail {

/// Its inputs are the points, and one level of each frame as NCHW.
class Following : public Procedure {
 public:
  Following(const Tracking& how, int level) : how_(how), level_(level) {}

  void infer(Node& node) const override {
    if (refuses_rims(node)) return;
    if (how_.window < 3 || how_.window > 51 || how_.window % 2 == 0)
      return node.refuse("the window is % but it must be odd, from 3 to 51", {how_.window});
    if (how_.iterations < 1 || how_.iterations > 1000)
      return node.refuse("there are % iterations but there must be 1 to 1000", {how_.iterations});
    if (!(how_.epsilon >= 0 && how_.texture >= 0))
      return node.refuse("epsilon is % and texture % but each must be 0 or more",
                         {how_.epsilon, how_.texture});
    node.shape[2] = level_ == 0 ? 3 : 5;
  }

  NodePtr expand(Planner& planner, const Node& node) const override {
    NodePtr result = planner.temporary(DType::F32, node.shape);
    if (node.shape.count() == 0) return result;
    NodePtr points = in_memory(planner, *node.inputs[0]);
    if (!points->view.is_dense()) points = planner.cut(*points);
    const NodePtr before = with_rows(planner, *node.inputs[1]);
    const NodePtr after = with_rows(planner, *node.inputs[2]);
    const auto [width, height] = size_of(before->shape, NCHW::axes);
    // A level that the window covers says nothing of where a point is.
    const bool helps = level_ == 0 || std::min(width, height) > how_.window;

    const Target& target = planner.target;
    Pass pass(planner, level_ == 0 ? stage_of<Track<true>> : stage_of<Track<false>>,
              group_for(target, 128), target.gpu ? 4 : 8);
    Listing& listing = pass.listing;
    pass.reads<"POINTS">(*points);
    pass.reads<"BEFORE">(*before);
    pass.reads<"AFTER">(*after);
    pass.writes<"RESULT">(*result);
    listing.constant("WINDOW", how_.window);
    listing.argument({"BEFORE_STRIDE", before->view.strides[0]});
    listing.argument({"BEFORE_PITCH", before->view.strides[2]});
    listing.argument({"AFTER_STRIDE", after->view.strides[0]});
    listing.argument({"AFTER_PITCH", after->view.strides[2]});
    listing.argument({"SCALE", std::ldexp(1.0F, -level_)});
    listing.argument({"EPSILON", how_.epsilon});
    listing.argument({"TEXTURE", how_.texture});
    pass.number("ITERATIONS", helps ? how_.iterations : 0);
    pass.number("WIDTH", width);
    pass.number("HEIGHT", height);
    pass.number("COUNT", node.shape[1]);
    pass.number("COLUMNS", points->shape[2]);
    pass.close(node.shape[0] * node.shape[1], node.shape);
    return result;
  }

 private:
  /// A frame in memory, with the pixels of each row side by side.
  static NodePtr with_rows(Planner& planner, const Node& frame) {
    const NodePtr held = in_memory(planner, frame);
    return held->shape[3] == 1 || held->view.strides[3] == 1 ? held : planner.cut(*held);
  }

  Tracking how_;
  int level_;
};

/// A recipe that gives the points, if they and the NCHW frames suit each other.
inline NodePtr with_frames(const NodePtr& points, const NodePtr& before, const NodePtr& after) {
  for (const NodePtr& frame : {before, after}) {
    const Shape& shape = frame->shape;
    if (shape[1] != 1) fail("a frame has % channels but it must have 1", {shape[1]});
    if (std::min(shape[2], shape[3]) < 1 || std::max(shape[2], shape[3]) > 1 << 24)
      fail("a frame is %x% but its sides must be from 1 to 2^24", {shape[3], shape[2]});
  }
  const Shape &a = before->shape, &b = after->shape;
  if (a != b)
    fail("the frames are % of %x% and % of %x%, but must be alike",
         {a[0], a[3], a[2], b[0], b[3], b[2]});
  if (const Shape& p = points->shape; p.rank() != 3 || p[0] != a[0] || (p[2] != 2 && p[2] != 3))
    fail("the points are % but must be {%, any number, 2 or 3}", {p, a[0]});
  return points;
}

/// Likewise, if one level of a pyramid follows from another.
inline NodePtr with_levels(const NodePtr& points, const NodePtr& fine, const NodePtr& coarse) {
  const Shape &a = fine->shape, &b = coarse->shape;
  if (b != image_shape<NCHW>(halved(size_of(a, NCHW::axes)), 1, a[0])) {
    fail(
        "a level of %x% follows one of %x%, but must have half its sides, rounded up, and the same "
        "batch and channels",
        {b[3], b[2], a[3], a[2]});
  }
  return points;
}

}  // namespace detail

/// Where points of one grey frame are in the next, given the Gaussian pyramids of both: expressions
/// or tensors, whose number stands for `how.levels`. `points` is `{N, count, 2}` with x and y, or
/// has a third column that is 0 for those to pass over. The result is `{N, count, 3}`: x, y and 1,
/// or for a point that is lost, its old place and 0.
template <Expression A, Expression B>
[[nodiscard]] Expr<f32> track_points(const std::vector<A>& before, const std::vector<B>& after,
                                     const Expression auto& points, const Tracking& how = {}) {
  using namespace detail;
  constexpr std::string_view name = "track_points";
  const auto planar = []<class T, class L, class Q>(const Expr<T, L, Q>& frame) {
    require_image<T, L, Q>();
    static_assert(std::is_same_v<T, u8> && !Quantized<Q>,
                  "clops: track_points needs unquantized u8");
    return laid_out<NCHW, L>(frame.node());
  };
  if (before.empty() || before.size() != after.size() || before.size() > 32) {
    return Expr<f32>(failure(name,
                             "the pyramids have % and % levels, but need the same, from 1 to 32",
                             {before.size(), after.size()}));
  }
  std::vector<NodePtr> a, b;
  NodePtr state = cast<f32>(points).node();
  for (std::size_t level = 0; level < before.size(); ++level) {
    a.push_back(planar(before[level]));
    b.push_back(planar(after[level]));
    if (level == 0) {
      state = derived(name, &with_frames, state, a[0], b[0]);
    } else {
      state = derived(name, &with_levels, state, a[level - 1], a[level]);
      state = derived(name, &with_levels, state, b[level - 1], b[level]);
    }
  }
  for (std::size_t level = before.size(); level-- > 0;) {
    const auto rule = make_ref<Following>(how, static_cast<int>(level));
    state = composite(name, rule, {state, a[level], b[level]});
  }
  return Expr<f32>(state);
}

/// The same, given the frames.
template <Expression A, Expression B>
[[nodiscard]] Expr<f32> track_points(const A& before, const B& after, const Expression auto& points,
                                     const Tracking& how = {}) {
  return track_points(gaussian_pyramid(before, how.levels), gaussian_pyramid(after, how.levels),
                      points, how);
}

}  // namespace clops
