// The text of a tuning file, as advice to the planner.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "../codegen/advice.hpp"
#include "folder.hpp"

namespace clops::detail {

/// After a heading, each line has a device, a problem and a way to do it, with tabs between.
class Answers : public Advice {
 public:
  static constexpr const char* heading = "clops tuning, format 1";
  static constexpr const char* file = "tuning-1.txt";  // its name in a cache

  Answers(std::string lines, std::string device)
      : lines_(std::move(lines)), device_(std::move(device)) {}

  /// Those in a cache, if it has any for the device.
  CLOPS_COLD static Ref<const Advice> kept_in(const Folder& folder, const std::string& device) {
    const std::string lines = folder.read(file);
    if (!lines.starts_with(text("%\n", {heading})) || lines.find(device) == std::string::npos)
      return {};
    return make_ref<Answers>(lines, device);
  }

  [[nodiscard]] CLOPS_COLD std::size_t choose(const std::string& problem,
                                              std::span<const std::string> ways) const override {
    const std::string key = text("\n%\t%\t", {device_, problem});
    const std::size_t found = lines_.find(key);
    if (found == std::string::npos) return 0;
    const std::string_view rest = std::string_view(lines_).substr(found + key.size());
    for (std::size_t i = 0; i < ways.size(); ++i) {
      if (ways[i] == rest.substr(0, rest.find('\n'))) return i;
    }
    return 0;
  }

 private:
  std::string lines_, device_;
};

}  // namespace clops::detail
