// Elementwise arithmetic on tensors, and on a tensor and a number. Shapes broadcast.
#pragma once

#include "elementwise.hpp"

namespace clops {

/// The stage of a binary operator, such as `Add`, on values of T.
template <class Operation, Element T, class... Policies>
using Arithmetic = Elementwise<Operation, 2, T, Policies...>;

namespace detail {

template <class Operation, class... Policies, class... A>
auto arithmetic(const A&... x) {
  static_assert((one_of<Policies, Wrap, Floor> && ...),
                "clops: the policies of arithmetic are Wrap and Floor");
  static_assert(sizeof...(Policies) == 0 || !Floating<ResultType<A...>>,
                "clops: Wrap and Floor are for integers, but the result is real");
  static_assert(!one_of<Floor, Policies...> || Operation::name == "div", "clops: Floor is for div");
  return on_numbers<Operation, Policies...>(x...);
}

}  // namespace detail

/// Declares the tag `Tag` and the operator `call<Policies...>(a, b)`.
#define CLOPS_BINARY(Tag, call, opencl)                            \
  struct Tag : detail::Operation<"arithmetic", #call, #opencl> {}; \
  template <class... Policies, class A, class B>                   \
  requires Operands<A, B>                                          \
  [[nodiscard]] auto call(const A& a, const B& b) {                \
    return detail::arithmetic<Tag, Policies...>(a, b);             \
  }

CLOPS_BINARY(Add, add, plus)
CLOPS_BINARY(Sub, sub, minus)
CLOPS_BINARY(Mul, mul, times)
CLOPS_BINARY(Div, div, quotient)
CLOPS_BINARY(Max, max, maximum)
CLOPS_BINARY(Min, min, minimum)
CLOPS_BINARY(AbsoluteDifference, absolute_difference, absolute_difference)
CLOPS_BINARY(SquaredDifference, squared_difference, squared_difference)
CLOPS_BINARY(Pow, pow, power)
#undef CLOPS_BINARY

/// Declares the operator `call<Policies...>(x)`.
#define CLOPS_UNARY(call, opencl)                                                               \
  template <class... Policies, Expression E>                                                    \
  [[nodiscard]] auto call(const E& x) {                                                         \
    return detail::arithmetic<detail::Operation<"arithmetic", #call, #opencl>, Policies...>(x); \
  }

CLOPS_UNARY(abs, absolute)
CLOPS_UNARY(negative, negative)
CLOPS_UNARY(square, square)
#undef CLOPS_UNARY

[[nodiscard]] auto operator-(const Expression auto& x) { return clops::negative(x); }

template <class A, class B>
requires Operands<A, B>
[[nodiscard]] auto operator+(const A& a, const B& b) { return clops::add(a, b); }

template <class A, class B>
requires Operands<A, B>
[[nodiscard]] auto operator-(const A& a, const B& b) { return clops::sub(a, b); }

template <class A, class B>
requires Operands<A, B>
[[nodiscard]] auto operator*(const A& a, const B& b) { return clops::mul(a, b); }

template <class A, class B>
requires Operands<A, B>
[[nodiscard]] auto operator/(const A& a, const B& b) { return clops::div(a, b); }

}  // namespace clops
