// Files and folders that a test makes.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <string>

namespace clops::test {

/// A name for a file or a folder, which is free again when this ends.
struct Scrap {
  std::filesystem::path path = std::filesystem::temp_directory_path() /
                               ("clops-test-" + std::to_string(std::random_device{}()));

  Scrap() = default;
  explicit Scrap(const std::string& content) { std::ofstream(path, std::ios::binary) << content; }
  Scrap(const Scrap&) = delete;
  Scrap& operator=(const Scrap&) = delete;
  ~Scrap() { std::filesystem::remove_all(path); }
};

}  // namespace clops::test
