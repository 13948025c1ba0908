// A photo's orientation. libexif reads EXIF data, but it does not look for them in a PNG, and in a
// JPEG it gives up at the first segment of a kind that it does not expect.
#include <libexif/exif-data.h>

#include <memory>
#include <new>

#include "formats.hpp"

namespace example {
namespace {

constexpr std::string_view exif_header{"Exif\0\0", 6};

std::size_t big_endian(std::string_view bytes) {
  std::size_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

/// A chunk is a length, a name, its data and a checksum. The first is at byte 8.
std::string_view exif_in_png(std::string_view file) {
  for (std::size_t at = 8; at + 8 <= file.size();) {
    const std::size_t length = big_endian(file.substr(at, 4));
    if (file.substr(at + 4, 4) == "eXIf") return file.substr(at + 8, length);
    at += length + 12;
  }
  return {};
}

/// A segment is some bytes 0xff, a marker, a length that counts itself, and its data.
std::string_view exif_in_jpeg(std::string_view file) {
  constexpr char app1 = '\xe1';
  constexpr char start_of_scan = '\xda';
  for (std::size_t at = jpeg_signature.size();;) {
    at = file.find_first_not_of('\xff', file.find('\xff', at));
    if (at >= file.size() - 2 || file[at] == start_of_scan) return {};
    const std::size_t length = big_endian(file.substr(at + 1, 2));
    const std::string_view data = file.substr(at + 3, length - 2);
    if (file[at] == app1 && data.starts_with(exif_header)) return data;
    at += length + 1;
  }
}

}  // namespace

int orientation_of(std::string_view file) {
  std::string data(file.starts_with(png_signature) ? exif_in_png(file) : exif_in_jpeg(file));
  if (!data.starts_with(exif_header)) data.insert(0, exif_header);
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(data.data()),
                              static_cast<unsigned>(data.size())),
      exif_data_unref);
  if (!exif) throw std::bad_alloc();
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

}  // namespace example
