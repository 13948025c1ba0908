// From an image on the host to a tensor.
#pragma once

#include <clops/runtime/tensor.hpp>
#include <utility>

#include "image.hpp"

namespace example {

/// The image, whose elements are T, the right way up. An EXIF orientation only changes the strides:
/// 5 to 8 transpose, and then some flip.
template <class T>
clops::Tensor<T, clops::NHWC> upright(const clops::Context& context, const Image& image) {
  const auto pixels =
      context.upload<T, clops::NHWC>(reinterpret_cast<const T*>(image.bytes.data()),
                                     clops::image_shape<clops::NHWC>(image.size, image.channels));
  constexpr int down = 1;
  constexpr int across = 2;
  const auto is = [&](auto... numbers) { return ((image.orientation == numbers) || ...); };
  clops::View view = pixels.view();
  if (is(5, 6, 7, 8)) {
    std::swap(view.shape[down], view.shape[across]);
    std::swap(view.strides[down], view.strides[across]);
  }
  const auto turned = pixels.with_view(view);
  const auto mirrored = is(2, 3, 6, 7) ? turned.flip(across) : turned;
  return is(3, 4, 7, 8) ? mirrored.flip(down) : mirrored;
}

}  // namespace example
