// What a step is. To add one, add a `Recipe` to a family's list; a new family is a file of its own.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "../common/download.hpp"
#include "given.hpp"
#include "lazy.hpp"

namespace example {

/// Where the steps run. One that needs an image in memory adds a pass, which will write it there.
struct Pipeline {
  clops::Context context;
  std::vector<std::function<void()>> passes{};
  std::function<Array()> table{};  ///< if set, reads the result once the passes have run
};

using Step = std::function<Lazy(const Lazy&, Pipeline&)>;

/// The step `apply(x, choices...)`, where x and each variant have become the type that they hold.
/// Every combination of them is compiled.
template <class Apply, class... Variants>
Step step(Apply apply, Variants... choices) {
  return [=](const Lazy& x, Pipeline& /*pipeline*/) {
    return std::visit([&](const auto&... held) -> Lazy { return apply(held...); }, x, choices...);
  };
}

struct Option {
  enum Need { Optional, Required };

  const char* name;
  std::string value;  ///< as the help shows it: empty for a flag, or choices between bars
  std::string help;
  Need need = Optional;
};

/// The option that `Given::window` reads.
inline Option window_option() { return {"--size", "K or WxH", "The window", Option::Required}; }

/// The options, and after them those that `Given::border` reads.
inline std::vector<Option> with_border(std::vector<Option> options,
                                       const std::string& usual = "replicate") {
  options.push_back({"--border", "replicate|reflect|constant", "Default: " + usual});
  options.push_back({"--value", "V", "The constant border's value. Default: 0"});
  return options;
}

struct Recipe {
  enum Result { Picture, Table };  ///< a step that gives a table comes last

  const char* name;
  const char* help;
  std::vector<Option> options;
  Step (*read)(const Given&);  ///< throws `UsageError`
  Result result = Picture;
};

std::vector<Recipe> resize_steps();
std::vector<Recipe> movement_steps();
std::vector<Recipe> spatial_steps();
std::vector<Recipe> morphology_steps();
std::vector<Recipe> feature_steps();
std::vector<Recipe> statistic_steps();
std::vector<Recipe> colour_steps();
std::vector<Recipe> arithmetic_steps();
std::vector<Recipe> function_steps();

}  // namespace example
