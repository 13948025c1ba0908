// The steps that work element by element.
#include <clops/ops/arithmetic.hpp>

#include "../common/image_files.hpp"
#include "step.hpp"

namespace example {
namespace {

enum class Operation { Add, Sub, Mul, Div, Max, Min, AbsDiff, SquaredDiff, Pow };

auto compute(Operation operation, const auto& a, const auto& b) {
  switch (operation) {
    using enum Operation;
    case Add: return a + b;
    case Sub: return a - b;
    case Mul: return a * b;
    case Div: return a / b;
    case Max: return clops::max(a, b);
    case Min: return clops::min(a, b);
    case AbsDiff: return clops::absolute_difference(a, b);
    case SquaredDiff: return clops::squared_difference(a, b);
    case Pow: break;
  }
  return clops::pow(a, b);
}

/// u16 with s16 gives s32, which the chain carries on as f32.
Lazy carried(const Pixels<clops::s32>& x) { return clops::cast<float>(x); }
Lazy carried(const Lazy& x) { return x; }

Step read_arithmetic(const Given& given, Operation operation) {
  if (given.has("--with") == given.has("--value")) given.refuse("give either --with or --value");
  const auto combine = [=](const auto& a, const auto& b) {
    return carried(compute(operation, a, b));
  };
  if (given.has("--with")) {
    return [=, path = given.text("--with")](const Lazy& x, Pipeline& pipeline) {
      return std::visit(combine, x, upload(pipeline.context, load(path)));
    };
  }
  using Number = std::variant<clops::s64, float>;
  const auto whole = number_in<clops::s64>(given.text("--value"));
  return step(combine, whole ? Number(*whole) : Number(given.number<float>("--value")));
}

template <Operation Which>
Recipe arithmetic(const char* name, const char* help) {
  return {name,
          help,
          {{"--with", "FILE", "An image; sides and channels of 1 broadcast"},
           {"--value", "V", "A number; one with a point or an exponent gives f32"}},
          [](const Given& given) { return read_arithmetic(given, Which); }};
}

Step read_cast(const Given& given) {
  const auto named = [&](const TypeFacts& type) { return given.text("--type") == type.name; };
  const Type type = std::find_if(types.begin(), types.end(), named)->type;
  return [=](const Lazy& x, Pipeline& /*pipeline*/) { return cast(x, type); };
}

}  // namespace

std::vector<Recipe> arithmetic_steps() {
  using enum Operation;
  return {
      arithmetic<Add>("add", "Add an image or a number"),
      arithmetic<Sub>("sub", "Subtract an image or a number"),
      arithmetic<Mul>("mul", "Multiply by an image or a number"),
      arithmetic<Div>("div", "Divide by an image or a number"),
      arithmetic<Max>("max", "The larger of the two"),
      arithmetic<Min>("min", "The smaller of the two"),
      arithmetic<AbsDiff>("abs-diff", "The size of the difference"),
      arithmetic<SquaredDiff>("squared-diff", "The square of the difference"),
      arithmetic<Pow>("pow", "Raise to a power"),
      {"cast",
       "Change the element type, rounding and saturating",
       {{"--type", "u8|u16|s16|f32", "The new type", Option::Required}},
       read_cast},
  };
}

}  // namespace example
