// Erosion and dilation: the least and the greatest of a neighbourhood.
#pragma once

#include <utility>

#include "fold.hpp"
#include "mask.hpp"

namespace clops {

/// A dilation if `Greatest`, else an erosion. Only a whole rectangle is `Separable`.
template <Element T, Layout L, bool Greatest, bool Separable>
struct Morphology : detail::Comparing<T> {
  static constexpr std::string_view name = Greatest ? "dilate" : "erode";
  static constexpr Kernel kernel = registry.at("window");
  static constexpr auto options =
      detail::fold_options<detail::Computed<T>, L, detail::Computed<T>, detail::Computed<T>>
          .flag(Greatest ? "GREATEST" : "LEAST")
          .flag("SEPARABLE", Separable);
};

namespace detail {

template <bool Greatest, class T, class L, class Q, class B>
auto extreme(const Expr<T, L, Q>& x, const Neighbourhood& taps, const B& border) {
  return compared(x, border, [&](NodePtr input, Computed<T> value) {
    using Masked = Morphology<T, L, Greatest, false>;
    using Whole = Morphology<T, L, Greatest, true>;
    if (!taps.fault.empty()) return failure(Whole::name, "%", {taps.fault});
    if (taps.window.mask) return folded<Masked, L, B>(std::move(input), value, {taps.window});
    return separated<Whole, Whole, Whole, L, B>(std::move(input), value, value, {taps.window});
  });
}

}  // namespace detail

/// The least element of each channel in a rectangle. NaN propagates.
template <class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto erode(const Expr<T, L, Q>& x, Size size, const B& border = {}) {
  return detail::extreme<false>(x, detail::Neighbourhood(size), border);
}

/// The same under a mask.
template <class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto erode(const Expr<T, L, Q>& x, const Mask& mask, const B& border = {}) {
  return detail::extreme<false>(x, detail::Neighbourhood(mask), border);
}

/// The greatest element of each channel in a rectangle. NaN propagates.
template <class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto dilate(const Expr<T, L, Q>& x, Size size, const B& border = {}) {
  return detail::extreme<true>(x, detail::Neighbourhood(size), border);
}

/// The same under a mask, which is not flipped.
template <class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto dilate(const Expr<T, L, Q>& x, const Mask& mask, const B& border = {}) {
  return detail::extreme<true>(x, detail::Neighbourhood(mask), border);
}

}  // namespace clops
