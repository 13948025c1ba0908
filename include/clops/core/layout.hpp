// Layouts: which axes of a tensor are its batch, channels, height and width.
#pragma once

#include <string_view>

#include "shape.hpp"
#include "types.hpp"

namespace clops {

namespace detail {

/// Positions in `Shape::padded()`.
struct ImageAxes {
  int n = 0, c = 0, h = 0, w = 0;
  friend bool operator==(const ImageAxes&, const ImageAxes&) = default;
};

}  // namespace detail

/// Any rank, with no meaning given to the axes.
struct Plain {
  static constexpr std::string_view name = "PLAIN";
};

/// Images with interleaved channels: `{N, H, W, C}`.
struct NHWC {
  static constexpr std::string_view name = "NHWC";
  static constexpr detail::ImageAxes axes{.n = 2, .c = 5, .h = 3, .w = 4};
};

/// Images with a plane for each channel: `{N, C, H, W}`.
struct NCHW {
  static constexpr std::string_view name = "NCHW";
  static constexpr detail::ImageAxes axes{.n = 2, .c = 3, .h = 4, .w = 5};
};

/// The layout of `per_channel`: a vector that lines up with C in either image layout.
struct Channels {
  static constexpr std::string_view name = "CHANNELS";
};

template <class L>
concept ImageLayout = detail::one_of<L, NHWC, NCHW>;

template <class L>
concept Layout = ImageLayout<L> || detail::one_of<L, Plain, Channels>;

/// An image's size in pixels.
struct Size {
  s64 width = 0, height = 0;
  friend bool operator==(const Size&, const Size&) = default;
};

/// A rectangle of pixels.
struct Region {
  s64 x = 0, y = 0, width = 0, height = 0;
  friend bool operator==(const Region&, const Region&) = default;
};

namespace detail {

inline Size size_of(const Shape& shape, const ImageAxes& axes) {
  return {shape.padded()[axes.w], shape.padded()[axes.h]};
}

CLOPS_COLD inline void require_inside(const Region& region, Size size, const char* blamed = "") {
  const auto within = [](s64 start, s64 length, s64 extent) {
    return start >= 0 && length >= 0 && length <= extent - start;
  };
  if (!within(region.x, region.width, size.width) ||
      !within(region.y, region.height, size.height)) {
    fail("%%x% at %,% is not inside an image of %x%",
         {blamed, region.width, region.height, region.x, region.y, size.width, size.height});
  }
}

}  // namespace detail

/// The shape of `batch` images in the layout L.
template <ImageLayout L>
constexpr Shape image_shape(Size size, s64 channels, s64 batch = 1) {
  detail::PerAxis<s64> extents{1, 1, 1, 1, 1, 1};
  extents[L::axes.n] = batch;
  extents[L::axes.c] = channels;
  extents[L::axes.h] = size.height;
  extents[L::axes.w] = size.width;
  return Shape::from_padded(extents, 4);
}

}  // namespace clops
