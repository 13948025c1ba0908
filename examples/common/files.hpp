// Reads and writes whole files. A fault is thrown with the file's name in front.
#pragma once

#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>

namespace example {

struct File {
  std::filesystem::path path;
  std::string bytes;
};

std::string read_file(const std::filesystem::path& path);

/// Writes all of them, or leaves whatever was at their paths as it was. A link is followed, and
/// permissions are kept.
void write_files(std::span<const File> files);

/// `work()`, with the path put in front of any fault.
auto concerning(const std::filesystem::path& path, const auto& work) try {
  return work();
} catch (const std::runtime_error& error) {
  throw std::runtime_error(path.string() + ": " + error.what());
}

}  // namespace example
