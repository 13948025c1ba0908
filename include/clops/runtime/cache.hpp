// Programs on disk, so that a later process need not compile them.
#pragma once

#include <cstdlib>
#include <functional>
#include <string>
#include <string_view>

#include "compiler.hpp"
#include "folder.hpp"

namespace clops::detail {

/// The folder that the environment names, or none.
CLOPS_COLD inline std::string default_cache() {
  const auto variable = [](const char* name) -> std::string_view {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): clops sets none
    return value != nullptr ? value : "";
  };
  const std::string_view chosen = variable("CLOPS_CACHE");
  if (chosen == "off") return {};
  if (chosen.starts_with('/')) return std::string(chosen);
  if (!chosen.empty()) fail("CLOPS_CACHE is \"%\", but must be off or an absolute path", {chosen});
  if (const auto caches = variable("XDG_CACHE_HOME"); caches.starts_with('/'))
    return text("%/clops", {caches});
  const std::string_view home = variable("HOME");
  return home.starts_with('/') ? text("%/.cache/clops", {home}) : "";
}

/// The file of one binary. It holds the whole key, so that no other program can be taken for this
/// one, and a checksum, because drivers crash on damaged binaries.
struct CacheEntry {
  std::string key;

  [[nodiscard]] CLOPS_COLD std::string name() const {
    return text("%%", {digest(key), Folder::disposable});
  }

  [[nodiscard]] CLOPS_COLD std::string packed(std::string_view binary) const {
    return text("%%\n%", {preface(), digest(binary), binary});
  }

  /// The binary in a file, or nothing.
  [[nodiscard]] CLOPS_COLD std::string unpacked(std::string_view file) const {
    const std::size_t end_of_digest = file.find('\n', preface().size());
    if (end_of_digest == std::string_view::npos) return {};
    const std::string_view binary = file.substr(end_of_digest + 1);
    return file == packed(binary) ? std::string(binary) : "";
  }

 private:
  static std::size_t digest(std::string_view bytes) {
    return std::hash<std::string_view>{}(bytes) >> 1U;
  }

  [[nodiscard]] std::string preface() const {
    return text("clops program, format 1\n%\n%\n", {key.size(), key});
  }
};

/// A fault here costs only time.
class Cache {
 public:
  CLOPS_COLD Cache(const Queue& queue, const Folder& folder) : queue_(queue), folder_(folder) {
    identity_ = platform_version(queue.device);
    for (const int key : {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION}) {
      append(identity_, "\n%",
             {query_text(clGetDeviceInfo, queue.device, static_cast<cl_device_info>(key))});
    }
  }

  /// The program of this source, or none.
  [[nodiscard]] CLOPS_COLD cl::Program load(const std::string& source) const try {
    const CacheEntry entry = entry_for(source);
    const std::string binary = entry.unpacked(folder_.read(entry.name()));
    return binary.empty() ? cl::Program() : from_binary(binary, queue_);
  } catch (const Error&) {
    return {};
  }

  CLOPS_COLD void store(const std::string& source, const cl::Program& program) const try {
    if (folder_.path.empty()) return;
    const CacheEntry entry = entry_for(source);
    static_cast<void>(folder_.write(entry.name(), entry.packed(binary_of(program, queue_.device))));
  } catch (const Error&) {
  }

 private:
  [[nodiscard]] CacheEntry entry_for(const std::string& source) const {
    return {text("%\n%\n%", {identity_, build_options, source})};
  }

  const Queue& queue_;
  const Folder& folder_;
  std::string identity_;  // of the device and its driver
};

}  // namespace clops::detail
