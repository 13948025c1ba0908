// Convolution in which each group has one input channel.
#pragma once

#include "arithmetic.hpp"
#include "freeze.hpp"
#include "slide.hpp"

namespace clops::detail {

class Depthwise : public SlidingProcedure {
 public:
  Depthwise(const Stage& stage, DType made, const SlidingFold& given, int weights_zero)
      : SlidingProcedure(stage, made, given), weights_zero_(weights_zero) {}

 private:
  NodePtr weights(Planner& planner, const Node& node) const override {
    NodePtr stored = streamable(planner, *node.inputs[1]);
    const bool frozen = stored->storage && stored->storage->frozen && !stored->rule;
    // Packing any others takes a launch each time, which only a large layer repays.
    const bool repays = frozen || node.shape.count() >= s64{1} << 20;
    if (repays && !fold.is_wide(node.shape)) stored = packed(planner, stored);
    if (node.type == DType::F32) return converted<f32, f16>(stored);
    stored = stored->type == DType::U8 ? converted<s32, u8>(stored) : converted<s32, s8>(stored);
    return sub<Wrap>(Expr<s32>(stored), weights_zero_).node();
  }

  /// The weights with each tap's channels side by side, as lanes read them.
  static NodePtr packed(Planner& planner, const NodePtr& weights) {
    const Shape& shape = weights->shape;
    const View view{shape, {1, shape[2] * shape[0], shape[0], 1}};
    return made_from(planner, *weights, weights, view);
  }

  int weights_zero_;
};

/// For recipes: the sums of `(x - x_zero) (weights - weights_zero)` over each window, as f32 or,
/// for bytes, as s32. The weights are `{O, KH, KW, 1}`, where O is a multiple of the channels.
inline NodePtr depthwise(const NodePtr& x, int x_zero, const NodePtr& weights, int weights_zero,
                         const ImageAxes& axes, const Sliding& sliding) {
  const auto of = [&]<class T>(T /*stored*/) {
    return slid<T, Folding::Weighted, Depthwise>(x, {axes, sliding, x_zero}, weights, weights_zero);
  };
  NodePtr sums = x->type == DType::U8 ? of(u8{}) : x->type == DType::S8 ? of(s8{}) : of(f16{});
  if (x->shape.count() > 0) return sums;
  return spread(zero_of(sums->type, Unquantized{}), shape_of(sums));
}

}  // namespace clops::detail
