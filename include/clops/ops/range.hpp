// Evenly spaced numbers, which take no memory.
#pragma once

#include <cmath>

#include "arithmetic.hpp"

namespace clops {

template <Element T>
struct Position {
  static constexpr std::string_view name = "range";
  static constexpr Kernel kernel = registry.at("position");
  static constexpr auto options = Options<16>{}.type<T>("T");
};

namespace detail {

/// The position of each element of a shape, in storage order.
template <class T>
Expr<T> positions(const Shape& shape) {
  struct Counting : Rule {
    void emit(Lowering& kernel, const Item& item) const override {
      kernel.open_view(&stage_of<Position<T>>, Instance::Role::Load, item,
                       {kernel.frame, item, kernel.scope.lanes});
    }
  };
  auto node = make_ref<Node>(*leaf(dtype<T>, View::dense(shape), {}));
  node->name = "range";
  node->rule = make_ref<Counting>();
  return Expr<T>(std::move(node));
}

}  // namespace detail

/// The vector `start`, `start + step`, ..., short of `stop`.
template <Element T, class Number = std::conditional_t<Floating<T>, double, s64>>
[[nodiscard]] Expr<T> range(std::type_identity_t<Number> start, std::type_identity_t<Number> stop,
                            std::type_identity_t<Number> step = 1) {
  using namespace detail;
  static_assert(!std::is_same_v<T, bool>, "clops: there is no range of bools");
  const auto wide = [](Number number) { return static_cast<long double>(number); };
  const long double length = std::ceil((wide(stop) - wide(start)) / wide(step));
  if (step == 0 || !(length < max_elements) || !std::isfinite(wide(step)))
    return Expr<T>(failure("range", "the step is 0, or it does not reach the end in 2^56 steps"));
  const Shape shape{static_cast<s64>(std::max(length, 0.0L))};
  const auto spaced = [&]<class Count>(Count /*zero*/) {
    if constexpr (Floating<T>) {
      return Expr<T>((cast<f32>(positions<Count>(shape)) * step + start).node());
    } else {
      // The true values fit, so products that wrap come right again.
      const Expr<Count> steps = mul<Wrap>(positions<Count>(shape), static_cast<Count>(step));
      return cast<T>(add<Wrap>(steps, static_cast<Count>(start)));
    }
  };
  const bool narrow = length < 0x1p31L && (Floating<T> || (fits<s32>(start) && fits<s32>(stop)));
  return narrow ? spaced(s32{}) : spaced(s64{});
}

}  // namespace clops
