// Measured choices of tiles, to use in place of the built-in ones, and the file that keeps them.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <utility>

#include "context.hpp"

namespace clops {

namespace detail {

/// The way to do each problem that has one.
struct Answers : Advice {
  std::map<std::string, std::string> ways;

  [[nodiscard]] std::size_t choose(const std::string& problem,
                                   std::span<const std::string> offered) const override {
    const auto known = ways.find(problem);
    if (known == ways.end()) return 0;
    const auto found = std::find(offered.begin(), offered.end(), known->second);
    return found == offered.end() ? 0 : static_cast<std::size_t>(found - offered.begin());
  }
};

}  // namespace detail

/// Made by `tune`. It affects only speed: an entry that no longer applies is ignored.
class Tuning {
 public:
  /// Reads a file that `save` wrote.
  static Tuning load(const std::filesystem::path& path) {
    std::ifstream file(path);
    if (!file) detail::fail("tuning: cannot read %", {path.string()});
    std::string line;
    const auto next = [&] {
      const bool more = bool(std::getline(file, line));
      line.erase(line.find_last_not_of(" \t\r") + 1);
      return more;
    };
    // An editor may have put a byte order mark before the heading.
    if (!next() || !line.ends_with(heading))
      detail::fail("tuning: % does not begin with \"%\"", {path.string(), heading});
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
            {number, path.string()});
      }
    }
    return tuning;
  }

  /// Writes a text file. If that fails, any old one stays as it was.
  void save(const std::filesystem::path& path) const {
    const std::filesystem::path draft = std::filesystem::path(path) += ".partial";
    std::ofstream file(draft);
    file << heading << '\n';
    for (const auto& [key, way] : ways_)
      file << key.first << '\t' << key.second << '\t' << way << '\n';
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
    auto answers = detail::make_ref<detail::Answers>();
    const std::string device = context.device_name();
    for (const auto& [key, way] : ways_) {
      if (key.first == device) answers->ways[key.second] = way;
    }
    context.engine_->follow(std::move(answers));
  }

  [[nodiscard]] std::size_t size() const { return ways_.size(); }
  friend bool operator==(const Tuning&, const Tuning&) = default;

 private:
  static constexpr std::string_view heading = "clops tuning, format 1";

  std::map<std::pair<std::string, std::string>, std::string> ways_;  // by device and problem
};

}  // namespace clops
