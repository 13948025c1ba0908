// PNG and JPEG, through stb.
#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <stdexcept>
#include <utility>

#include "formats.hpp"

namespace example {
namespace {

using clops::u32;

/// Feeds stb, which takes bytes past the end as zeros, and notes whether it asked for any.
struct Source {
  std::string_view rest;
  bool overrun = false;

  static Source& of(void* self) { return *static_cast<Source*>(self); }

  static void skip(void* self, int count) {
    std::string_view& bytes = of(self).rest;
    bytes.remove_prefix(std::min(bytes.size(), static_cast<std::size_t>(count)));
  }

  static int read(void* self, char* to, int wanted) {
    const auto count = static_cast<int>(of(self).rest.copy(to, static_cast<std::size_t>(wanted)));
    skip(self, count);
    if (count == 0 && wanted > 0) of(self).overrun = true;
    return count;
  }

  static int ended(void* self) { return of(self).rest.empty() ? 1 : 0; }
};

void append(void* file, void* bytes, int count) {
  static_cast<std::string*>(file)->append(static_cast<char*>(bytes),
                                          static_cast<std::size_t>(count));
}

[[noreturn]] void refuse(const std::string& reason) {
  throw std::runtime_error(reason + "; write .npy instead");
}

void check_fits(const Image& image, const std::string& format, Type widest) {
  if (image.type != Type::U8 && image.type != widest) {
    throw std::runtime_error(format + " cannot hold " + facts(image.type).name +
                             "; write .npy, or scale to 0..255 and end with cast --type u8");
  }
  if (image.bytes.empty()) refuse(format + " cannot hold an empty image");
  if (image.channels > 4)
    refuse(format + " cannot hold over 4 channels, and as HWC this image has " +
           std::to_string(image.channels));
  // stb counts bytes in an int, and its buffers grow by doubling.
  if (image.bytes.size() + static_cast<std::size_t>(image.size.height) > (1U << 29U)) {
    refuse("the image is over the limit of 512 MiB for " + format);
  }
}

std::string png_of_bytes(const Image& image, clops::s64 width, clops::s64 channels) {
  std::string file;
  if (stbi_write_png_to_func(append, &file, static_cast<int>(width),
                             static_cast<int>(image.size.height), static_cast<int>(channels),
                             image.bytes.data(), 0) == 0) {
    throw std::bad_alloc();
  }
  return file;
}

std::string big_endian(u32 number) {
  std::string bytes;
  for (const u32 shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(number >> shift);
  return bytes;
}

u32 crc32(std::string_view bytes) {
  u32 crc = ~0U;
  for (const char byte : bytes) {
    crc ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) * 0xedb88320U);
  }
  return ~crc;
}

/// stb writes only 8 bits. But with the filter Up, a PNG's data do not depend on how a row's bytes
/// form pixels, so this writes the rows as grey bytes and then replaces the header chunk.
std::string png_of_u16(Image image) {
  if (std::endian::native == std::endian::little) swap_byte_order(image.bytes, image.type);
  constexpr int up = 2;
  const int usual = std::exchange(stbi_write_force_png_filter, up);
  std::string file = png_of_bytes(image, image.size.width * image.channels * 2, 1);
  stbi_write_force_png_filter = usual;

  constexpr std::array<char, 4> colour_types{0, 4, 2, 6};
  const char colour = colour_types.at(static_cast<std::size_t>(image.channels - 1));
  std::string chunk = "IHDR" + big_endian(static_cast<u32>(image.size.width)) +
                      big_endian(static_cast<u32>(image.size.height)) +
                      std::string{16, colour, 0, 0, 0};
  chunk += big_endian(crc32(chunk));
  return file.replace(file.find("IHDR"), chunk.size(), chunk);
}

}  // namespace

Image decode_png_or_jpeg(std::string_view file) {
  constexpr stbi_io_callbacks callbacks{Source::read, Source::skip, Source::ended};
  Source probe{file};
  const bool wide = stbi_is_16_bit_from_callbacks(&callbacks, &probe) != 0;
  Source source{file};
  int width = 0;
  int height = 0;
  int channels = 0;
  const auto decoded = [&](auto decode) -> void* {
    return decode(&callbacks, &source, &width, &height, &channels, 0);
  };
  const std::unique_ptr<void, void (*)(void*)> pixels(
      wide ? decoded(stbi_load_16_from_callbacks) : decoded(stbi_load_from_callbacks),
      stbi_image_free);
  if (source.overrun) throw std::runtime_error("the file is truncated");
  if (!pixels) {
    const char* reason = stbi_failure_reason();
    throw std::runtime_error(std::string("the file is truncated, damaged or not supported (") +
                             (reason != nullptr ? reason : "") + ")");
  }

  const Type type = wide ? Type::U16 : Type::U8;
  const auto count = static_cast<std::size_t>(clops::Shape{height, width, channels}.count());
  return {.type = type,
          .size = {width, height},
          .channels = channels,
          .channel_axis = channels > 1,
          .orientation = orientation_of(file),
          .bytes = {static_cast<const char*>(pixels.get()), count * facts(type).size}};
}

std::string encode_png(const Image& image) {
  check_fits(image, "PNG", Type::U16);
  // stb sums a row's bytes in an int to choose its filter.
  if (image.size.width * image.channels >= 1 << 23) refuse("the image is too wide for PNG");
  return image.type == Type::U16 ? png_of_u16(image)
                                 : png_of_bytes(image, image.size.width, image.channels);
}

std::string encode_jpeg(const Image& image) {
  check_fits(image, "JPEG", Type::U8);
  const auto [width, height] = image.size;
  if (std::max(width, height) > 65500) refuse("JPEG cannot hold a side of over 65500 pixels");
  if (image.channels % 2 == 0 && !has_alpha_of(image, '\xff'))
    throw std::runtime_error("JPEG cannot hold transparency; write PNG");
  constexpr int quality = 95;
  std::string file;
  if (stbi_write_jpg_to_func(append, &file, static_cast<int>(width), static_cast<int>(height),
                             static_cast<int>(image.channels), image.bytes.data(), quality) == 0) {
    throw std::runtime_error("cannot encode the image as JPEG");
  }
  return file;
}

}  // namespace example
