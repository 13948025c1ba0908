// Padding: a tensor with some of its border.
#pragma once

#include <algorithm>

#include "concatenate.hpp"
#include "spatial.hpp"

namespace clops {

/// Pixels on each side of an image.
struct Margins {
  s64 left = 0, top = 0, right = 0, bottom = 0;
  friend bool operator==(const Margins&, const Margins&) = default;
};

template <Element T>
struct Pad {
  static constexpr std::string_view name = "pad";
  static constexpr Kernel kernel = registry.at("pad");
  static constexpr auto options = Options<16>{}.type<T>("T");
};

namespace detail {

/// For recipes: a size with margins added, or taken away if `sign` is -1.
inline Size with_margins(Size size, const Margins& margins, s64 sign) {
  const auto [left, top, right, bottom] = margins;
  const auto [least, most] = std::minmax({left, top, right, bottom});
  if (least < 0 || most >= max_side)
    fail("the margins are %, %, % and %, but each must be from 0 to 2^29",
         {left, top, right, bottom});
  const Size result{size.width + sign * (left + right), size.height + sign * (top + bottom)};
  if (result.width < 0 || result.height < 0)
    fail("together, the margins are larger than %x%", {size.width, size.height});
  return result;
}

class PadOperation : public Spatial {
 public:
  PadOperation(Size size, const Margins& margins) : size_(size), margins_(margins) {}

  void infer(Node& node) const override { infer_sampled(node, size_); }

  [[nodiscard]] bool by_pixel(const Node& /*node*/, bool /*gpu*/) const override { return false; }

  [[nodiscard]] Tile tile(const Workload& work, const Node& /*node*/) const override {
    if (!work.gpu) return {.columns = 1024, .rows = 16, .fewest_rows = 4};
    return {.lanes = lanes_of(work.widest), .rows = 2, .group = 128, .unroll = true};
  }

  void emit(Lowering& kernel, const Item& item) const override {
    const int lanes = kernel.tile.lanes;
    Listing& listing = kernel.listing;
    const int input =
        kernel.bordered_input(item, lanes, margins_.left * kernel.frame.step % lanes == 0);
    listing.open(item.node->stage, lanes, Instance::Role::Spatial, item.node->type);
    listing.link("IN", input);
    listing.extent({"LEFT", static_cast<int>(margins_.left)});
    listing.extent({"TOP", static_cast<int>(margins_.top)});
  }

 private:
  Size size_;
  Margins margins_;
};

}  // namespace detail

/// Each image with margins of its border round it.
template <class T, ImageLayout L, class Q, Border B = Constant>
[[nodiscard]] Expr<T, L, Q> pad(const Expr<T, L, Q>& x, const Margins& margins,
                                const B& border = {}) {
  using namespace detail;
  using C = Computed<T>;
  static_assert(!std::is_same_v<B, Undefined>, "clops: an Undefined border is for filters");
  const auto value = static_cast<C>(border_element<T>(border, x.quantization()));
  return rearranged<L>("pad", x, [=](const NodePtr& input) {
    const Size size = with_margins(size_of(input->shape, L::axes), margins, 1);
    return spatial(stage_of<Pad<C>>, dtype<C>,
                   make_spatial<PadOperation, L, B>(value, size, margins),
                   {converted<C, T>(input)});
  });
}

/// Any tensor with elements of its border before and after it on one axis. A reflection must be
/// shorter than the axis.
template <class T, class L, class Q, Border B = Constant>
[[nodiscard]] Expr<T, L, Q> pad(const Expr<T, L, Q>& x, int axis, s64 before, s64 after,
                                const B& border = {}) {
  using namespace detail;
  static_assert(!std::is_same_v<B, Undefined>, "clops: an Undefined border is for filters");
  const auto value = static_cast<Computed<T>>(border_element<T>(border, x.quantization()));
  return rearranged<L>("pad", x, [=](const NodePtr& input) {
    const int padded = padded_axis(input->shape, axis);
    const s64 extent = input->shape.padded()[padded];
    const s64 most = std::is_same_v<B, Reflect>                    ? std::max<s64>(extent - 1, 0)
                     : std::is_same_v<B, Replicate> && extent == 0 ? 0
                                                                   : max_elements;
    if (std::min(before, after) < 0 || std::max(before, after) > most) {
      fail("the margins are % and %, but this border takes 0 to % on axis % of %",
           {before, after, most, axis, input->shape});
    }
    const auto margin = [&](s64 edge, s64 mirrored, s64 count) {
      if (std::is_same_v<B, Reflect>) return along(input, padded, mirrored, count, -1);
      if (std::is_same_v<B, Replicate>) return along(input, padded, edge, count, 0);
      return spread(scalar(value), with_extent(input->shape, padded, count));
    };
    const bool channels = is_channel_axis<L>(padded);
    return concatenated(concatenated(margin(0, before, before), input, padded, channels),
                        margin(extent - 1, extent - 2, after), padded, channels);
  });
}

}  // namespace clops
