// Reads and writes image files. A fault is thrown with the file's name in front.
#pragma once

#include <filesystem>
#include <optional>

#include "files.hpp"
#include "image.hpp"

namespace example {

enum class Format { Npy, Png, Jpeg };

/// The format that a path's extension names, in either case.
std::optional<Format> format_of(const std::filesystem::path& path);

/// The same for a program's OUT. Throws `UsageError` if it names none.
Format output_format(const std::string& path);

/// The file's contents decide its format, not its name.
Image load(const std::filesystem::path& path);

/// What `save` would write.
File file_of(const std::filesystem::path& path, Format format, const Image& image);

/// Writes the whole file, or leaves whatever was at `path` as it was.
void save(const std::filesystem::path& path, Format format, const Image& image);

}  // namespace example
