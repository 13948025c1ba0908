// Activation functions. NaN propagates, and an infinity gives the function's limit.
#pragma once

#include "elementwise.hpp"

namespace clops {

namespace detail {

template <Literal Name, Literal Function = Name>
using Activation = Operation<"activation", Name, Function>;

}  // namespace detail

// These three keep an integer type, and are exact.

/// `max(x, 0)`
[[nodiscard]] auto relu(const Expression auto& x) {
  return detail::on_numbers<detail::Activation<"relu">>(x);
}

/// `min(max(x, 0), high)`
[[nodiscard]] auto bounded_relu(const Expression auto& x, const Operand auto& high) {
  return detail::on_numbers<detail::Activation<"bounded_relu">>(x, high);
}

/// Clamps: `min(max(x, low), high)`
[[nodiscard]] auto clip(const Expression auto& x, const Operand auto& low,
                        const Operand auto& high) {
  return detail::on_numbers<detail::Activation<"clip">>(x, low, high);
}

// The rest are real-valued.

/// `x`, or `slope x` below 0
[[nodiscard]] auto leaky_relu(const Expression auto& x, f32 slope = 0.01F) {
  return detail::on_reals<detail::Activation<"leaky_relu">>(x, slope);
}

/// The same, with slopes that broadcast, such as `per_channel` ones.
[[nodiscard]] auto prelu(const Expression auto& x, const Expression auto& slopes) {
  return detail::on_reals<detail::Activation<"prelu", "leaky_relu">>(x, slopes);
}

/// `x`, or `alpha (exp(x) - 1)` below 0
[[nodiscard]] auto elu(const Expression auto& x, f32 alpha = 1) {
  return detail::on_reals<detail::Operation<"math", "elu">>(x, alpha);
}

/// `slope x + offset`, rounded once
[[nodiscard]] auto linear(const Expression auto& x, const Operand auto& slope,
                          const Operand auto& offset) {
  return detail::on_reals<detail::Activation<"linear">>(x, slope, offset);
}

CLOPS_REAL_FUNCTION("math", logistic)            ///< `1 / (1 + exp(-x))`
CLOPS_REAL_FUNCTION("math", tanh)                ///< the hyperbolic tangent
CLOPS_REAL_FUNCTION("math", softplus)            ///< `log(1 + exp(x))`
CLOPS_REAL_FUNCTION("math", swish)               ///< `x logistic(x)`
CLOPS_REAL_FUNCTION("activation", hard_sigmoid)  ///< `clip(x / 6 + 1 / 2, 0, 1)`
CLOPS_REAL_FUNCTION("activation", hard_swish)    ///< `x hard_sigmoid(x)`
CLOPS_REAL_FUNCTION("math", gelu)                ///< `x (1 + erf(x / sqrt(2))) / 2`

}  // namespace clops
