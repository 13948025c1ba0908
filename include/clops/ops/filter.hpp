// Linear filters: a correlation with any odd rectangle of weights.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "spatial.hpp"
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

/// The options that every filter has, for an input of T summed in Sum.
template <class T, class L, class Sum, class Out, std::size_t Capacity, class... Policies>
inline constexpr auto window_options =
    Options<Capacity>{}
        .template type<T>("T")
        .template type<Sum>("SUM")
        .template type<std::conditional_t<Floating<Sum>, f32, Out>>("OUT")
        .flag(L::name)
        .flag("TRUNCATE", one_of<Truncate, Policies...>);

}  // namespace detail

/// A filter whose weights and divisor, a `StaticWeights`, are options of its kernel.
template <Element T, ImageLayout L, Quantization Q, auto Taps, class... Policies>
struct Filter {
 private:
  using In = detail::Computed<detail::ValueOf<T, Q>>;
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
  static_assert(Taps.divisor > 0, "clops: a filter's divisor must be positive");
  static_assert(Floating<Sum> || rounded.high < 0x1p62,
                "clops: this filter's sum overflows 64 bits");

  /// Whether the sums of bytes never carry out of 16 bits when scaled to 256ths.
  static constexpr bool pairs = std::is_same_v<In, u8> && std::is_same_v<Out, u8> &&
                                result.fits<u8>() && Taps.divisor <= 256 &&
                                std::has_single_bit(static_cast<unsigned>(Taps.divisor));

  static constexpr std::string_view name = "filter";
  static constexpr Kernel kernel = registry.at("window");
  static constexpr auto options = with_weights(
      detail::window_options<In, L, Sum, Out, 192 + 12 * Taps.values.size(), Policies...>
          .set("TAPS_X", Taps.width)
          .set("TAPS_Y", Taps.height)
          .set("DIVISOR", Taps.divisor)
          .flag("SEPARABLE", separable)
          .flag("SATURATE", !result.fits<detail::Computed<Out>>()));
};

/// A filter whose weights come at run time, and whose sums are of type Sum.
template <Element T, ImageLayout L, Quantization Q, Element Sum, bool Separable, class... Policies>
struct TableFilter {
  static constexpr std::string_view name = "filter";
  static constexpr Kernel kernel = registry.at("window");
  static constexpr auto options =
      detail::window_options<detail::Computed<detail::ValueOf<T, Q>>, L, Sum,
                             detail::Filtered<T, Q, Policies...>, 160, Policies...>
          .flag("SEPARABLE", Separable)
          .flag("SATURATE");
};

namespace detail {

struct Window {
  int width = 1, height = 1;
  bool separable = false;
  bool pairs = false;
  Ref<const Storage> table{};  // the weights, unless they are options
  Argument divisor{};
};

class WindowOperation : public Spatial {
 public:
  WindowOperation(Window window, DType sum, bool leaves_rim)
      : window_(std::move(window)), sum_(sum), leaves_rim_(leaves_rim) {}

  void infer(Node& node) const override {
    check_sides(node);
    const s64 reach = s64{window_.width} * node.shape.padded()[axes.c];
    if (reach >= max_side) node.refuse("the window is too wide for %", {node.shape});
    if (!leaves_rim_ && !node.rim) return;
    node.rim = {node.rim.x + window_.width / 2, node.rim.y + window_.height / 2, axes};
    const auto [width, height] = size_of(node.shape, axes);
    // Nothing is valid, however far this is broadcast.
    if (2 * node.rim.x >= width || 2 * node.rim.y >= height) node.rim.x = max_side;
  }

  [[nodiscard]] bool by_pixel(const Node& /*node*/, bool /*gpu*/) const override { return false; }

  [[nodiscard]] Tile tile(const Workload& work, const Node& node) const override {
    if (!work.gpu) {
      // Long rows suit the prefetcher, while the pending sums of all the columns stay in cache.
      const int pending = slides() ? window_.height * work.channels * 16 * facts(sum_).size : 1;
      return {.columns = std::clamp(65536 / pending, 16, 512), .rows = 32, .fewest_rows = 8};
    }
    int lanes = lanes_of(std::max(work.widest, facts(node.inputs[0]->type).size));
    // Keep the pending sums within the registers.
    const int words = window_.height * work.channels *
                      (facts(sum_).size == 8 ? 4
                       : window_.pairs       ? 1
                                             : 2);
    while (slides() && lanes > 4 && lanes * words > 128) lanes /= 2;
    // Many rows side by side in a group share what a large window reads.
    if (!slides()) return {.lanes = lanes, .group = 256, .group_x = 16, .unroll = true};
    const bool small = window_.width <= 5 && window_.height <= 5;
    return {.lanes = lanes, .rows = small ? 4 : 16, .group = 128, .unroll = small};
  }

  void emit(Lowering& kernel, const Item& item) const override {
    const int lanes = kernel.tile.lanes;
    const s64 step = kernel.frame.step;
    const bool spans = kernel.target.gpu && slides() && step <= few_channels;
    Listing& listing = kernel.listing;
    const int input =
        kernel.bordered_input(item, lanes, spans || step % lanes == 0 || window_.width == 1);
    listing.open(item.node->stage, lanes, Instance::Role::Spatial, item.node->type);
    listing.link("IN", input);
    listing.constant("SLIDES", slides());
    listing.constant("SPAN", spans ? 2 * ceil_div(window_.width / 2 * step, lanes) + 1 : 0);
    listing.constant("PAIRS", spans && window_.pairs && lanes >= 8 ? lanes / 2 : 0);
    if (!window_.table) return;
    listing.extent({"TAPS_X", window_.width}, slides());
    listing.extent({"TAPS_Y", window_.height}, slides());
    listing.buffer("TABLE", window_.table);
    listing.argument(window_.divisor);
  }

 private:
  /// Whether each work-item can hold the sums of a window's rows.
  [[nodiscard]] bool slides() const {
    return window_.width <= 15 && window_.height <= 15 &&
           (window_.separable || window_.width * window_.height <= 81);
  }

  Window window_;
  DType sum_;
  bool leaves_rim_;
};

/// Filters `x` with the stage of Operator, whose sums are of type Sum.
template <class Operator, class Sum, class... Policies, class T, class L, class Q, class B>
auto windowed(const Expr<T, L, Q>& x, Window window, const B& border) {
  using In = Computed<ValueOf<T, Q>>;
  using Out = Filtered<T, Q, Policies...>;
  using Made = std::conditional_t<Floating<Sum>, f32, Out>;
  require_image<T, L, Q>();
  static_assert(((Element<Policies> || std::is_same_v<Policies, Truncate>)&&...),
                "clops: the policies of a filter are its result's type and Truncate");
  static_assert(!std::is_same_v<Out, bool>, "clops: a filter cannot give bools");
  static_assert(!Floating<Sum> || !one_of<T, u32, s32, s64>,
                "clops: float sums would lose bits of 32- and 64-bit integers; cast to f32 first");
  const In value = border_value<T>(border, x.quantization());
  const NodePtr node =
      spatial(stage_of<Operator>, dtype<Made>,
              make_spatial<WindowOperation, L, B>(value, std::move(window), dtype<Sum>,
                                                  std::is_same_v<B, Undefined>),
              {operand<In, L>(x)});
  using Rounding = std::conditional_t<one_of<Truncate, Policies...>, Truncate, void>;
  return Expr<Out, L>(converted<Computed<Out>, Made, Rounding>(node));
}

template <class Sum, bool Separable, class... Policies, class T, class L, class Q, class W, class B>
auto table_filter(const Expr<T, L, Q>& x, const Weights<W>& weights, const B& border) {
  const std::vector<Sum> values(weights.values.begin(), weights.values.end());
  Window window{.width = weights.width,
                .height = weights.height,
                .separable = Separable,
                .table = table(values.data(), values.size() * sizeof(Sum)),
                .divisor = {"DIVISOR", static_cast<Sum>(weights.divisor)}};
  return windowed<TableFilter<T, L, Q, Sum, Separable, Policies...>, Sum, Policies...>(
      x, std::move(window), border);
}

/// Why these weights make no filter, or nothing.
template <class W>
std::string weights_fault(const Weights<W>& weights) {
  const auto& [width, height, values, divisor] = weights;
  if (width < 1 || height < 1 || width % 2 == 0 || height % 2 == 0) {
    return text("the window is %x% but both sides must be odd", {width, height});
  }
  if (std::ssize(values) != s64{width} * height) {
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
  constexpr bool separable = Operator::options.contains("SEPARABLE");
  return detail::windowed<Operator, typename Operator::Sum, Policies...>(
      x, {Taps.width, Taps.height, separable, Operator::pairs}, border);
}

/// The same with run-time weights.
template <class... Policies, class T, class L, class Q, class W, Border B = Replicate>
[[nodiscard]] auto filter(const Expr<T, L, Q>& x, const Weights<W>& weights, const B& border = {}) {
  using namespace detail;
  using Out = Filtered<T, Q, Policies...>;
  const std::string fault = weights_fault(weights);
  if (!fault.empty()) return Expr<Out, L>(failure("filter", "%", {fault}));
  if constexpr (Floating<W> || Floating<ValueOf<T, Q>> || Floating<Out>) {
    return table_filter<f32, false, Policies...>(x, weights, border);
  } else {
    const SumRange range = with_rounding(sum_range<T>(weights.values), weights.divisor);
    if (range.high >= 0x1p62) return Expr<Out, L>(failure("filter", "its sum overflows 64 bits"));
    // The quick division of 32-bit sums is exact only for narrow results.
    return range.high < 0x1p30 && sizeof(Out) <= 2
               ? table_filter<s32, false, Policies...>(x, weights, border)
               : table_filter<s64, false, Policies...>(x, weights, border);
  }
}

}  // namespace clops
