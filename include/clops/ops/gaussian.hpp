// Gaussian blurs, as instances of filters.
#pragma once

#include <cmath>
#include <vector>

#include "filter.hpp"

namespace clops {

/// A row of Pascal's triangle times itself: 1 2 1, or 1 4 6 4 1.
template <int Side>
inline constexpr auto binomial_weights = detail::outer_product(detail::binomial<Side>,
                                                               detail::binomial<Side>,
                                                               1 << (2 * (Side - 1)));

template <Element T, ImageLayout L, Quantization Q, int Side, class... Policies>
using Gaussian = Filter<T, L, Q, binomial_weights<Side>, Policies...>;

/// The 3x3 or 5x5 Gaussian with integer weights. Its policies are those of `filter`.
template <int Side, class... Policies, class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto gaussian(const Expr<T, L, Q>& x, const B& border = {}) {
  static_assert(Side == 3 || Side == 5,
                "clops: gaussian<Side> is 3 or 5; for others use gaussian(x, {.size = ...})");
  return filter<binomial_weights<Side>, Policies...>(x, border);
}

struct Blur {
  int size = 0;      ///< the odd side of the window; 0: three sigmas each way
  double sigma = 0;  ///< 0: `gaussian<3>`, `gaussian<5>`, or `0.15 * size + 0.35`
};

/// A Gaussian of any size and sigma.
template <class... Policies, class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto gaussian(const Expr<T, L, Q>& x, const Blur& blur, const B& border = {}) {
  using namespace detail;
  using Out = Filtered<T, Q, Policies...>;
  constexpr int max_size = 65535;
  const bool derived = blur.size == 0 && blur.sigma > 0 && blur.sigma < max_size;
  const int size = derived ? 2 * static_cast<int>(std::ceil(3 * blur.sigma)) + 1 : blur.size;
  if (size < 1 || size % 2 == 0 || size > max_size) {
    return Expr<Out, L>(
        failure("gaussian", "the size is % but it must be odd, from 1 to %", {size, max_size}));
  }
  if (!(blur.sigma >= 0) || std::isinf(blur.sigma)) {
    return Expr<Out, L>(failure("gaussian", "sigma is % but it must be finite and not negative",
                                {static_cast<float>(blur.sigma)}));
  }
  if (blur.sigma == 0 && size == 3) return gaussian<3, Policies...>(x, border);
  if (blur.sigma == 0 && size == 5) return gaussian<5, Policies...>(x, border);

  const double sigma = blur.sigma > 0 ? blur.sigma : 0.15 * size + 0.35;
  std::vector<double> bell;
  double total = 0;
  for (int i = -size / 2; i <= size / 2; ++i) {
    total += bell.emplace_back(std::exp(-0.5 * (i / sigma) * (i / sigma)));
  }
  std::vector<float> line;
  line.reserve(bell.size());
  for (const double height : bell) line.push_back(static_cast<float>(height / total));
  return separable_filter<Policies...>(x, line, line, border);
}

}  // namespace clops
