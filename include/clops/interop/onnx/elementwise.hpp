// Arithmetic, logic, functions and activations.
#pragma once

#include <numbers>

#include "call.hpp"

namespace clops::detail::importer::elementwise {

template <const Function& F>
Values unary(const Call& call) {
  return {applied(F, {call[0]})};
}

template <const Function& F>
Values binary(const Call& call) {
  return {applied(F, {call[0], call[1]})};
}

template <const Function& F>
Values swapped(const Call& call) {
  return {applied(F, {call[1], call[0]})};
}

template <const Function& F>
Values variadic(const Call& call) {
  Value total = call[0];
  for (s64 i = 1; i < call.inputs.count(); ++i) total = applied(F, {total, call[i]});
  return {total};
}

/// An operator whose results may be far greater than its inputs.
template <Values (*Build)(const Call&)>
Values growing(const Call& call) {
  Values results = Build(call);
  results[0].huge = true;
  return results;
}

inline Values mean(const Call& call) {
  const Value total = variadic<plus>(call)[0];
  return {total / like(total, static_cast<double>(call.inputs.count()))};
}

/// A product can apply a constant factor of its operand to its sums, and so read that in place.
template <const Function& F>
Values scaling(const Call& call) {
  Value result = applied(F, {call[0], call[1]});
  const Value& base = call[0];
  result.huge = base.node.get() == call[1].node.get();
  if (is_real(base.type) && base.origin.step == 0 && call[1].host && call[1].count() == 1 &&
      result.shape() == base.shape()) {
    const f32 given = call[1].host->numbers<f32>()[0];
    const f32 factor = &F == &times ? given : 1 / given;
    if (std::abs(factor) > 1e-6F && std::abs(factor) < 1e6F)
      result.scaled = std::make_shared<const Scaled>(Scaled{base, factor});
  }
  return {result};
}

inline Values pow(const Call& call) {
  static constexpr Function power = on_any<"arithmetic", "power", 2>();
  const Value &x = call[0], &y = call[1];
  if (y.host && y.count() == 1 && y.rank() <= x.rank()) {
    if (call.reals(1)[0] == 2) return {x * x};
    if (call.reals(1)[0] == 3) return {x * x * x};
  }
  const auto in = [&](DType type) {
    return cast(applied(power, {cast(x, type), cast(y, type)}), x.type);
  };
  if (is_real(x.type)) return {in(DType::F32)};
  if (!is_real(y.type)) return {in(DType::S64)};
  // A float's power may fall just short of a whole number.
  return {where(applied(rounded_down, {y}) < y, in(DType::F32), in(DType::S64))};
}

inline Values mod(const Call& call) {
  const Value &a = call[0], &b = call[1];
  if (is_real(a.type)) fail("it does not take %", {name_of(a.type)});
  const Value rest = a - a / b * b;
  if (call.flag("fmod")) return {rest};
  const Value zero = like(a, 0);
  return {rest + where(b < 0, where(zero < rest, b, zero), where(rest < 0, b, zero))};
}

inline Values sign(const Call& call) {
  const Value& x = call[0];
  const Value rest = facts(x.type).has_sign ? where(x < 0, like(x, -1), x) : x;
  return {where(like(x, 0) < x, like(x, 1), rest)};
}

inline Values reciprocal(const Call& call) { return {like(call[0], 1) / call[0]}; }

inline Values cast_to(const Call& call) {
  return {cast(call[0], type_from(call.attribute<s64>("to")))};
}
inline Values cast_like(const Call& call) { return {cast(call[0], call[1].type)}; }

template <Literal Name>
inline constexpr Function bitwise = on_integers<"logic", Name, 2>();

inline Value opposite(const Value& truth) { return applied(is_equal, {truth, like(truth, 0)}); }

inline Values logical_not(const Call& call) { return {opposite(call[0])}; }
inline Values is_nan(const Call& call) { return {opposite(applied(is_equal, {call[0], call[0]}))}; }

inline Values is_inf(const Call& call) {
  const Value x = floats(call[0]);
  const auto is = [&](const char* wanted, double infinity) {
    return applied(is_equal, {x, number(call.flag(wanted, true) ? infinity : std::nan(""))});
  };
  return {applied(maximum, {is("detect_negative", -HUGE_VAL), is("detect_positive", HUGE_VAL)})};
}

inline Values select(const Call& call) {
  if (call[0].type != DType::Bool) fail("the condition is %, not bool", {name_of(call[0].type)});
  return {where(call[0], call[1], call[2])};
}

inline Values clip(const Call& call) {
  Value x = call[0];
  if (call.has(1)) x = applied(maximum, {x, call.single(1)});
  if (call.has(2)) x = applied(minimum, {x, call.single(2)});
  return {x};
}

inline constexpr Function rectified = on_any<"activation", "relu", 1>();
inline constexpr Function leaky = on_floats<"activation", "leaky_relu", 2>();
inline constexpr Function exponential_unit = on_floats<"math", "elu", 2>();
inline constexpr Function hard_swish = on_floats<"activation", "hard_swish", 1>();

inline Values leaky_relu(const Call& call) {
  return {applied(leaky, {call[0], like(call[0], call.real("alpha", 0.01F))})};
}

inline Values prelu(const Call& call) {
  const Value &x = call[0], &slope = call[1];
  return {is_real(x.type) ? applied(leaky, {x, slope}) : where(x < 0, x * slope, x)};
}

/// An activation that is made of several steps on floats.
template <Value (*Steps)(const Call&, const Value&)>
Values activation(const Call& call) {
  return {cast(Steps(call, floats(call[0])), call[0].type)};
}

inline Value elu(const Call& call, const Value& x) {
  return applied(exponential_unit, {x, number(call.real("alpha", 1))});
}

inline Value selu(const Call& call, const Value& x) {
  return applied(exponential_unit, {x, number(call.real("alpha", 1.67326319F))}) *
         call.real("gamma", 1.05070102F);
}

inline Value celu(const Call& call, const Value& x) {
  const Value alpha = number(call.real("alpha", 1));
  if (!(call.real("alpha", 1) > 0)) fail("an alpha that is not positive is not supported");
  return applied(exponential_unit, {x / alpha, number(1)}) * alpha;
}

inline Value hard_sigmoid(const Call& call, const Value& x) {
  return clipped(x * call.real("alpha", 0.2F) + call.real("beta", 0.5F), number(0), number(1));
}

inline Value gelu(const Call& call, const Value& x) {
  if (call.choice("approximate", {"none", "tanh"}) == "none") return applied(math<"gelu">, {x});
  // (1 + tanh(u)) / 2 is logistic(2 u), which does not cancel.
  const double gain = 2 * std::sqrt(2 / std::numbers::pi);
  return x * applied(math<"logistic">, {(x + x * x * x * 0.044715) * gain});
}

inline Value swish(const Call& call, const Value& x) {
  return x * applied(math<"logistic">, {x * call.real("alpha", 1)});
}
inline Value mish(const Call& /*call*/, const Value& x) {
  return x * applied(math<"tanh">, {applied(math<"softplus">, {x})});
}
inline Value softsign(const Call& /*call*/, const Value& x) {
  return x / (applied(absolute, {x}) + 1);
}
inline Value thresholded(const Call& call, const Value& x) {
  return where(number(call.real("alpha", 1)) < x, x, number(0));
}

inline constexpr Operator operators[] = {
    {"Abs", unary<absolute>, 1},
    {"Add", binary<plus>, 2},
    {"And", binary<minimum>, 2, "", Habit::Usual, 7},
    {"BitwiseAnd", binary<bitwise<"bitwise_and">>, 2},
    {"BitwiseOr", binary<bitwise<"bitwise_or">>, 2},
    {"BitwiseXor", binary<bitwise<"bitwise_xor">>, 2},
    {"Cast", cast_to, 1, "to saturate round_mode"},
    {"CastLike", cast_like, 2, "saturate round_mode"},
    {"Ceil", unary<rounded_up>, 1},
    {"Celu", activation<celu>, 1, "alpha"},
    {"Clip", clip, 3},
    {"Cos", unary<math<"cos">>, 1},
    {"Div", scaling<quotient>, 2},
    {"Elu", activation<elu>, 1, "alpha"},
    {"Equal", binary<is_equal>, 2},
    {"Erf", unary<math<"erf">>, 1},
    {"Exp", growing<unary<math<"exp">>>, 1},
    {"Floor", unary<rounded_down>, 1},
    {"Gelu", activation<gelu>, 1, "approximate"},
    {"Greater", swapped<is_less>, 2},
    {"GreaterOrEqual", swapped<is_at_most>, 2},
    {"HardSigmoid", activation<hard_sigmoid>, 1, "alpha beta"},
    {"HardSwish", unary<hard_swish>, 1},
    {"IsInf", is_inf, 1, "detect_negative detect_positive"},
    {"IsNaN", is_nan, 1},
    {"LeakyRelu", leaky_relu, 1, "alpha"},
    {"Less", binary<is_less>, 2},
    {"LessOrEqual", binary<is_at_most>, 2},
    {"Log", unary<math<"log">>, 1},
    {"Max", variadic<maximum>, any_number},
    {"Mean", mean, any_number},
    {"Min", variadic<minimum>, any_number},
    {"Mish", activation<mish>, 1},
    {"Mod", mod, 2, "fmod"},
    {"Mul", scaling<times>, 2},
    {"Neg", unary<negated>, 1},
    {"Not", logical_not, 1, "", Habit::Usual, 1},
    {"Or", binary<maximum>, 2, "", Habit::Usual, 7},
    {"Pow", growing<pow>, 2},
    {"PRelu", prelu, 2},
    {"Reciprocal", reciprocal, 1},
    {"Relu", unary<rectified>, 1},
    {"Round", unary<rounded_to_even>, 1},
    {"Selu", activation<selu>, 1, "alpha gamma"},
    {"Sigmoid", unary<math<"logistic">>, 1},
    {"Sign", sign, 1},
    {"Sin", unary<math<"sin">>, 1},
    {"Softplus", unary<math<"softplus">>, 1},
    {"Softsign", activation<softsign>, 1},
    {"Sqrt", unary<square_root>, 1},
    {"Sub", binary<minus>, 2},
    {"Sum", variadic<plus>, any_number},
    {"Swish", activation<swish>, 1, "alpha"},
    {"Tanh", unary<math<"tanh">>, 1},
    {"ThresholdedRelu", activation<thresholded>, 1, "alpha"},
    {"Where", select, 3},
    {"Xor", binary<bitwise<"bitwise_xor">>, 2, "", Habit::Usual, 7},
};

}  // namespace clops::detail::importer::elementwise
