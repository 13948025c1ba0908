// The weights of filters, and what can be known of them before a kernel runs.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "../core/types.hpp"

namespace clops {

/// Integer weights that are compiled into the kernel, row by row. Both sides are odd.
template <int Width, int Height>
struct StaticWeights {
  static_assert(Width > 0 && Height > 0 && Width % 2 == 1 && Height % 2 == 1,
                "clops: both sides of a filter must be odd");
  static constexpr int width = Width;
  static constexpr int height = Height;

  std::array<int, static_cast<std::size_t>(Width) * Height> values;
  int divisor = 1;
};

/// Weights of int or float that are given at run time, row by row. Both sides are odd.
template <class W>
requires detail::one_of<W, int, float>
struct Weights {
  int width = 0, height = 0;
  std::vector<W> values;
  W divisor = 1;
};

namespace detail {

/// A row of Pascal's triangle: 1 2 1, or 1 4 6 4 1.
template <int Length>
inline constexpr auto binomial = [] {
  std::array<int, Length> row{1};
  for (std::size_t i = 1; i < row.size(); ++i) {
    row[i] = row[i - 1] * static_cast<int>(row.size() - i) / static_cast<int>(i);
  }
  return row;
}();

template <std::size_t Width, std::size_t Height>
constexpr auto outer_product(const std::array<int, Width>& row,
                             const std::array<int, Height>& column, int divisor = 1) {
  StaticWeights<Width, Height> weights{{}, divisor};
  for (std::size_t i = 0; i < Width * Height; ++i) {
    weights.values[i] = row[i % Width] * column[i / Width];
  }
  return weights;
}

/// A row and then a column whose product is the weights; all zeros if there are none.
template <int Width, int Height>
constexpr auto factored(const StaticWeights<Width, Height>& weights) {
  constexpr std::size_t width = Width;
  using Factors = std::array<int, width + Height>;
  const auto& values = weights.values;
  const auto pivot = static_cast<std::size_t>(
      std::find_if(values.begin(), values.end(), [](int w) { return w != 0; }) - values.begin());
  if (pivot == values.size()) return Factors{};

  Factors factors{};
  const std::size_t row = pivot / width * width;
  int common = 0;
  for (std::size_t x = 0; x < width; ++x) common = std::gcd(common, values[row + x]);
  for (std::size_t x = 0; x < width; ++x) factors[x] = values[row + x] / common;
  for (std::size_t y = 0; y < Height; ++y) {
    factors[width + y] = values[y * width + pivot % width] / factors[pivot % width];
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (s64{factors[i % width]} * factors[width + i / width] != values[i]) return Factors{};
  }
  return factors;
}

/// Bounds on a weighted sum, its rounding term and every partial sum on the way.
struct SumRange {
  double low = 0, high = 0;

  template <class T>
  [[nodiscard]] constexpr bool fits() const {
    return low >= static_cast<double>(std::numeric_limits<T>::min()) &&
           high <= static_cast<double>(std::numeric_limits<T>::max());
  }
};

/// The range of `weights` times values in the range of `terms`.
constexpr SumRange sum_range(std::span<const int> weights, SumRange terms) {
  SumRange range;
  for (const int weight : weights) {
    range.low += std::min(weight * terms.low, weight * terms.high);
    range.high += std::max(weight * terms.low, weight * terms.high);
  }
  return range;
}

/// The range of `weights` times elements of T.
template <class T>
constexpr SumRange sum_range(std::span<const int> weights) {
  return sum_range(weights, {static_cast<double>(std::numeric_limits<T>::min()),
                             static_cast<double>(std::numeric_limits<T>::max())});
}

/// With room to round, and to negate what may be negative.
constexpr SumRange with_rounding(SumRange range, double divisor) {
  if (range.low < 0) {
    range.high = std::max(range.high, -range.low);
    range.low = -range.high - divisor;
  }
  range.high += divisor / 2;
  return range;
}

}  // namespace detail
}  // namespace clops
