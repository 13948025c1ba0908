// From a picture to a network's input: letterbox, crop and resize, and normalise.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <utility>
#include <vector>

#include "arithmetic.hpp"
#include "resample.hpp"

namespace clops {

/// The points of `crop_and_resize`.
template <Sampling Mode>
struct BoxGrid : EvenGrid<false> {
  static constexpr auto options =
      Options<32>{}.flag("BOXES").flag("BILINEAR", std::is_same_v<Mode, Bilinear>);
};

/// Where `letterbox` puts a picture of the size `from` in an image of the size `to`.
[[nodiscard]] inline Region letterbox_region(Size from, Size to) {
  if (std::min({from.width, from.height, to.width, to.height}) < 1) return {};
  const auto scaled = [](s64 side, s64 up, s64 down) {
    return std::max<s64>((2 * detail::capped_product(side, up) + down) / (2 * down), 1);
  };
  const s64 width = std::min(scaled(from.width, to.height, from.height), to.width);
  const s64 height = std::min(scaled(from.height, to.width, from.width), to.height);
  return {(to.width - width) / 2, (to.height - height) / 2, width, height};
}

namespace detail {

class LetterboxOperation : public ResizeOperation {
 public:
  LetterboxOperation(Size size, bool nearest) : ResizeOperation(size, Grid::Centres, nearest) {}

  void emit(Lowering& kernel, const Item& item) const override {
    const Region region = letterbox_region(size_of(item.node->inputs[0]->shape, axes), size_);
    Listing& listing = kernel.listing;
    listing.open(&stage_of<EvenGrid<true>>, kernel.tile.lanes);
    listing.extent({"LEFT", static_cast<int>(region.x)});
    listing.extent({"TOP", static_cast<int>(region.y)});
    listing.extent({"WIDTH", static_cast<int>(region.width)});
    listing.extent({"DEPTH", static_cast<int>(region.height)});
    emit_resize(kernel, item, {region.width, region.height});
  }
};

class CropOperation : public Resampler {
 public:
  template <Sampling Mode>
  CropOperation(Size size, BoxGrid<Mode> /*grid*/)
      : Resampler(size, std::is_same_v<Mode, Nearest>), grid_(&stage_of<BoxGrid<Mode>>) {
    reads_table = true;
  }

  void infer(Node& node) const override {
    const Shape& boxes = node.inputs[1]->shape;
    const Shape images = node.shape;
    if (boxes.rank() != 2 || (boxes[1] != 4 && boxes[1] != 5))
      return node.refuse("the boxes are % but they must be Nx4 or Nx5", {boxes});
    if (boxes[1] == 4 && images[0] != 1 && images[0] != boxes[0]) {
      return node.refuse("% boxes for % images need a first column that numbers the image",
                         {boxes[0], images[0]});
    }
    if (images[0] == 0 && boxes[0] > 0)
      return node.refuse("the input % has no pixels to sample", {images});
    node.shape[0] = boxes[0];
    Resampler::infer(node);
  }

  void emit(Lowering& kernel, const Item& item) const override {
    const Item& table = kernel.fusion.items[item.inputs[1]];
    const Node& boxes = *table.node;
    const auto share = [](s64 side) {
      return static_cast<s64>(~std::uint64_t{0} / static_cast<std::uint64_t>(side));
    };
    const auto& outer = kernel.frame.outer;
    Listing& listing = kernel.listing;
    listing.open(grid_, kernel.tile.lanes);
    listing.buffer("TABLE", Lowering::memory_of(boxes));
    listing.offset("OFFSET", boxes);
    kernel.index("STRIDE_BOX", table.strides[max_rank - 2]);
    kernel.index("STRIDE_FIELD", table.strides[max_rank - 1]);
    listing.constant("NUMBERED", table.extents[max_rank - 1] - 4);
    listing.constant("BATCH",
                     std::find(outer.begin(), outer.end(), item.axes[axes.n]) - outer.begin());
    listing.extent({"IMAGES", static_cast<int>(item.node->inputs[0]->shape[0])});
    listing.extent({"SHARE_X", share(size_.width)});
    listing.extent({"SHARE_Y", share(size_.height)});
    emit_sampler(kernel, item, false, false);
  }

 private:
  const Stage* grid_;
};

/// Samples `x`, within the border B, with an Operation that gives `blank` where it has no point.
template <class Operation, class Mode, class B, class T, class L, class Q, class... Arguments>
auto resampled(std::string_view name, const Expr<T, L, Q>& x, const Constant& blank,
               const NodePtr& table, const Arguments&... arguments) {
  static_assert(one_of<Mode, Nearest, Bilinear>,
                "clops: letterbox and crop_and_resize sample by Nearest or Bilinear");
  return sampled<Mode>(x, blank, [&]<class S, class... Extra>(NodePtr input, Computed<S> value) {
    auto operation = make_spatial<Operation, L, B>(value, arguments...);
    operation->blank = value_argument(value);
    return spatial(stage_of<Resize<S, L, Q, Mode, Extra...>>, dtype<Sampled<S, Q, Mode, Extra...>>,
                   std::move(operation), {std::move(input), table}, name);
  });
}

}  // namespace detail

/// Each image at the largest size that fits `size` in its own proportions, in the middle of a
/// background of `fill`.
template <Sampling Mode = Bilinear, class T, class L, class Q>
[[nodiscard]] auto letterbox(const Expr<T, L, Q>& x, Size size, double fill = 0) {
  return detail::resampled<detail::LetterboxOperation, Mode, Replicate>(
      "letterbox", x, {fill}, {}, size, std::is_same_v<Mode, Nearest>);
}

/// An image of `size` for each row of `boxes`, which is read on the device: `x0, y0, x1, y1`, after
/// the number of an image if there are five columns. Pixel (0, 0) reaches from 0 to 1. A box that
/// is inside out, is not within 2^24, or names no image gives a `Constant` border's value, or else
/// 0.
template <Sampling Mode = Bilinear, class T, class L, class Q, class BT, class BQ,
          Border B = Replicate>
[[nodiscard]] auto crop_and_resize(const Expr<T, L, Q>& x, const Expr<BT, Plain, BQ>& boxes,
                                   Size size, const B& border = {}) {
  static_assert(!std::is_same_v<B, Undefined>, "clops: an Undefined border is for filters");
  Constant blank;
  if constexpr (std::is_same_v<B, Constant>) blank = border;
  return detail::resampled<detail::CropOperation, Mode, B>(
      "crop_and_resize", x, blank, detail::operand<f32, Plain>(boxes), size, BoxGrid<Mode>{});
}

/// A number for each channel, in braces or in any container, or one number for all.
struct ChannelValues : std::vector<f32> {
  ChannelValues(std::initializer_list<double> all) { take(all); }
  ChannelValues(Scalar auto one) { take(std::array{one}); }
  template <class Range>
  requires requires(const Range& all) { std::begin(all); }
  ChannelValues(const Range& all) { take(all); }

 private:
  void take(const auto& all) {
    for (const auto number : all) push_back(static_cast<f32>(number));
  }
};

/// `(x - mean) / deviation`, in f32.
template <class T, ImageLayout L, class Q>
[[nodiscard]] Expr<f32, L> normalize(const Expr<T, L, Q>& x, const ChannelValues& mean,
                                     ChannelValues deviation) {
  for (f32& value : deviation) {
    if (!std::isnormal(value) || !std::isnormal(1 / value)) {
      return Expr<f32, L>(detail::failure(
          "normalize", "a deviation is % but it must be finite and not 0", {value}));
    }
    value = 1 / value;
  }
  for (const s64 count : {std::ssize(mean), std::ssize(deviation)}) {
    if (x.node()->error.empty() && count != 1 && count != x.channels()) {
      return Expr<f32, L>(detail::failure("normalize", "there are % numbers for % channels",
                                          {count, x.channels()}));
    }
  }
  return (cast<f32>(x) - per_channel(mean)) * per_channel(deviation);
}

}  // namespace clops
