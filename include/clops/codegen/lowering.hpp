// Turns the items of one kernel into its listing.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "../core/options.hpp"
#include "listing.hpp"
#include "schedule.hpp"

namespace clops {

template <Element T>
struct Load {
  static constexpr std::string_view name = "load";
  static constexpr Kernel kernel = registry.at("load");
  static constexpr auto options = Options<16>{}.type<T>("T");
};

template <Element T>
struct Store : Load<T> {
  static constexpr std::string_view name = "store";
  static constexpr Kernel kernel = registry.at("store");
};

namespace detail {

inline constexpr Stage frame_stage{"frame", registry.at("frame"), {}};
inline constexpr Stage map_stage{"map", registry.at("map"), {}};

/// The stage of Operator<T> for each element type T, by its DType.
template <template <class> class Operator, class... T>
constexpr auto stages_of(std::tuple<T...>* /*list*/) {
  return std::array{&stage_of<Operator<T>>...};
}
template <template <class> class Operator>
inline constexpr auto typed_stages = stages_of<Operator>(static_cast<Elements*>(nullptr));

class Lowering {
 public:
  /// `in_place`: the output is also read, each element by the work-item that writes it.
  Lowering(const Fusion& fusion, const Rim& rim, const Target& device, bool in_place, Listing& out)
      : target(device),
        frame(fusion, rim, device.gpu),
        tile(choose_tile(fusion, frame, device)),
        listing(out),
        fusion_(fusion),
        in_place_(in_place),
        long_index_(needs_long_index()) {
    const s64 stage_bytes = staging_bytes();
    spare_local_ = target.local_bytes - stage_bytes;
    emit_frame();
    const Joined expression = join(0, fusion.result, tile.lanes, true);
    const int store = emit_store(rim, stage_bytes);
    emit_driver(expression, store);
  }

  /// Emits the first input of a spatial item, inside its border, for reading `lanes` at a time.
  /// `aligned` promises that each vector read starts at a multiple of `lanes`.
  int bordered_input(const Item& item, int lanes, bool aligned) {
    const Spatial& spatial = *item.node->spatial;
    const Node& input = *item.node->inputs[0];
    const Joined joined = join(fusion_.items[item.inputs[0]].scope, item.inputs[0], lanes, aligned);
    listing.open(spatial.border, lanes);
    listing.link("IN", joined.instance);
    if (has_pixel_words(fusion_.items[item.inputs[0]])) listing.link("PIXELS", joined.instance - 1);
    listing.constant("MARGIN", joined.margin);
    listing.extent({"IN_WIDTH", static_cast<int>(input.shape.padded()[spatial.axes.w])});
    listing.extent({"IN_HEIGHT", static_cast<int>(input.shape.padded()[spatial.axes.h])});
    listing.argument(spatial.border_value);
    return listing.last();
  }

  /// The bytes of local memory that stages may still take.
  [[nodiscard]] s64 spare_local() const { return spare_local_ - listing.shared_bytes; }

  const Target& target;
  const Frame frame;
  Tile tile;
  Listing& listing;

 private:
  struct Joined {
    int instance = Instance::none;
    int margin = 0;  // elements that its vector loads may touch on each side
    bool stateful = false;
  };

  [[nodiscard]] bool needs_long_index() const {
    s64 furthest = reach(fusion_.output.node->view).size();
    for (const Item& item : fusion_.items) {
      if (item.node->kind == Node::Kind::Leaf)
        furthest = std::max(furthest, reach(item.node->view).size());
    }
    return furthest > s64{1} << 30;
  }

  CLOPS_OUTLINE void index(const char* name, s64 value, bool always_constant = false) {
    listing.extent(long_index_ ? Argument{name, value} : Argument{name, static_cast<int>(value)},
                   always_constant);
  }

  /// Whether a GPU moves a leaf's vectors as words, so that their alignment matters.
  [[nodiscard]] bool moves_words(const Item& leaf, const Access& access, int lanes) const {
    return target.gpu && (access.dense || access.interleaved) &&
           lanes * facts(leaf.node->type).size >= 4;
  }

  /// Whether every vector of a leaf that starts at a multiple of `lanes` is aligned to its size.
  [[nodiscard]] CLOPS_OUTLINE bool is_aligned(const Item& leaf, const Access& access,
                                              int lanes) const {
    s64 bits = leaf.node->view.offset;
    const auto include = [&](int axis, s64 stride) {
      if (axis >= 0 && leaf.domain[axis] > 1) bits |= stride;
    };
    include(frame.y, access.y);
    for (std::size_t i = 0; i < frame.outers; ++i) include(frame.outer[i], access.outer[i]);
    if (access.split) include(frame.x, access.x);
    if (frame.channels > 1 && !access.interleaved) include(frame.c, access.c);
    return (bits & (lanes - 1)) == 0;
  }

  /// Opens a load or a store.
  void open_tensor(const Stage* stage, Instance::Role role, const Item& leaf, const Access& access,
                   int lanes) {
    static constexpr std::array outer_names{"STRIDE_0", "STRIDE_1", "STRIDE_2", "STRIDE_3"};
    const Node& node = *leaf.node;
    if (!node.storage) fail("assign: a TensorInfo has no elements; it serves only to validate");
    listing.open(stage, lanes, role, node.type);
    const bool written = &leaf == &fusion_.output || (in_place_ && shares_memory(node));
    listing.buffer("BUFFER", node.storage, written ? Setting::Kind::Output : Setting::Kind::Input);
    listing.argument({"OFFSET", node.view.offset});
    const bool vectors = access.dense || access.interleaved;
    index("STRIDE_X", access.x, !access.split && (vectors || access.broadcast));
    const bool uses_c = access.split || frame.channels > 1;
    index("STRIDE_C", uses_c ? access.c : 0, !uses_c || access.c == 0 || access.c == 1);
    index("STRIDE_Y", access.y, frame.y < 0);
    for (std::size_t i = 0; i < frame.outers; ++i) index(outer_names[i], access.outer[i]);
    listing.constant("SPLIT", access.split);
    listing.constant("DENSE", access.dense);
    listing.constant("INTERLEAVED", access.interleaved);
  }

  [[nodiscard]] bool shares_memory(const Node& leaf) const {
    return leaf.storage->memory == fusion_.output.node->storage->memory;
  }

  /// Whether a CPU gathers a leaf's colour pixels as words, and not byte by byte.
  [[nodiscard]] bool has_pixel_words(const Item& item) const {
    return !target.gpu && item.scope != 0 && item.node->kind == Node::Kind::Leaf &&
           facts(item.node->type).size == 1 && frame.channels > 2 && item.domain[frame.x] > 1 &&
           frame.access(item, tile.lanes).interleaved;
  }

  /// Returns the margin that the load needs.
  int emit_load(const Item& item, int lanes, bool aligned) {
    const Access access = frame.access(item, lanes);
    const DType type = item.node->type;
    open_tensor(typed_stages<Load>[static_cast<std::size_t>(type)], Instance::Role::Load, item,
                access, lanes);
    const bool words = moves_words(item, access, lanes);
    aligned = aligned && words && is_aligned(item, access, lanes);
    // Skewed words reach into a neighbour's elements, which in place it may be writing.
    const bool skewed = !aligned && words && facts(type).size < 4 && !access.split &&
                        !(in_place_ && shares_memory(*item.node));
    listing.constant("BROADCAST", access.broadcast);
    listing.constant("ALIGNED", aligned);
    listing.constant("SKEWED", skewed);
    listing.constant("PIXEL_WORDS", has_pixel_words(item));
    return skewed ? 4 : 0;
  }

  /// Emits the items of a scope, and the function that joins them.
  Joined join(int scope, std::size_t result, int lanes, bool aligned) {
    Joined joined;
    List<int> emitted;  // the instance of each item
    emitted.reserve(result + 1);
    for (std::size_t i = 0; i <= result; ++i) {
      const Item& item = fusion_.items[i];
      const Node& node = *item.node;
      emitted.add(Instance::none);
      if (item.scope != scope) continue;
      if (node.kind == Node::Kind::Leaf) {
        joined.margin = std::max(joined.margin, emit_load(item, lanes, aligned));
      } else if (node.kind == Node::Kind::Pointwise) {
        listing.open(node.stage, lanes, Instance::Role::Pointwise, node.type);
        listing.argument(node.argument);
      } else {
        node.spatial->emit(*this, item);
        joined.stateful = true;
      }
      emitted[i] = listing.last();
      for (std::size_t k = node.spatial ? 1 : 0; k < Node::max_inputs && node.inputs[k]; ++k) {
        listing.at(listing.last()).inputs[k] = emitted[item.inputs[k]];
      }
    }
    joined.instance =
        listing.open(nullptr, lanes, scope == 0 ? Instance::Role::Walk : Instance::Role::Input,
                     fusion_.items[result].node->type);
    listing.at(listing.last()).inputs[0] = emitted[result];
    for (const int member : emitted) {
      if (member >= 0) listing.at(member).joined_by = joined.instance;
    }
    return joined;
  }

  /// The local memory in which the output's tile is staged, or 0 if it is written directly.
  /// Shortens the tile until it fits.
  s64 staging_bytes() {
    const Access access = frame.access(fusion_.output, tile.lanes);
    const int size = facts(fusion_.output.node->type).size;
    if (access.split || !moves_words(fusion_.output, access, tile.lanes)) return 0;
    if (is_aligned(fusion_.output, access, tile.lanes)) return 0;
    const s64 row_bytes = s64{tile.group} * tile.lanes * frame.channels * size;
    const s64 room = std::min<s64>(target.local_bytes / 2, tile.unroll ? 16384 : 8192);
    if (row_bytes > room) return 0;
    while (row_bytes * tile.rows > room) tile.rows /= 2;
    // The last skewed word is read from past the end.
    return (tile.unroll ? row_bytes * tile.rows : room) + 64;
  }

  void emit_frame() {
    listing.open(&frame_stage, tile.lanes);
    listing.constant("GPU", target.gpu);
    listing.constant("NVIDIA_ARCH", target.nvidia_arch);
    listing.constant("LONG_INDEX", long_index_);
    listing.constant("CHANNELS", frame.channels);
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

  int emit_store(const Rim& rim, s64 stage_bytes) {
    const Item& out = fusion_.output;
    const Access access = frame.access(out, tile.lanes);
    open_tensor(typed_stages<Store>[static_cast<std::size_t>(out.node->type)],
                Instance::Role::Support, out, access, tile.lanes);
    listing.constant("ALIGNED",
                     moves_words(out, access, tile.lanes) && is_aligned(out, access, tile.lanes));
    listing.constant("STAGED", stage_bytes > 0);
    if (stage_bytes > 0) listing.shared("STAGE", stage_bytes);
    const s64 bytes = out.node->shape.count() * facts(out.node->type).size;
    const bool streams = !target.gpu && !in_place_ && bytes > target.cache_bytes / 2;
    listing.extent({"STREAMS", streams ? 1 : 0}, target.gpu);
    index("RIM_X", rim.x * frame.step, !rim);
    index("RIM_Y", rim.y, !rim);
    return listing.last();
  }

  void emit_driver(const Joined& expression, int store) {
    static constexpr std::array extent_names{"EXTENT_0", "EXTENT_1", "EXTENT_2", "EXTENT_3"};
    const s64 across = ceil_div(frame.run, tile.width());
    const s64 down = ceil_div(frame.height, tile.height());
    const s64 groups = across * down * frame.planes();
    listing.open(&map_stage, tile.lanes);
    listing.link("IN", expression.instance);
    listing.link("STORE", store);
    listing.constant("MARGIN", expression.margin);
    listing.constant("STATEFUL", expression.stateful);
    listing.constant("UNROLL", tile.unroll);
    listing.constant("FULL_ROWS", listing.specialised() && frame.height % tile.rows == 0);
    listing.constant("SHARED_BYTES", listing.shared_bytes);
    listing.extent({"TILES_X", static_cast<int>(across)});
    listing.extent({"TILES_Y", static_cast<int>(down)}, frame.y < 0);
    for (std::size_t i = 0; i < frame.outers; ++i) {
      listing.extent({extent_names[i], static_cast<int>(frame.extent(frame.outer[i]))});
    }
    if (groups >= s64{1} << 31) {
      fail("assign: the output % needs over 2^31 work-groups", {fusion_.output.node->shape});
    }
    listing.groups = static_cast<std::size_t>(groups);
    listing.group_size = static_cast<std::size_t>(tile.group);
    listing.align_arguments();
    const std::size_t bytes = listing.arguments.size() + 8 * listing.buffers.size();
    if (bytes > target.argument_bytes) {
      fail(
          "assign: the expression needs % bytes of arguments but the device takes %; assign a part "
          "of it to a tensor first",
          {bytes, target.argument_bytes});
    }
  }

  const Fusion& fusion_;
  bool in_place_;
  bool long_index_;
  s64 spare_local_ = 0;
};

}  // namespace detail
}  // namespace clops
