// The next value of an accumulator: `sum.assign(accumulate(sum, frame))`.
#pragma once

#include "arithmetic.hpp"

namespace clops {

/// `sum + x`
[[nodiscard]] auto accumulate(const Expression auto& sum, const Expression auto& x) {
  return detail::on_numbers<detail::Operation<"arithmetic", "accumulate", "plus">>(sum, x);
}

/// `sum + x * x`. Only the total saturates, not the square.
[[nodiscard]] auto accumulate_squared(const Expression auto& sum, const Expression auto& x) {
  return detail::on_numbers<detail::Operation<"arithmetic", "accumulate_squared", "plus_square">>(
      sum, x);
}

/// `(1 - alpha) mean + alpha x`, which is real-valued until it is stored.
template <Expression M, Expression X>
[[nodiscard]] auto accumulate_weighted(const M& mean, const X& x, double alpha) {
  using T = detail::TypeOf<detail::real_type<M, X>()>;
  using Sum = detail::Operation<"arithmetic", "accumulate_weighted", "plus">;
  return detail::applied<Sum, T>(mean * (1 - alpha), x * alpha);
}

}  // namespace clops
