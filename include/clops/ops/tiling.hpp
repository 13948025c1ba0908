// How a matrix product is cut into tiles.
#pragma once

#include <algorithm>
#include <array>
#include <string>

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

}  // namespace clops::detail
