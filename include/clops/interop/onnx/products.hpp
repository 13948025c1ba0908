// Convolutions and matrix products, of reals and of bytes.
#pragma once

#include "layers.hpp"
#include "quantization.hpp"

namespace clops::detail::importer::products {

inline Factors byte_factors(const Value& a, int a_zero, const Value& b, int b_zero) {
  for (const DType type : {a.type, b.type}) {
    if (type != DType::U8 && type != DType::S8) fail("it does not take %", {name_of(type)});
  }
  const auto beside = [&]<class A>(A) {
    return b.type == DType::U8 ? &product_stages<A, u8> : &product_stages<A, s8>;
  };
  return {a.type == DType::U8 ? beside(u8{}) : beside(s8{}), a_zero, b_zero};
}

/// Whether `depth` products of any bytes, added to any of these, stay within s32.
inline bool sums_fit(s64 depth, const Integers& starts = {0}) {
  return std::all_of(starts.begin(), starts.end(), [&](s64 start) {
    return depth <= (std::numeric_limits<s32>::max() - std::abs(start)) / (255 * 255);
  });
}

inline constexpr Function rescale{.for_f32 = &stage_of<Elementwise<Rescale, 2, f32>>};

/// The product plus a bias as sums of bytes, if both operands were dequantized in a way that
/// allows.
inline std::optional<Value> dequantized_product(const Layer& layer,
                                                const std::optional<Value>& bias, f32 alpha) {
  const auto &a = layer.a.codes, &b = layer.b.codes;
  if (!a || !b || !a->are_uniform_bytes() || !b->are_bytes() || layer.b.count() == 0) return {};
  if (b->scales.count() > 1 && b->axis != layer.weights_axis) return {};
  const s64 depth = layer.result_axis < 0 && layer.a.rank() > 0
                        ? layer.a.extent(layer.call.flag("transA") ? 0 : -1)
                        : layer.b.count() / layer.b.extent(std::max(layer.weights_axis, 0));
  if (!sums_fit(depth)) return {};
  Value sums = layer.sums(byte_factors(a->elements, a->zero, b->elements, b->zero), a->elements,
                          b->elements);
  Row<f32> steps = b->scales;
  for (f32& step : steps) step *= a->scales[0] * alpha;
  const Codes* whole = bias ? bias->codes.get() : nullptr;
  const bool in_steps = whole != nullptr && whole->elements.type == DType::S32 &&
                        whole->zero == 0 && whole->scales == steps && whole->elements.host &&
                        sums_fit(depth, whole->elements.host->numbers<s64>());
  if (in_steps) sums = sums + layer.by_output(whole->elements, sums, "bias");
  const Value real =
      applied(rescale, {cast(sums, DType::F32), layer.by_output(vector_of(steps), sums, "scale")});
  return bias && !in_steps ? real + layer.by_output(*bias, real, "bias") : real;
}

/// Folds a batch norm that follows into constant weights and their bias.
inline void absorb_norm(const Layer& layer, Value& weights, std::optional<Value>& bias) {
  Call* norm = layer.call.norm;
  if (norm == nullptr || !layer.b.sources.empty() || layer.weights_axis < 0 ||
      (bias && !bias->folds()))
    return;
  const Shape outputs{weights.extent(layer.weights_axis)};
  for (s64 input = 1; input <= 4; ++input) {
    if (!norm->has(input) || (*norm)[input].shape() != outputs || !(*norm)[input].folds()) return;
  }
  if (bias && bias->shape() != outputs) return;
  const auto given = [&](s64 input) { return floats((*norm)[input]); };
  const Value gain = given(1) / applied(square_root, {given(4) + epsilon_of(*norm)});
  weights = floats(weights) * lined(gain, weights, layer.weights_axis, "scale");
  bias = (bias.value_or(number(0)) - given(3)) * gain + given(2);
  norm->absorbed = true;
}

/// `alpha * a * b + beta * input 2`, for reals.
inline Value real_product(const Layer& layer, f32 alpha = 1, f32 beta = 1) {
  const Call& call = layer.call;
  require_same_type(layer.a, layer.b);
  std::optional<Value> bias;
  if (call.has(2) && beta != 0) bias = floats(call[2]) * beta;
  if (auto product = dequantized_product(layer, bias, alpha)) return *product;

  const auto unscaled = [&](const Value& operand) {
    if (!operand.scaled || operand.sources.empty()) return floats(operand);
    // The factor may be what brings it within the range of f16.
    if (call.halves(operand.type) && operand.scaled->base.node->type != DType::F16)
      return floats(operand);
    alpha *= operand.scaled->factor;
    return floats(operand.scaled->base);
  };
  const Value x = unscaled(layer.a);
  Value weights = unscaled(layer.b);
  absorb_norm(layer, weights, bias);
  const Factors factors{call.halves(layer.a.type) ? &product_stages<f16, f16>
                                                  : &product_stages<f32, f32>};
  const Value sums = layer.sums(factors, x, weights) * alpha;
  const Value total = bias ? sums + layer.by_output(*bias, sums, "bias") : sums;
  if (total.shape() != sums.shape())
    fail("input 2 is % but the product is %", {call[2].shape(), sums.shape()});
  return {layer.a.type, total.node, total.channels_last, total.origin};
}

inline Values conv(const Call& call) { return {real_product(ConvolutionLayer(call))}; }
inline Values conv_transpose(const Call& call) {
  return {real_product(ConvolutionLayer(call, 1, true))};
}
inline Values matmul(const Call& call) { return {real_product(MatrixLayer(call))}; }

inline Values gemm(const Call& call) {
  if (call[0].rank() != 2 || call[1].rank() != 2)
    fail("a is % and b is %, but each must be a matrix", {call[0].shape(), call[1].shape()});
  return {real_product(MatrixLayer(call), call.real("alpha", 1), call.real("beta", 1))};
}

/// A scale or a zero point of `a`, which for a matrix may have an element for each row.
inline Value by_row(const Layer& layer, const Value& given) {
  if (given.count() == 1 || layer.result_axis >= 0) return reshaped(given, {});
  return given.rank() == 1 ? lined(given, layer.a, -2, "parameter of a") : given;
}

/// The sums of `(a - a_zero) (b - b_zero)`, whose zero points are these inputs, if they are there.
inline Value integer_product(const Layer& layer, s64 a_zero, s64 b_zero) {
  const Call& call = layer.call;
  const auto uniform = [&](const Value& operand, s64 input) {
    if (call.has(input)) require_same_type(operand, call[input]);
    return call.has(input) ? quantization::uniform_zero(call[input]) : 0;
  };
  const auto a = uniform(layer.a, a_zero), b = uniform(layer.b, b_zero);
  const auto ones_like = [](const Value& x) { return expanded(like(x, 1), x.shape()); };
  // A zero point that the kernel cannot take is multiplied out.
  const auto centred = [&](const Value& x) {
    const auto with = [&](const Value& w) {
      return layer.sums(byte_factors(x, a.value_or(0), w, b.value_or(0)), x, w);
    };
    const Value sums = with(layer.b);
    return b ? sums
             : sums - with(ones_like(layer.b)) *
                          layer.by_output(cast(call[b_zero], DType::S32), sums, "zero point");
  };
  const Value sums = centred(layer.a);
  return a ? sums
           : sums - centred(ones_like(layer.a)) * by_row(layer, cast(call[a_zero], DType::S32));
}

template <class Kind>
Values integer(const Call& call) {
  return {integer_product(Kind(call), 2, 3)};
}

template <class Kind>
Values requantizing(const Call& call) {
  const Kind layer(call, 3);
  Value sums = integer_product(layer, 2, 5);
  if (call.has(8)) sums = sums + layer.by_output(call[8], sums, "bias");
  const Value steps =
      by_row(layer, floats(call[1])) * layer.by_output(floats(call[4]), sums, "scale");
  return {quantization::quantized(cast(sums, DType::F32) * steps, call.single(6), call.single(7),
                                  call[7].type)};
}

inline constexpr std::string_view window = "auto_pad dilations group kernel_shape pads strides";

inline constexpr Operator operators[] = {
    {"Conv", conv, 3, window, Habit::Absorbs},
    {"ConvInteger", integer<ConvolutionLayer>, 4, window, Habit::Weighs, 10},
    {"ConvTranspose", conv_transpose, 3,
     "auto_pad dilations group kernel_shape output_padding output_shape pads strides",
     Habit::Absorbs},
    {"Gemm", gemm, 3, "alpha beta transA transB", Habit::Absorbs},
    {"MatMul", matmul, 2, "", Habit::Weighs},
    {"MatMulInteger", integer<MatrixLayer>, 4, "", Habit::Weighs, 10},
    {"QLinearConv", requantizing<ConvolutionLayer>, 9, window, Habit::Weighs, 10},
    {"QLinearMatMul", requantizing<MatrixLayer>, 8, "", Habit::Weighs, 10},
};

}  // namespace clops::detail::importer::products
