// An image in host memory.
#pragma once

#include <clops/core/layout.hpp>
#include <cstddef>
#include <string>

#include "array.hpp"

namespace example {

struct Image {
  Type type = Type::U8;  ///< one of the first four
  clops::Size size;
  clops::s64 channels = 1;
  bool channel_axis = true;  ///< false if it is HW rather than HWC
  int orientation = 1;       ///< EXIF's: how to turn the stored pixels the right way up
  std::string bytes{};       ///< the elements: dense, interleaved, in the host's byte order
};

/// Whether it has an alpha, as a PNG of 2 or 4 channels does, whose every byte is `byte`.
inline bool has_alpha_of(const Image& image, char byte) {
  const std::size_t size = facts(image.type).size;
  const std::size_t pixel = size * static_cast<std::size_t>(image.channels);
  if (image.channels != 2 && image.channels != 4) return false;
  for (std::size_t end = pixel; end <= image.bytes.size(); end += pixel) {
    if (image.bytes[end - size] != byte || image.bytes[end - 1] != byte) return false;
  }
  return true;
}

}  // namespace example
