// The built-in tilings of a matrix product, and the model that picks one.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "../codegen/advice.hpp"
#include "tiling.hpp"

namespace clops::detail {

// A CPU's m is a multiple of 12. A GPU's sides are powers of two.
inline constexpr Tiling tilings[] = {
    // unit, m, n, units_m, units_n, line, stages, teams
    {Unit::Core, 192, 128, 1, 1, 32},        {Unit::Core, 96, 256, 1, 1, 16},
    {Unit::Core, 96, 64, 1, 1, 32},          {Unit::Core, 48, 64, 1, 1, 32},
    {Unit::Core, 24, 32, 1, 1, 4},           {Unit::Item, 128, 256, 8, 32, 8, 2},
    {Unit::Item, 128, 64, 16, 8, 4, 3},      {Unit::Item, 64, 64, 16, 8, 4, 3},
    {Unit::Item, 64, 64, 16, 16, 4, 2},      {Unit::Item, 128, 32, 16, 8, 4, 2},
    {Unit::Item, 128, 16, 32, 4, 4, 2},      {Unit::Item, 16, 128, 4, 32, 4, 2},
    {Unit::Item, 32, 32, 8, 8, 4, 2},        {Unit::Item, 16, 16, 4, 4, 4, 3, 8},
    {Unit::Warp, 128, 128, 2, 2, 4, 3},      {Unit::Warp, 128, 64, 2, 2, 4, 3},
    {Unit::Warp, 64, 64, 2, 2, 4, 3},        {Unit::Warp, 128, 32, 4, 1, 4, 2},
    {Unit::Warp, 128, 16, 4, 1, 4, 3},       {Unit::Warp, 16, 128, 1, 4, 4, 3},
    {Unit::Warp, 32, 64, 2, 2, 8, 4},        {Unit::Warp, 32, 32, 2, 2, 8, 4},
    {Unit::Warp, 32, 32, 2, 2, 8, 4, 2},     {Unit::Warp, 16, 32, 1, 2, 8, 4, 4},
    {Unit::Warp, 16, 16, 1, 1, 8, 3, 4},     {Unit::Warp, 16, 16, 1, 1, 8, 4, 8},
    {Unit::Warpgroup, 128, 256, 2, 1, 8, 4}, {Unit::Warpgroup, 128, 128, 2, 1, 8, 3},
    {Unit::Warpgroup, 128, 128, 2, 1, 8, 5}, {Unit::Warpgroup, 256, 64, 2, 1, 4, 3},
    {Unit::Warpgroup, 128, 64, 2, 1, 8, 3},  {Unit::Warpgroup, 128, 32, 2, 1, 8, 3},
    {Unit::Warpgroup, 64, 128, 1, 1, 8, 3},  {Unit::Warpgroup, 64, 128, 1, 1, 8, 6},
    {Unit::Warpgroup, 64, 64, 1, 1, 8, 3},   {Unit::Warpgroup, 64, 64, 1, 1, 8, 5},
    {Unit::Warpgroup, 64, 32, 1, 1, 8, 4},
};

/// The local memory of a compute unit, all of which a work-group may have.
inline s64 local_bytes_of(const Target& target) {
  return target.gpu && target.nvidia_arch == 90 ? 227 << 10
                                                : target.local_bytes;  // it reports 48 KB
}

/// A guess at the cycles that a product takes. A GPU's numbers are fitted to timings on an H100.
inline double cycles_of(const Problem& problem, const Tiling& tiling, const Target& target) {
  const auto real = [](s64 count) { return static_cast<double>(count); };
  const s64 tiles_m = ceil_div(problem.rows, tiling.m);
  const s64 tiles_n = ceil_div(problem.columns, tiling.n);
  const s64 tiles =
      ceil_div(problem.count * tiling.parts * tiles_m * tiles_n, target.compute_units);
  const double steps = real(ceil_div(tiling.steps(problem), tiling.parts));
  const double parts =
      tiling.parts > 1 ? real(tiling.parts * problem.count * problem.rows * problem.columns) : 0;
  if (tiling.unit == Unit::Core) {
    // A CPU skips what lies outside the matrices.
    const double m = real(problem.rows) / real(tiles_m);
    const double n = real(problem.columns) / real(tiles_n);
    const double chunks = real(problem.chunks) / real(tiling.parts);
    return real(tiles) * (chunks * (m * n / 2 + 4 * (m + n)) + steps * m * n / 2 + 500) +
           (parts > 0 ? 1e5 + parts : 0);
  }

  static constexpr double per_product[] = {0, 0.03, 0.0033, 0.0003};  // by Unit, for a chunk
  static constexpr double per_read[] = {0, 0.02, 0.089, 0.13};
  const auto unit = static_cast<std::size_t>(tiling.unit);
  const bool items = tiling.unit == Unit::Item;
  const int sums = tiling.m * tiling.n;
  const int reads = tiling.m * tiling.units_n + tiling.n * tiling.units_m;
  const bool starves = tiling.unit == Unit::Warpgroup && tiling.line < 8 && !problem.gathers;
  const double step =
      (starves ? 1.3 : 1) * tiling.line *
      (sums * per_product[unit] + reads * per_read[unit] + 0.16 * (tiling.m + tiling.n));

  // The work-groups that fit a compute unit wait together, and hide each other's epilogues.
  const int registers = std::min(255, 48 + sums / tiling.team() * (items ? 2 : 1));
  const s64 by_memory = local_bytes_of(target) / (tiling.teams * tiling.team_bytes(problem) + 1024);
  const s64 together =
      std::clamp<s64>(65536 / (registers * tiling.group()), 1, std::max<s64>(by_memory, 1));
  const double per_sum = together > 2 ? 0.065 : items && together == 1 ? 0.4 : 0.085;
  const double busy = real(tiles) * tiling.teams * (steps * step + per_sum * sums);
  const double latency =
      420.0 / tiling.ahead() + 26 * step / std::min(tiling.team(), items ? 256 : 128);
  const double idle =
      real(ceil_div(tiles, together)) * (980 + steps * latency + 12.0 * sums / tiling.group());
  return busy + idle + (parts > 0 ? 8400 + 0.0014 * parts : 0);
}

/// The tiling of a problem: the likeliest, unless there is advice.
inline Tiling choose_tiling(const Problem& problem, const Target& target, const Advice* advice) {
  const Unit lowest = std::min(problem.unit, problem.integers ? Unit::Item : Unit::Warp);
  std::vector<std::pair<double, Tiling>> rated;
  rated.reserve(64);
  for (Tiling tiling : tilings) {
    if (tiling.unit < lowest || tiling.unit > problem.unit) continue;
    const s64 steps = tiling.steps(problem);
    if (steps <= 2) tiling.stages = std::min(tiling.stages, static_cast<int>(steps));
    if ((tiling.teams > 1 && steps < 3) || tiling.group() > target.max_group ||
        tiling.teams * tiling.team_bytes(problem) > local_bytes_of(target)) {
      continue;
    }
    // k is cut only until there is work for the whole device.
    const s64 tiles =
        problem.count * ceil_div(problem.rows, tiling.m) * ceil_div(problem.columns, tiling.n);
    const s64 most =
        std::min({problem.most_parts, steps / 2, 4 * s64{target.compute_units} / tiles});
    for (s64 parts = 1; parts == 1 || parts <= most; parts *= 2) {
      tiling.parts = ceil_div(steps, ceil_div(steps, parts));
      rated.emplace_back(cycles_of(problem, tiling, target), tiling);
    }
  }
  if (rated.empty()) fail("the device has too little local memory for a matrix product");
  const auto quicker = [](const auto& a, const auto& b) { return a.first < b.first; };
  if (advice == nullptr) return std::min_element(rated.begin(), rated.end(), quicker)->second;
  std::stable_sort(rated.begin(), rated.end(), quicker);
  std::vector<std::string> ways;
  for (const auto& [cycles, tiling] : rated) {
    if (std::count(ways.begin(), ways.end(), tiling.str()) == 0) ways.push_back(tiling.str());
  }
  const std::string& chosen = ways.at(advice->choose(problem.str(), ways));
  return std::find_if(rated.begin(), rated.end(),
                      [&](const auto& way) { return way.second.str() == chosen; })
      ->second;
}

}  // namespace clops::detail
