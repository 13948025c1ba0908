// A private folder of files that can be made again. No fault of the disk is an error here.
//
// It calls POSIX, because <filesystem> cannot tell who owns a file, and is slow to compile.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

#include "../core/containers.hpp"
#include "../core/types.hpp"

#if defined(__unix__) || defined(__APPLE__)
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace clops::detail {

struct Folder {
  std::string path;  // empty for none
  s64 limit = 0;     // the bytes of all the files with `disposable` in their names

  static constexpr const char* disposable = ".clops-cache";

  /// A file's content, or nothing. One that another user could have written is not read: a
  /// program's binary is code.
  [[nodiscard]] std::string read(std::string_view name) const;

  /// Replaces a file in one step, so that a reader gets the whole of the old or of the new. Then
  /// removes the disposable files that are unused for longest, down to the limit.
  [[nodiscard]] bool write(std::string_view name, std::string_view content) const;

 private:
  void make() const;
  void trim() const;
};

#if defined(__unix__) || defined(__APPLE__)

CLOPS_COLD inline std::string Folder::read(std::string_view name) const {
  if (path.empty()) return {};
  const int file = ::open(text("%/%", {path, name}).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return {};
  std::string content;
  struct stat facts {};
  if (::fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size <= limit &&
      (facts.st_uid == ::geteuid() || facts.st_uid == 0) &&
      (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0) {
    content.resize(static_cast<std::size_t>(facts.st_size));
    if (::read(file, content.data(), content.size()) != facts.st_size) content.clear();
    ::futimens(file, nullptr);  // it has been used
  }
  ::close(file);
  return content;
}

CLOPS_COLD inline bool Folder::write(std::string_view name, std::string_view content) const {
  const auto size = static_cast<s64>(content.size());
  if (path.empty() || size > limit) return false;
  make();
  std::string draft = text("%/draft%-XXXXXX", {path, disposable});
  const int file = ::mkstemp(draft.data());  // only its owner may read it
  if (file < 0) return false;
  const bool whole = ::write(file, content.data(), content.size()) == size;
  const bool done = ::close(file) == 0 && whole &&
                    std::rename(draft.c_str(), text("%/%", {path, name}).c_str()) == 0;
  if (!done) ::unlink(draft.c_str());
  trim();
  return done;
}

CLOPS_COLD inline void Folder::make() const {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    ::mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
}

CLOPS_COLD inline void Folder::trim() const {
  struct File {
    std::string path;
    s64 bytes = 0, used = 0;
  };
  List<File> files;
  s64 total = 0;
  DIR* const listing = ::opendir(path.c_str());
  if (listing == nullptr) return;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this listing.
  while (const dirent* entry = ::readdir(listing)) {
    const std::string_view name = entry->d_name;
    const std::string file = text("%/%", {path, name});
    struct stat facts {};
    if (name.find(disposable) != std::string_view::npos && ::lstat(file.c_str(), &facts) == 0)
      total += files.add({file, facts.st_size, facts.st_mtime}).bytes;
  }
  ::closedir(listing);
  while (total > limit) {
    File* oldest = nullptr;
    for (File& file : files) {
      if (file.bytes > 0 && (oldest == nullptr || file.used < oldest->used)) oldest = &file;
    }
    if (oldest == nullptr) return;
    ::unlink(oldest->path.c_str());
    total -= std::exchange(oldest->bytes, 0);
  }
}

#else

inline std::string Folder::read(std::string_view /*name*/) const { return {}; }
inline bool Folder::write(std::string_view /*name*/, std::string_view /*content*/) const {
  return false;
}

#endif

}  // namespace clops::detail
