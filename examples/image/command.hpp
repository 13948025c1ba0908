// What a command line asks for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../common/image_files.hpp"
#include "step.hpp"

namespace example {

struct Command {
  std::string input, output;
  Format format{};
  std::string device;
  bool time = false;
  std::vector<Step> steps;
  std::string table;  ///< the name of the last step, if it gives a table
};

/// Nothing if the command line asks for help, which this prints. Throws `UsageError`.
std::optional<Command> parse_command_line(int argc, const char* const* argv);

}  // namespace example
