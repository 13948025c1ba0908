// Operators that move blocks of pixels to and from the channels.
#pragma once

#include "reshape.hpp"

namespace clops {

/// A policy of `depth_to_space` and `space_to_depth`: the channels are ordered as in PyTorch's
/// `pixel_shuffle`, and ONNX's CRD mode.
struct ChannelMajor {};

namespace detail {

/// The extents of a batch of images.
struct Images {
  s64 n, h, w, c;
};

/// A recipe that sees its input as NHWC, whatever the layout L.
template <class L, class T, class Q, class Build, class... Others>
Expr<T, L, Q> on_pixels(std::string_view name, const Expr<T, L, Q>& x, Build build,
                        const Others&... others) {
  static_assert(ImageLayout<L>, "clops: this operator needs an NHWC or NCHW image");
  const auto any_layout = [=](const NodePtr& input, const auto&... rest) {
    const NodePtr pixels = laid_out<NHWC, L>(input);
    const Shape& shape = pixels->shape;
    return laid_out<L, NHWC>(
        build(pixels, Images{shape[0], shape[1], shape[2], shape[3]}, rest...));
  };
  return rearranged<L>(name, x, any_layout, others...);
}

/// Fails unless both sides of a block are positive, and their product is sound.
inline s64 area_of(Size block) {
  constexpr s64 most = s64{1} << 24;
  if (std::min(block.width, block.height) < 1 || std::max(block.width, block.height) > most)
    fail("the block is %x% but each side must be from 1 to 2^24", {block.width, block.height});
  return block.width * block.height;
}

/// How many blocks there are each way.
inline Size blocks_in(s64 width, s64 height, Size block) {
  area_of(block);
  if (width % block.width != 0 || height % block.height != 0)
    fail("a block of %x% does not divide %x%", {block.width, block.height, width, height});
  return {width / block.width, height / block.height};
}

inline s64 share_of(s64 count, const char* things, Size block) {
  if (count % area_of(block) != 0)
    fail("% % do not make blocks of %x%", {count, things, block.width, block.height});
  return count / area_of(block);
}

template <class... Policies>
constexpr bool channel_major() {
  static_assert((std::is_same_v<Policies, ChannelMajor> && ...),
                "clops: the one policy of space_to_depth and depth_to_space is ChannelMajor");
  return sizeof...(Policies) > 0;
}

template <class T, class L, class Q>
Expr<T, L, Q> to_depth(std::string_view name, const Expr<T, L, Q>& x, s64 side, bool by_channel) {
  return on_pixels(name, x, [=](const NodePtr& input, const Images& in) {
    const auto [w, h] = blocks_in(in.w, in.h, {side, side});
    const Shape split{in.n, h, side, w, side, in.c};
    const Shape merged{in.n, h, w, capped_product(side * side, in.c)};
    if (by_channel) return shuffled(input, split, {0, 1, 3, 5, 2, 4}, merged);
    return shuffled(input, split, {0, 1, 3, 2, 4, 5}, merged);
  });
}

}  // namespace detail

/// Moves each block of pixels to the channels of one: output channel `k C + c` is input channel `c`
/// at row `k / side` and column `k % side` of the block.
template <class... Policies, class T, class L, class Q>
[[nodiscard]] Expr<T, L, Q> space_to_depth(const Expr<T, L, Q>& x, s64 side) {
  return detail::to_depth("space_to_depth", x, side, detail::channel_major<Policies...>());
}

/// `space_to_depth`, by its name in YOLO.
template <class T, class L, class Q>
[[nodiscard]] Expr<T, L, Q> reorg(const Expr<T, L, Q>& x, s64 stride) {
  return detail::to_depth("reorg", x, stride, false);
}

/// Undoes `space_to_depth`.
template <class... Policies, class T, class L, class Q>
[[nodiscard]] Expr<T, L, Q> depth_to_space(const Expr<T, L, Q>& x, s64 side) {
  using namespace detail;
  return on_pixels("depth_to_space", x, [=](const NodePtr& input, const Images& in) {
    const s64 c = share_of(in.c, "channels", {side, side});
    const Shape merged{in.n, capped_product(in.h, side), capped_product(in.w, side), c};
    if (channel_major<Policies...>())
      return shuffled(input, {in.n, in.h, in.w, c, side, side}, {0, 1, 4, 2, 5, 3}, merged);
    return shuffled(input, {in.n, in.h, in.w, side, side, c}, {0, 1, 3, 2, 4, 5}, merged);
  });
}

/// Deals the channels of `groups` equal groups out in turn, as in ShuffleNet.
template <class T, class L, class Q>
[[nodiscard]] Expr<T, L, Q> channel_shuffle(const Expr<T, L, Q>& x, s64 groups) {
  using namespace detail;
  return on_pixels("channel_shuffle", x, [=](const NodePtr& input, const Images& in) {
    if (groups < 1 || in.c % groups != 0) fail("% groups do not divide % channels", {groups, in.c});
    return shuffled(input, {in.n, in.h, in.w, groups, in.c / groups}, {0, 1, 2, 4, 3},
                    input->shape);
  });
}

}  // namespace clops
