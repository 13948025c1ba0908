// Comparisons, logic, operations on bits, and selection.
#pragma once

#include <type_traits>

#include "elementwise.hpp"

namespace clops {

namespace detail {

template <Literal Name, class A, class B>
auto compared(const A& a, const B& b) {
  return exact<Operation<"compare", Name>, ResultType<A, B>, bool>(a, b);
}

template <Literal Name, Literal Function, class A, class B>
auto on_truths(const A& a, const B& b) {
  return applied<Operation<"logic", Name, Function>, bool>(a, b);
}

template <Literal Name, Literal Function = Name, class A, class B>
auto on_bits(const A& a, const B& b) {
  using T = ResultType<A, B>;
  static_assert(!Floating<T>, "clops: bitwise operators are for integers and bools");
  return applied<Operation<"logic", Name, Function>, T>(a, b);
}

}  // namespace detail

/// Declares `call(a, b)` as `detail::implementation(a, b)`.
#define CLOPS_FORWARD(call, ...) \
  template <class A, class B>    \
  requires Operands<A, B>        \
  [[nodiscard]] auto call(const A& a, const B& b) { return detail::__VA_ARGS__(a, b); }

// There is no == or !=, which generic code would take for a comparison of two handles.
CLOPS_FORWARD(equal, compared<"equal">)
CLOPS_FORWARD(not_equal, compared<"not_equal">)
CLOPS_FORWARD(operator<, compared<"less">)
CLOPS_FORWARD(operator<=, compared<"less_equal">)
CLOPS_FORWARD(operator>, compared<"greater">)
CLOPS_FORWARD(operator>=, compared<"greater_equal">)

// Any value but 0 is true.
CLOPS_FORWARD(logical_and, on_truths<"logical_and", "bitwise_and">)
CLOPS_FORWARD(logical_or, on_truths<"logical_or", "bitwise_or">)
CLOPS_FORWARD(logical_xor, on_truths<"logical_xor", "bitwise_xor">)

// A number gives its low bits.
CLOPS_FORWARD(operator&, on_bits<"bitwise_and">)
CLOPS_FORWARD(operator|, on_bits<"bitwise_or">)
CLOPS_FORWARD(operator^, on_bits<"bitwise_xor">)
#undef CLOPS_FORWARD

[[nodiscard]] auto logical_not(const Expression auto& x) {
  return detail::on_truths<"logical_not", "bitwise_xor">(x, true);
}

/// Inverts each bit of an integer, or a bool.
template <Expression E>
[[nodiscard]] auto operator~(const E& x) {
  return detail::on_bits<"invert", "bitwise_xor">(x, static_cast<detail::ResultType<E>>(-1));
}

/// Selects `a` where the condition is not 0, and `b` elsewhere.
template <Operand A, Operand B>
[[nodiscard]] auto where(const Expression auto& condition, const A& a, const B& b) {
  using Where = detail::Operation<"logic", "where">;
  return detail::exact<Where, detail::ResultType<A, B>>(cast<bool>(condition), a, b);
}

/// `above` where `x > level`, and `below` elsewhere. Unlike `where`, it keeps the type of `x`.
template <Expression E, Operand A, Operand B = int>
[[nodiscard]] auto threshold(const E& x, const Operand auto& level, const A& above,
                             const B& below = 0) {
  using Threshold = detail::Operation<"logic", "threshold", "where">;
  return detail::exact<Threshold, detail::ResultType<E, A, B>>(x > level, above, below);
}

}  // namespace clops
