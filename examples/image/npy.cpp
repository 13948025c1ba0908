// NumPy's .npy format: a signature, a version, a header that is a Python dict, and the elements.
#include <algorithm>
#include <bit>
#include <stdexcept>

#include "formats.hpp"
#include "text.hpp"

namespace image {
namespace {

constexpr char host_order = std::endian::native == std::endian::little ? '<' : '>';

[[noreturn]] void fail_header() { throw std::runtime_error("the .npy header is malformed"); }

/// Takes `count` bytes off the front of `file`.
std::string_view take(std::string_view& file, std::size_t count) {
  if (count > file.size()) throw std::runtime_error("the file is truncated");
  const std::string_view front = file.substr(0, count);
  file.remove_prefix(count);
  return front;
}

std::string take_header(std::string_view& file) {
  take(file, npy_signature.size());
  const int version = static_cast<unsigned char>(take(file, 2)[0]);
  if (version < 1 || version > 3) {
    throw std::runtime_error("version " + std::to_string(version) + " of .npy is not supported");
  }
  std::size_t length = 0;
  for (unsigned i = 0; i < (version == 1 ? 2U : 4U); ++i) {
    length |= std::size_t{static_cast<unsigned char>(take(file, 1)[0])} << (8 * i);
  }
  std::string header(take(file, length));
  std::erase(header, ' ');
  std::replace(header.begin(), header.end(), '"', '\'');
  return header;
}

/// The text between `start` and the next of the characters `ends`.
std::string_view between(std::string_view header, std::string_view start, std::string_view ends) {
  const std::size_t found = header.find(start);
  if (found == std::string_view::npos) fail_header();
  header.remove_prefix(found + start.size());
  const std::size_t end = header.find_first_of(ends);
  if (end == std::string_view::npos) fail_header();
  return header.substr(0, end);
}

Type type_named(std::string_view descr) {
  for (const TypeFacts& type : types) {
    if (descr.find_first_of("<>|=") == 0 && descr.substr(1) == type.numpy) return type.type;
  }
  throw std::runtime_error("the dtype '" + std::string(descr) +
                           "' is not supported; use uint8, uint16, int16 or float32");
}

std::vector<clops::s64> extents_in(std::string_view tuple) {
  const auto extents = numbers_in<clops::s64>(tuple.substr(0, tuple.find_last_not_of(',') + 1));
  if (!extents || extents->size() < 2 || extents->size() > 3 ||
      *std::min_element(extents->begin(), extents->end()) < 0) {
    throw std::runtime_error("the shape (" + std::string(tuple) + ") is not HW or HWC");
  }
  return *extents;
}

/// The bytes of an image whose elements are in Fortran order, put in C order.
std::string transposed(const Image& image) {
  const auto [width, height] = image.size;
  const std::size_t size = facts(image.type).size;
  std::string bytes;
  bytes.reserve(image.bytes.size());
  for (clops::s64 i = 0; bytes.size() < image.bytes.size(); ++i) {
    const clops::s64 pixel = i / image.channels;
    const clops::s64 from = (i % image.channels * width + pixel % width) * height + pixel / width;
    bytes.append(image.bytes, static_cast<std::size_t>(from) * size, size);
  }
  return bytes;
}

}  // namespace

Image decode_npy(std::string_view file) {
  const std::string header = take_header(file);
  if (header.find("'descr':[") != std::string::npos) {
    throw std::runtime_error("a structured dtype is not supported");
  }
  const std::string_view descr = between(header, "'descr':'", "'");
  const std::string_view fortran = between(header, "'fortran_order':", ",}");
  if (fortran != "True" && fortran != "False") fail_header();
  const std::vector<clops::s64> extents = extents_in(between(header, "'shape':(", ")"));

  Image image{.type = type_named(descr),
              .size = {.width = extents[1], .height = extents[0]},
              .channels = extents.size() == 3 ? extents[2] : 1,
              .channel_axis = extents.size() == 3};
  const std::size_t size = facts(image.type).size;
  image.bytes = take(file, static_cast<std::size_t>(clops::Shape(extents).count()) * size);
  if (!file.empty()) throw std::runtime_error("the file has more data than its shape says");

  if (descr[0] == (host_order == '<' ? '>' : '<')) swap_byte_order(image);
  if (fortran == "True") image.bytes = transposed(image);
  return image;
}

std::string encode_npy(const Image& image) {
  const TypeFacts& type = facts(image.type);
  std::string header = "{'descr': '";
  header += type.size == 1 ? '|' : host_order;
  header += std::string(type.numpy) + "', 'fortran_order': False, 'shape': (" +
            std::to_string(image.size.height) + ", " + std::to_string(image.size.width) +
            (image.channel_axis ? ", " + std::to_string(image.channels) : "") + "), }";
  // The elements start at byte 128, aligned as the format asks. Any three extents fit before it.
  constexpr char length = 118;
  header.resize(length - 1, ' ');
  return std::string(npy_signature) + std::string{1, 0, length, 0} + header + '\n' + image.bytes;
}

}  // namespace image
