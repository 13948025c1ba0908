// The kernel of kernels/drivers/map.cl, which walks over its outputs.
#pragma once

#include <algorithm>
#include <bit>

#include "lowering.hpp"

namespace clops::detail {

inline constexpr Stage map_stage{"map", registry.at("map"), {}};

class MapKernel : Lowering {
 public:
  static void write(const Fusion& fusion, const Rim& rim, const Target& target, bool in_place,
                    Listing& listing) {
    const Frame frame(fusion, rim, target.gpu);
    MapKernel kernel(fusion, frame, target, in_place, fusion.needs_long_index(), listing);
    kernel.rim_ = rim;
    kernel.tile = choose_tile(fusion, frame, target);
    kernel.fit_staging();
    kernel.emit_frame();
    kernel.emit_driver(kernel.join(fusion.items.size() - 1, kernel.tile.lanes, true));
  }

 private:
  using Lowering::Lowering;

  /// Shortens the tile until the outputs that gain from it can be staged, if they can at all.
  void fit_staging() {
    if (!target.gpu) return;
    s64 row_bytes = 0;
    for (const Item& output : fusion.outputs())
      row_bytes += row_to_stage({frame, output, tile.lanes});
    const s64 room = std::min<s64>(target.local_bytes / 2, tile.unroll ? 16384 : 8192);
    if (row_bytes == 0 || row_bytes > room) return;
    while (row_bytes * tile.rows > room) tile.rows /= 2;
    staged_rows_ = tile.unroll ? tile.rows : room / row_bytes;
    staged_bytes_ = row_bytes * staged_rows_ + 64 * std::ssize(fusion.outputs());
  }

  void emit_frame() {
    open_kernel(listing, target, long_index_);
    listing.extent({"STEP", static_cast<int>(frame.step)}, frame.step <= few_channels);
    index("RUN", frame.run);
    index("HEIGHT", frame.height, frame.y < 0);
    listing.constant("OUTER", static_cast<s64>(frame.outers));
    listing.constant("GROUP", tile.group);
    listing.extent({"GROUP_SHIFT", std::countr_zero(static_cast<unsigned>(tile.group_x))},
                   tile.group == 1);
    listing.constant("COLUMNS", tile.columns);
    listing.extent({"ROWS", tile.rows}, tile.unroll);
    listing.constant("RAGGED", frame.run % tile.lanes != 0);
  }

  void emit_driver(const Joined& expression) {
    const s64 across = ceil_div(frame.run, tile.width());
    const s64 down = ceil_div(frame.height, tile.height());
    const s64 groups = across * down * frame.planes();
    listing.open(&map_stage, tile.lanes);
    listing.link("IN", expression.instance);
    listing.constant("MARGIN", expression.margin);
    listing.constant("STATEFUL", frame.leader != nullptr);
    listing.constant("UNROLL", tile.unroll);
    listing.constant("FULL_ROWS", listing.specialised() && frame.height % tile.rows == 0);
    listing.constant("SHARED_BYTES", listing.shared_bytes);
    listing.extent({"TILES_X", static_cast<int>(across)});
    listing.extent({"TILES_Y", static_cast<int>(down)}, frame.y < 0);
    for (std::size_t i = 0; i < frame.outers; ++i) {
      listing.extent({extent_names[i], static_cast<int>(frame.extent(frame.outer[i]))});
    }
    close_kernel(listing, target, groups, tile.group, fusion.output().node->shape);
  }
};

}  // namespace clops::detail
