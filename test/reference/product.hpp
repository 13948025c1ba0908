// Sums of products: matrix products, convolution and transposed convolution.
#pragma once

#include "array.hpp"

namespace reference {

/// A sum of products. A double holds the product of two floats exactly, and any sum of bytes'.
struct Sum {
  double value = 0;
  double magnitude = 0;  ///< the sum of the terms' magnitudes
  Index terms = 0;

  void add(double term) {
    value += term;
    magnitude += std::abs(term);
    ++terms;
  }

  /// What f32 arithmetic may give, in any order. Each term has two roundings, its product's and its
  /// addition's, or else one truncation in a matrix unit.
  [[nodiscard]] Range in_floats() const {
    return around(value, 2 * static_cast<Value>(terms) * roundoff * magnitude);
  }
};

using Sums = Grid<Sum>;

/// NumPy's matmul: batches broadcast, and an operand of rank 1 is a vector.
Sums matmul(Array a, Array b);

/// How a convolution's window moves along one axis.
struct Stepping {
  Index stride = 1, dilation = 1;
  Index before = 0, after = 0;  ///< the padding
  Index extra = 0;              ///< outputs added to the end of a transposed convolution

  [[nodiscard]] Index position(Index step, Index tap) const {
    return step * stride + tap * dilation - before;
  }
  [[nodiscard]] Index steps(Index extent, Index taps) const {
    Index found = 0;
    while (position(found, taps - 1) < extent + after) ++found;
    return found;
  }
  [[nodiscard]] Index spread(Index extent, Index taps) const {
    return position(extent - 1, taps - 1) + 1 - after + extra;
  }
};

struct Geometry {
  Stepping across{}, down{};
  Index groups = 1;
};

/// One element of a convolution with `weights` of `{O, KH, KW, I / groups}`. An operand is an
/// `Array`, or anything else with its `shape` and `at`.
template <class Images>
Sum convolved(const Images& image, const Images& weights, const Geometry& geometry, Index n,
              Index y, Index x, Index o) {
  const Index depth = weights.shape[3];
  const Index first = o / (weights.shape[0] / geometry.groups) * depth;
  Sum sum;
  for (Index ky = 0; ky < weights.shape[1]; ++ky) {
    for (Index kx = 0; kx < weights.shape[2]; ++kx) {
      const Index v = geometry.down.position(y, ky);
      const Index u = geometry.across.position(x, kx);
      if (v < 0 || v >= image.shape[1] || u < 0 || u >= image.shape[2]) continue;
      for (Index i = 0; i < depth; ++i) {
        sum.add(static_cast<double>(image.at(n, v, u, first + i)) *
                static_cast<double>(weights.at(o, ky, kx, i)));
      }
    }
  }
  return sum;
}

/// One element of a transposed convolution with `weights` of `{I, KH, KW, O / groups}`: each pixel
/// adds to the outputs that a convolution would read for it.
template <class Images>
Sum convolved_transposed(const Images& image, const Images& weights, const Geometry& geometry,
                         Index n, Index y, Index x, Index o) {
  const auto source = [](const Stepping& axis, Index at, Index tap) {
    const Index step = (at - axis.position(0, tap)) / axis.stride;
    return axis.position(step, tap) == at ? step : -1;
  };
  const Index depth = weights.shape[0] / geometry.groups;
  const Index first = o / weights.shape[3] * depth;
  Sum sum;
  for (Index ky = 0; ky < weights.shape[1]; ++ky) {
    for (Index kx = 0; kx < weights.shape[2]; ++kx) {
      const Index v = source(geometry.down, y, ky);
      const Index u = source(geometry.across, x, kx);
      if (v < 0 || v >= image.shape[1] || u < 0 || u >= image.shape[2]) continue;
      for (Index i = first; i < first + depth; ++i) {
        sum.add(static_cast<double>(image.at(n, v, u, i)) *
                static_cast<double>(weights.at(i, ky, kx, o % weights.shape[3])));
      }
    }
  }
  return sum;
}

Sums convolve(const Array& image, const Array& weights, const Geometry& geometry);
Sums convolve_transposed(const Array& image, const Array& weights, const Geometry& geometry);

}  // namespace reference
