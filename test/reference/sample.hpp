// Resize, warps and remap.
#pragma once

#include <array>

#include "border.hpp"

namespace reference {

enum class Sampling { Nearest, Bilinear };
enum class Alignment { Centres, TopLeft, Corners };

/// The error of an interpolation in f32, relative to the largest of its four taps.
inline constexpr Value interpolation_error = 0x1p-20L;

/// The error of an affine warp's coordinates in pixels, and the unit of a perspective warp's.
inline constexpr double coordinate_error = 0x1p-21;

inline Range bilinear(const Plane& plane, double u, double v) {
  const auto x = static_cast<Index>(std::floor(u));
  const auto y = static_cast<Index>(std::floor(v));
  const Value fx = u - static_cast<double>(x);
  const Value fy = v - static_cast<double>(y);
  const Value a = plane.at(x, y);
  const Value b = plane.at(x + 1, y);
  const Value c = plane.at(x, y + 1);
  const Value d = plane.at(x + 1, y + 1);
  return around(
      (a * (1 - fx) + b * fx) * (1 - fy) + (c * (1 - fx) + d * fx) * fy,
      interpolation_error * std::max({std::abs(a), std::abs(b), std::abs(c), std::abs(d)}));
}

/// One axis of a resize.
struct Stretch {
  Index in, out;
  Alignment alignment;

  [[nodiscard]] Index nearest(Index i) const {
    if (alignment == Alignment::Centres) return (2 * i + 1) * in / (2 * out);
    if (alignment == Alignment::TopLeft) return i * in / out;
    return out == 1 ? 0 : (2 * i * (in - 1) + out - 1) / (2 * (out - 1));
  }

  [[nodiscard]] double position(Index i) const {
    const auto ratio = [](Index a, Index b) {
      return static_cast<double>(a) / static_cast<double>(b);
    };
    if (alignment == Alignment::Centres) return ratio((2 * i + 1) * in, 2 * out) - 0.5;
    if (alignment == Alignment::TopLeft) return ratio(i * in, out);
    return out == 1 ? 0 : ratio(i * (in - 1), out - 1);
  }
};

inline Ranges resize(const Array& image, Index width, Index height, Sampling sampling,
                     Alignment alignment = Alignment::Centres, const Border& border = {}) {
  const Stretch across{image.width(), width, alignment};
  const Stretch down{image.height(), height, alignment};
  return each_pixel(image, border, width, height, [&](const Plane& plane, Index x, Index y) {
    return sampling == Sampling::Nearest ? around(plane.at(across.nearest(x), down.nearest(y)))
                                         : bilinear(plane, across.position(x), down.position(y));
  });
}

/// The positions that a coordinate may have on one axis.
struct Span {
  double low, high;

  /// The part of `centre +- error` that shows all its values. NaN is far to the left or above.
  Span(double centre, double error, Index extent, const Border& border) {
    const auto n = static_cast<double>(extent);
    if (std::isnan(centre)) centre = -HUGE_VAL;
    if (std::isinf(centre)) error = 0;
    const bool repeats = border.mode == Border::Mode::Reflect;
    low = repeats ? std::fmod(centre - error, std::max(2 * n - 2, 1.0))
                  : std::clamp(centre - error, -2.0, n + 1);
    high = repeats ? low + std::min(2 * error, 2 * n) : std::clamp(centre + error, -2.0, n + 1);
  }

  /// Visits both ends and each whole number between them: a sampler's extremes are among those.
  template <class Visit>
  void each_knot(Visit visit) const {
    double knot = low;
    while (knot < high) {
      visit(knot);
      knot = std::floor(knot) + 1;
    }
    visit(high);
  }
};

/// Every value that sampling gives within the errors `du` and `dv` of the point (u, v).
inline Range sample(const Plane& plane, Sampling sampling, double u, double v, double du = 0,
                    double dv = 0) {
  const auto nearest = [](double at) { return static_cast<Index>(std::floor(at + 0.5)); };
  const Span across(u, du, plane.image->width(), plane.border);
  Range range;
  Span(v, dv, plane.image->height(), plane.border).each_knot([&](double y) {
    across.each_knot([&](double x) {
      range.include(sampling == Sampling::Nearest ? around(plane.at(nearest(x), nearest(y)))
                                                  : bilinear(plane, x, y));
    });
  });
  return range;
}

inline Ranges warp(const Array& image, const std::array<double, 6>& m, Index width, Index height,
                   Sampling sampling, const Border& border) {
  return each_pixel(image, border, width, height, [&](const Plane& plane, Index column, Index row) {
    const auto x = static_cast<double>(column);
    const auto y = static_cast<double>(row);
    return sample(plane, sampling, m[0] * x + m[1] * y + m[2], m[3] * x + m[4] * y + m[5],
                  coordinate_error, coordinate_error);
  });
}

inline Ranges warp(const Array& image, const std::array<double, 9>& m, Index width, Index height,
                   Sampling sampling, const Border& border) {
  return each_pixel(image, border, width, height, [&](const Plane& plane, Index column, Index row) {
    const auto x = static_cast<double>(column);
    const auto y = static_cast<double>(row);
    const auto sum = [&](std::size_t i) { return m[i] * x + m[i + 1] * y + m[i + 2]; };
    const auto terms = [&](std::size_t i) {
      return std::abs(m[i] * x) + std::abs(m[i + 1] * y) + std::abs(m[i + 2]);
    };
    const double w = sum(6);
    const auto error = [&](std::size_t i) {
      return coordinate_error * (terms(i) + std::abs(sum(i) / w) * terms(6)) / std::abs(w);
    };
    return sample(plane, sampling, sum(0) / w, sum(3) / w, error(0), error(3));
  });
}

/// The maps are `{H, W}` or `{N, H, W}`.
inline Ranges remap(const Array& image, const Array& map_x, const Array& map_y, Sampling sampling,
                    const Border& border) {
  const Index width = map_x.shape.rbegin()[0];
  const Index height = map_x.shape.rbegin()[1];
  return each_pixel(image, border, width, height, [&](const Plane& plane, Index x, Index y) {
    const Indices index{plane.n, y, x};
    return sample(plane, sampling, static_cast<double>(broadcast_at(map_x, index)),
                  static_cast<double>(broadcast_at(map_y, index)));
  });
}

}  // namespace reference
