// The host's side of kernels/drivers/reduce.cl, on untyped nodes.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>

#include "../codegen/port.hpp"
#include "../codegen/rearrangement.hpp"
#include "../codegen/teams.hpp"
#include "elementwise.hpp"

namespace clops {

/// The driver's stage. `Fold` is SUM, PRODUCT, LEAST or GREATEST, and T is s32, s64 or f32.
template <detail::Literal Fold, Element T>
struct Reduce {
  static constexpr std::string_view name = "reduce";
  static constexpr Kernel kernel = registry.at("reduce");
  static constexpr auto options = Options<64>{}.set("FOLD", Fold.view()).template type<T>("T");
};

namespace detail {

/// The kernel of a fold over some axes. If its node has an extent over 1 on one of them, that is
/// the number of parts into which each set is split.
class ReductionKernel : public Driver {
 public:
  /// With a stage of normalise.cl, it normalises the sets instead.
  ReductionKernel(const Stage& driver, AxisSet axes, const Stage* norm = nullptr, f32 epsilon = 0)
      : driver_(driver), axes_(axes), norm_(norm), epsilon_(epsilon) {}

  void write(const Task& task) const override {
    DrivenKernel kernel(task);
    Listing& listing = kernel.listing;
    const bool normalises = norm_ != nullptr, gpu = task.target.gpu;
    const Fusion& input = kernel.input(0, storage_order, max_elements).fusion;
    // An output that takes whole vectors may allow only a shorter run than the input does.
    const Course best(input, axes_, normalises, gpu);
    const bool by_vector = normalises || !best.lengthwise;
    const bool limits = by_vector && best.run > 1;
    const Course course(input, axes_, normalises, gpu,
                        limits ? kernel.output(best.order, best.run).frame.run : max_elements);
    const s64 parts = normalises ? 1 : count_along(kernel.node.shape, axes_);
    const Teams teams(course, kernel.node.type, normalises, task.target, parts);
    const auto in = kernel.input(0, course.order, course.run);
    const auto out = kernel.output(course.order, by_vector ? course.run : 1);

    kernel.open(teams.group);
    // A warp may read many lines at once, and would pay for them again with each piece of a vector.
    listing.constant("SEALS_LOADS", 1);
    const int reader = kernel.port(in, course.lanes);
    const int writer = kernel.port(out, by_vector ? course.lanes : 2);
    const int norm = normalises ? emit_norm(listing, course.lanes) : Instance::none;
    listing.open(&driver_, course.lanes);
    listing.link("IN", reader);
    listing.link("OUT", writer);
    if (normalises) listing.link("NORM", norm);
    listing.constant("NORMALISES", normalises);
    const s64 even_rows = std::min(in.frame.height, (normalises ? out : in).frame.height);
    listing.constant("FLAT", even_rows >= course.depth());
    emit_course(kernel, course);
    emit_teams(kernel, course, teams);
    kernel.index("PARTS", parts, parts == 1);
    kernel.close(ceil_div(teams.tasks, teams.batch * teams.group / teams.team));
  }

 private:
  int emit_norm(Listing& listing, int lanes) const {
    const int math = listing.open(&stage_of<Elementwise<Operation<"math", "exp">, 1, f32>>, lanes);
    listing.open(norm_, lanes);
    listing.link("MATH", math);
    listing.argument({"EPSILON", epsilon_});
    return listing.last();
  }

  static void emit_course(DrivenKernel& kernel, const Course& course) {
    Listing& listing = kernel.listing;
    listing.constant("LENGTHWISE", course.lengthwise);
    listing.constant("ONE_SET", course.one_set());
    listing.constant("ADJACENT", course.adjacent);
    listing.constant("RAGGED", course.run % course.lanes != 0);
    kernel.index("COUNT", course.count);
    kernel.index("LENGTH", course.run);
    kernel.index("VECTORS", course.vectors());
    kernel.index("DEPTH", course.depth(), course.lengthwise && course.depth() == 1);
    kernel.index("STEPS", course.steps());
  }

  static void emit_teams(DrivenKernel& kernel, const Course& course, const Teams& teams) {
    Listing& listing = kernel.listing;
    const auto bits = [](int n) { return std::countr_zero(static_cast<unsigned>(n)); };
    const int members = (teams.team - 1) * (course.adjacent ? 1 : teams.group / teams.team);
    listing.constant("GROUP_BITS", bits(teams.group));
    listing.extent({"TEAM_SHIFT", bits(teams.team)}, teams.group == 1);
    listing.constant("POSSIBLE_MEMBERS", listing.specialised() ? members : teams.group - 1);
    listing.constant("UNROLL", teams.unroll);
    listing.constant("COLUMNS", teams.columns);
    listing.constant("HELD", teams.held(listing.specialised()));
    kernel.index("TASKS", teams.tasks);
    kernel.index("SHARE", teams.rounds * teams.team);
    kernel.index("ROUNDS", teams.rounds);
    kernel.index("TILE", teams.tile, teams.columns == 1);
    kernel.index("TILES", teams.tiles, course.one_set());
    kernel.index("BATCH", teams.batch, kernel.target.gpu);
  }

  const Stage& driver_;
  AxisSet axes_;
  const Stage* norm_;
  f32 epsilon_;
};

/// A fold of sets that are not empty. Their axes stay, with an extent of 1.
class Reduction : public Driving {
 public:
  Reduction(const Stage& driver, AxisSet axes) : driver_(driver), axes_(axes) {}

  void infer(Node& node) const override {
    if (!refuses_rims(node)) node.shape = without(node.shape, axes_);
  }

  NodePtr expand(Planner& planner, const Node& node) const override {
    if (node.shape.count() == 0) return planner.temporary(node.type, node.shape);
    if (node.shape == node.inputs[0]->shape) return node.inputs[0];
    const NodePtr x = streamable(planner, *node.inputs[0]);
    const Fusion input(*x, {});
    const Course course(input, axes_, false, planner.target.gpu);
    if (const NodePtr folded = by_wider_runs(planner, x, course))
      return reshaped(folded, node.shape);
    const s64 parts = Teams(course, x->type, false, planner.target).best_split();
    int axis = 0;
    while (node.shape.padded()[axis] == x->shape.padded()[axis]) ++axis;
    const NodePtr folded = driven(node.name, make_ref<ReductionKernel>(driver_, axes_), x->type,
                                  with_extent(node.shape, axis, parts), {x});
    return parts == 1 ? folded : composite(node.name, node.rule, {folded});
  }

 private:
  /// Sets that interleave in a short run are first folded with many such runs side by side.
  NodePtr by_wider_runs(Planner& planner, const NodePtr& x, const Course& course) const {
    const int axis = course.interleaving_axis();
    if (axis < 1 || x->shape.padded()[0] > 1 || course.count < 4096 || course.sets > 4096)
      return {};
    PerAxis<s64> extents = x->shape.padded();
    std::copy_n(extents.values + 1, axis, extents.values);
    extents[axis] = std::gcd(extents[axis], 128);
    extents[axis - 1] /= extents[axis];
    const AxisSet moved = (2U << axis) - 1, outer = (axes_ & moved) >> 1U | (axes_ & ~moved);
    const NodePtr wide =
        as_elementwise(planner, *reshaped(x, Shape::from_padded(extents, max_rank)));
    const bool gpu = planner.target.gpu;
    if (!wide || Course(Fusion(*wide, {}), outer, false, gpu).interleaving_axis() >= 0) return {};
    const NodePtr runs = composite("reduce", make_ref<Reduction>(driver_, outer), {wide});
    return composite("reduce", make_ref<Reduction>(driver_, 1U << axis), {runs});
  }

  const Stage& driver_;
  AxisSet axes_;
};

/// For recipes: the fold of a node of T over padded axes, which stay with an extent of 1.
template <Literal Fold, class T>
NodePtr reduced(const NodePtr& x, AxisSet axes) {
  if (!x->error.empty() || count_along(x->shape, axes) > 0)
    return composite("reduce", make_ref<Reduction>(stage_of<Reduce<Fold, T>>, axes), {x});
  if (Fold.view() != "SUM" && Fold.view() != "PRODUCT")
    fail("% has no elements along the axes", {x->shape});
  return spread(scalar(static_cast<T>(Fold.view() == "PRODUCT")), without(x->shape, axes));
}

/// The sum of a node of f32, or of s32, which wraps.
inline NodePtr summed(const NodePtr& x, AxisSet axes) {
  return x->type == DType::S32 ? reduced<"SUM", s32>(x, axes) : reduced<"SUM", f32>(x, axes);
}

}  // namespace detail
}  // namespace clops
