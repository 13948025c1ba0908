// NumPy's .npy format: a signature, a version, a header that is a Python dict, and the elements.
#include <algorithm>
#include <bit>
#include <stdexcept>

#include "formats.hpp"
#include "text.hpp"

namespace example {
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
                           "' is not supported; convert it to float32, or a common integer type");
}

clops::Shape shape_in(std::string_view tuple) {
  if (tuple.empty()) return {};
  const auto extents = numbers_in<clops::s64>(tuple.substr(0, tuple.find_last_not_of(',') + 1));
  if (!extents || *std::min_element(extents->begin(), extents->end()) < 0) fail_header();
  return clops::Shape(*extents);
}

/// The bytes of an array whose elements are in Fortran order, put in C order.
std::string transposed(const Array& array) {
  const std::size_t size = facts(array.type).size;
  std::string bytes;
  bytes.reserve(array.bytes.size());
  for (clops::s64 i = 0; bytes.size() < array.bytes.size(); ++i) {
    clops::s64 from = 0;
    clops::s64 rest = i;
    for (int axis = array.shape.rank() - 1; axis >= 0; --axis) {
      from = from * array.shape[axis] + rest % array.shape[axis];
      rest /= array.shape[axis];
    }
    bytes.append(array.bytes, static_cast<std::size_t>(from) * size, size);
  }
  return bytes;
}

}  // namespace

Array decode_npy(std::string_view file) {
  if (!file.starts_with(npy_signature)) throw std::runtime_error("not a .npy file");
  const std::string header = take_header(file);
  if (header.find("'descr':[") != std::string::npos) {
    throw std::runtime_error("a structured dtype is not supported");
  }
  const std::string_view descr = between(header, "'descr':'", "'");
  const std::string_view fortran = between(header, "'fortran_order':", ",}");
  if (fortran != "True" && fortran != "False") fail_header();

  Array array{type_named(descr), shape_in(between(header, "'shape':(", ")"))};
  array.bytes = take(file, static_cast<std::size_t>(array.shape.count()) * facts(array.type).size);
  if (!file.empty()) throw std::runtime_error("the file has more data than its shape says");

  if (descr[0] == (host_order == '<' ? '>' : '<')) swap_byte_order(array.bytes, array.type);
  if (array.type == Type::Bool) {
    // NumPy keeps whatever byte it was given, such as the 255 of Pillow's one-bit images.
    for (char& truth : array.bytes) truth = truth != 0 ? 1 : 0;
  }
  if (fortran == "True") array.bytes = transposed(array);
  return array;
}

std::string encode_npy(const Array& array) {
  const TypeFacts& type = facts(array.type);
  std::string header = "{'descr': '";
  header += type.size == 1 ? '|' : host_order;
  header += std::string(type.numpy) + "', 'fortran_order': False, 'shape': (";
  for (const clops::s64 extent : array.shape) header += std::to_string(extent) + ", ";
  header += "), }";
  // The elements start at a multiple of 64 bytes, as the format asks. Any six extents fit in 256.
  const char length = static_cast<char>(header.size() < 118 ? 118 : 246);
  header.resize(static_cast<unsigned char>(length) - 1U, ' ');
  return std::string(npy_signature) + std::string{1, 0, length, 0} + header + '\n' + array.bytes;
}

}  // namespace example
