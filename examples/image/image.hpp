// An image in host memory.
#pragma once

#include <algorithm>
#include <array>
#include <clops/core/layout.hpp>
#include <cstddef>
#include <string>

namespace image {

enum class Type { U8, U16, S16, F32 };

struct TypeFacts {
  Type type;
  const char* name;
  const char* numpy;  ///< NumPy's code, without the byte order
  std::size_t size;
};

inline constexpr std::array<TypeFacts, 4> types{{
    {Type::U8, "u8", "u1", 1},
    {Type::U16, "u16", "u2", 2},
    {Type::S16, "s16", "i2", 2},
    {Type::F32, "f32", "f4", 4},
}};

constexpr const TypeFacts& facts(Type type) { return types.at(static_cast<std::size_t>(type)); }

struct Image {
  Type type = Type::U8;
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

inline void swap_byte_order(Image& image) {
  const auto size = static_cast<std::ptrdiff_t>(facts(image.type).size);
  for (auto at = image.bytes.begin(); at != image.bytes.end(); at += size) {
    std::reverse(at, at + size);
  }
}

}  // namespace image
