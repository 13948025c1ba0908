// Conversions of type, quantization and layout. Assignment does them too, to its destination.
#pragma once

#include <initializer_list>
#include <span>
#include <utility>

#include "../runtime/plan.hpp"

namespace clops {

/// The values of `x` as To: rounded to nearest or `Truncate`d, and saturated or, between integer
/// types, `Wrap`ped. NaN becomes the integer 0.
template <Element To, class... Policies, class T, class L, class Q>
[[nodiscard]] Expr<To, L> cast(const Expr<T, L, Q>& x) {
  static_assert((detail::one_of<Policies, Truncate, Wrap> && ...),
                "clops: the policies of cast are Truncate and Wrap");
  static_assert(!detail::one_of<Wrap, Policies...> || !Floating<detail::ValueOf<T, Q>>,
                "clops: Wrap is for integers; a float always saturates");
  return Expr<To, L>(detail::values<To, T, Policies...>(x.node(), x.quantization()));
}

/// The real values of `x`, quantized to To. If `x` is quantized already, this requantizes it.
template <Element To, Quantized Scheme = Asymmetric, class T, class L, class Q>
[[nodiscard]] Expr<To, L, Scheme> quantize(const Expr<T, L, Q>& x, const Scheme& scheme) {
  detail::NodePtr node = x.node();
  if (node->error.empty()) {
    const std::string fault = detail::quantization_fault<To>(scheme, x.shape());
    node = fault.empty() ? detail::stored<To, T>(node, x.quantization(), scheme, x.shape())
                         : detail::failure("quantize", "%", {fault});
  }
  return Expr<To, L, Scheme>(std::move(node), scheme);
}

/// The real values of a quantized `x`.
template <class T, class L, class Q>
[[nodiscard]] Expr<f32, L> dequantize(const Expr<T, L, Q>& x) {
  static_assert(Quantized<Q>, "clops: dequantize needs a quantized operand; use cast<f32>");
  return cast<f32>(x);
}

/// A quantized `x` with another type, scale or zero point.
template <Element To, Quantized Scheme = Asymmetric, class T, class L, class Q>
[[nodiscard]] Expr<To, L, Scheme> requantize(const Expr<T, L, Q>& x, const Scheme& scheme) {
  static_assert(Quantized<Q>, "clops: requantize needs a quantized operand; use quantize");
  return quantize<To>(x, scheme);
}

/// The same images in the layout To.
template <ImageLayout To, class T, class L, class Q>
[[nodiscard]] Expr<T, To, Q> to_layout(const Expr<T, L, Q>& x) {
  static_assert(ImageLayout<L>, "clops: to_layout needs an NHWC or NCHW operand");
  static_assert(!std::is_same_v<Q, PerChannel>,
                "clops: dequantize PerChannel data before to_layout");
  return Expr<T, To, Q>(detail::laid_out<To, L>(x.node()), x.quantization());
}

/// A vector with an element for each channel, which lines up with C in NHWC and in NCHW.
template <class T, class Q>
[[nodiscard]] Expr<T, Channels, Q> per_channel(const Expr<T, Plain, Q>& vector) {
  detail::NodePtr node = vector.node();
  if (node->error.empty() && node->shape.rank() != 1) {
    node = detail::failure("per_channel", "it takes a vector, not %", {node->shape});
  }
  return Expr<T, Channels, Q>(std::move(node), vector.quantization());
}

/// The same, from numbers on the host.
[[nodiscard]] inline Expr<f32, Channels> per_channel(std::span<const f32> values) {
  return Expr<f32, Channels>(detail::leaf(detail::DType::F32, View::dense({std::ssize(values)}),
                                          detail::table(values.data(), values.size_bytes())));
}

[[nodiscard]] inline Expr<f32, Channels> per_channel(std::initializer_list<f32> values) {
  return per_channel(std::span(values.begin(), values.size()));
}

}  // namespace clops
