// Pyramids, edges and corners.
#pragma once

#include <array>

#include "filter.hpp"

namespace reference {

inline constexpr std::array<Value, 5> bell{1, 4, 6, 4, 1};

/// The blur of `value(x, y)` about a pixel. It may be off by `error` times its terms' magnitudes.
inline Range blurred(const auto& value, Index x, Index y, Value error) {
  Value sum = 0, magnitude = 0;
  for (std::size_t i = 0; i < 25; ++i) {
    const Value term =
        bell[i % 5] * bell[i / 5] / 256 * value(x + Index(i % 5) - 2, y + Index(i / 5) - 2);
    sum += term;
    magnitude += std::abs(term);
  }
  return around(sum, error * magnitude);
}

inline Ranges pyramid_down(const Array& image, Value error = 0) {
  return each_pixel(image, {Border::Mode::Reflect}, (image.width() + 1) / 2,
                    (image.height() + 1) / 2, [&](const Plane& plane, Index x, Index y) {
                      return blurred([&](Index u, Index v) { return plane.at(u, v); }, 2 * x, 2 * y,
                                     error);
                    });
}

/// A zero follows each pixel, and that image is reflected and blurred.
inline Ranges pyramid_up(const Array& image, Index width, Index height, Value error = 0) {
  const Border mirror{Border::Mode::Reflect};
  return each_pixel(image, {}, width, height, [&](const Plane& plane, Index x, Index y) {
    const auto spread = [&](Index u, Index v) {
      u = mirror.fold(u, 2 * image.width()), v = mirror.fold(v, 2 * image.height());
      return u % 2 == 0 && v % 2 == 0 ? 4 * plane.at(u / 2, v / 2) : 0;
    };
    return blurred(spread, x, y, error);
  });
}

inline std::array<Array, 2> sobel(const Array& image, const Border& border) {
  const auto along = [&](const Window& window) {
    return map(filter(image, window, border, 0), [](const Range& exact) { return exact.low; });
  };
  return {along(outer_product({-1, 0, 1}, {1, 2, 1})), along(outer_product({1, 2, 1}, {-1, 0, 1}))};
}

inline Array canny(const Array& image, Value low, Value high, bool euclidean = false) {
  const auto slopes = sobel(image, {});
  const Array strengths = zip(slopes[0], slopes[1], [&](Value dx, Value dy) {
    return euclidean ? std::sqrt(dx * dx + dy * dy) : std::abs(dx) + std::abs(dy);
  });
  std::vector<Indices> strong;
  Array marks = tabulate(image.shape, [&](const Indices& i) {
    const Plane strength{&strengths, i[0], 0, {Border::Mode::Constant}};
    const Index x = i[2], y = i[1];
    const Value dx = slopes[0].at(i[0], y, x, 0), dy = slopes[1].at(i[0], y, x, 0);
    const Value tangent = 13573 / 32768.0L, slope = std::abs(dy / dx), own = strength.at(x, y);
    const Index v = slope < tangent ? 0 : 1;
    const Index u = v == 0 ? 1 : slope > tangent + 2 ? 0 : dx * dy > 0 ? 1 : -1;
    const Value after = strength.at(x + u, y + v);
    const bool peak = own > strength.at(x - u, y - v) && (u * v == 0 ? own >= after : own > after);
    if (peak && own > high) strong.push_back(i);
    return Value(peak && own > low ? 1 : 0);
  });
  while (!strong.empty()) {
    const Indices i = strong.back();
    strong.pop_back();
    if (Plane{&marks, i[0], 0, {Border::Mode::Constant}}.at(i[2], i[1]) != 1) continue;
    marks.values[static_cast<std::size_t>((i[0] * image.height() + i[1]) * image.width() + i[2])] =
        255;
    for (Index k = 0; k < 9; ++k) strong.push_back({i[0], i[1] + k / 3 - 1, i[2] + k % 3 - 1});
  }
  return map(marks, [](Value mark) { return mark == 255 ? mark : 0; });
}

/// Of bytes. Its terms cancel, so the error is a share of the squared trace.
inline Ranges harris_score(const Array& image, Index window, Value k) {
  const Border mirror{Border::Mode::Reflect};
  const auto slopes = sobel(image, mirror);
  const auto averaged = [&](const Array& a, const Array& b) {
    const Array products = zip(a, b, [](Value u, Value v) { return u * v / (1020 * 1020); });
    return filter(products, box(window, window), mirror, 0);
  };
  const Ranges xx = averaged(slopes[0], slopes[0]), yy = averaged(slopes[1], slopes[1]);
  Ranges scores = averaged(slopes[0], slopes[1]);
  for (std::size_t i = 0; i < scores.values.size(); ++i) {
    const Value a = xx.values[i].low, b = scores.values[i].low, c = yy.values[i].low;
    scores.values[i] =
        around(a * c - b * b - k * (a + c) * (a + c), 8 * roundoff * (a + c) * (a + c));
  }
  return scores;
}

}  // namespace reference
