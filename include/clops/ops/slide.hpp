// The fold of a sliding window, of which pooling and depthwise convolution are made.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "../codegen/port.hpp"
#include "sliding.hpp"

namespace clops {

/// What a sliding window makes of its taps.
enum class Folding { Greatest, Indices, Mean, Squares, Weighted };

/// Folds the windows of images that store T.
template <Element T, Folding F>
struct Slide {
  static constexpr bool compares = F == Folding::Greatest || F == Folding::Indices;
  using Sum = std::conditional_t<F == Folding::Weighted && !Floating<T>, s32, f32>;
  using Folded = std::conditional_t<compares, detail::Computed<T>, Sum>;
  using Made = std::conditional_t<F == Folding::Indices, s64, Folded>;

  static constexpr std::string_view name = "slide";
  static constexpr Kernel kernel = registry.at("slide");
  static constexpr auto options = Options{}
                                      .type<T>("STORED")
                                      .template type<Folded>("FOLDED")
                                      .flag("HALVES", std::is_same_v<T, f16>)
                                      .flag("GREATEST", compares)
                                      .flag("INDICES", F == Folding::Indices)
                                      .flag("MEAN", F == Folding::Mean)
                                      .flag("SQUARES", F == Folding::Squares)
                                      .flag("WEIGHTED", F == Folding::Weighted);
};

namespace detail {

/// One use of `Slide`.
struct SlidingFold {
  ImageAxes axes;
  Sliding sliding;
  int zero = 0;                 // what is taken from each integer before it is summed
  bool counts_padding = false;  // in a mean

  /// Whether lanes lie along the width of a result, and not along its channels.
  [[nodiscard]] bool is_wide(const Shape& result) const {
    return axes.c < axes.w || result.padded()[axes.c] <= few_channels;
  }
};

/// What the choice of a tile depends on. It has no sizes, so that a new one compiles nothing.
struct SlidingWork {
  bool wide, weighted, strided;
  s64 taps;     // of a window that could be unrolled
  int bytes;    // of an input element
  int divisor;  // the most lanes, up to 16, that divide the runs

  /// Small tiles keep the most loads in flight. Large ones pay where windows overlap by much.
  [[nodiscard]] Tile on_gpu() const {
    Tile tile{.lanes = std::clamp(divisor, 2, 4), .group = 128, .unroll = taps <= (wide ? 49 : 25)};
    if (!tile.unroll) {
      tile.columns = wide ? 2 : weighted && !strided ? 8 : 4;
    } else if (wide || bytes >= 4 || (strided && bytes == 2 && taps <= 9)) {
      tile.rows = strided ? 1 : 4;
    } else if (strided) {
      tile.columns = weighted ? 2 : 1;
      tile.rows = 2;
    } else {
      // Weights stay in registers, so few channels of many pixels take the fewest.
      if (weighted) tile.lanes = 2;
      tile.columns = 2;
      tile.rows = weighted && taps <= 9 && divisor > 1 ? 8 : 4;
    }
    return tile;
  }

  /// A CPU has the registers for about four vectors of results.
  [[nodiscard]] Tile on_cpu() const {
    Tile tile{.lanes = divisor == 16 ? 16 : 8, .unroll = wide ? taps <= 25 : strided && taps <= 9};
    if (!tile.unroll) {
      tile.columns = weighted ? 4 : 2;
    } else if (wide) {
      tile.columns = 16 / tile.lanes;
      tile.rows = strided ? 2 : 4;
    }
    return tile;
  }
};

/// Its inputs are the images and, if it has them, weights `{O, KH, KW, 1}` of the type that it
/// gives.
class SlidingDriver : public Driver {
 public:
  SlidingDriver(const Stage& stage, const SlidingFold& fold) : stage_(stage), fold_(fold) {}

  void write(const Task& task) const override {
    DrivenKernel kernel(task);
    const Node& node = kernel.node;
    const auto [n, c, h, w] = fold_.axes;
    const bool wide = fold_.is_wide(node.shape);
    const Tile tile = choose_tile(kernel, wide);
    const Order order = wide ? Order{w, h, c, n} : Order{c, h, w, n};

    kernel.open(tile.group);
    const int input = kernel.port(pinned(kernel.input(0, same_axes, 1), order), tile.lanes);
    int weights = Instance::none;
    if (node.inputs[1]) {
      const Order taps = wide ? Order{-1, 3, 4, 2} : Order{2, 3, 4, -1};
      weights = kernel.port(pinned(kernel.input(1, same_axes, 1), taps), tile.lanes);
    }
    const int output = kernel.port(pinned(kernel.output(same_axes, 1), order), tile.lanes);
    kernel.listing.open(&stage_, tile.lanes);
    kernel.listing.link("IN", input);
    kernel.listing.link("OUT", output);
    if (node.inputs[1]) kernel.listing.link("WEIGHTS", weights);
    emit_images(kernel, tile, wide);
    emit_window(kernel, tile, wide);
    kernel.close(emit_walk(kernel, tile, wide));
  }

 private:
  /// The padded axes of a port's run, `y`, `z[0]` and `z[1]`; -1 for none.
  using Order = std::array<int, 4>;

  /// A port that merges no axes, so that the kernel finds a pixel without dividing.
  static DrivenKernel::Laid pinned(DrivenKernel::Laid laid, Order order) {
    for (int& axis : order) axis = axis < 0 ? axis : laid.fusion.driven.axes[axis];
    Frame& frame = laid.frame;
    frame.extents = laid.fusion.output().domain;
    frame.run = frame.extent(frame.x = order[0]);
    frame.height = frame.extent(frame.y = order[1]);
    frame.outer = {order[2], order[3], -1, -1};
    return laid;
  }

  /// Whether a row of the window is short enough to be compiled in, and read at once.
  [[nodiscard]] bool has_span() const {
    const Sliding& sliding = fold_.sliding;
    return sliding.span().width <= 15 && sliding.stride.width <= 4 && sliding.padding.left <= 15;
  }

  [[nodiscard]] Tile choose_tile(const DrivenKernel& kernel, bool wide) const {
    const auto& [window, stride, dilation, padding, ceil] = fold_.sliding;
    const Node& node = kernel.node;
    const int run = wide ? fold_.axes.w : fold_.axes.c;
    const s64 both = node.inputs[0]->shape.padded()[run] | node.shape.padded()[run] | 16;
    const SlidingWork work{.wide = wide,
                           .weighted = bool(node.inputs[1]),
                           .strided = stride.width > 1 || stride.height > 1,
                           .taps = has_span() ? window.width * window.height : max_elements,
                           .bytes = facts(node.inputs[0]->type).size,
                           .divisor = static_cast<int>(both & -both)};
    Tile tile = kernel.target.gpu ? work.on_gpu() : work.on_cpu();
    tile.group = std::min(tile.group, kernel.target.max_group);
    if (!tile.unroll || dilation.height > 1 || stride.height >= window.height) tile.rows = 1;
    if (kernel.listing.specialised()) fit(tile, kernel);
    return tile;
  }

  /// Shares a plan's rows evenly among its tiles, and gives a small output enough of them.
  void fit(Tile& tile, const DrivenKernel& kernel) const {
    const Shape& shape = kernel.node.shape;
    const s64 height = shape.padded()[fold_.axes.h];
    const s64 enough = kernel.target.gpu ? s64{kernel.target.compute_units} * 256 : 1;
    const s64 most = shape.count() / tile.lanes / tile.columns / enough;
    const s64 tiles = ceil_div(height, std::clamp<s64>(most, 1, tile.rows));
    tile.rows = static_cast<int>(ceil_div(height, tiles));
  }

  void emit_images(DrivenKernel& kernel, const Tile& tile, bool wide) const {
    const auto [n, c, h, w] = fold_.axes;
    const PerAxis<s64>& in = kernel.node.inputs[0]->shape.padded();
    const PerAxis<s64>& out = kernel.node.shape.padded();
    const bool uneven = (wide ? in[w] : out[c]) % tile.lanes != 0;
    Listing& listing = kernel.listing;
    listing.constant("WIDE", wide);
    listing.constant("UNEVEN", uneven);
    // A GPU's vectors are unaligned where a run is uneven, so it saves the test for the last.
    listing.constant("GATHERS", (kernel.target.gpu && uneven) || (!wide && in[c] != out[c]));
    extent(listing, "IN_WIDTH", in[w]);
    extent(listing, "IN_HEIGHT", in[h]);
    extent(listing, "OUT_WIDTH", out[w]);
    extent(listing, "OUT_HEIGHT", out[h]);
    extent(listing, "OUT_CHANNELS", out[c]);
    extent(listing, "MULTIPLIER", out[c] / in[c], out[c] == in[c]);
    extent(listing, "ZERO", fold_.zero, facts(kernel.node.inputs[0]->type).size > 1);
  }

  void emit_window(DrivenKernel& kernel, const Tile& tile, bool wide) const {
    const auto& [window, stride, dilation, padding, ceil] = fold_.sliding;
    const Size size = size_of(kernel.node.inputs[0]->shape, fold_.axes);
    const Margins counted = fold_.counts_padding ? padding : Margins{};
    const bool span = has_span();
    Listing& listing = kernel.listing;
    listing.constant("SPAN", span);
    listing.constant("UNROLL", tile.unroll);
    extent(listing, "TAPS_X", window.width, span);
    extent(listing, "TAPS_Y", window.height, tile.unroll);
    extent(listing, "STRIDE_X", stride.width, span);
    extent(listing, "STRIDE_Y", stride.height, tile.rows > 1);
    extent(listing, "DILATION_X", dilation.width, span || dilation.width == 1);
    extent(listing, "DILATION_Y", dilation.height, dilation.height == 1);
    extent(listing, "LEFT", padding.left, span && wide);
    extent(listing, "TOP", padding.top);
    extent(listing, "BEGIN_X", -counted.left);
    extent(listing, "BEGIN_Y", -counted.top);
    extent(listing, "END_X", size.width + counted.right);
    extent(listing, "END_Y", size.height + counted.bottom);
  }

  /// Returns the number of work-groups.
  s64 emit_walk(DrivenKernel& kernel, const Tile& tile, bool wide) const {
    const auto [n, c, h, w] = fold_.axes;
    const PerAxis<s64>& out = kernel.node.shape.padded();
    const int width = tile.columns * (wide ? tile.lanes : 1);
    const bool planar = c < w;
    const s64 inner = planar ? 1 : ceil_div(out[c], wide ? 1 : tile.lanes);
    const s64 planes = planar ? out[c] : 1;
    const s64 across = ceil_div(out[w], width);
    const s64 down = ceil_div(out[h], tile.rows);
    const s64 bands = out[n] * planes * down;
    Listing& listing = kernel.listing;
    listing.constant("TILE_X", tile.columns);
    listing.constant("TILE_Y", tile.rows);
    listing.constant("FULL_X", listing.specialised() && out[w] % width == 0);
    listing.constant("FULL_Y", listing.specialised() && out[h] % tile.rows == 0);
    extent(listing, "INNER", inner, planar);
    extent(listing, "PLANES", planes, !planar);
    extent(listing, "TILES_X", across);
    extent(listing, "TILES_Y", down);
    kernel.index("BANDS", bands);
    return kernel.target.gpu ? ceil_div(bands * across * inner, tile.group) : bands;
  }

  static void extent(Listing& listing, const char* name, s64 value, bool always_constant = false) {
    listing.index(name, value, false, always_constant);
  }

  const Stage& stage_;
  SlidingFold fold_;
};

/// The operator that becomes a `SlidingDriver`'s node, once its inputs can be read through ports.
class SlidingProcedure : public Driving {
 public:
  SlidingProcedure(const Stage& stage, DType made, const SlidingFold& given)
      : fold(given), stage_(stage), made_(made) {}

  void infer(Node& node) const override {
    const auto [n, c, h, w] = fold.axes;
    const Size size = fold.sliding.positions(size_of(node.shape, fold.axes));
    const s64 channels = node.inputs[1] ? node.inputs[1]->shape[0] : node.shape.padded()[c];
    if (channels >= max_side) fail("there are % channels, but the limit is 2^29", {channels});
    node.type = made_;
    node.shape = with_extent(with_extent(node.shape, w, size.width), h, size.height);
    node.shape = with_extent(node.shape, c, channels);
  }

  NodePtr expand(Planner& planner, const Node& node) const override {
    if (node.shape.count() == 0) return planner.temporary(node.type, node.shape);
    return driven(node.name, make_ref<SlidingDriver>(stage_, fold), node.type, node.shape,
                  {streamable(planner, *node.inputs[0]), weights(planner, node)});
  }

 protected:
  /// The driver's second input.
  virtual NodePtr weights(Planner& /*planner*/, const Node& /*node*/) const { return {}; }

  SlidingFold fold;

 private:
  const Stage& stage_;
  DType made_;
};

/// For recipes: `x`, an expression of T that has pixels, folded by F.
template <class T, Folding F, class Operation = SlidingProcedure, class... Arguments>
NodePtr slid(const NodePtr& x, const SlidingFold& fold, const NodePtr& weights = {},
             Arguments... arguments) {
  const Stage& stage =
      x->type == dtype<T> ? stage_of<Slide<T, F>> : stage_of<Slide<Computed<T>, F>>;
  const DType made = dtype<typename Slide<T, F>::Made>;
  return composite(weights ? "depthwise" : "pool",
                   make_ref<Operation>(stage, made, fold, arguments...), {x, weights});
}

}  // namespace detail
}  // namespace clops
