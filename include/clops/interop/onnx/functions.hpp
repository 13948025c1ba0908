// Elementwise steps on values. The host does the simple ones for small constants.
#pragma once

#include <cmath>

#include "moves.hpp"

namespace clops::detail::importer {

/// A function of one of the library's kernel files.
struct Function {
  const Stage *for_f32 = nullptr, *for_s32 = nullptr, *for_s64 = nullptr;
  double (*on_host)(double a, double b, double c) = nullptr;
  bool compares = false;
};

using OnHost = decltype(Function::on_host);

template <Literal File, Literal Name, int Operands>
constexpr Function on_floats(OnHost on_host = nullptr) {
  return {.for_f32 = &stage_of<Elementwise<Operation<File, Name>, Operands, f32>>,
          .on_host = on_host};
}

template <Literal File, Literal Name, int Operands>
constexpr Function on_integers(OnHost on_host = nullptr) {
  return {nullptr, &stage_of<Elementwise<Operation<File, Name>, Operands, s32, Wrap>>,
          &stage_of<Elementwise<Operation<File, Name>, Operands, s64, Wrap>>, on_host,
          File.view() == "compare"};
}

template <Literal File, Literal Name, int Operands>
constexpr Function on_any(OnHost on_host = nullptr) {
  Function function = on_integers<File, Name, Operands>(on_host);
  function.for_f32 = on_floats<File, Name, Operands>().for_f32;
  return function;
}

/// The least and the greatest element of a type.
inline std::pair<double, double> limits_of(DType type) {
  const double top = is_real(type) ? HUGE_VAL : std::ldexp(1.0, facts(type).digits);
  return {facts(type).has_sign ? -top : 0, top - 1};
}

/// The function of constants, if doubles are sure to give what a kernel would.
inline std::optional<Value> folded(OnHost function, const Values& operands, DType type,
                                   const Shape& shape) {
  constexpr double exact = 0x1p52;
  const auto folds = [](const Value& x) { return x.folds(); };
  if (function == nullptr || shape.count() > most_folded ||
      !std::all_of(operands.begin(), operands.end(), folds))
    return {};
  Row<Row<double>> given = Row<Row<double>>::of(3, Row<double>::of(shape.count()));
  for (s64 i = 0; const Value& x : operands) {
    for (const double element : given[i++] = expanded(x, shape).host->numbers<double>()) {
      if (!is_real(x.type) && std::abs(element) > exact) return {};
    }
  }
  const auto [least, most] = limits_of(type);
  Row<double> results;
  for (s64 i = 0; i < shape.count(); ++i) {
    double result = function(given[0][i], given[1][i], given[2][i]);
    if (!is_real(type)) {
      result = type == DType::Bool ? static_cast<double>(result != 0) : std::trunc(result);
      if (!(result >= least && result <= most && std::abs(result) <= exact)) return {};
    }
    results.push_back(result);
  }
  return Value(Array::of(type, shape, results));
}

/// The function of operands that have one type. Their shapes broadcast.
inline Value applied(const Function& function, const Values& operands) {
  const DType working = working_type(operands[0].type);
  const Stage* stage = working == DType::F32   ? function.for_f32
                       : working == DType::S32 ? function.for_s32
                                               : function.for_s64;
  if (stage == nullptr) fail("it does not take %", {facts(operands[0].type).name});
  const DType type = function.compares ? DType::Bool : operands[0].type;
  Shape shape;
  for (const Value& x : operands) {
    require_same_type(operands[0], x);
    shape = broadcast(shape, x.shape());
  }
  if (auto result = folded(function.on_host, operands, type, shape)) return *result;

  // The result is the epilogue of the latest kernel among its operands, and reads the others'.
  Origin origin;
  bool nhwc = false;
  for (const Value& x : operands) {
    if (x.count() == shape.count() && x.origin.step > origin.step) origin = x.origin;
    nhwc = nhwc || (x.channels_last && shape.rank() == 4);
  }
  std::array<NodePtr, Node::max_inputs> nodes;
  for (std::size_t i = 0; const Value& given : operands) {
    const Value x =
        given.origin.step < origin.step && given.count() == shape.count() ? kept(given) : given;
    nodes[i++] = as_type(x.ordered(nhwc && x.rank() > 0), working);
  }
  const NodePtr node = pointwise_on(std::move(nodes), *stage, function.compares ? type : working);
  return {type, is_real(type) ? node : as_type(node, type), nhwc, origin};
}

inline Value cast(const Value& x, DType type) {
  if (type == x.type) return x;
  if (auto result = folded([](double a, double, double) { return a; }, {x}, type, x.shape()))
    return *result;
  // Halves widen as they are read.
  Value result = x.with(is_real(x.type) && type == DType::F32 ? x.node : as_type(x.node, type));
  result.type = type;
  return result;
}

#define CLOPS_ON_HOST(...)                                                                        \
  []([[maybe_unused]] double a, [[maybe_unused]] double b, [[maybe_unused]] double c) -> double { \
    return __VA_ARGS__;                                                                           \
  }

inline constexpr Function plus = on_any<"arithmetic", "plus", 2>(CLOPS_ON_HOST(a + b));
inline constexpr Function minus = on_any<"arithmetic", "minus", 2>(CLOPS_ON_HOST(a - b));
inline constexpr Function times = on_any<"arithmetic", "times", 2>(CLOPS_ON_HOST(a * b));
inline constexpr Function quotient = on_any<"arithmetic", "quotient", 2>(CLOPS_ON_HOST(a / b));
inline constexpr Function negated = on_any<"arithmetic", "negative", 1>(CLOPS_ON_HOST(-a));
inline constexpr Function absolute =
    on_any<"arithmetic", "absolute", 1>(CLOPS_ON_HOST(std::abs(a)));
inline constexpr Function maximum =
    on_any<"arithmetic", "maximum", 2>(CLOPS_ON_HOST(a < b || std::isnan(b) ? b : a));
inline constexpr Function minimum =
    on_any<"arithmetic", "minimum", 2>(CLOPS_ON_HOST(b < a || std::isnan(b) ? b : a));
inline constexpr Function is_equal = on_any<"compare", "equal", 2>(CLOPS_ON_HOST(a == b));
inline constexpr Function is_less = on_any<"compare", "less", 2>(CLOPS_ON_HOST(a < b));
inline constexpr Function is_at_most = on_any<"compare", "less_equal", 2>(CLOPS_ON_HOST(a <= b));
inline constexpr Function selection = on_any<"logic", "where", 3>(CLOPS_ON_HOST(a != 0 ? b : c));
inline constexpr Function square_root = on_floats<"math", "sqrt", 1>(CLOPS_ON_HOST(std::sqrt(a)));
inline constexpr Function rounded_down =
    on_floats<"math", "floor", 1>(CLOPS_ON_HOST(std::floor(a)));
inline constexpr Function rounded_up = on_floats<"math", "ceil", 1>(CLOPS_ON_HOST(std::ceil(a)));
inline constexpr Function rounded_to_even =
    on_floats<"math", "nearest", 1>(CLOPS_ON_HOST(std::nearbyint(a)));
#undef CLOPS_ON_HOST

template <Literal Name>
inline constexpr Function math = on_floats<"math", Name, 1>();

inline Value operator+(const Value& a, const Value& b) { return applied(plus, {a, b}); }
inline Value operator-(const Value& a, const Value& b) { return applied(minus, {a, b}); }
inline Value operator*(const Value& a, const Value& b) { return applied(times, {a, b}); }
inline Value operator/(const Value& a, const Value& b) { return applied(quotient, {a, b}); }
inline Value operator<(const Value& a, const Value& b) { return applied(is_less, {a, b}); }

/// A number to go with `x`. Beside halves it keeps a float's precision.
inline Value like(const Value& x, double value) {
  if (x.type != DType::F16) return number(value, x.type);
  return {x.type, number(value).node};
}

inline Value operator+(const Value& a, double b) { return a + like(a, b); }
inline Value operator*(const Value& a, double b) { return b == 1 ? a : a * like(a, b); }
inline Value operator<(const Value& a, double b) { return a < like(a, b); }

inline Value where(const Value& condition, const Value& a, const Value& b) {
  return applied(selection, {cast(condition, a.type), a, b});
}

inline Value clipped(const Value& x, const Value& low, const Value& high) {
  return applied(minimum, {applied(maximum, {x, low}), high});
}

/// The values of a real `x` as f32, for steps that must not round to f16 between them.
inline Value floats(const Value& x) {
  if (!is_real(x.type)) fail("it does not take %", {facts(x.type).name});
  return cast(x, DType::F32);
}

}  // namespace clops::detail::importer
