// What a device class decides: how many lanes a value has, and how work is tiled.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "access.hpp"

namespace clops::detail {

/// What code generation knows of a device.
struct Target {
  bool gpu = false;  // many small work-items, rather than a few that loop
  int max_group = 1;
  int compute_units = 1;
  s64 local_bytes = 0;
  s64 cache_bytes = 0;
  std::size_t argument_bytes = 0;
  s64 buffer_bytes = 0;  // the most that one may have
  int nvidia_arch = 0;   // as in sm_90; 0 on any other device
};

/// What the choice of a tile depends on. So that a new size compiles nothing, sizes may decide only
/// `group_x`, and `rows` that are not unrolled.
struct Workload {
  bool gpu = false;
  int channels = 1;
  int widest = 1;   // the bytes of the widest element that is streamed to or from memory
  int vectors = 0;  // how many are streamed for each position
};

/// A work-item does `columns` vectors of `lanes` by `rows`, in a group of `group` work-items.
struct Tile {
  int lanes = 16;
  int columns = 1;  // 1 on a GPU
  int rows = 1;
  int fewest_rows = 1;  // what `rows` may shrink to, for a small output
  int group = 1;        // 1 on a CPU
  int group_x = 0;      // how many of them lie side by side; 0 fits it to the output
  bool unroll = false;

  /// The positions and the rows that a work-group covers.
  [[nodiscard]] int width() const { return group_x * columns * lanes; }
  [[nodiscard]] int height() const { return group / group_x * rows; }
};

/// As many lanes as make one 16-byte access, a GPU's widest.
constexpr int lanes_of(int element_bytes) { return 16 / element_bytes; }

inline Tile pointwise_tile(const Workload& work, const Frame& frame) {
  // A narrow, tall tile uses all of each cache line that it gathers from.
  if (frame.transposes && !work.gpu) return {.columns = 4, .rows = 256, .fewest_rows = 16};
  Tile tile = work.gpu ? Tile{.lanes = lanes_of(work.widest), .group = 256, .unroll = true}
                       : Tile{.columns = 2048};
  if (frame.transposes) {
    const bool by_pixel = work.channels > frame.fold;
    tile.group_x = by_pixel || work.widest >= 4 ? 4 : 8;
    if (by_pixel) tile.lanes = std::min(tile.lanes, 8);
  }
  // Keep a GPU's neighbouring work-items close in memory, and their pixels in few registers.
  const auto bytes = [&](int vectors) { return tile.lanes * work.widest * vectors; };
  while (work.gpu && bytes(1) > 4 && tile.lanes > 2 &&
         (bytes(work.channels) > 64 || (work.channels > 1 && bytes(work.vectors) > 192))) {
    tile.lanes /= 2;
  }
  if (work.gpu && bytes(work.channels) > 64) tile.group = 128;  // so that its tile can be staged
  if (frame.y >= 0 && frame.run < 64) {
    // Rows this short are mostly tail, unless the lanes divide them.
    const int divisor = 1 << std::countr_zero(static_cast<unsigned>(frame.run));
    if (divisor >= (work.gpu && work.widest > 1 ? 2 : 4))
      tile.lanes = std::min(tile.lanes, divisor);
  }
  if (!work.gpu) {
    const s64 elements = s64{tile.columns} * tile.lanes;
    tile.rows = static_cast<int>(ceil_div(elements, std::min(frame.run * work.channels, elements)));
  }
  return tile;
}

inline Tile choose_tile(const Fusion& fusion, const Frame& frame, const Target& target) {
  Workload work{target.gpu};
  for (const Item& item : fusion.items) {
    const bool streamed = item.written || (item.node->storage && item.strides[frame.x] != 0);
    if (item.scope != 0 || !streamed) continue;
    work.widest = std::max(work.widest, facts(item.node->type).size);
    work.channels = std::max(work.channels, frame.channels_of(item));
    work.vectors += frame.channels_of(item);
  }
  const Node* leader = frame.leader != nullptr ? frame.leader->node : nullptr;
  if (leader != nullptr) work.channels = frame.channels_of(*frame.leader);
  Tile tile =
      leader != nullptr ? leader->spatial->tile(work, *leader) : pointwise_tile(work, frame);
  tile.group = std::min(tile.group, target.max_group);
  if (!tile.unroll) {
    // A small output needs short columns to occupy the device.
    const s64 enough = s64{target.compute_units} * (target.gpu ? 2048 : 4);
    const s64 across = ceil_div(frame.run, s64{tile.columns} * tile.lanes) * frame.planes();
    while (tile.rows > tile.fewest_rows && across * ceil_div(frame.height, tile.rows) < enough)
      tile.rows /= 2;
  }
  if (tile.group_x == 0) {
    // A row of 32 is enough for whole memory transactions; more only if the output is too flat.
    const auto covering = [&](s64 extent, int share) {
      const s64 items = std::min<s64>(ceil_div(extent, share), tile.group);
      return static_cast<int>(std::bit_ceil(static_cast<unsigned>(items)));
    };
    const int flat = tile.group / covering(frame.height, tile.rows);
    tile.group_x = std::min(covering(frame.run, tile.lanes), std::max(32, flat));
  }
  tile.group_x = std::min(tile.group_x, tile.group);
  return tile;
}

}  // namespace clops::detail
