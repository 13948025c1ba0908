#include "image_files.hpp"

#include <cctype>
#include <stdexcept>
#include <utility>

#include "formats.hpp"
#include "program.hpp"

namespace example {
namespace {

namespace fs = std::filesystem;

Image image_of(Array array) {
  const auto& [type, shape, bytes] = array;
  if (type > Type::F32) {
    throw std::runtime_error(std::string("an image cannot be ") + facts(type).name +
                             "; use uint8, uint16, int16 or float32");
  }
  if (shape.rank() < 2 || shape.rank() > 3) {
    throw std::runtime_error("the shape, " + shape.str() + ", is not HW or HWC");
  }
  return {.type = type,
          .size = {.width = shape[1], .height = shape[0]},
          .channels = shape.rank() == 3 ? shape[2] : 1,
          .channel_axis = shape.rank() == 3,
          .bytes = std::move(array.bytes)};
}

Array array_of(const Image& image) {
  const auto [width, height] = image.size;
  using clops::Shape;
  return {image.type,
          image.channel_axis ? Shape{height, width, image.channels} : Shape{height, width},
          image.bytes};
}

Image decode(std::string_view file) {
  if (file.starts_with(npy_signature)) return image_of(decode_npy(file));
  if (file.starts_with(png_signature) || file.starts_with(jpeg_signature)) {
    return decode_png_or_jpeg(file);
  }
  throw std::runtime_error(file.empty() ? "the file is empty" : "not a PNG, JPEG or .npy file");
}

std::string encode(const Image& image, Format format) {
  if (format == Format::Npy) return encode_npy(array_of(image));
  return format == Format::Png ? encode_png(image) : encode_jpeg(image);
}

}  // namespace

std::optional<Format> format_of(const fs::path& path) {
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (extension == ".npy") return Format::Npy;
  if (extension == ".png") return Format::Png;
  if (extension == ".jpg" || extension == ".jpeg") return Format::Jpeg;
  return std::nullopt;
}

Format output_format(const std::string& path) {
  if (const std::optional<Format> format = format_of(path)) return *format;
  throw UsageError(path + ": OUT must end in .png, .jpg, .jpeg or .npy");
}

Image load(const fs::path& path) {
  const std::string file = read_file(path);
  return concerning(path, [&] { return decode(file); });
}

File file_of(const fs::path& path, Format format, const Image& image) {
  return {path, concerning(path, [&] { return encode(image, format); })};
}

void save(const fs::path& path, Format format, const Image& image) {
  const File file = file_of(path, format, image);
  write_files({&file, 1});
}

}  // namespace example
