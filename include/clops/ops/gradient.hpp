// First derivatives, as instances of filters. Each grows to the right or downward, and is not
// scaled.
#pragma once

#include <array>

#include "filter.hpp"

namespace clops {
namespace detail {

inline constexpr std::array central_difference{-1, 0, 1};
inline constexpr std::array scharr_smoothing{3, 10, 3};

/// A binomial of two fewer taps, convolved with the central difference.
template <int Side>
inline constexpr auto sobel_slope = [] {
  static_assert(Side == 3 || Side == 5 || Side == 7, "clops: a Sobel's side is 3, 5 or 7");
  constexpr auto bell = binomial<Side - 2>;
  std::array<int, Side> slope{};
  for (std::size_t i = 0; i < bell.size(); ++i) {
    slope[i] -= bell[i];
    slope[i + 2] += bell[i];
  }
  return slope;
}();

/// The type of a derivative of T: integers gain a sign and twice the bits.
template <class T>
using Slope = std::conditional_t<
    Floating<T>, T,
    std::conditional_t<sizeof(T) == 1, s16, std::conditional_t<sizeof(T) == 2, s32, s64>>>;

template <auto Row, auto Column, class... Policies, class T, class L, class Q, class B>
auto derivative(const Expr<T, L, Q>& x, const B& border) {
  return filter<outer_product(Row, Column), Policies..., Slope<ValueOf<T, Q>>>(x, border);
}

}  // namespace detail

/// Sobel's derivatives, with a side of 3, 5 or 7: `sobel_x<5, f32>(x)`. The policies of every
/// derivative are those of `filter`, but bytes give s16 by default, and 16-bit integers s32.
template <int Side = 3, class... Policies, class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto sobel_x(const Expr<T, L, Q>& x, const B& border = {}) {
  using namespace detail;
  return derivative<sobel_slope<Side>, binomial<Side>, Policies...>(x, border);
}

template <int Side = 3, class... Policies, class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto sobel_y(const Expr<T, L, Q>& x, const B& border = {}) {
  using namespace detail;
  return derivative<binomial<Side>, sobel_slope<Side>, Policies...>(x, border);
}

/// Scharr's derivatives: -1 0 1, smoothed across by 3 10 3.
template <class... Policies, class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto scharr_x(const Expr<T, L, Q>& x, const B& border = {}) {
  using namespace detail;
  return derivative<central_difference, scharr_smoothing, Policies...>(x, border);
}

template <class... Policies, class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto scharr_y(const Expr<T, L, Q>& x, const B& border = {}) {
  using namespace detail;
  return derivative<scharr_smoothing, central_difference, Policies...>(x, border);
}

/// -1 0 1, with no smoothing.
template <class... Policies, class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto derivative_x(const Expr<T, L, Q>& x, const B& border = {}) {
  using namespace detail;
  return derivative<central_difference, binomial<1>, Policies...>(x, border);
}

template <class... Policies, class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto derivative_y(const Expr<T, L, Q>& x, const B& border = {}) {
  using namespace detail;
  return derivative<binomial<1>, central_difference, Policies...>(x, border);
}

}  // namespace clops
