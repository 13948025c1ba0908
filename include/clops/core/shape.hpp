// Shapes: a tensor's extents, outermost first.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <span>
#include <string>

#include "error.hpp"
#include "types.hpp"

namespace clops {

inline constexpr int max_rank = 6;

namespace detail {

/// A value for each of `max_rank` axes, indexed by int.
template <class T>
struct PerAxis {
  T values[max_rank];

  constexpr T& operator[](int axis) { return values[axis]; }
  constexpr const T& operator[](int axis) const { return values[axis]; }
  friend bool operator==(const PerAxis&, const PerAxis&) = default;
};

/// Sizes in elements stay below this, so that sizes in bytes and sums of offsets fit in 64 bits.
inline constexpr s64 max_elements = s64{1} << 56;

/// a * b for a, b >= 0, or `max_elements` if it is no less.
constexpr s64 capped_product(s64 a, s64 b) {
  if (a < (1 << 28) && b < (1 << 28)) return a * b;
  return b != 0 && a >= max_elements / b ? max_elements : a * b;
}

constexpr s64 ceil_div(s64 a, s64 b) { return (a + b - 1) / b; }

}  // namespace detail

class Shape {
 public:
  /// The shape of a scalar.
  constexpr Shape() = default;

  constexpr Shape(std::initializer_list<s64> extents)
      : Shape(std::span(extents.begin(), extents.size())) {}

  constexpr explicit Shape(std::span<const s64> extents) : rank_(static_cast<int>(extents.size())) {
    if (extents.size() > max_rank) {
      detail::fail("shape: the rank is % but the limit is %", {extents.size(), max_rank});
    }
    std::copy(extents.begin(), extents.end(), padded_.values + (max_rank - rank_));
  }

  [[nodiscard]] constexpr int rank() const { return rank_; }
  constexpr s64 operator[](int axis) const { return padded_[padded_axis(axis)]; }
  constexpr s64& operator[](int axis) { return padded_[padded_axis(axis)]; }
  [[nodiscard]] constexpr const s64* begin() const { return end() - rank_; }
  [[nodiscard]] constexpr const s64* end() const { return padded_.values + max_rank; }
  friend bool operator==(const Shape&, const Shape&) = default;

  /// The number of elements.
  [[nodiscard]] CLOPS_OUTLINE constexpr s64 count() const {
    s64 product = 1;
    for (const s64 extent : *this)
      product = detail::capped_product(product, std::max<s64>(extent, 0));
    return product;
  }

  /// As in "1x360x640x3".
  [[nodiscard]] CLOPS_COLD std::string str() const {
    std::string out;
    for (const s64 extent : *this) detail::append(out, "%%", {out.empty() ? "" : "x", extent});
    return rank_ == 0 ? "a scalar" : out;
  }

  /// The extents with ones in front, up to `max_rank`: shapes that broadcast line up in this form.
  [[nodiscard]] constexpr const detail::PerAxis<s64>& padded() const { return padded_; }

  /// Where an axis is in `padded()`. A negative one counts from the end.
  [[nodiscard]] constexpr int padded_axis(int axis) const {
    if (axis < -rank_ || axis >= rank_) {
      detail::fail("shape: there is no axis % at rank %", {axis, rank_});
    }
    return max_rank + (axis < 0 ? axis : axis - rank_);
  }

  static constexpr Shape from_padded(const detail::PerAxis<s64>& padded, int rank) {
    Shape shape;
    shape.padded_ = padded;
    shape.rank_ = rank;
    return shape;
  }

 private:
  detail::PerAxis<s64> padded_{1, 1, 1, 1, 1, 1};
  int rank_ = 0;
};

/// The distance in elements between neighbours on each axis. It may be zero or negative.
using Strides = Shape;

}  // namespace clops
