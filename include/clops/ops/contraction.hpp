// The sums of products that matrix products and convolutions share, and the form in which their
// operands are best read.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "arithmetic.hpp"
#include "freeze.hpp"
#include "product_kernel.hpp"
#include "reduce.hpp"

namespace clops::detail {

/// The types of two operands, and the elements that stand for 0 in them.
struct Factors {
  const ProductStages* stages = nullptr;
  int a_zero = 0, b_zero = 0;

  [[nodiscard]] bool integers() const { return !facts(stages->a_type).is_float; }
  [[nodiscard]] DType sum_type() const { return integers() ? DType::S32 : DType::F32; }

  /// For recipes: fails unless sums of so many products are sure to fit.
  void check_depth(s64 depth) const {
    const auto furthest = [](DType type, int zero) {
      const int lowest = type == DType::S8 ? -128 : 0;
      return std::max(zero - lowest, lowest + 255 - zero);
    };
    const s64 most = !integers()
                         ? s64{1} << 26
                         : std::numeric_limits<s32>::max() / furthest(stages->a_type, a_zero) /
                               furthest(stages->b_type, b_zero);
    if (depth > most)
      fail("each sum has % products, but the limit for these operands is %", {depth, most});
  }
};

/// Where the patches of a convolution are.
struct Patches2d {
  Sliding sliding;
  Size positions;
  s64 siblings = 1;  // so many convolutions share one allowance of scratch memory
};

/// Gives `{..., M, N}` for `{..., M, K}` and `{..., N, K}`. With patches, it gives
/// `{..., images, height, width, N}` for `{..., images, H, W, C}` and `{..., N, KH, KW, C}`.
class Contraction : public Procedure {
 public:
  Contraction(const Factors& factors, const std::optional<Patches2d>& patches)
      : factors_(factors), patches_(patches) {}

  void infer(Node& node) const override {
    const Shape& other = node.inputs[1]->shape;
    PerAxis<s64> extents = node.shape.padded();
    for (int axis = 0; axis < row_axis(); ++axis) {
      if (extents[axis] == 1) extents[axis] = other.padded()[axis];
    }
    if (patches_) extents[3] = patches_->positions.height, extents[4] = patches_->positions.width;
    extents[max_rank - 1] = other.padded()[row_axis()];
    node.shape = Shape::from_padded(extents, std::max(node.shape.rank(), other.rank()));
    node.type = factors_.sum_type();
  }

  NodePtr expand(Planner& planner, const Node& node) const override {
    if (node.inputs[0]->shape.count() == 0 || node.inputs[1]->shape.count() == 0)
      return spread(zero_of(node.type, Unquantized{}), node.shape);
    const NodePtr a = in_memory(planner, *node.inputs[0]);
    const NodePtr b = in_memory(planner, *node.inputs[1]);
    if (!patches_ && (a->shape[-2] == 1 || b->shape[-2] == 1)) return by_vector(a, b);
    const NodePtr sums = tiled(planner, node, a, b);
    return factors_.integers() ? centred(planner, Expr<s32>(sums), a, b).node() : sums;
  }

 private:
  [[nodiscard]] int row_axis() const { return patches_ ? 2 : 4; }

  /// The values of an operand, in the type of the sums.
  static NodePtr widened(const NodePtr& x, int zero) {
    if (facts(x->type).is_float) return converted<f32, f16>(x);
    const Expr<s32> wide(x->type == DType::U8 ? converted<s32, u8>(x) : converted<s32, s8>(x));
    return (zero == 0 ? wide : sub<Wrap>(wide, zero)).node();
  }

  /// A matrix that meets a vector is read only once, so it needs no tiles.
  [[nodiscard]] NodePtr by_vector(const NodePtr& a, const NodePtr& b) const {
    const NodePtr x = widened(a, factors_.a_zero);
    const NodePtr y = widened(b, factors_.b_zero);
    const NodePtr terms = factors_.integers() ? mul<Wrap>(Expr<s32>(x), Expr<s32>(y)).node()
                                              : (Expr<f32>(x) * Expr<f32>(y)).node();
    const NodePtr sums = summed(terms, 1U << (max_rank - 1));
    return a->shape[-2] == 1 ? permuted(sums, {0, 1, 2, 3, 5, 4}, sums->shape.rank()) : sums;
  }

  /// From the sums of a * b to those of (a - a_zero) * (b - b_zero). The true sums fit, so terms
  /// that wrap come right again.
  [[nodiscard]] Expr<s32> centred(Planner& planner, Expr<s32> sums, const NodePtr& a,
                                  const NodePtr& b) const {
    if (factors_.a_zero != 0) {
      const NodePtr totals = summed(widened(b, 0), (1U << max_rank) - (2U << row_axis()));
      AxisMap moves = same_axes;
      std::swap(moves[row_axis()], moves[max_rank - 1]);
      const NodePtr lined = permuted(totals, moves, totals->shape.rank());
      const Expr<s32> kept(made_from(planner, *b, lined, View::dense(lined->shape)));
      sums = sub<Wrap>(sums, mul<Wrap>(kept, factors_.a_zero));
    }
    if (factors_.b_zero != 0) {
      PerAxis<s64> extents = b->shape.padded();
      std::fill_n(extents.values, row_axis() + 1, 1);
      static constexpr u8 one = 1;
      const Shape row = Shape::from_padded(extents, max_rank - row_axis());
      const NodePtr ones = spread(leaf(b->type, View::dense({}), table(&one, 1)), row);
      const auto rule =
          make_ref<Contraction>(Factors{factors_.stages, factors_.a_zero, 0}, patches_);
      const Expr<s32> totals(planner.cut(*composite(a->name, rule, {a, ones})));
      sums = sub<Wrap>(sums, mul<Wrap>(totals, factors_.b_zero));
    }
    return sums;
  }

  [[nodiscard]] Patching patching(const NodePtr& leaf, bool first) const {
    Patching operand(leaf, patches_.has_value());
    if (first) operand.zero = factors_.a_zero;
    if (first && patches_) {
      operand.sliding = patches_->sliding;
      operand.positions = patches_->positions;
      operand.flatten();
    }
    return operand;
  }

  /// A view of a new tensor, in which every chunk of the operand is aligned.
  [[nodiscard]] View packed_view(const Patching& operand, int chunk) const {
    const Shape& shape = operand.tensor->shape;
    AxisMap order = storage_order;
    if (operand.across)
      std::rotate(order.values, &order[max_rank - 1 - row_axis()], &order[max_rank - row_axis()]);
    const int padded = operand.merged && !operand.across ? 1 : 0;
    PerAxis<s64> strides{};
    for (s64 stride = 1; const int axis : order.values) {
      strides[axis] = stride;
      stride *= shape.padded()[axis];
      if (axis == order[padded]) stride = ceil_div(stride, chunk) * chunk;
    }
    return {shape, Shape::from_padded(strides, shape.rank())};
  }

  /// Copies an operand to the form that it is to be read in, if that is `worth` it and there is
  /// `room`. A frozen one always is.
  void pack(Planner& planner, Patching& operand, bool first, int chunk, bool worth,
            s64& room) const {
    const Node& source = *operand.tensor;
    const bool suits = planner.target.gpu ? operand.is_aligned(chunk) : operand.is_contiguous();
    if (suits && operand.has_runs()) return;
    const View view = packed_view(operand, chunk);
    if (!source.storage || !source.storage->frozen) {
      const s64 bytes = reach(view).size() * facts(source.type).size;
      if (!worth || bytes > room) return;
      room -= bytes;
    }
    Patching packed = patching(made_from(planner, source, operand.tensor, view), first);
    packed.merged = operand.merged;
    packed.across = operand.across;
    operand = packed;
  }

  [[nodiscard]] NodePtr tiled(Planner& planner, const Node& node, const NodePtr& first,
                              const NodePtr& second) const {
    const Target& target = planner.target;
    const ProductStages& stages = *factors_.stages;
    const bool halves = stages.a_type == DType::F16 && stages.b_type == DType::F16;
    Problem problem{.unit = unit_of(target, halves || factors_.integers()),
                    .integers = factors_.integers()};
    const int chunk = problem.chunk();
    Patching a = patching(first, true);
    Patching b = patching(second, false);
    const s64 output_bytes = node.shape.count() * facts(first->type).size;
    s64 room = std::max<s64>(output_bytes, 32 << 20) / (patches_ ? patches_->siblings : 1);
    if (factors_.integers()) room -= room / 4;  // for the totals of `centred`

    // A few channels would be mostly padding, so a line of taps is one run.
    const bool merges = a.channel.extent % chunk != 0 && a.channel.extent < 4 * chunk &&
                        a.sliding.window.width > 1 && a.sliding.dilation.width == 1 &&
                        a.x.extent + a.sliding.padding.left < 1 << 24 &&
                        a.sliding.stride.width < 1 << 24;
    const s64 work = node.shape.count() * b.taps() * b.run();
    const bool large = work > s64{target.compute_units} << 21;
    a.merged = merges;
    if (!merges || !a.has_runs())
      pack(planner, a, true, chunk, large && (merges || b.rows() * b.taps() >= 256), room);
    a.merged = b.merged = merges && a.has_runs();

    // Floats are multiplied fastest from chunks that lie across, and bytes only from ones along k.
    const bool worth = large && a.rows() >= 256;
    const bool frozen = second->storage && second->storage->frozen;
    b.across = !target.gpu || (!problem.integers && b.image.stride == 1 && b.channel.stride != 1) ||
               (chunk == 4 && (worth || frozen));
    s64 unlimited = max_elements;
    pack(planner, b, false, chunk, worth || !b.has_runs(), patches_ ? unlimited : room);

    // Matrices that all meet the same one are one tall matrix.
    for (std::size_t i = 0;
         i < a.batch.size() && b.batch[i].extent == 1 && a.batch[i].continues(a.image); ++i)
      a.image.absorb(a.batch[i]);

    problem.rows = a.rows();
    problem.columns = b.rows();
    problem.count = node.shape.count() / problem.rows / problem.columns;
    problem.chunks = b.taps() * ceil_div(b.run(), chunk);
    problem.gathers = target.gpu && !(a.is_aligned(chunk) && b.is_aligned(chunk));
    problem.across = b.across;
    if (node.shape.rank() < max_rank)
      problem.most_parts = std::clamp<s64>(room / (4 * node.shape.count()), 1, 512);
    const Tiling tiling = choose_tiling(problem, target, planner.advice);

    const Shape parts = tiling.parts > 1 ? with_extent(node.shape, 0, tiling.parts) : node.shape;
    const NodePtr sums = driven(node.name, make_ref<ProductDriver>(stages, a, b, problem, tiling),
                                node.type, parts, {a.tensor, b.tensor});
    return tiling.parts > 1 ? summed(sums, 1) : sums;
  }

  Factors factors_;
  std::optional<Patches2d> patches_;
};

/// For recipes: see `Contraction`.
inline NodePtr contracted(const Factors& factors, const NodePtr& a, const NodePtr& b,
                          const std::optional<Patches2d>& patches = {}) {
  return composite(a->name, make_ref<Contraction>(factors, patches), {a, b});
}

}  // namespace clops::detail
