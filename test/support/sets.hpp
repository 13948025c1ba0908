// Shapes and axes that take the reduction driver down each of its paths.
#pragma once

#include <functional>
#include <vector>

#include "../reference/reduce.hpp"
#include "rig.hpp"

namespace clops::test {

using reference::Set;

struct Sets {
  Indices shape;
  std::vector<int> axes;
  On classes = On::Both;
  Placement placement = Placement::Dense;
  Call call = Call::OneOff;

  [[nodiscard]] Axes along() const { return std::span<const int>(axes); }
};

using SetCheck = std::function<void(Rig&, const Sets&)>;

/// A simulator takes only the small ones.
inline void for_sets(const std::vector<Sets>& list, const SetCheck& check) {
  for (const Sets& sets : list) {
    if (simulated() && reference::count(sets.shape) > 40000) continue;
    CAPTURE(sets.shape, sets.axes, sets.placement);
    for (Rig& rig : rigs(sets.classes, sets.placement, sets.call)) check(rig, sets);
  }
}

/// Seeded shapes of every rank, for a full run.
inline std::vector<Sets> random_sets(std::uint64_t seed, int count) {
  static constexpr std::array extents{1, 2, 3, 4, 5, 7, 8, 16, 17, 33, 64, 100, 257, 1024, 5000};
  Random random(seed);
  const auto below = [&](std::size_t n) {
    return static_cast<std::size_t>(random.real(0, double(n)));
  };
  std::vector<Sets> list;
  while (full_run() && std::ssize(list) < count) {
    Sets sets{Indices(1 + below(6)),
              {},
              On::Both,
              Placement(below(2) == 0 ? 0 : below(6)),
              Call(below(2))};
    Value elements = 1;
    for (int axis = 0; s64 & extent : sets.shape) {
      elements *= Value(extent = extents.at(below(extents.size())));
      if (below(2) == 0) sets.axes.push_back(axis);
      ++axis;
    }
    if (elements < 300000) list.push_back(sets);
  }
  return list;
}

/// A tensor of the values nearest to random ones from `low` to `high`.
template <class T, class L, class Q>
Input<T, L, Q> between(Rig& rig, const Kind<T, L, Q>& kind, const Indices& shape, double low,
                       double high) {
  const Format format = kind.format();
  return rig.given(kind, reference::tabulate(shape, [&](const Indices& /*index*/) {
                     return reference::stored(rig.random.real(low, high), format);
                   }));
}

}  // namespace clops::test
