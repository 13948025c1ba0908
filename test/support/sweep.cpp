#include "sweep.hpp"

namespace clops::test {
namespace {

std::vector<Images> steps(const Trial& trial) {
  const bool whole = trial.placement == Placement::Dense || trial.placement == Placement::Aligned;
  const s64 c = trial.channels;
  const Images small{whole ? Size{48, 8} : Size{37, 7}, c, 2};
  if (simulated()) return {small};
  // Tiles are at most 2048 elements wide and 128 rows high, but for a CPU's filters.
  const s64 wide = c <= 4 ? 2112 : 2112 / c / 16 * 16 + 16;
  if (trial.call == Call::Prepared) return {{whole ? Size{wide, 64} : Size{wide - 1, 67}, c, 1}};
  if (whole) return {{{16, 2}, c, 1}, small, {{144, 131}, c, 1}, {{wide, 35}, c, 1}};
  return {{{1, 1}, c, 1}, {{3, 2}, c, 3}, small, {{139, 131}, c, 1}, {{wide - 1, 35}, c, 1}};
}

std::vector<Trial> variants(const Trial& trial) {
  if (!full_run()) return {trial};
  using enum Placement;
  std::vector<Trial> all{{trial.classes, trial.channels, trial.placement, Call::Prepared}};
  for (const Placement placement : {Dense, Aligned, Odd, Gapped, Sparse, Reversed}) {
    const bool wanted = placement == Aligned || placement == Odd || placement == trial.placement;
    if (wanted) all.push_back({trial.classes, trial.channels, placement});
  }
  return all;
}

}  // namespace

void sweep(const Trial& trial, const std::function<void(Rig&, const Images&)>& check) {
  for (const Trial& variant : variants(trial)) {
    for (Rig& rig : rigs(variant.classes, variant.placement, variant.call)) {
      for (const Images& images : steps(variant)) check(rig, images);
    }
  }
}

}  // namespace clops::test
