// YUV as ITU-R BT.601 and BT.709 define it.
#pragma once

#include <array>

#include "array.hpp"

namespace reference {

using Triple = std::array<Value, 3>;

struct Yuv {
  Value kr, kb;
  bool full_range;

  static Yuv bt601(bool full_range) { return {0.299L, 0.114L, full_range}; }
  static Yuv bt709(bool full_range) { return {0.2126L, 0.0722L, full_range}; }

  [[nodiscard]] Value black() const { return full_range ? 0 : 16; }
  [[nodiscard]] Value luma_span() const { return full_range ? 255 : 219; }
  [[nodiscard]] Value chroma_span() const { return full_range ? 255 : 224; }

  [[nodiscard]] Triple encoded(const Triple& rgb) const {
    const Value y = (kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2]) / 255;
    const Value pb = (rgb[2] / 255 - y) / (2 * (1 - kb));
    const Value pr = (rgb[0] / 255 - y) / (2 * (1 - kr));
    return {black() + luma_span() * y, 128 + chroma_span() * pb, 128 + chroma_span() * pr};
  }

  [[nodiscard]] Triple decoded(const Triple& yuv) const {
    const Value y = (yuv[0] - black()) / luma_span();
    const Value b = y + 2 * (1 - kb) * (yuv[1] - 128) / chroma_span();
    const Value r = y + 2 * (1 - kr) * (yuv[2] - 128) / chroma_span();
    return {255 * r, 255 * (y - kr * r - kb * b) / (1 - kr - kb), 255 * b};
  }
};

}  // namespace reference
