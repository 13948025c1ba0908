// The steps that work element by element.
#include "chain.hpp"

namespace image {
namespace {

auto compute(Arithmetic::Operation operation, const auto& a, const auto& b) {
  switch (operation) {
    using enum Arithmetic::Operation;
    case Add: return a + b;
    case Sub: return a - b;
    case Mul: return a * b;
    case Div: return a / b;
    case Max: return clops::max(a, b);
    case Min: return clops::min(a, b);
    case SquaredDiff: return clops::squared_difference(a, b);
    case Pow: break;
  }
  return clops::pow(a, b);
}

/// u16 with s16 gives s32, which the chain carries on as f32.
Lazy carried(const Pixels<clops::s32>& x) { return clops::cast<float>(x); }
Lazy carried(const Lazy& x) { return x; }

}  // namespace

Lazy then(const Lazy& input, const Arithmetic& step, const clops::Context& context) {
  const auto combine = [&](const auto& a, const auto& b) {
    return carried(compute(step.operation, a, b));
  };
  const auto with_number = [&](auto number) {
    return std::visit([&](const auto& x) { return combine(x, number); }, input);
  };
  if (const auto* whole = std::get_if<clops::s64>(&step.operand)) return with_number(*whole);
  if (const auto* real = std::get_if<float>(&step.operand)) return with_number(*real);
  return std::visit(combine, input, upload(context, load(std::get<std::string>(step.operand))));
}

Lazy then(const Lazy& input, const Cast& step) {
  return with_type(step.type, [&]<class T>(T /*zero*/) {
    return std::visit([](const auto& x) { return clops::cast<T>(x); }, input);
  });
}

}  // namespace image
