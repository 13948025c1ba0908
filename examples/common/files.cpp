#include "files.hpp"

#include <cerrno>
#include <fstream>
#include <list>
#include <random>
#include <sstream>
#include <system_error>

namespace example {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, const std::string& doing, int code) {
  throw std::runtime_error(path.string() + ": cannot " + doing +
                           " it: " + std::generic_category().message(code));
}

/// A file that is written beside its target, and is removed unless it takes the target's place.
class Draft {
 public:
  Draft() = default;
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { fs::remove(part_, error_); }

  void write(const File& file) {
    target_ = fs::weakly_canonical(file.path, error_);
    if (error_) fail(file.path, "write", error_.value());
    const fs::file_status old = fs::status(target_, error_);
    if (fs::is_directory(old)) fail(file.path, "write", EISDIR);

    part_ = target_.parent_path() / (".clops-" + std::to_string(std::random_device{}()));
    std::ofstream stream(part_, std::ios::binary);
    stream.write(file.bytes.data(), std::ssize(file.bytes));
    stream.close();
    if (!stream) fail(file.path, "write", errno != 0 ? errno : EIO);
    if (fs::is_regular_file(old)) fs::permissions(part_, old.permissions(), error_);
  }

  void publish() {
    fs::rename(part_, target_, error_);
    if (error_) fail(target_, "write", error_.value());
  }

 private:
  fs::path target_, part_;
  std::error_code error_;
};

}  // namespace

std::string read_file(const fs::path& path) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) fail(path, "read", EISDIR);
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail(path, "read", errno);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

void write_files(std::span<const File> files) {
  std::list<Draft> drafts;
  for (const File& file : files) drafts.emplace_back().write(file);
  for (Draft& draft : drafts) draft.publish();
}

}  // namespace example
