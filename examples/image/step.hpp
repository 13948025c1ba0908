// What a step is. To add one, add a `Recipe` to a family's list; a new family is a file of its own.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "given.hpp"
#include "lazy.hpp"

namespace image {

using Step = std::function<Lazy(const Lazy&, const clops::Context&)>;

/// The step `apply(x, choices...)`, where x and each variant have become the type that they hold.
/// Every combination of them is compiled.
template <class Apply, class... Variants>
Step step(Apply apply, Variants... choices) {
  return [=](const Lazy& x, const clops::Context& /*context*/) {
    return std::visit([&](const auto&... held) -> Lazy { return apply(held...); }, x, choices...);
  };
}

struct Option {
  enum Need { Optional, Required };

  const char* name;
  const char*
      value;  ///< as the help shows it; empty for a flag; words between bars are the choices
  const char* help;
  Need need = Optional;
};

struct Recipe {
  const char* name;
  const char* help;
  std::vector<Option> options;
  Step (*read)(const Given&);  ///< throws `UsageError`
};

std::vector<Recipe> resize_steps();
std::vector<Recipe> spatial_steps();
std::vector<Recipe> arithmetic_steps();

}  // namespace image
