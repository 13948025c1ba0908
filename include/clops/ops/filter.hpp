// Linear filters: a correlation with any odd rectangle of weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "fold.hpp"
#include "weights.hpp"

namespace clops {

namespace detail {

/// The first element type among the policies, or Default.
template <class Default, class... Policies>
struct OutputOf {
  using type = Default;
};
template <class Default, class First, class... Rest>
struct OutputOf<Default, First, Rest...> {
  using type = std::conditional_t<Element<First>, First, typename OutputOf<Default, Rest...>::type>;
};

/// The element type of a filter's result.
template <class T, class Q, class... Policies>
using Filtered = typename OutputOf<ValueOf<T, Q>, Policies...>::type;

/// The types of a filter that sums T in Sum for a result of Out. Float sums are converted after it.
template <class T, class Sum, class Out>
struct Summing {
  using In = T;
  using Lane = Sum;
  using Made = std::conditional_t<Floating<Sum>, f32, Out>;
};

/// The options that every filter has.
template <class T, class L, class Sum, class Out, std::size_t Capacity, class... Policies>
inline constexpr auto filter_options =
    fold_options<T, L, Sum, typename Summing<T, Sum, Out>::Made, Capacity>.flag(
        "TRUNCATE", one_of<Truncate, Policies...>);

/// The options of a filter that `Divides` by a number given at run time, or else by 1.
template <bool Divides, class Set>
constexpr Set with_divisor(const Set& options) {
  return Divides ? options : options.set("DIVISOR", 1);
}

/// How the weights of a `TableFilter` are listed.
enum class Listed {
  Rows,       ///< row by row
  Factors,    ///< a row and then a column
  FirstPass,  ///< one row, whose sum is not divided
};

}  // namespace detail

/// A filter whose weights and divisor, a `StaticWeights`, are options of its kernel.
template <Element T, ImageLayout L, Quantization Q, auto Taps, class... Policies>
struct Filter {
  using In = detail::Computed<detail::ValueOf<T, Q>>;

 private:
  using Out = detail::Filtered<T, Q, Policies...>;
  static constexpr auto factors = detail::factored(Taps);
  static constexpr bool separable = factors != decltype(factors){};
  static constexpr detail::SumRange range = detail::sum_range<In>(Taps.values);
  static constexpr detail::SumRange rounded = detail::with_rounding(range, Taps.divisor);
  static constexpr detail::SumRange result{range.low / Taps.divisor, range.high / Taps.divisor};

  static constexpr detail::DType narrowest_sum() {
    using enum detail::DType;
    if (Floating<In> || Floating<Out>) return F32;
    if (rounded.fits<u16>()) return U16;
    return rounded.fits<s16>() ? S16 : rounded.fits<s32>() ? S32 : S64;
  }

  static constexpr auto with_weights(auto set) {
    return separable ? set.set("WEIGHTS", factors) : set.set("WEIGHTS", Taps.values);
  }

 public:
  using Sum = detail::TypeOf<narrowest_sum()>;
  using Lane = Sum;
  using Made = typename detail::Summing<In, Sum, Out>::Made;
  static_assert(Taps.divisor > 0, "clops: a filter's divisor must be positive");
  static_assert(Floating<Sum> || rounded.high < 0x1p62,
                "clops: this filter's sum overflows 64 bits");

  static constexpr std::string_view name = "filter";
  static constexpr Kernel kernel = registry.at("window");
  static constexpr auto options = with_weights(
      detail::filter_options<In, L, Sum, Out, 192 + 12 * Taps.values.size(), Policies...>
          .set("DIVISOR", Taps.divisor)
          .flag("SEPARABLE", separable)
          .flag("SATURATE", !result.fits<detail::Computed<Out>>()));
};

/// A filter of T whose weights come at run time, and whose sums are of type Sum.
template <Element T, Layout L, Element Sum, Element Out, detail::Listed As, class... Policies>
struct TableFilter : detail::Summing<T, Sum, Out> {
  static constexpr std::string_view name = "filter";
  static constexpr Kernel kernel = registry.at("window");
  static constexpr auto options = detail::with_divisor<As != detail::Listed::FirstPass>(
      detail::filter_options<T, L, Sum, Out, 160, Policies...>
          .flag("SEPARABLE", As == detail::Listed::Factors)
          .flag("SATURATE"));
};

namespace detail {

/// `build(node, border value)` on the values of `x`, as a filter's result. It gives what Operator
/// makes.
template <class Operator, class... Policies, class T, class L, class Q, class B, class Build>
auto filtered(const Expr<T, L, Q>& x, const B& border, Build build) {
  using Out = Filtered<T, Q, Policies...>;
  require_image<T, L, Q>();
  static_assert(((Element<Policies> || std::is_same_v<Policies, Truncate>)&&...),
                "clops: the policies of a filter are its result's type and Truncate");
  static_assert(!std::is_same_v<Out, bool>, "clops: a filter cannot give bools");
  static_assert(!Floating<typename Operator::Lane> || !one_of<T, u32, s32, s64>,
                "clops: float sums would lose bits of 32- and 64-bit integers; cast to f32 first");
  NodePtr node =
      build(operand<typename Operator::In, L>(x), border_value<T>(border, x.quantization()));
  using Rounding = std::conditional_t<one_of<Truncate, Policies...>, Truncate, void>;
  return Expr<Out, L>(converted<Computed<Out>, typename Operator::Made, Rounding>(std::move(node)));
}

template <class Sum, class Number>
Argument divisor_of(Number divisor) {
  return {"DIVISOR", static_cast<std::conditional_t<sizeof(Sum) == 2, int, Sum>>(divisor)};
}

/// Whether 32-bit sums serve. Their quick division is exact only for narrow results.
template <class Out>
constexpr bool divides_quickly(SumRange range) {
  return range.high < 0x1p30 && sizeof(Out) <= 2;
}

/// Filters by run-time weights, which are `Listed::Rows` or `Listed::Factors`, in sums of Sum.
template <class Sum, Listed As, class... Policies, class T, class L, class Q, class W, class B>
auto table_filter_in(const Expr<T, L, Q>& x, const Weights<W>& weights, const B& border) {
  using In = Computed<ValueOf<T, Q>>;
  using Out = Filtered<T, Q, Policies...>;
  using Whole = TableFilter<In, L, Sum, Out, As, Policies...>;
  const std::vector<Sum> values(weights.values.begin(), weights.values.end());
  const Fold fold{{weights.width, weights.height},
                  table(values.data(), values.size() * sizeof(Sum)),
                  divisor_of<Sum>(weights.divisor)};
  return filtered<Whole, Policies...>(x, border, [&](NodePtr input, In value) {
    if constexpr (As == Listed::Rows) {
      return folded<Whole, L, B>(std::move(input), value, fold);
    } else {
      const Sum gain = std::accumulate(values.begin(), values.begin() + weights.width, Sum{});
      return separated<Whole, TableFilter<In, L, Sum, Sum, Listed::FirstPass>,
                       TableFilter<Sum, L, Sum, Out, Listed::Rows, Policies...>, L, B>(
          std::move(input), value, static_cast<Sum>(value) * gain, fold);
    }
  });
}

/// The same, in the narrowest sums that cannot overflow.
template <Listed As, class... Policies, class T, class L, class Q, class W, class B>
auto table_filter(const Expr<T, L, Q>& x, const Weights<W>& weights, const B& border) {
  using Out = Filtered<T, Q, Policies...>;
  if constexpr (Floating<W> || Floating<ValueOf<T, Q>> || Floating<Out>) {
    return table_filter_in<f32, As, Policies...>(x, weights, border);
  } else {
    const std::span<const int> all = weights.values;
    const auto row = As == Listed::Rows ? all : all.first(static_cast<std::size_t>(weights.width));
    SumRange range = with_rounding(sum_range<T>(row), weights.divisor);
    if (As == Listed::Factors) {
      const SumRange whole = sum_range(all.subspan(row.size()), sum_range<T>(row));
      range.high = std::max(range.high, with_rounding(whole, weights.divisor).high);
    }
    if (range.high >= 0x1p62) return Expr<Out, L>(failure("filter", "its sum overflows 64 bits"));
    return divides_quickly<Out>(range) ? table_filter_in<s32, As, Policies...>(x, weights, border)
                                       : table_filter_in<s64, As, Policies...>(x, weights, border);
  }
}

/// Why these weights make no filter, or nothing.
template <class W>
std::string weights_fault(const Weights<W>& weights, Listed as) {
  const auto& [width, height, values, divisor] = weights;
  if (width < 1 || height < 1 || width % 2 == 0 || height % 2 == 0) {
    return text("the window is %x% but both sides must be odd", {width, height});
  }
  if (as == Listed::Rows && std::ssize(values) != s64{width} * height) {
    return text("a window of %x% needs % weights, not %",
                {width, height, s64{width} * height, values.size()});
  }
  if (!(divisor > 0) || !std::isnormal(static_cast<float>(divisor))) {
    return text("the divisor is % but it must be positive", {divisor});
  }
  return {};
}

}  // namespace detail

/// Correlates each channel with compile-time weights: `filter<StaticWeights<3, 1>{{-1, 0, 1}},
/// s16>(x)`. The policies are an element type for the result, and `Truncate`.
template <StaticWeights Taps, class... Policies, class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto filter(const Expr<T, L, Q>& x, const B& border = {}) {
  detail::require_image<T, L, Q>();
  using Operator = Filter<T, L, Q, Taps, Policies...>;
  return detail::filtered<Operator, Policies...>(x, border, [](detail::NodePtr input, auto value) {
    return detail::folded<Operator, L, B>(std::move(input), value, {{Taps.width, Taps.height}});
  });
}

/// The same with run-time weights.
template <class... Policies, class T, class L, class Q, class W, Border B = Replicate>
[[nodiscard]] auto filter(const Expr<T, L, Q>& x, const Weights<W>& weights, const B& border = {}) {
  using namespace detail;
  using Out = Filtered<T, Q, Policies...>;
  const std::string fault = weights_fault(weights, Listed::Rows);
  if (!fault.empty()) return Expr<Out, L>(failure("filter", "%", {fault}));
  return table_filter<Listed::Rows, Policies...>(x, weights, border);
}

/// The filter whose weights are the products of a `row` and a `column`, of ints or of floats. It
/// rounds once, and costs the sum of their lengths.
template <class... Policies, class T, class L, class Q, class W, Border B = Replicate>
[[nodiscard]] auto separable_filter(const Expr<T, L, Q>& x, const std::vector<W>& row,
                                    const std::vector<W>& column, std::type_identity_t<W> divisor,
                                    const B& border = {}) {
  using namespace detail;
  using Out = Filtered<T, Q, Policies...>;
  Weights<W> factors{static_cast<int>(row.size()), static_cast<int>(column.size()), row, divisor};
  factors.values.insert(factors.values.end(), column.begin(), column.end());
  const std::string fault = weights_fault(factors, Listed::Factors);
  if (!fault.empty()) return Expr<Out, L>(failure("separable_filter", "%", {fault}));
  return table_filter<Listed::Factors, Policies...>(x, factors, border);
}

/// The same, with a divisor of 1.
template <class... Policies, class T, class L, class Q, class W, Border B = Replicate>
[[nodiscard]] auto separable_filter(const Expr<T, L, Q>& x, const std::vector<W>& row,
                                    const std::vector<W>& column, const B& border = {}) {
  return separable_filter<Policies...>(x, row, column, 1, border);
}

/// Both, for braced lists. Any real weights are f32.
template <class... Policies, class T, class L, class Q, class W>
[[nodiscard]] auto separable_filter(const Expr<T, L, Q>& x, std::initializer_list<W> row,
                                    std::initializer_list<W> column, const auto&... rest) {
  using Weight = std::conditional_t<std::is_floating_point_v<W>, f32, W>;
  const auto listed = [](std::initializer_list<W> given) {
    std::vector<Weight> weights;
    for (const W weight : given) weights.push_back(static_cast<Weight>(weight));
    return weights;
  };
  return separable_filter<Policies...>(x, listed(row), listed(column), rest...);
}

}  // namespace clops
