// The sums of products that matrix products and convolutions share.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "arithmetic.hpp"
#include "packing.hpp"
#include "product_kernel.hpp"
#include "reduce.hpp"
#include "tilings.hpp"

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

/// For recipes: gives `{..., M, N}` for `{..., M, K}` and `{..., N, K}`. With windows, it gives
/// `{..., images, height, width, N}` for `{..., images, H, W, C}` and `{..., N, KH, KW, C}`.
/// So many `siblings` share one allowance of scratch memory.
inline NodePtr contracted(const Factors& factors, const NodePtr& a, const NodePtr& b,
                          const std::optional<Windows>& windows = {}, s64 siblings = 1);

class Contraction : public Driving {
 public:
  Contraction(const Factors& types, const std::optional<Windows>& where, s64 siblings)
      : factors(types), windows(where), siblings_(siblings) {}

  void infer(Node& node) const override {
    const Shape& other = node.inputs[1]->shape;
    PerAxis<s64> extents = node.shape.padded();
    for (int axis = 0; axis < row_axis(); ++axis) {
      if (extents[axis] == 1) extents[axis] = other.padded()[axis];
    }
    if (windows) extents[3] = windows->positions.height, extents[4] = windows->positions.width;
    extents[max_rank - 1] = other.padded()[row_axis()];
    node.shape = Shape::from_padded(extents, std::max(node.shape.rank(), other.rank()));
    node.type = factors.sum_type();
  }

  NodePtr expand(Planner& planner, const Node& node) const override {
    if (node.inputs[0]->shape.count() == 0 || node.inputs[1]->shape.count() == 0)
      return spread(zero_of(node.type, Unquantized{}), node.shape);
    const NodePtr a = in_memory(planner, *node.inputs[0]);
    const NodePtr b = in_memory(planner, *node.inputs[1]);
    if (!windows && (a->shape[-2] == 1 || b->shape[-2] == 1)) return by_vector(a, b);
    const NodePtr sums = tiled(planner, node, a, b);
    return factors.integers() ? centred(planner, Expr<s32>(sums), a, b).node() : sums;
  }

 protected:
  Factors factors;
  std::optional<Windows> windows;

 private:
  [[nodiscard]] int row_axis() const { return windows ? 2 : 4; }

  /// The values of an operand, in the type of the sums.
  static NodePtr widened(const NodePtr& x, int zero) {
    if (facts(x->type).is_float) return converted<f32, f16>(x);
    const Expr<s32> wide(x->type == DType::U8 ? converted<s32, u8>(x) : converted<s32, s8>(x));
    return (zero == 0 ? wide : sub<Wrap>(wide, zero)).node();
  }

  /// A matrix that meets a vector is read only once, so it needs no tiles.
  [[nodiscard]] NodePtr by_vector(const NodePtr& a, const NodePtr& b) const {
    const NodePtr x = widened(a, factors.a_zero);
    const NodePtr y = widened(b, factors.b_zero);
    const NodePtr terms = factors.integers() ? mul<Wrap>(Expr<s32>(x), Expr<s32>(y)).node()
                                             : (Expr<f32>(x) * Expr<f32>(y)).node();
    const NodePtr sums = summed(terms, 1U << (max_rank - 1));
    return a->shape[-2] == 1 ? permuted(sums, {0, 1, 2, 3, 5, 4}, sums->shape.rank()) : sums;
  }

  /// From the sums of a * b to those of (a - a_zero) * (b - b_zero). The true sums fit, so terms
  /// that wrap come right again.
  [[nodiscard]] Expr<s32> centred(Planner& planner, Expr<s32> sums, const NodePtr& a,
                                  const NodePtr& b) const {
    if (factors.a_zero != 0) {
      const NodePtr totals = summed(widened(b, 0), (1U << max_rank) - (2U << row_axis()));
      AxisMap moves = same_axes;
      std::swap(moves[row_axis()], moves[max_rank - 1]);
      const NodePtr lined = permuted(totals, moves, totals->shape.rank());
      const Expr<s32> kept(made_from(planner, *b, lined, View::dense(lined->shape)));
      sums = sub<Wrap>(sums, mul<Wrap>(kept, factors.a_zero));
    }
    if (factors.b_zero != 0) {
      PerAxis<s64> extents = b->shape.padded();
      std::fill_n(extents.values, row_axis() + 1, 1);
      static constexpr u8 one = 1;
      const Shape row = Shape::from_padded(extents, max_rank - row_axis());
      const NodePtr ones = spread(leaf(b->type, View::dense({}), table(&one, 1)), row);
      const Expr<s32> totals(planner.cut(
          *contracted({factors.stages, factors.a_zero, 0}, a, ones, windows, 4 * siblings_)));
      sums = sub<Wrap>(sums, mul<Wrap>(totals, factors.b_zero));
    }
    return sums;
  }

  [[nodiscard]] NodePtr tiled(Planner& planner, const Node& node, const NodePtr& first,
                              const NodePtr& second) const {
    const Target& target = planner.target;
    Patching a(first, windows.has_value(), windows);
    Patching b(second, windows.has_value(), {});
    a.zero = factors.a_zero;
    const s64 sums = node.shape.count();
    const bool halves = first->type == DType::F16 && second->type == DType::F16;
    Problem problem{.rows = sums / b.rows(),
                    .columns = b.rows(),
                    .unit = unit_of(target, halves || factors.integers()),
                    .integers = factors.integers()};

    // Scratch memory stays within the larger of the output and 32 MiB. `centred` may need a part.
    const s64 allowance = std::max<s64>(sums * facts(first->type).size, 32 << 20) / siblings_;
    Packing packing(planner, problem, factors.integers() ? allowance / 2 : allowance);
    packing.arrange(a, b, windows.has_value());

    const int chunk = problem.chunk();
    problem.count = problem.rows / a.rows();
    problem.rows = a.rows();
    problem.chunks = b.taps() * ceil_div(b.run(), chunk);
    problem.gathers = target.gpu && !(a.is_aligned(chunk) && b.is_aligned(chunk));
    problem.across = b.across;
    if (node.shape.rank() < max_rank)
      problem.most_parts = std::clamp<s64>(packing.room / (4 * sums), 1, 512);
    const Tiling tiling = choose_tiling(problem, target, planner.advice);

    const Shape shape = tiling.parts > 1 ? with_extent(node.shape, 0, tiling.parts) : node.shape;
    const auto driver = make_ref<ProductDriver>(*factors.stages, a, b, problem, tiling);
    const NodePtr parts = driven(node.name, driver, node.type, shape, {a.tensor, b.tensor});
    return tiling.parts > 1 ? summed(parts, 1) : parts;
  }

  s64 siblings_;
};

inline NodePtr contracted(const Factors& factors, const NodePtr& a, const NodePtr& b,
                          const std::optional<Windows>& windows, s64 siblings) {
  return composite(windows ? "convolve" : "matmul",
                   make_ref<Contraction>(factors, windows, siblings), {a, b});
}

}  // namespace clops::detail
