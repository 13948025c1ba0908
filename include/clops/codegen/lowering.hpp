// Turns items into the stages of a listing.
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

/// The stage of Operator<T> for each element type T, by its DType.
template <template <class> class Operator, class... T>
constexpr auto stages_of(std::tuple<T...>* /*list*/) {
  return std::array{&stage_of<Operator<T>>...};
}
template <template <class> class Operator>
inline constexpr auto typed_stages = stages_of<Operator>(static_cast<Elements*>(nullptr));

inline constexpr std::array stride_names{"STRIDE_0", "STRIDE_1", "STRIDE_2", "STRIDE_3"};
inline constexpr std::array extent_names{"EXTENT_0", "EXTENT_1", "EXTENT_2", "EXTENT_3"};

/// Starts a kernel with what every stage may know of the device.
inline void open_kernel(Listing& listing, const Target& target, bool long_index) {
  listing.open(&frame_stage, 0);
  listing.constant("GPU", target.gpu);
  listing.constant("NVIDIA_ARCH", target.nvidia_arch);
  listing.constant("LONG_INDEX", long_index);
}

/// Ends a listing, unless the device cannot launch it.
inline void close_kernel(Listing& listing, const Target& target, s64 groups, int group,
                         const Shape& output) {
  if (groups >= s64{1} << 31) fail("assign: the output % needs over 2^31 work-groups", {output});
  listing.finish(groups, group);
  listing.output = output;
  const std::size_t bytes = listing.arguments.size() + 8 * listing.buffers.size();
  if (bytes > target.argument_bytes) {
    fail(
        "assign: the expression needs % bytes of arguments but the device takes %; assign a part "
        "of it to a tensor first",
        {bytes, target.argument_bytes});
  }
}

/// The local memory of a Tabulated node.
inline s64 table_bytes(const Node& node) { return s64{256} * facts(node.type).size; }

class Lowering {
 public:
  /// The function that joins the items of a scope.
  struct Joined {
    int lanes = 0;
    bool aligned = false;  // each vector read starts at a multiple of `lanes`
    int margin = 0;        // positions that its vector loads may touch on each side
    int instance = Instance::none;
    int result = Instance::none;  // the member that gives its values
  };

  /// `in_place`: an output is also read, each element by the work-item that writes it.
  Lowering(const Fusion& items, const Frame& laid, const Target& device, bool in_place,
           bool long_index, Listing& out)
      : fusion(items),
        target(device),
        frame(laid),
        listing(out),
        long_index_(long_index),
        in_place_(in_place) {}

  /// Emits the items of the scope that ends with `last`, and the function that joins them.
  Joined join(std::size_t last, int lanes, bool aligned) {
    const Item& result = fusion.items[last];
    const Joined outer = std::exchange(scope, {lanes, aligned});
    const int channels = listing.channels;
    List<int> emitted;  // the instance of each item
    emitted.reserve(last + 1);
    for (std::size_t i = 0; i <= last; ++i) {
      const Item& item = fusion.items[i];
      emitted.add(Instance::none);
      if (item.scope != result.scope) continue;
      emit(item);
      emitted[i] = listing.last();
      for (std::size_t k = 0; k < Node::max_inputs && item.inputs[k] != Item::none; ++k)
        listing.at(listing.last()).inputs[k] = emitted[item.inputs[k]];
    }
    listing.channels = channels;
    scope.instance =
        listing.open(nullptr, lanes, result.written ? Instance::Role::Walk : Instance::Role::Input,
                     result.node->type);
    scope.result = listing.at(scope.instance).inputs[0] = emitted[last];
    for (const int member : emitted) {
      if (member >= 0) listing.at(member).joined_by = scope.instance;
    }
    return std::exchange(scope, outer);
  }

  /// Emits an input that has a scope of its own, for reading `lanes` at a time. `aligned` promises
  /// that each vector read starts at a multiple of `lanes`.
  Joined input(const Item& item, int lanes, bool aligned, std::size_t which = 0) {
    return join(item.inputs[which], lanes, aligned);
  }

  /// The same, inside its border.
  int bordered_input(const Item& item, int lanes, bool aligned) {
    const Spatial& spatial = *item.node->spatial;
    const PerAxis<s64>& extents = item.node->inputs[0]->shape.padded();
    const Item& source = fusion.items[item.inputs[0]];
    const Joined joined = input(item, lanes, aligned);
    listing.open(spatial.border, lanes);
    listing.link("IN", joined.instance);
    if (source.is_tensor() && !source.node->rule && has_pairs(source, {frame, source, lanes}))
      listing.link("PIXELS", joined.result);
    listing.constant("MARGIN", joined.margin);
    listing.extent({"IN_WIDTH", static_cast<int>(extents[spatial.axes.w])});
    listing.extent({"IN_HEIGHT", static_cast<int>(extents[spatial.axes.h])});
    listing.argument(spatial.border_value);
    return listing.last();
  }

  /// Opens a stage that has a leaf's offset and strides.
  void open_view(const Stage* stage, Instance::Role role, const Item& leaf, const Access& access) {
    listing.open(stage, scope.lanes, role, leaf.node->type);
    listing.offset("OFFSET", *leaf.node);
    index("STRIDE_X", access.x, !access.split && (access.spread > 0 || access.broadcast));
    index("STRIDE_C", access.c, access.c == access.near_c || access.c == 1);
    index("STRIDE_D", access.d, access.d == access.near_d);
    index("STRIDE_Y", access.y, frame.y < 0);
    for (std::size_t i = 0; i < frame.outers; ++i)
      index(stride_names[i], access.outer[i], frame.outer[i] < 0);
    listing.constant("SPLIT", access.split);
    listing.constant("SIDE", access.side);
  }

  /// Emits the load of a leaf, whose view may be moved by any multiple of `shift` elements.
  void emit_load(const Item& item, Instance::Role role = Instance::Role::Load, s64 shift = 0) {
    const Access access(frame, item, scope.lanes);
    const bool written = in_place_ && shares_memory(*item.node);
    open_tensor(typed_stages<Load>[static_cast<std::size_t>(item.node->type)], role, item, access,
                written);
    const int aligned = target.gpu && scope.aligned ? access.aligned_words(scope.lanes, shift) : 0;
    // Skewed words reach into a neighbour's elements, which in place it may be writing.
    const bool skewed = aligned == 0 && moves_words(access, scope.lanes) && access.bytes < 4 &&
                        !access.split && !written;
    if (skewed) scope.margin = std::max(scope.margin, 4);
    listing.constant("LEAD", access.lead);
    listing.constant("BROADCAST", access.broadcast);
    listing.constant("ALIGNED", aligned);
    listing.constant("SKEWED", skewed);
    listing.constant("PIXEL_PAIRS", has_pairs(item, access));
    listing.constant("PIXEL_WORDS", (item.scope != 0 || access.spread == 0) && shift == 0 &&
                                        (has_pairs(item, access) || access.has_aligned_pixels()));
  }

  /// An offset, as wide as the kernel's.
  void index(const char* name, s64 value, bool always_constant = false) {
    listing.index(name, value, long_index_, always_constant);
  }

  static const Ref<const Storage>& memory_of(const Node& leaf) {
    if (!leaf.storage) fail("assign: a TensorInfo has no elements; it serves only to validate");
    return leaf.storage;
  }

  /// The bytes of local memory that stages may still take.
  [[nodiscard]] s64 spare_local() const {
    const Node& last = *fusion.items[fusion.output().inputs[0]].node;
    const s64 to_come = last.kind == Node::Kind::Tabulated ? table_bytes(last) : 0;
    return target.local_bytes - staged_bytes_ - listing.shared_bytes - to_come;
  }

  const Fusion& fusion;
  const Target& target;
  const Frame& frame;
  Tile tile;
  Listing& listing;
  Joined scope;  // the one whose items are being emitted

 protected:
  /// The bytes in a row of an output's tile, if it would gain from being staged in local memory.
  [[nodiscard]] s64 row_to_stage(const Access& access) const {
    // Work-items that each store many vectors leave gaps in the sectors that one instruction
    // writes.
    const bool scatters = frame.leader == nullptr && access.spread > 1 &&
                          (frame.transposes || access.spread * tile.lanes * access.bytes > 32);
    const bool gains = !access.split && moves_words(access, tile.lanes) &&
                       (scatters || access.aligned_words(tile.lanes) == 0);
    return gains ? s64{tile.group} * tile.lanes * access.channels * access.bytes : 0;
  }

  bool long_index_;
  Rim rim_;
  s64 staged_rows_ = 0, staged_bytes_ = 0;

 private:
  /// Whether a GPU moves a leaf's vectors as words, so that their alignment matters.
  [[nodiscard]] bool moves_words(const Access& access, int lanes) const {
    return target.gpu && access.spread > 0 && lanes * access.bytes >= 4;
  }

  /// Opens a load or a store.
  void open_tensor(const Stage* stage, Instance::Role role, const Item& leaf, const Access& access,
                   bool written) {
    open_view(stage, role, leaf, access);
    listing.buffer("BUFFER", memory_of(*leaf.node),
                   written ? Setting::Kind::Output : Setting::Kind::Input);
    listing.constant("SPREAD", access.spread);
    listing.constant("NEAR_C", access.near_c);
    listing.constant("NEAR_D", access.near_d);
  }

  [[nodiscard]] bool shares_memory(const Node& leaf) const {
    for (const Item& output : fusion.outputs()) {
      if (memory_of(leaf)->memory == output.node->storage->memory) return true;
    }
    return false;
  }

  /// Whether a CPU gathers a leaf's colour pixels, or two of them, with unaligned loads.
  [[nodiscard]] bool has_pairs(const Item& leaf, const Access& access) const {
    return !target.gpu && leaf.scope != 0 && access.bytes == 1 && access.channels > 2 &&
           access.c == 1 && access.x == access.channels && leaf.domain[frame.x] > 1;
  }

  void emit(const Item& item) {
    const Node& node = *item.node;
    listing.channels = frame.channels_of(item);
    if (item.written) return emit_store(item);
    if (node.spatial) return node.spatial->emit(*this, item);
    if (node.rule) return node.rule->emit(*this, item);
    if (node.kind == Node::Kind::Leaf) return emit_load(item);
    listing.open(node.stage, scope.lanes, Instance::Role::Pointwise, node.type);
    listing.argument(node.argument);
  }

  void emit_store(const Item& out) {
    const Access access(frame, out, tile.lanes);
    open_tensor(typed_stages<Store>[static_cast<std::size_t>(out.node->type)],
                Instance::Role::Store, out, access, true);
    listing.constant("ALIGNED", target.gpu ? access.aligned_words(tile.lanes) : 0);
    const s64 staged = row_to_stage(access) * staged_rows_;
    listing.constant("STAGED", staged > 0);
    // The last skewed word is read from past the end.
    if (staged > 0) listing.shared("STAGE", staged + 64);
    const s64 bytes = out.node->shape.count() * access.bytes;
    const bool streams = !target.gpu && !in_place_ && bytes > target.cache_bytes / 2;
    listing.extent({"STREAMS", streams ? 1 : 0}, target.gpu);
    index("RIM_X", rim_.x * frame.step, !rim_);
    index("RIM_Y", rim_.y, !rim_);
  }

  bool in_place_;
};

}  // namespace detail
}  // namespace clops
