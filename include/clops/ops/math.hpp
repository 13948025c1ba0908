// Elementwise functions of real numbers, and rounding.
#pragma once

#include "elementwise.hpp"

namespace clops {

namespace detail {

/// Integers are whole already.
template <Literal Name, Literal Function = Name, class T, class L, class Q>
auto rounded(const Expr<T, L, Q>& x) {
  if constexpr (Floating<ValueOf<T, Q>>) {
    return on_reals<Operation<"math", Name, Function>>(x);
  } else {
    return x;
  }
}

}  // namespace detail

CLOPS_REAL_FUNCTION("math", sqrt)
CLOPS_REAL_FUNCTION("math", rsqrt)
CLOPS_REAL_FUNCTION("math", exp)
CLOPS_REAL_FUNCTION("math", log)
CLOPS_REAL_FUNCTION("math", sin)
CLOPS_REAL_FUNCTION("math", cos)
CLOPS_REAL_FUNCTION("math", erf)

[[nodiscard]] auto floor(const Expression auto& x) { return detail::rounded<"floor">(x); }
[[nodiscard]] auto ceil(const Expression auto& x) { return detail::rounded<"ceil">(x); }
/// To nearest, ties to even.
[[nodiscard]] auto round(const Expression auto& x) {
  return detail::rounded<"round", "nearest">(x);
}

/// The length of the vector `(x, y)`. The squares do not overflow.
template <class X, class Y>
requires Operands<X, Y>
[[nodiscard]] auto magnitude(const X& x, const Y& y) {
  return detail::on_reals<detail::Operation<"math", "magnitude">>(x, y);
}

/// The angle of the vector `(x, y)`, from 0 to 2 pi. That of `(0, 0)` is 0.
template <class X, class Y>
requires Operands<X, Y>
[[nodiscard]] auto phase(const X& x, const Y& y) {
  return detail::on_reals<detail::Operation<"math", "phase">>(x, y);
}

}  // namespace clops
