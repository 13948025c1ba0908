// Whatever is in a cache's files, a program comes back only as it was stored, and a tuning chooses
// only among the ways that are offered.
#include <sys/mman.h>

#include <array>
#include <clops/runtime/tuning.hpp>
#include <cstdint>
#include <cstdlib>

namespace {

using namespace clops;

void require(bool holds) {
  if (!holds) std::abort();
}

void read_program(const std::string& bytes) {
  const detail::CacheEntry entry{"a driver\nits options\na source"};
  require(entry.unpacked(entry.packed(bytes)) == bytes);

  // The bytes are written over a sound file, at the place that the first of them names.
  std::string file = entry.packed("a binary");
  if (!bytes.empty())
    file.replace(static_cast<u8>(bytes[0]) % file.size(), bytes.size() - 1, bytes.substr(1));
  const std::string binary = entry.unpacked(file);
  require(binary.empty() || binary == "a binary");
}

void read_tuning(const std::string& bytes) {
  const std::string lines = detail::text("%\n%", {detail::Answers::heading, bytes});
  const std::array<std::string, 2> ways{"a", "b"};
  require(detail::Answers(lines, "d").choose("p", ways) < ways.size());

  static const std::string path = detail::text("/proc/self/fd/%", {memfd_create("tuning", 0)});
  std::ofstream(path, std::ios::binary) << lines;
  Tuning tuning;
  try {
    tuning = Tuning::load(path);
  } catch (const Error&) {
    return;
  }
  std::ofstream(path, std::ios::binary) << tuning.str();
  require(Tuning::load(path) == tuning);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  read_program(bytes);
  read_tuning(bytes);
  return 0;
}
