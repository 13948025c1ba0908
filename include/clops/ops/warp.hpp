// Affine and perspective warps, and remap: three sources of coordinates for one sampler.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "matrix.hpp"
#include "spatial.hpp"

namespace clops {

enum class Mapping { ByAffine, ByPerspective, ByMaps };

/// The sampler of a warp.
template <Element T, ImageLayout L, Quantization Q, Sampling Mode, Mapping M, class... Policies>
struct Warp {
  static constexpr std::string_view name = M == Mapping::ByMaps ? "remap" : "warp";
  static constexpr Kernel kernel = registry.at("sample");
  static constexpr auto options =
      detail::sampler_options<T, L, Q, Mode, Policies...>.flag("REMAP", M == Mapping::ByMaps);
};

/// The coordinates of a warp.
template <Mapping M, Sampling Mode>
struct Coordinates {
  static constexpr std::string_view name = "coordinates";
  static constexpr Kernel kernel = registry.at("coordinates");
  static constexpr auto options = Options{}
                                      .flag("AFFINE", M == Mapping::ByAffine)
                                      .flag("PERSPECTIVE", M == Mapping::ByPerspective)
                                      .flag("NEAREST", std::is_same_v<Mode, Nearest>);
};

namespace detail {

class WarpOperation : public Spatial {
 public:
  template <Mapping M, Sampling Mode>
  WarpOperation(Coordinates<M, Mode> /*source*/, const Perspective& matrix, Size size)
      : matrix_(matrix),
        size_(size),
        mapping_(M),
        nearest_(std::is_same_v<Mode, Nearest>),
        coordinates_(&stage_of<Coordinates<M, Mode>>),
        floating_(&stage_of<Coordinates<Mapping::ByPerspective, Mode>>) {
    priority = 2;
  }

  void infer(Node& node) const override {
    if (mapping_ != Mapping::ByMaps) return infer_sampled(node, size_);
    const Shape& x = node.inputs[1]->shape;
    const Shape& y = node.inputs[2]->shape;
    const Size size = size_of(x, axes);
    const Size other = size_of(y, axes);
    if (x != y) {
      return node.refuse("the maps differ: %x%x% and %x%x%",
                         {x[0], size.height, size.width, y[0], other.height, other.width});
    }
    if (x[0] != 1 && x[0] != node.shape[0]) {
      return node.refuse("there are % maps for % images", {x[0], node.shape[0]});
    }
    infer_sampled(node, size);
  }

  [[nodiscard]] bool by_pixel(const Node& /*node*/, bool /*gpu*/) const override { return true; }

  [[nodiscard]] Tile tile(const Workload& work, const Node& node) const override {
    if (!work.gpu) return {.columns = 8, .rows = 64, .fewest_rows = 16};
    // A square tile has the smallest box at any angle. Larger pixels leave room for fewer.
    const int bytes = texel_bytes(node, work.channels);
    const int lanes = std::min(lanes_of(work.widest), bytes == 1 ? 8 : 4);
    const int width = bytes <= 2 ? 64 : 32;
    const int height = is_packed(node, work.channels) || bytes <= 2 ? 64 : bytes <= 8 ? 32 : 16;
    const int group = height == 64 ? 64 : 128;
    const int group_x = width / lanes;
    const int rows = height * group_x / group;
    return {.lanes = lanes,
            .rows = rows,
            .fewest_rows = std::min(rows, 4),
            .group = group,
            .group_x = group_x};
  }

  void emit(Lowering& kernel, const Item& item) const override {
    const Node& node = *item.node;
    const int lanes = kernel.tile.lanes;
    const int bytes = texel_bytes(node, kernel.listing.channels);
    const int element = facts(node.inputs[0]->type).size;
    const int wide_lanes = kernel.target.gpu ? lanes_of(bytes == 4 ? 4 : element) : 16;
    const s64 capacity = patch_bytes(kernel, bytes) / bytes / 64 * 64;
    Listing& listing = kernel.listing;

    const int input = kernel.bordered_input(item, lanes, true);
    const int wide = capacity > 0 ? kernel.bordered_input(item, wide_lanes, true) : input;
    const int where = emit_coordinates(kernel, size_of(node.shape, axes));
    listing.open(node.stage, lanes,
                 capacity > 0 ? Instance::Role::Sharing : Instance::Role::Spatial, node.type);
    listing.link("IN", input);
    listing.link("WIDE", wide);
    listing.link("WHERE", where);
    listing.constant("WIDE_LANES", wide_lanes);
    listing.constant("CAPACITY", capacity);
    if (capacity > 0) listing.shared("PATCH", capacity * bytes);
  }

 private:
  /// Whether a pixel's channels share a word of the patch.
  static bool is_packed(const Node& node, int channels) {
    return facts(node.inputs[0]->type).size == 1 && channels > 1;
  }

  /// The local memory that one input pixel takes.
  static int texel_bytes(const Node& node, int channels) {
    return is_packed(node, channels) ? 4 : facts(node.inputs[0]->type).size * channels;
  }

  /// Room for the tile's box at any angle, if the warp does not shrink the picture much.
  [[nodiscard]] s64 patch_bytes(const Lowering& kernel, int texel) const {
    if (mapping_ == Mapping::ByMaps || kernel.frame.step != 1) return 0;
    const s64 wanted = !kernel.target.gpu ? 65536 * texel : texel == 1 ? 14336 : 21504;
    return std::max<s64>(std::min(wanted, kernel.spare_local()), 0);
  }

  static Fixed fixed(double number) {
    const double scaled = std::ldexp(number, 32);
    const double whole = std::floor(scaled);
    const double rest = std::min(std::ldexp(scaled - whole, 32), 0xffffffffp0);
    return {static_cast<s64>(whole), static_cast<int>(static_cast<u32>(rest))};
  }

  int emit_coordinates(Lowering& kernel, Size size) const {
    static constexpr std::array names{"M0", "M1", "M2", "M3", "M4", "M5", "M6", "M7", "M8"};
    Listing& listing = kernel.listing;
    if (mapping_ == Mapping::ByMaps) return listing.open(coordinates_, kernel.tile.lanes);

    // The largest sum of terms in a row of the matrix, tiles that overhang the output included.
    Perspective m = matrix_;
    const auto terms = [&](std::size_t i) {
      return std::abs(m[i]) * static_cast<double>(size.width + kernel.tile.width()) +
             std::abs(m[i + 1]) * static_cast<double>(size.height + kernel.tile.height()) +
             std::abs(m[i + 2]);
    };
    // What fixed point cannot hold, NaN included, floats can.
    if (mapping_ == Mapping::ByAffine && terms(0) + terms(3) < 0x1p29) {
      listing.open(coordinates_, kernel.tile.lanes);
      emit_axis(kernel, 0, terms(0),
                {"U_X", "U_X_REST", "U_Y", "U_Y_REST", "U_START", "M0", "M1", "LOW_U", "HIGH_U"});
      emit_axis(kernel, 3, terms(3),
                {"V_X", "V_X_REST", "V_Y", "V_Y_REST", "V_START", "M3", "M4", "LOW_V", "HIGH_V"});
      return listing.last();
    }
    if (const double scale = terms(6); std::isnormal(scale)) {
      // Any multiple of the matrix is the same warp; this one suits floats.
      for (double& element : m) element = std::ldexp(element, -std::ilogb(scale));
    }
    listing.open(floating_, kernel.tile.lanes);
    for (std::size_t i = 0; i < m.size(); ++i)
      listing.argument({names[i], static_cast<float>(m[i])});
    listing.argument({"TERMS_UV", static_cast<float>(terms(0) + terms(3))});
    listing.argument({"TERMS_W", static_cast<float>(terms(6))});
    return listing.last();
  }

  /// One row of an affine matrix, and how far the taps of a tile reach along its axis.
  void emit_axis(Lowering& kernel, std::size_t row, double terms,
                 const std::array<const char*, 9>& names) const {
    const std::array<int, 2> sides{kernel.tile.width(), kernel.tile.height()};
    const double start = matrix_[row + 2] + (nearest_ ? 0.5 : 0);
    const double error = (terms + 1) * 0x1p-19;
    double low = start - error;
    double high = start + error + (nearest_ ? 0 : 1);
    Listing& listing = kernel.listing;
    for (const std::size_t i : {0U, 1U}) {
      const double step = matrix_[row + i];
      listing.argument({names[2 * i], fixed(step).value});
      listing.argument({names[2 * i + 1], fixed(step).rest});
      listing.argument({names[5 + i], static_cast<float>(step)});
      (step < 0 ? low : high) += step * (sides[i] - 1);
    }
    listing.argument({names[4], fixed(start).value});
    listing.argument({names[7], static_cast<float>(low)});
    listing.argument({names[8], static_cast<float>(high)});
  }

  Perspective matrix_;
  Size size_;
  Mapping mapping_;
  bool nearest_;
  const Stage* coordinates_;
  const Stage* floating_;
};

template <Mapping M, class Mode, class... Policies, class T, class L, class Q, class B>
auto warp(const Expr<T, L, Q>& x, const Perspective& matrix, Size size, const B& border,
          const NodePtr& map_x = {}, const NodePtr& map_y = {}) {
  static_assert((std::is_same_v<Policies, Truncate> && ...),
                "clops: a warp's one policy is Truncate");
  static_assert(one_of<Mode, Nearest, Bilinear>, "clops: a warp's mode is Nearest or Bilinear");
  return sampled<Mode>(x, border, [&]<class S, class... Extra>(NodePtr input, Computed<S> value) {
    return spatial(stage_of<Warp<S, L, Q, Mode, M, Policies..., Extra...>>,
                   dtype<Sampled<S, Q, Mode, Extra...>>,
                   make_spatial<WarpOperation, L, B>(value, Coordinates<M, Mode>{}, matrix, size),
                   {std::move(input), map_x, map_y});
  });
}

/// A map of `{H, W}` or `{N, H, W}`, as images of one channel in the layout L.
template <class L, class T, class Q>
NodePtr map_image(const Expr<T, Plain, Q>& map) {
  const NodePtr node = operand<f32, Plain>(map);
  if (node->error.empty() && node->shape.rank() != 2 && node->shape.rank() != 3) {
    return failure("remap", "a map is HxW or NxHxW, not %", {node->shape});
  }
  return permuted(node, {0, 1, L::axes.c, L::axes.n, L::axes.h, L::axes.w}, 4);
}

}  // namespace detail

/// Output pixel (x, y) is the input at the point that the matrix gives, where pixel centres are at
/// whole numbers. The one policy is `Truncate`.
template <Sampling Mode, class... Policies, class T, class L, class Q, Border B = Constant>
[[nodiscard]] auto warp_affine(const Expr<T, L, Q>& x, const Affine& matrix, Size size,
                               const B& border = {}) {
  return detail::warp<Mapping::ByAffine, Mode, Policies...>(x, to_perspective(matrix), size,
                                                            border);
}

template <Sampling Mode, class... Policies, class T, class L, class Q, Border B = Constant>
[[nodiscard]] auto warp_perspective(const Expr<T, L, Q>& x, const Perspective& matrix, Size size,
                                    const B& border = {}) {
  return detail::warp<Mapping::ByPerspective, Mode, Policies...>(x, matrix, size, border);
}

/// Output pixel (x, y) is the input at `(map_x[y, x], map_y[y, x])`. The maps are `{H, W}`, or
/// `{N, H, W}` with one for each image.
template <Sampling Mode, class... Policies, class T, class L, class Q, Expression X, Expression Y,
          Border B = Constant>
[[nodiscard]] auto remap(const Expr<T, L, Q>& x, const X& map_x, const Y& map_y,
                         const B& border = {}) {
  return detail::warp<Mapping::ByMaps, Mode, Policies...>(
      x, {}, {}, border, detail::map_image<L>(map_x), detail::map_image<L>(map_y));
}

}  // namespace clops
