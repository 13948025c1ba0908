// What a command line asks for.
#pragma once

#include <clops/core/types.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace example {

/// How a photo becomes a classifier's input. The defaults are ImageNet's.
struct Preparation {
  double crop = 0.875;  ///< the share of the shorter side that is kept
  bool bicubic = false;
  std::vector<float> mean{0.485F, 0.456F, 0.406F}, deviation{0.229F, 0.224F, 0.225F};
};

struct Command {
  std::string model, device;
  std::map<std::string, std::string> inputs;  ///< the file of each input
  std::map<std::string, clops::s64> extents;  ///< the value of each symbol
  std::optional<std::string> output_dir, image, labels, trace;
  Preparation preparation;
  bool half = false, bench = false, profile = false;

  [[nodiscard]] bool times() const { return bench || profile || trace; }
};

/// Nothing if the command line asks for help, which this prints. Throws `UsageError`.
std::optional<Command> parse_command_line(int argc, const char* const* argv);

}  // namespace example
