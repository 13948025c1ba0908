// Measured choices of tiles, to use in place of the built-in ones, and the file that keeps them.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <utility>

#include "context.hpp"

namespace clops {

/// Made by `tune`. It affects only speed: an entry that no longer applies is ignored.
class Tuning {
 public:
  /// Reads a file that `save` wrote.
  static Tuning load(const std::filesystem::path& path) {
    std::ifstream file(path);
    if (!file) detail::fail("tuning: cannot read %", {path.string()});
    return read(file, path.string());
  }

  /// Writes a text file. If that fails, any old one stays as it was.
  void save(const std::filesystem::path& path) const {
    const std::filesystem::path draft = std::filesystem::path(path) += ".partial";
    std::ofstream file(draft);
    file << str();
    file.close();
    std::error_code fault;
    if (file) std::filesystem::rename(draft, path, fault);
    if (file && !fault) return;
    std::filesystem::remove(draft, fault);
    detail::fail("tuning: cannot write %", {path.string()});
  }

  void set(const std::string& device, const std::string& problem, const std::string& way) {
    ways_[{device, problem}] = way;
  }

  /// Takes the entries of another, in place of any for the same problems.
  void merge(const Tuning& other) {
    for (const auto& [key, way] : other.ways_) ways_[key] = way;
  }

  /// From now on the context follows the entries for its device, and no others. Plans that are
  /// prepared already stay as they are.
  void apply(const Context& context) const {
    detail::engine_of(context)->follow(
        detail::make_ref<detail::Answers>(str(), context.device_name()));
  }

  /// Adds the entries to those in the context's cache, which it and every later context follow.
  /// Returns false if the cache is off or cannot be written: then only this context has them.
  bool keep(const Context& context) const {  // NOLINT(modernize-use-nodiscard)
    const detail::Folder& folder = detail::engine_of(context)->folder;
    std::istringstream kept(folder.read(detail::Answers::file));
    Tuning all;
    try {
      all = read(kept, detail::Answers::file);
    } catch (const Error&) {  // there are none yet, or they are damaged
    }
    all.merge(*this);
    all.apply(context);
    return folder.write(detail::Answers::file, all.str());
  }

  /// The text that `save` writes.
  [[nodiscard]] std::string str() const {
    std::string lines = detail::text("%\n", {heading});
    for (const auto& [key, way] : ways_)
      detail::append(lines, "%\t%\t%\n", {key.first, key.second, way});
    return lines;
  }

  [[nodiscard]] std::size_t size() const { return ways_.size(); }
  friend bool operator==(const Tuning&, const Tuning&) = default;

 private:
  static constexpr std::string_view heading = detail::Answers::heading;

  static Tuning read(std::istream& file, const std::string& name) {
    std::string line;
    const auto next = [&] {
      const bool more = bool(std::getline(file, line));
      line.erase(line.find_last_not_of(" \t\r") + 1);
      return more;
    };
    // An editor may have put a byte order mark before the heading.
    if (!next() || !line.ends_with(heading))
      detail::fail("tuning: % does not begin with \"%\"", {name, heading});
    Tuning tuning;
    for (int number = 2; next(); ++number) {
      const std::size_t first = line.find('\t');
      const std::size_t second = line.rfind('\t');
      if (first != second) {
        tuning.set(line.substr(0, first), line.substr(first + 1, second - first - 1),
                   line.substr(second + 1));
      } else if (!line.empty()) {
        detail::fail(
            "tuning: line % of % needs a device, a problem and a tiling, with tabs between",
            {number, name});
      }
    }
    return tuning;
  }

  std::map<std::pair<std::string, std::string>, std::string> ways_;  // by device and problem
};

}  // namespace clops
