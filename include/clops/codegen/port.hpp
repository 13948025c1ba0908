// Operators that own their loops. Such a driver reads and writes through ports, so the elementwise
// steps before it and after it join its kernel.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "planner.hpp"

namespace clops {

template <Element T>
struct Port {
  static constexpr std::string_view name = "port";
  static constexpr Kernel kernel = registry.at("port");
  static constexpr auto options = Options<16>{}.type<T>("T");
};

namespace detail {

/// The last axis first, as in a dense tensor.
inline constexpr AxisMap storage_order{5, 4, 3, 2, 1, 0};

/// The kernel that a driver writes. It lays its ports, calls `open`, emits its ports and stages,
/// and calls `close`.
class DrivenKernel {
 public:
  /// An expression as a matrix: `frame.run` positions by `rows()`. A row's number counts the axes
  /// that the run leaves, in the same order; at most five of them may be over 1.
  struct Laid {
    const Fusion& fusion;
    Frame frame;

    [[nodiscard]] s64 rows() const { return frame.height * frame.planes(); }

    /// The bytes of the widest element that is in memory along the run; 0 if there is none.
    [[nodiscard]] int widest() const {
      int bytes = 0;
      for (const Item& item : fusion.items) {
        if (item.node->storage && frame.x >= 0 && item.strides[frame.x] != 0)
          bytes = std::max(bytes, facts(item.node->type).size);
      }
      return bytes;
    }
  };

  explicit DrivenKernel(const Driver::Task& task)
      : node(*task.epilogue.driven.node), target(task.target), listing(task.listing), task_(task) {
    long_index_ = task.epilogue.needs_long_index();
    for (std::size_t i = 0; i < inputs_.size() && node.inputs[i]; ++i) {
      const Fusion& input = inputs_[i].emplace(*node.inputs[i], task.substitutes);
      long_index_ =
          long_index_ || input.needs_long_index() || node.inputs[i]->shape.count() > s64{1} << 30;
    }
  }

  /// `order` lists the padded axes of the input, the fastest first. The run takes as many of them
  /// as lie evenly in every tensor, up to `longest` positions.
  [[nodiscard]] Laid input(std::size_t which, const AxisMap& order, s64 longest) const {
    const Fusion& fusion = inputs_.at(which).value();
    return {fusion, {fusion, order, longest}};
  }

  /// The same for the epilogue, by the axes of the driven node.
  [[nodiscard]] Laid output(const AxisMap& order, s64 longest) const {
    const Fusion& fusion = task_.epilogue;
    return {fusion, {fusion, composed(order, fusion.driven.axes), longest}};
  }

  /// The first output's strides, along the padded axes of the driven node.
  [[nodiscard]] s64 output_stride(int axis) const {
    return task_.epilogue.output().strides[task_.epilogue.driven.axes[axis]];
  }

  /// Starts a kernel whose work-groups have `group` work-items.
  void open(int group) {
    group_ = group;
    open_kernel(listing, target, long_index_);
    listing.constant("GROUP", group);
    listing.constant("OUTER", 4);
    // Loads and stores name these, and under a port they do not depend on them.
    for (const char* name : {"STEP", "RUN", "HEIGHT"}) listing.constant(name, 1);
  }

  /// Emits kernels/stages/port.cl with the stages under it, and returns its instance.
  int port(const Laid& laid, int lanes) {
    const auto& [fusion, frame] = laid;
    const bool writes = fusion.output().written;
    Lowering stages(fusion, frame, target, writes && task_.in_place, long_index_, listing);
    stages.tile.lanes = lanes;
    const Lowering::Joined joined = stages.join(fusion.items.size() - 1, lanes, true);
    const DType type = (writes ? node : *fusion.output().node).type;
    listing.open(typed_stages<Port>[static_cast<std::size_t>(type)], lanes);
    listing.link("IN", joined.instance);
    listing.constant("WRITES", writes);
    listing.constant("MARGIN", joined.margin);
    listing.constant("SHORT_END", frame.run % lanes != 0);
    index("LENGTH", frame.run, frame.x < 0);
    const auto axes = 1 + std::count_if(frame.outer.begin(), frame.outer.end(),
                                        [](int axis) { return axis >= 0; });
    listing.constant("ROW_AXES", axes);
    index("EXTENT_Y", axes > 1 ? frame.height : 1, axes == 1);
    for (std::size_t i = 0; i < frame.outers; ++i)
      index(extent_names[i], frame.extent(frame.outer[i]), frame.outer[i] < 0);
    return listing.last();
  }

  /// An extent or an offset, of the kernel's type `Index`.
  void index(const char* name, s64 value, bool always_constant = false) {
    listing.index(name, value, long_index_, always_constant);
  }

  void close(s64 groups) {
    close_kernel(listing, target, groups, group_, task_.epilogue.output().node->shape);
  }

  const Node& node;
  const Target& target;
  Listing& listing;

 private:
  const Driver::Task& task_;
  std::array<std::optional<Fusion>, Node::max_inputs> inputs_;
  bool long_index_ = false;
  int group_ = 1;
};

}  // namespace detail
}  // namespace clops
