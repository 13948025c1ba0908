// How a matrix product is cut into tiles, and which way is likely to be the fastest.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "../codegen/advice.hpp"
#include "../codegen/schedule.hpp"

namespace clops::detail {

/// What multiplies a part of a tile.
enum class Unit { Core, Item, Warp, Warpgroup };

/// `count` products, each of `rows` by `columns` sums over `chunks` chunks of k.
struct Problem {
  s64 count = 1, rows = 1, columns = 1, chunks = 1;
  Unit unit = Unit::Core;  // the best that the device has for the types
  bool integers = false;
  bool gathers = false;  // some operand does not come in aligned chunks
  bool across = false;   // the second operand's chunks lie across its rows
  s64 most_parts = 1;

  /// The elements of a chunk: a vector of a CPU, or 16 bytes.
  [[nodiscard]] int chunk() const {
    return unit == Unit::Core ? 8 : integers ? 16 : unit == Unit::Item ? 4 : 8;
  }

  [[nodiscard]] std::string str() const {
    return text("%x%x%x% % % %", {count, rows, columns, chunks * chunk(),
                                  integers             ? "bytes"
                                  : unit >= Unit::Warp ? "halves"
                                                       : "floats",
                                  gathers ? "gathered" : "aligned", across ? "across" : "along"});
  }
};

/// kernels/drivers/product.cl explains the terms.
struct Tiling {
  Unit unit = Unit::Core;
  int m = 0, n = 0;
  int units_m = 1, units_n = 1;
  int line = 8;  // chunks of k in a step
  int stages = 1;
  int teams = 1;
  s64 parts = 1;

  [[nodiscard]] s64 steps(const Problem& problem) const {
    return ceil_div(problem.chunks, s64{line} * teams);
  }
  [[nodiscard]] int group() const { return teams * team(); }
  [[nodiscard]] int team() const {
    return units_m * units_n * (unit == Unit::Warpgroup ? 128 : unit == Unit::Warp ? 32 : 1);
  }
  [[nodiscard]] int ahead() const {
    if (unit == Unit::Core) return 0;
    return std::max(1, stages - (unit == Unit::Warpgroup && stages > 3 ? 2 : 1));
  }

  /// The sums of a row, with a gap that puts rows in different banks.
  [[nodiscard]] int pitch() const { return unit == Unit::Core ? n : n + 8; }

  // Local memory, in bytes. On a GPU the sums take the place of the operands.
  [[nodiscard]] int a_bytes() const { return m * line * (unit == Unit::Core ? 32 : 16); }
  [[nodiscard]] int b_bytes(const Problem& problem) const {
    const bool in_panels = problem.across && unit != Unit::Core;
    return a_bytes() / m * std::max(n, in_panels ? line * problem.chunk() : 0);
  }
  [[nodiscard]] int sums_at(const Problem& problem) const {
    return unit == Unit::Core ? a_bytes() + b_bytes(problem) : 0;
  }
  [[nodiscard]] int team_bytes(const Problem& problem) const {
    const int bytes =
        std::max(stages * (a_bytes() + b_bytes(problem)), sums_at(problem) + 4 * m * pitch());
    return (bytes + 1023) / 1024 * 1024;
  }

  [[nodiscard]] std::string str() const {
    static constexpr std::array names{"core", "item", "warp", "warpgroup"};
    return text("%x%x%-%x%%-%stages-%teams-%parts",
                {m, n, line, units_m, units_n, names.at(static_cast<std::size_t>(unit)), stages,
                 teams, parts});
  }
};

/// The best unit that a device has for sums of halves, or of bytes, or else of floats.
inline Unit unit_of(const Target& target, bool narrow) {
  if (!target.gpu) return Unit::Core;
  if (!narrow || target.nvidia_arch < 80) return Unit::Item;
  return target.nvidia_arch == 90 ? Unit::Warpgroup : Unit::Warp;
}

inline constexpr Tiling tilings[] = {
    {Unit::Core, 192, 128, 1, 1, 32},
    {Unit::Core, 96, 256, 1, 1, 16},
    {Unit::Core, 96, 64, 1, 1, 32},
    {Unit::Core, 48, 64, 1, 1, 32},
    {Unit::Core, 24, 32, 1, 1, 4},
    {Unit::Item, 128, 256, 8, 32, 8, 2},
    {Unit::Item, 128, 128, 8, 16, 8, 3},
    {Unit::Item, 128, 64, 16, 8, 4, 3},
    {Unit::Item, 64, 64, 16, 8, 4, 3},
    {Unit::Item, 64, 64, 16, 16, 4, 2},
    {Unit::Item, 128, 32, 16, 8, 4, 2},
    {Unit::Item, 128, 16, 32, 4, 4, 2},
    {Unit::Item, 16, 128, 4, 32, 4, 2},
    {Unit::Item, 32, 32, 8, 8, 4, 2},
    {Unit::Item, 32, 32, 8, 8, 8, 3, 4},
    {Unit::Item, 16, 16, 4, 4, 4, 3, 8},
    {Unit::Warp, 128, 128, 2, 2, 4, 3},
    {Unit::Warp, 128, 96, 4, 2, 4, 3},
    {Unit::Warp, 64, 144, 4, 1, 4, 3},
    {Unit::Warp, 128, 64, 2, 2, 4, 3},
    {Unit::Warp, 64, 64, 2, 2, 4, 3},
    {Unit::Warp, 128, 32, 4, 1, 4, 2},
    {Unit::Warp, 128, 16, 4, 1, 4, 3},
    {Unit::Warp, 16, 128, 1, 4, 4, 3},
    {Unit::Warp, 32, 64, 2, 2, 8, 4},
    {Unit::Warp, 32, 32, 2, 2, 8, 4},
    {Unit::Warp, 32, 32, 2, 2, 8, 4, 2},
    {Unit::Warp, 16, 32, 1, 2, 8, 4, 4},
    {Unit::Warp, 16, 16, 1, 1, 8, 3, 4},
    {Unit::Warp, 16, 16, 1, 1, 8, 4, 8},
    {Unit::Warpgroup, 128, 256, 2, 1, 8, 4},
    {Unit::Warpgroup, 128, 128, 2, 1, 8, 3},
    {Unit::Warpgroup, 128, 128, 2, 1, 8, 5},
    {Unit::Warpgroup, 256, 64, 2, 1, 4, 3},
    {Unit::Warpgroup, 128, 64, 2, 1, 8, 3},
    {Unit::Warpgroup, 128, 32, 2, 1, 8, 3},
    {Unit::Warpgroup, 64, 128, 1, 1, 8, 3},
    {Unit::Warpgroup, 64, 128, 1, 1, 8, 4, 2},
    {Unit::Warpgroup, 64, 64, 1, 1, 8, 3},
    {Unit::Warpgroup, 64, 64, 1, 1, 8, 5},
    {Unit::Warpgroup, 64, 32, 1, 1, 8, 4},
};

inline double estimate(const Problem& p, const Tiling& t, const Target& target) {
  const double blocks =
      double(p.count * t.parts * ceil_div(p.rows, t.m) * ceil_div(p.columns, t.n));
  const double k = double(ceil_div(t.steps(p), t.parts) * t.line * t.teams);
  const double rate = t.unit == Unit::Warpgroup ? 220 : t.unit == Unit::Warp ? 130 : 24;
  const double each = k * std::max(t.m * t.n / rate, (t.m + t.n) * 0.5) + t.m * t.n / 8.0 +
                      k / t.line / t.teams * 100;
  return std::ceil(blocks / target.compute_units) * each +
         (t.parts > 1 ? 4000 + blocks * t.m * t.n / 300.0 : 0);
}

/// The tiling of a problem: the likeliest, unless there is advice.
inline Tiling choose_tiling(const Problem& problem, const Target& target, const Advice* advice) {
  std::vector<std::pair<double, Tiling>> rated;
  // sm_90 gives a kernel far more local memory than it reports.
  const s64 room = target.nvidia_arch == 90 && target.gpu ? 227 << 10 : target.local_bytes;
  for (Tiling tiling : tilings) {
    const s64 steps = tiling.steps(problem);
    if (tiling.teams > 1 && problem.chunks < 2 * tiling.line * tiling.teams) continue;
    if (steps <= 2) tiling.stages = std::min(tiling.stages, static_cast<int>(steps));
    if (problem.across && !std::has_single_bit(static_cast<unsigned>(tiling.n))) continue;
    const bool serves =
        tiling.unit == problem.unit ||
        (tiling.unit < problem.unit && tiling.unit >= (problem.integers ? Unit::Item : Unit::Warp));
    if (!serves || tiling.group() > target.max_group ||
        tiling.teams * tiling.team_bytes(problem) > room)
      continue;
    for (s64 parts = 1; parts <= std::min(problem.most_parts, std::max<s64>(steps / 2, 1));
         parts *= 2) {
      tiling.parts = ceil_div(steps, ceil_div(steps, parts));
      rated.emplace_back(estimate(problem, tiling, target), tiling);
    }
  }
  if (rated.empty()) fail("the device has too little local memory for a matrix product");
  const auto quicker = [](const auto& a, const auto& b) { return a.first < b.first; };
  if (advice == nullptr) return std::min_element(rated.begin(), rated.end(), quicker)->second;
  std::stable_sort(rated.begin(), rated.end(), quicker);
  std::vector<std::string> ways;
  for (const auto& [time, tiling] : rated) ways.push_back(tiling.str());
  return rated.at(advice->choose(problem.str(), ways)).second;
}

}  // namespace clops::detail
