// What nearest and bilinear resizes share: a sampler, over a grid of evenly spaced points.
#pragma once

#include <algorithm>
#include <utility>

#include "spatial.hpp"

namespace clops {

template <Element T, ImageLayout L, Quantization Q, Sampling Mode, class... Policies>
struct Resize {
  static constexpr std::string_view name = "resize";
  static constexpr Kernel kernel = registry.at("resample");
  static constexpr auto options = detail::sampler_options<T, L, Q, Mode, Policies...>;
};

/// The points of a resize.
template <bool Framed>
struct EvenGrid {
  static constexpr std::string_view name = "grid";
  static constexpr Kernel kernel = registry.at("grid");
  static constexpr auto options = Options<32>{}.flag("FRAMED", Framed);
};

namespace detail {

class Resampler : public Spatial {
 public:
  Resampler(Size size, bool nearest) : size_(size), nearest_(nearest) { priority = 1; }

  void infer(Node& node) const override { infer_sampled(node, size_); }

  /// A GPU's time goes on each byte's address, and the channels of a pixel can share one.
  [[nodiscard]] bool by_pixel(const Node& node, bool gpu) const override {
    return gpu && !nearest_ && facts(node.inputs[0]->type).size == 1;
  }

  [[nodiscard]] Tile tile(const Workload& work, const Node& node) const override {
    if (!work.gpu)
      return {.columns = nearest_ || work.channels > 1 ? 64 : 32, .rows = 128, .fewest_rows = 8};
    const int lanes = std::min(lanes_of(work.widest), work.channels == 1 ? 8
                                                      : work.widest == 1 ? 4
                                                                         : 2);
    // Long columns pay only where their rows share input rows.
    const bool grows = size_.height > size_of(node.inputs[0]->shape, axes).height;
    const int fewest = reads_table ? 4 : 2;  // a box takes longer to open
    return {.lanes = lanes, .rows = !grows ? fewest : work.widest > 2 ? 4 : 16, .group = 128};
  }

  Argument blank;  // the value where the grid has no point

 protected:
  /// Emits the sampler of the last instance's grid, whose points may lie `on_rows` of the input,
  /// and may be every other column.
  void emit_sampler(Lowering& kernel, const Item& item, bool on_rows, bool halves) const {
    Listing& listing = kernel.listing;
    const int grid = listing.last();
    const int input = kernel.bordered_input(item, kernel.tile.lanes, true);
    listing.open(item.node->stage, kernel.tile.lanes, Instance::Role::Spatial, item.node->type);
    listing.link("IN", input);
    listing.link("GRID", grid);
    listing.argument(blank);
    listing.extent({"ON_ROWS", on_rows ? 1 : 0}, reads_table);
    const bool may_halve = kernel.frame.step == 1 && blank.name == nullptr;
    listing.extent({"HALVES", halves && may_halve ? 1 : 0}, !may_halve);
  }

  Size size_;
  bool nearest_;
};

class ResizeOperation : public Resampler {
 public:
  enum class Grid { Centres, TopLeft, Corners };

  ResizeOperation(Size size, Grid grid, bool nearest) : Resampler(size, nearest), grid_(grid) {}

  void emit(Lowering& kernel, const Item& item) const override {
    kernel.listing.open(&stage_of<EvenGrid<false>>, kernel.tile.lanes);
    emit_resize(kernel, item, size_);
  }

 protected:
  /// Completes the grid that is open, and emits its sampler.
  void emit_resize(Lowering& kernel, const Item& item, Size to) const {
    const Size from = size_of(item.node->inputs[0]->shape, axes);
    const Line x = line(from.width, to.width);
    const Line y = line(from.height, to.height);
    Listing& listing = kernel.listing;
    listing.extent({"START_X", x.start});
    listing.extent({"PITCH_X", x.pitch.value});
    listing.extent({"REST_X", x.pitch.rest});
    listing.extent({"START_Y", y.start});
    listing.extent({"PITCH_Y", y.pitch.value});
    listing.extent({"REST_Y", y.pitch.rest});
    const bool on_rows = y.pitch.rest == 0 && static_cast<u32>(y.pitch.value) == 0 &&
                         static_cast<u32>(y.start) == lost;
    emit_sampler(kernel, item, on_rows, from.width == 2 * to.width && grid_ != Grid::Corners);
  }

 private:
  /// Rounding a position down loses fewer units of 2^-32 than this.
  static constexpr u32 lost = 3;

  /// Output pixel i lies at `start + i * pitch`.
  struct Line {
    s64 start;
    Fixed pitch;
  };

  /// n / d rounded down, for d under 2^31.
  CLOPS_OUTLINE static Fixed ratio(s64 n, s64 d) {
    constexpr s64 one = s64{1} << 32;
    const s64 whole = n / d - (n % d < 0 ? 1 : 0);
    const s64 rest = (n - whole * d) * one;
    return {whole * one + rest / d, static_cast<int>(rest % d * one / d)};
  }

  [[nodiscard]] Line line(s64 in, s64 out) const {
    // Exactly, the position is (a i + b) / d. For nearest sampling, the pixel is its floor.
    s64 a = 2 * in;
    s64 b = nearest_ ? in : in - out;
    s64 d = 2 * out;
    if (grid_ == Grid::TopLeft) b = 0;
    if (grid_ == Grid::Corners) {
      a = out > 1 ? 2 * (in - 1) : 0;
      d = out > 1 ? 2 * (out - 1) : 2;
      b = nearest_ ? d / 2 : 0;
    }
    // With the loss added back, a position is never too small, and is too large by less than 1 / d,
    // so its floor is exact.
    return {ratio(b, d).value + lost, ratio(a, d)};
  }

  Grid grid_;
};

}  // namespace detail

}  // namespace clops
