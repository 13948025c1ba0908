// What the operators on a pixel's neighbourhood share: the window, its taps and its tile.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "spatial.hpp"

namespace clops {

/// Reads the taps of a window on an image of T, as numbers of the type Lane.
template <Element T, Element Lane>
struct Taps {
  static constexpr std::string_view name = "taps";
  static constexpr Kernel kernel = registry.at("taps");
  static constexpr auto options = Options<32>{}.type<T>("T").template type<Lane>("LANE");
};

namespace detail {

/// A rectangle of taps, or some of them. Tap (width / 2, height / 2) lies on the pixel.
struct Window {
  static constexpr int longest_side = 65535;
  static constexpr int short_side = 15;  // up to this, a side is compiled in and unrolled

  int width = 1, height = 1;
  Ref<const Storage> mask{};  // a byte for each tap, 0 if it is left out; none if no tap is

  [[nodiscard]] s64 area() const { return s64{width} * height; }
  [[nodiscard]] bool is_small() const { return width <= short_side && height <= short_side; }
};

/// Why no window has this size, or nothing.
inline std::string size_fault(Size size) {
  const auto [width, height] = size;
  if (std::min(width, height) >= 1 && std::max(width, height) <= Window::longest_side) return {};
  return text("the window is %x% but its sides must be from 1 to %",
              {width, height, Window::longest_side});
}

/// The window of a size that has no fault.
inline Window rectangle(Size size) {
  return {static_cast<int>(size.width), static_cast<int>(size.height)};
}

/// An operator whose stage reads its input through kernels/stages/taps.cl.
class WindowOperation : public Spatial {
 public:
  explicit WindowOperation(Window taps) : window(std::move(taps)) {}

  void infer(Node& node) const override {
    check_sides(node);
    const s64 reach = (s64{window.width} + 32) * node.shape.padded()[axes.c];
    if (reach >= max_side) node.refuse("the window is too wide for %", {node.shape});
    if (!leaves_rim && !node.rim) return;
    node.rim = {node.rim.x + window.width / 2, node.rim.y + window.height / 2, axes};
    const auto [width, height] = size_of(node.shape, axes);
    // Nothing is valid, however far this is broadcast.
    if (2 * node.rim.x >= width || 2 * node.rim.y >= height) node.rim.x = max_side;
  }

  [[nodiscard]] bool by_pixel(const Node& /*node*/, bool /*gpu*/) const override { return false; }

  Window window;
  const Stage* taps_stage = nullptr;
  DType lane = DType::U8;
  bool can_pair = true;  // whether a GPU may hold two lanes in a word
  bool leaves_rim = false;

 protected:
  /// Emits the input and its taps, and opens the item's own stage. `unrolled`: the stage needs the
  /// window's height as a constant.
  CLOPS_OUTLINE void open_stage(Lowering& kernel, const Item& item, bool unrolled) const {
    Listing& listing = kernel.listing;
    const int lanes = kernel.tile.lanes;
    const bool spans = kernel.target.gpu && kernel.frame.step <= few_channels;
    const int block = spans ? 16 : facts(lane).size < 4 ? 8 : 4;
    const auto describe = [&] {
      listing.extent({"TAPS_X", window.width}, !blocked());
      listing.extent({"TAPS_Y", window.height}, unrolled || window.height == 1);
      listing.constant("RECTANGLE", !window.mask);
      listing.constant("BLOCKED", blocked());
      listing.constant("BLOCK", blocked() ? block : window.width);
      listing.constant("PAIRS", kernel.target.gpu && can_pair && lanes >= 4 ? lanes / 2 : 0);
    };
    const bool aligned = spans || kernel.frame.step % lanes == 0 || window.width == 1;
    const int input = kernel.bordered_input(item, lanes, aligned);
    const int taps = listing.open(taps_stage, lanes);
    listing.link("IN", input);
    describe();
    listing.constant("SPAN", spans);
    if (window.mask) emit_mask(listing, unrolled);
    listing.open(item.node->stage, lanes, Instance::Role::Spatial, item.node->type);
    listing.link("TAPS", taps);
    describe();
  }

  /// Whether a row is too long to be read at once.
  [[nodiscard]] bool blocked() const { return window.width > Window::short_side; }

  /// The registers that a GPU needs for one tap.
  [[nodiscard]] int words(int lanes, int channels) const {
    return channels * (can_pair ? lanes / 2 : facts(lane).size == 8 ? 2 * lanes : lanes);
  }

  /// The lanes of a GPU's widest access to the input or the output.
  static int widest_lanes(const Workload& work, const Node& node) {
    return lanes_of(std::max(work.widest, facts(node.inputs[0]->type).size));
  }

  /// The tile of a stage that carries `kept` taps or sums from row to row. A GPU unrolls the rows
  /// of a `light` one.
  [[nodiscard]] Tile sliding_tile(const Workload& work, const Node& node, int kept,
                                  bool light) const {
    if (!work.gpu) {
      // Long rows suit the prefetcher, while the state of all the columns stays in cache.
      const int bytes = std::max(kept, 1) * work.channels * 16 * facts(lane).size;
      return {.columns = std::clamp(65536 / bytes, 16, 512), .rows = 32, .fewest_rows = 8};
    }
    int lanes = widest_lanes(work, node);
    while (lanes > 4 && kept * words(lanes, work.channels) > 64) lanes /= 2;
    return {.lanes = lanes, .rows = light ? 4 : 16, .group = 128, .unroll = light};
  }

  /// The tile of a stage that reads its whole window again after every few `rows`.
  [[nodiscard]] Tile reading_tile(const Workload& work, int lanes, int rows) const {
    const bool flat = window.height == 1;
    if (!work.gpu) return {.columns = flat ? 512 : 64, .rows = 32, .fewest_rows = 8};
    // Many rows side by side in a group share what a tall window reads.
    return {.lanes = lanes, .rows = rows, .group = 256, .group_x = flat ? 0 : 16, .unroll = true};
  }

 private:
  void emit_mask(Listing& listing, bool compiled) const {
    if (!compiled) return listing.buffer("MASK", window.mask);
    static constexpr std::array names{"MASK_0", "MASK_1", "MASK_2", "MASK_3"};
    std::array<s64, names.size()> bits{};
    const char* tap = window.mask->content.data();
    for (int j = 0; j < window.height; ++j) {
      for (int i = 0; i < window.width; ++i) {
        bits[static_cast<std::size_t>(j / 4)] |= s64{*tap++ != 0}
                                                 << (j % 4 * Window::short_side + i);
      }
    }
    for (std::size_t i = 0; i < names.size(); ++i) listing.constant(names[i], bits[i]);
  }
};

/// The node of Operator, which reads In as Lane and gives Made, on an input in the layout L. Its
/// border B is `value` if it is constant. The arguments are those of its Operation.
template <class Operator, class Operation, class L, class B, class... Arguments>
NodePtr windowed(NodePtr input, typename Operator::In value, Arguments&&... arguments) {
  using In = typename Operator::In;
  using Lane = typename Operator::Lane;
  auto operation = make_spatial<Operation, L, B>(value, std::forward<Arguments>(arguments)...);
  operation->taps_stage = &stage_of<Taps<In, Lane>>;
  operation->lane = dtype<Lane>;
  operation->can_pair = operation->can_pair && one_of<In, u8, bool> && sizeof(Lane) <= 2;
  operation->leaves_rim = std::is_same_v<B, Undefined>;
  return spatial(stage_of<Operator>, dtype<typename Operator::Made>, std::move(operation),
                 {std::move(input)});
}

/// The types of an operator that only compares elements of T, and gives one of them.
template <class T>
struct Comparing {
  using In = Computed<T>;
  using Lane = In;
  using Made = In;
};

/// `build(node, border element)` on the elements of `x` as they are stored. Quantization keeps
/// their order, so the result has the same.
template <class T, class L, class Q, class B, class Build>
auto compared(const Expr<T, L, Q>& x, const B& border, Build build) {
  require_image<std::conditional_t<std::is_same_v<T, bool>, u8, T>, L, Q>();
  const auto element = static_cast<Computed<T>>(border_element<T>(border, x.quantization()));
  return Expr<T, L, Q>(build(converted<Computed<T>, T>(x.node()), element), x.quantization());
}

}  // namespace detail
}  // namespace clops
