// Between arrays or images and the bytes of their files. A fault is thrown as a
// `std::runtime_error`.
#pragma once

#include <string>
#include <string_view>

#include "image.hpp"

namespace example {

inline constexpr std::string_view npy_signature = "\x93NUMPY";
inline constexpr std::string_view png_signature = "\x89PNG";
inline constexpr std::string_view jpeg_signature = "\xff\xd8";

Array decode_npy(std::string_view file);
Image decode_png_or_jpeg(std::string_view file);

/// The EXIF orientation of a PNG or a JPEG, or 1.
int orientation_of(std::string_view file);

std::string encode_npy(const Array& array);
std::string encode_png(const Image& image);
std::string encode_jpeg(const Image& image);

}  // namespace example
