// Grey pictures, for cases whose work depends on what they see. peers/picture.py draws the same.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "case.hpp"

namespace bench {

/// How far each frame of a picture is from the last, to the left and up.
inline constexpr clops::Size motion{5, 3};

/// Slanted blocks of three sizes, each of its own shade, and a little grain.
inline s64 blocks_at(s64 x, s64 y) {
  const auto shade = [](s64 u, s64 v, s64 most) {
    return (u * 7919 + v * 104'729) % 9973 * (u + v + 31) % most;
  };
  s64 level = 20 + shade(x, y, 5);
  for (const s64 side : {97, 41, 17})
    level += shade((4 * x + y) / (4 * side), (4 * y + 3 * x) / (5 * side), side);
  return level;
}

/// Two faint edges that wind out from a bright dot.
inline s64 spiral_at(s64 x, s64 y, clops::Size size) {
  const s64 u = x - size.width / 2, v = y - size.height / 2;
  return u == 4 && v == 0
             ? 255
             : std::lround(100 + 20 * std::sin(0.6 * std::hypot(u, v) + std::atan2(v, u)));
}

/// One frame of a job's picture: "blocks", "spiral" or "constant".
inline std::vector<clops::u8> draw(const Job& job, s64 frame) {
  std::vector<clops::u8> pixels;
  for (s64 y = 0; y < job.size.height; ++y) {
    for (s64 x = 0; x < job.size.width; ++x) {
      const s64 u = x + frame * motion.width, v = y + frame * motion.height;
      pixels.push_back(static_cast<clops::u8>(job.picture == "blocks"   ? blocks_at(u, v)
                                              : job.picture == "spiral" ? spiral_at(u, v, job.size)
                                                                        : 77));
    }
  }
  return pixels;
}

/// The x and y of so many points, spread over a frame but for its edges.
inline std::vector<float> scattered_points(clops::Size size, s64 count) {
  std::vector<float> points;
  for (s64 i = 0; i < count; ++i) {
    const s64 y = 40 + i * (size.height - 80) / count;
    points.push_back(static_cast<float>(40 + scrambled(i, size.width - 80)));
    points.push_back(static_cast<float>(y));
  }
  return points;
}

}  // namespace bench
