// What a command line asks for.
#pragma once

#include <clops/core/policies.hpp>
#include <clops/ops/matrix.hpp>
#include <clops/ops/weights.hpp>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "files.hpp"

namespace image {

using Mode = std::variant<clops::Bilinear, clops::Nearest>;
using Border = std::variant<clops::Replicate, clops::Reflect, clops::Constant>;

struct Resize {
  std::optional<clops::s64> width, height;  ///< one may be absent, to keep the proportions
  Mode mode;
  bool align_corners = false;
};

struct Warp {
  std::variant<clops::Affine, clops::Perspective> matrix;
  std::optional<clops::Size> size;
  Mode mode;
  Border border;
};

struct Gaussian {
  int size = 0;
  double sigma = 0;
  Border border;
};

struct Filter {
  std::variant<clops::Weights<int>, clops::Weights<float>> weights;
  Border border;
};

struct Arithmetic {
  enum class Operation { Add, Sub, Mul, Div, Max, Min, SquaredDiff, Pow } operation{};
  std::variant<std::string, clops::s64, float> operand;  ///< a file's path, or a number
};

struct Cast {
  Type type{};
};

using Step = std::variant<Resize, Warp, Gaussian, Filter, Arithmetic, Cast>;

struct Command {
  std::string input, output;
  Format format{};
  std::string device;
  bool time = false;
  std::vector<Step> steps;
};

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Nothing if the command line asks for help, which this prints. Throws `UsageError`.
std::optional<Command> parse_command_line(int argc, const char* const* argv);

}  // namespace image
