// Sliding windows, in the terms of the references.
#pragma once

#include "../reference/pool.hpp"
#include "refusal.hpp"

namespace clops::test {

inline reference::Pooling described(const Pooling& pooling) {
  const auto& [window, stride, dilation, padding, ceil] = pooling;
  return {window.width,
          window.height,
          {stride.width, dilation.width, padding.left, padding.right},
          {stride.height, dilation.height, padding.top, padding.bottom},
          ceil};
}

/// The windows of networks: a square, with a margin that keeps the size at stride 1.
inline Pooling square_window(s64 side, s64 stride) {
  return {{side, side}, {stride, stride}, {1, 1}, {side / 2, side / 2, side / 2, side / 2}};
}

/// Calls `check(rig, pooling, shape)` for seeded windows and images, more of them in a full run.
void sweep_windows(int quick, const auto& check) {
  Random random(7);
  const auto pick = [&](std::initializer_list<s64> choices) {
    return choices.begin()[static_cast<int>(random.real(0, static_cast<double>(choices.size())))];
  };
  const auto size = [&](std::initializer_list<s64> sides) {
    return Size{pick(sides), pick(sides)};
  };
  for (int round = 0; round < (full_run() ? 24 : quick); ++round) {
    const Size before = size({0, 1, 1, 2, 5});
    const Size after = size({0, 1, 1, 3});
    const Pooling pooling{size({1, 2, 3, 3, 4, 5, 7, 17}),
                          size({1, 1, 2, 2, 3, 5}),
                          size({1, 1, 1, 2, 3}),
                          {before.width, before.height, after.width, after.height},
                          pick({0, 1}) == 1};
    const Indices shape{pick({1, 2}),
                        pooling.window.height * pooling.dilation.height + pick({0, 9}),
                        pooling.window.width * pooling.dilation.width + pick({0, 5, 13, 34}),
                        pick({1, 3, 5, 8, 18, 32})};
    const auto placement = static_cast<Placement>(pick({0, 0, 1, 2, 3, 4, 5}));
    const auto call = static_cast<Call>(pick({0, 1}));
    CAPTURE(round, shape);
    for (Rig& rig : rigs(round % 2 == 0 ? On::Gpu : On::Cpu, placement, call))
      check(rig, pooling, shape);
  }
}

}  // namespace clops::test
