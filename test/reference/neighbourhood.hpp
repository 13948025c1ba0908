// Operators that compare a pixel's neighbours, each straight from its definition.
#pragma once

#include <array>
#include <cstdlib>
#include <utility>

#include "border.hpp"

namespace reference {

struct Mask {
  Index width = 1, height = 1;
  std::vector<std::uint8_t> values;  ///< row by row; none for a whole rectangle
};

/// The value with `rank` values under it, among those under the mask; NaN if any is.
inline Ranges ranked(const Array& image, const Mask& mask, Index rank, const Border& border) {
  std::vector<Value> taps;
  const auto pixel = [&](const Plane& plane, Index x, Index y) {
    if (plane.undefined(x, y, mask.width / 2, mask.height / 2)) return Range{};
    taps.clear();
    for (Index i = 0; i < mask.width * mask.height; ++i) {
      if (!mask.values.empty() && mask.values[static_cast<std::size_t>(i)] == 0) continue;
      taps.push_back(
          plane.at(x + i % mask.width - mask.width / 2, y + i / mask.width - mask.height / 2));
      if (std::isnan(taps.back())) return around(not_a_number);
    }
    std::nth_element(taps.begin(), taps.begin() + rank, taps.end());
    return around(taps[static_cast<std::size_t>(rank)]);
  };
  return each_pixel(image, border, image.width(), image.height(), pixel);
}

/// A pixel stays if it beats all its neighbours. It wins a tie with a later one, unless `strict`.
inline Ranges suppressed(const Array& image, bool strict, const Border& border) {
  const auto pixel = [&](const Plane& plane, Index x, Index y) {
    if (plane.undefined(x, y, 1, 1)) return Range{};
    const Value centre = plane.at(x, y);
    for (Index i = 0; i < 9; ++i) {
      const Value other = plane.at(x + i % 3 - 1, y + i / 3 - 1);
      const bool beats = centre > other || (centre == other && i > 4 && !strict);
      if (i != 4 && !beats) return around(0);
    }
    return around(centre);
  };
  return each_pixel(image, border, image.width(), image.height(), pixel);
}

/// Whether 9 pixels in a row on the circle are all brighter, or all darker, by over `threshold`.
inline bool is_corner(const Plane& plane, Index x, Index y, Value threshold) {
  constexpr std::array<Index, 16> across{0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
  int brighter = 0;
  int darker = 0;
  for (std::size_t i = 0; i < 16 + 8; ++i) {
    const Value step = plane.at(x + across[i % 16], y + across[(i + 4) % 16]) - plane.at(x, y);
    brighter = step > threshold ? brighter + 1 : 0;
    darker = step < -threshold ? darker + 1 : 0;
    if (brighter == 9 || darker == 9) return true;
  }
  return false;
}

/// The highest threshold at which each corner is still one.
inline Ranges fast_scores(const Array& image, Value threshold) {
  const auto pixel = [&](const Plane& plane, Index x, Index y) {
    if (plane.undefined(x, y, 3, 3) || !is_corner(plane, x, y, threshold)) return around(0);
    Value score = threshold;
    while (is_corner(plane, x, y, score + 1)) ++score;
    return around(score);
  };
  return each_pixel(image, {Border::Mode::Undefined}, image.width(), image.height(), pixel);
}

/// The rows of x, y and score for the `capacity` greatest scores of each image, and how many it
/// has.
inline std::pair<Array, Array> strongest(const Array& scores, Index capacity) {
  Array rows{{scores.batch(), capacity, 3}, {}};
  Array totals{{scores.batch()}, {}};
  for (Index n = 0; n < scores.batch(); ++n) {
    const auto score = [&](Index i) { return scores.at(n, 0, i, 0); };
    Indices places;
    for (Index i = 0; i < scores.height() * scores.width(); ++i) {
      if (score(i) != 0) places.push_back(i);
    }
    totals.values.push_back(places.size());
    std::stable_sort(places.begin(), places.end(),
                     [&](Index a, Index b) { return score(a) > score(b); });
    places.resize(std::min(places.size(), count({capacity})));
    std::sort(places.begin(), places.end());
    for (const Index i : places) {
      const auto [y, x] = std::div(i, scores.width());
      rows.values.insert(rows.values.end(), {Value(x), Value(y), score(i)});
    }
    rows.values.resize(count({n + 1, capacity, 3}));
  }
  return {rows, totals};
}

}  // namespace reference
