// The matrices of warps. They are written row by row, and map output pixels to input pixels.
#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "../core/error.hpp"

namespace clops {

/// `u = m[0] x + m[1] y + m[2]`, `v = m[3] x + m[4] y + m[5]`.
using Affine = std::array<double, 6>;

/// As `Affine`, with both divided by `m[6] x + m[7] y + m[8]`.
using Perspective = std::array<double, 9>;

constexpr Perspective to_perspective(const Affine& m) {
  return {m[0], m[1], m[2], m[3], m[4], m[5], 0, 0, 1};
}

/// Turns a matrix from input to output into the one that a warp takes, and back.
inline Perspective inverse(const Perspective& m) {
  Perspective result{};
  for (std::size_t i = 0; i < result.size(); ++i) {
    const auto at = [&](std::size_t row, std::size_t column) {
      return m[(i % 3 + row) % 3 * 3 + (i / 3 + column) % 3];
    };
    result[i] = at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
  }
  const double determinant = m[0] * result[0] + m[1] * result[3] + m[2] * result[6];
  if (!std::isnormal(determinant)) detail::fail("inverse: the matrix is singular or not finite");
  for (double& element : result) element /= determinant;
  return result;
}

inline Affine inverse(const Affine& m) {
  const Perspective full = inverse(to_perspective(m));
  return {full[0], full[1], full[2], full[3], full[4], full[5]};
}

/// The matrix with which a warp turns its picture anticlockwise about the pixel (x, y), and
/// magnifies it by `zoom`.
inline Affine rotation(double degrees, double x, double y, double zoom = 1) {
  const double angle = degrees * std::numbers::pi / 180;
  const double c = std::cos(angle) / zoom;
  const double s = std::sin(angle) / zoom;
  return {c, -s, x - c * x + s * y, s, c, y - s * x - c * y};
}

}  // namespace clops
