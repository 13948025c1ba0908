// Resize, by nearest or bilinear sampling.
#pragma once

#include <algorithm>
#include <utility>

#include "spatial.hpp"
#include "weigh.hpp"

namespace clops {

template <Element T, ImageLayout L, Quantization Q, Sampling Mode, class... Policies>
struct Resize {
  static constexpr std::string_view name = "resize";
  static constexpr Kernel kernel = registry.at("resample");
  static constexpr auto options = detail::sampler_options<T, L, Q, Mode, Policies...>;
};

namespace detail {

class ResizeOperation : public Spatial {
 public:
  enum class Grid { Centres, TopLeft, Corners };

  ResizeOperation(Size size, Grid grid, bool nearest)
      : size_(size), grid_(grid), nearest_(nearest) {
    priority = 1;
  }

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
    return {.lanes = lanes, .rows = !grows ? 2 : work.widest > 2 ? 4 : 16, .group = 128};
  }

  void emit(Lowering& kernel, const Item& item) const override {
    const Node& node = *item.node;
    const Size from = size_of(node.inputs[0]->shape, axes);
    const Line x = line(from.width, size_.width);
    const Line y = line(from.height, size_.height);
    Listing& listing = kernel.listing;
    const int input = kernel.bordered_input(item, kernel.tile.lanes, true);
    listing.open(node.stage, kernel.tile.lanes, Instance::Role::Spatial, node.type);
    listing.link("IN", input);
    listing.extent({"START_X", x.start});
    listing.extent({"PITCH_X", x.pitch.value});
    listing.extent({"REST_X", x.pitch.rest});
    listing.extent({"START_Y", y.start});
    listing.extent({"PITCH_Y", y.pitch.value});
    listing.extent({"REST_Y", y.pitch.rest});
    const bool on_rows = y.pitch.rest == 0 && static_cast<u32>(y.pitch.value) == 0 &&
                         static_cast<u32>(y.start) == lost;
    listing.extent({"ON_ROWS", on_rows ? 1 : 0});
    const bool halves = from.width == 2 * size_.width && grid_ != Grid::Corners;
    listing.extent({"HALVES", halves && kernel.frame.step == 1 ? 1 : 0}, kernel.frame.step != 1);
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

  Size size_;
  Grid grid_;
  bool nearest_;
};

}  // namespace detail

/// Each image of `x` at a new size. The policies are `TopLeft` or `AlignCorners`, `Antialias`,
/// `Truncate`, and a preset such as `LikePillow`.
template <Sampling Mode, class... Policies, class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto resize(const Expr<T, L, Q>& x, Size size, const B& border = {}) {
  using namespace detail;
  check_resize<Mode, B, Policies...>();
  if constexpr (needs_tables<Mode, Policies...>) {
    return resize_by_tables<Mode, Policies...>(x, size, border);
  } else {
    using Grid = ResizeOperation::Grid;
    const Grid grid = one_of<TopLeft, Policies...>        ? Grid::TopLeft
                      : one_of<AlignCorners, Policies...> ? Grid::Corners
                                                          : Grid::Centres;
    return sampled<Mode>(x, border, [&]<class S, class... Extra>(NodePtr input, Computed<S> value) {
      return spatial(
          stage_of<Resize<S, L, Q, Mode, Policies..., Extra...>>,
          dtype<Sampled<S, Q, Mode, Extra...>>,
          make_spatial<ResizeOperation, L, B>(value, size, grid, std::is_same_v<Mode, Nearest>),
          {std::move(input)});
    });
  }
}

}  // namespace clops
