// The mean of a rectangle.
#pragma once

#include <array>
#include <utility>

#include "filter.hpp"

namespace clops {

/// The mean of a window of T, summed in Sum. If not `Divides`, its sum.
template <Element T, Layout L, Element Sum, Element Out, bool Divides, class... Policies>
struct Box : detail::Summing<T, Sum, Out> {
  static constexpr std::string_view name = "box";
  static constexpr Kernel kernel = registry.at("window");
  static constexpr auto options = detail::with_divisor<Divides>(
      detail::filter_options<T, L, Sum, Out, 160, Policies...>.flag("SEPARABLE").flag("SATURATE", detail::promote(detail::dtype<T>, detail::dtype<Out>) != detail::dtype<Out>));
};

namespace detail {

/// A box whose rows are summed in RowSum, and those in Sum.
template <class RowSum, class Sum, class... Policies, class T, class L, class Q, class B>
auto box_in(const Expr<T, L, Q>& x, const Window& window, const B& border) {
  using In = Computed<ValueOf<T, Q>>;
  using Out = Filtered<T, Q, Policies...>;
  using Whole = Box<In, L, Sum, Out, true, Policies...>;
  return filtered<Whole, Policies...>(x, border, [&](NodePtr input, In value) {
    return separated<Whole, Box<In, L, RowSum, RowSum, false>,
                     Box<RowSum, L, Sum, Out, true, Policies...>, L, B>(
        std::move(input), value,
        static_cast<RowSum>(static_cast<RowSum>(value) * static_cast<RowSum>(window.width)),
        {window, {}, divisor_of<Sum>(window.area())});
  });
}

}  // namespace detail

/// The mean of each channel over a rectangle. Its policies are those of `filter`.
template <class... Policies, class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto box(const Expr<T, L, Q>& x, Size size, const B& border = {}) {
  using namespace detail;
  using Out = Filtered<T, Q, Policies...>;
  const std::string fault = size_fault(size);
  if (!fault.empty()) return Expr<Out, L>(failure("box", "%", {fault}));
  const Window window = rectangle(size);
  if constexpr (Floating<ValueOf<T, Q>> || Floating<Out>) {
    return box_in<f32, f32, Policies...>(x, window, border);
  } else {
    // It holds the sum of any small window, or of a row with as many taps.
    using Narrow =
        std::conditional_t<sizeof(T) == 1, std::conditional_t<std::is_signed_v<T>, s16, u16>,
                           std::conditional_t<sizeof(T) == 2, s32, s64>>;
    const SumRange range =
        with_rounding(sum_range(std::array{window.height}, sum_range<T>(std::array{window.width})),
                      static_cast<double>(window.area()));
    if (range.high >= 0x1p62) return Expr<Out, L>(failure("box", "its sum overflows 64 bits"));
    if (window.is_small()) return box_in<Narrow, Narrow, Policies...>(x, window, border);
    if (!divides_quickly<Out>(range)) return box_in<s64, s64, Policies...>(x, window, border);
    return window.width <= Window::short_side * Window::short_side
               ? box_in<Narrow, s32, Policies...>(x, window, border)
               : box_in<s32, s32, Policies...>(x, window, border);
  }
}

}  // namespace clops
