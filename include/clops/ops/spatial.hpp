// What resize, filters and warps share: borders, limits, fixed point, and sampling of stored
// values.
#pragma once

#include <utility>

#include "convert.hpp"

namespace clops {

/// Extends an image of T beyond its edges.
template <Element T, Border B>
struct Extend {
  static constexpr std::string_view name = "border";
  static constexpr Kernel kernel = registry.at("border");
  static constexpr auto options = Options{}
                                      .type<T>("T")
                                      .flag("CONSTANT", std::is_same_v<B, Constant>)
                                      .flag("REFLECT", std::is_same_v<B, Reflect>);
};

namespace detail {

/// A side of an image, and its width times its channels, stay below this.
inline constexpr s64 max_side = s64{1} << 29;

/// Refuses a node whose image has a side that kernels cannot index.
CLOPS_OUTLINE inline void check_sides(Node& node) {
  const ImageAxes& axes = node.spatial->axes;
  const auto [width, height] = size_of(node.shape, axes);
  if (width < 0 || height < 0) return node.refuse("the size %x% is negative", {width, height});
  const s64 row = capped_product(width, std::max<s64>(node.shape.padded()[axes.c], 1));
  if (row >= max_side || height >= max_side) {
    node.refuse("the image % is too large: a row's elements, and the rows, must each be under 2^29",
                {node.shape});
  }
}

/// Refuses a node whose image has not just one channel.
inline bool refuses_channels(Node& node, const ImageAxes& axes) {
  const s64 channels = node.shape.padded()[axes.c];
  if (channels != 1) node.refuse("the image has % channels but it must have 1", {channels});
  return channels != 1;
}

/// Gives a sampler's node its output size, or refuses it.
inline void infer_sampled(Node& node, Size size) {
  const ImageAxes& axes = node.spatial->axes;
  const Shape input = node.shape;
  check_sides(node);
  node.shape[axes.w - max_rank] = size.width;
  node.shape[axes.h - max_rank] = size.height;
  check_sides(node);
  if (node.error.empty() && input.count() == 0 && node.shape.count() > 0) {
    node.refuse("the input % has no pixels to sample", {input});
  }
  refuses_rims(node);
}

/// A number as 32.32 fixed point and 32 more bits, as FIXED_TIMES in kernels/lanes.cl takes it.
struct Fixed {
  s64 value = 0;
  int rest = 0;
};

/// The element of T that a constant border stands for.
template <class T, class Q, Border B>
T border_element(const B& border, const Q& quantization) {
  if constexpr (!std::is_same_v<B, Constant>) {
    return T{};
  } else if constexpr (Quantized<Q>) {
    const double steps = std::isnan(border.value) ? 0 : border.value / quantization.scale;
    return nearest<T>(std::nearbyint(steps) + quantization.zero_point);
  } else {
    return nearest<T>(border.value);
  }
}

/// The value of that element.
template <class T, class Q, Border B>
Computed<ValueOf<T, Q>> border_value(const B& border, const Q& quantization) {
  const T element = border_element<T>(border, quantization);
  if constexpr (Quantized<Q>) {
    return static_cast<f32>(element - quantization.zero_point) * quantization.scale;
  } else {
    return element;
  }
}

/// A spatial operator on images of T, in the layout L, with the border B, which is `value` if it is
/// constant.
template <class Operation, class L, class B, class T, class... Arguments>
Ref<Operation> make_spatial(T value, Arguments&&... arguments) {
  auto operation = make_ref<Operation>(std::forward<Arguments>(arguments)...);
  operation->axes = L::axes;
  operation->border = &stage_of<Extend<T, B>>;
  if (std::is_same_v<B, Constant>) operation->border_value = value_argument(value);
  return operation;
}

/// A deduced return type makes the compiler check these at once, so they are its first errors.
template <class T, class L, class Q>
constexpr auto require_image() {
  static_assert(ImageLayout<L>, "clops: this operator needs an NHWC or NCHW image");
  static_assert(!std::is_same_v<Q, PerChannel>, "clops: PerChannel is for weights, not images");
  static_assert(!std::is_same_v<T, bool>, "clops: this operator needs numbers; cast the bools");
}

/// A sampler's policy: its result stays a float.
struct Unrounded {};

/// The type that a sampler of T gives.
template <class T, class Q, class Mode, class... Policies>
using Sampled = std::conditional_t<std::is_same_v<Mode, Bilinear> &&
                                       (Quantized<Q> || one_of<Unrounded, Policies...>),
                                   f32, Computed<T>>;

/// The options that every sampler has.
template <class T, class L, class Q, class Mode, class... Policies>
inline constexpr auto sampler_options = Options{}
                                            .type<Computed<T>>("T")
                                            .template type<Sampled<T, Q, Mode, Policies...>>("OUT")
                                            .flag(L::name)
                                            .flag("NEAREST", std::is_same_v<Mode, Nearest>)
                                            .flag("BILINEAR", std::is_same_v<Mode, Bilinear>)
                                            .flag("TRUNCATE", one_of<Truncate, Policies...>);

/// Samples `x` with `build<T, Extra...>(node, border element)`. Sampling is linear, so it reads
/// quantized elements, and bytes that were only cast to f32, as they are stored, and converts once.
template <class Mode, class T, class L, class Q, class B, class Build>
Expr<ValueOf<T, Q>, L> sampled(const Expr<T, L, Q>& x, const B& border, Build build) {
  using Result = Expr<ValueOf<T, Q>, L>;
  using C = Computed<T>;
  require_image<T, L, Q>();
  static_assert(!std::is_same_v<B, Undefined>, "clops: an Undefined border is for filters");
  static_assert(std::is_same_v<Mode, Nearest> || !one_of<T, u32, s32, s64>,
                "clops: interpolating 32- and 64-bit integers would lose bits; cast to f32 first");
  const auto element = static_cast<C>(border_element<T>(border, x.quantization()));
  if constexpr (std::is_same_v<T, f32> && std::is_same_v<Mode, Bilinear>) {
    const u8 byte = nearest<u8>(element);
    if (x.node()->stage == &stage_of<Convert<u8, f32>> && byte == element) {
      return Result(build.template operator()<u8, Unrounded>(x.node()->inputs[0], byte));
    }
  }
  const NodePtr node = build.template operator()<T>(converted<C, T>(x.node()), element);
  if constexpr (Quantized<Q>) {
    return Result(values<f32, Sampled<T, Q, Mode>>(node, x.quantization()));
  } else {
    return Result(node);
  }
}

}  // namespace detail
}  // namespace clops
