// Correlation with a rectangle of weights.
#pragma once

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
    const bool in_rim = x < rx || y < ry || x >= image.width() - rx || y >= image.height() - ry;
    if (in_rim && border.mode == Border::Mode::Undefined) return Range{};
    Value sum = 0;
    Value magnitude = 0;
    auto weight = window.weights.begin();
    for (Index dy = -ry; dy <= ry; ++dy) {
      for (Index dx = -rx; dx <= rx; ++dx) {
        const Value term = *weight++ * plane.at(x + dx, y + dy);
        sum += term;
        magnitude += std::abs(term);
      }
    }
    return around(sum / window.divisor, error * magnitude / window.divisor);
  };
  return each_pixel(image, border, image.width(), image.height(), pixel);
}

/// The square window whose weights are the products of `line`'s, and whose gain is 1.
inline Window outer_product(const std::vector<Value>& line) {
  Window window{std::ssize(line), std::ssize(line), {}, 0};
  for (const Value row : line) {
    for (const Value column : line) window.divisor += window.weights.emplace_back(row * column);
  }
  return window;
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
