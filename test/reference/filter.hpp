// Correlation with a rectangle of weights.
#pragma once

#include <numeric>

#include "border.hpp"

namespace reference {

struct Window {
  Index width = 1, height = 1;
  std::vector<Value> weights;  ///< row by row
  Value divisor = 1;
};

/// A sum may be off by `error` times the sum of its terms' magnitudes.
inline Ranges filter(const Array& image, const Window& window, const Border& border, Value error) {
  const Index rx = window.width / 2;
  const Index ry = window.height / 2;
  const auto pixel = [&](const Plane& plane, Index x, Index y) {
    if (plane.undefined(x, y, rx, ry)) return Range{};
    Value sum = 0;
    Value magnitude = 0;
    auto weight = window.weights.begin();
    for (Index dy = -ry; dy < window.height - ry; ++dy) {
      for (Index dx = -rx; dx < window.width - rx; ++dx) {
        const Value term = *weight++ * plane.at(x + dx, y + dy);
        sum += term;
        magnitude += std::abs(term);
      }
    }
    return around(sum / window.divisor, error * magnitude / window.divisor);
  };
  return each_pixel(image, border, image.width(), image.height(), pixel);
}

/// The window whose weights are the products of a row's and a column's.
inline Window outer_product(const std::vector<Value>& row, const std::vector<Value>& column,
                            Value divisor = 1) {
  Window window{std::ssize(row), std::ssize(column), {}, divisor};
  for (const Value down : column) {
    for (const Value across : row) window.weights.push_back(across * down);
  }
  return window;
}

/// The same for a square, with a gain of 1.
inline Window outer_product(const std::vector<Value>& line) {
  const Value sum = std::accumulate(line.begin(), line.end(), Value{0});
  return outer_product(line, line, sum * sum);
}

inline Window box(Index width, Index height) {
  return {width, height, std::vector<Value>(count({width, height}), 1),
          static_cast<Value>(width * height)};
}

inline Window gaussian(Index size, Value sigma) {
  std::vector<Value> line;
  for (Index i = -size / 2; i <= size / 2; ++i) {
    line.push_back(std::exp(-static_cast<Value>(i * i) / (2 * sigma * sigma)));
  }
  return outer_product(line);
}

inline Window gaussian3() { return outer_product({1, 2, 1}); }
inline Window gaussian5() { return outer_product({1, 4, 6, 4, 1}); }

}  // namespace reference
