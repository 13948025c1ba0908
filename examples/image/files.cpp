#include "files.hpp"

#include <cctype>
#include <cerrno>
#include <fstream>
#include <random>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "formats.hpp"

namespace image {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& doing, int code) {
  throw std::runtime_error("cannot " + doing + " it: " + std::generic_category().message(code));
}

std::string read(const fs::path& path) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) fail("read", EISDIR);
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail("read", errno);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

/// Writes beside the file and then renames. A link is followed, and permissions are kept.
void replace(const fs::path& path, const std::string& bytes) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);
  if (error) fail("write", error.value());
  const fs::path part =
      target.parent_path() / (".clops-image-" + std::to_string(std::random_device{}()));

  std::ofstream file(part, std::ios::binary);
  file.write(bytes.data(), std::ssize(bytes));
  file.close();
  if (!file) error.assign(errno != 0 ? errno : EIO, std::generic_category());

  std::error_code ignored;
  const fs::file_status old = fs::status(target, ignored);
  if (fs::is_regular_file(old)) fs::permissions(part, old.permissions(), ignored);
  if (!error) fs::rename(part, target, error);
  if (error) {
    fs::remove(part, ignored);
    fail("write", error.value());
  }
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

Image load(const fs::path& path) try {
  const std::string file = read(path);
  if (file.starts_with(npy_signature)) return decode_npy(file);
  if (file.starts_with(png_signature) || file.starts_with(jpeg_signature)) {
    return decode_png_or_jpeg(file);
  }
  throw std::runtime_error(file.empty() ? "the file is empty" : "not a PNG, JPEG or .npy file");
} catch (const std::runtime_error& error) {
  throw std::runtime_error(path.string() + ": " + error.what());
}

void save(const fs::path& path, Format format, const Image& image) try {
  switch (format) {
    case Format::Npy: return replace(path, encode_npy(image));
    case Format::Png: return replace(path, encode_png(image));
    case Format::Jpeg: return replace(path, encode_jpeg(image));
  }
} catch (const std::runtime_error& error) {
  throw std::runtime_error(path.string() + ": " + error.what());
}

}  // namespace image
