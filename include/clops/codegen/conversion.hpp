// The stages that turn one type into another. Operators and assignments insert them as needed.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "../core/options.hpp"
#include "../core/policies.hpp"
#include "../core/quantization.hpp"
#include "node.hpp"

namespace clops {

template <Element From, Element To, class... Policies>
struct Convert {
  static constexpr std::string_view name{};
  static constexpr Kernel kernel = registry.at("convert");
  static constexpr auto options = Options{}
                                      .type<From>("T")
                                      .template type<To>("OUT")
                                      .flag("FROM_HALF", std::is_same_v<From, f16>)
                                      .flag("TO_HALF", std::is_same_v<To, f16>)
                                      .flag("TO_BOOL", std::is_same_v<To, bool>)
                                      .flag("TRUNCATE", detail::one_of<Truncate, Policies...>)
                                      .flag("WRAP", detail::one_of<Wrap, Policies...>);
};

/// `Rescaled`: its input is the result of a quantized product.
template <Element T, bool Rescaled = false>
struct Quantize {
  static constexpr std::string_view name{};
  static constexpr Kernel kernel = registry.at("quantize");
  static constexpr auto options =
      Options{}.type<T>("T").flag("QUANTIZE").flag("RESCALED", Rescaled);
};

/// `ToSteps`: its result goes on to `Requantize`.
template <Element T, bool ToSteps = false>
struct Dequantize : Quantize<T> {
  static constexpr auto options = Options{}.type<T>("T").flag("DEQUANTIZE").flag("STEPS", ToSteps);
};

template <Element T>
struct Requantize : Quantize<T> {
  static constexpr auto options = Options{}.type<T>("T").flag("STEPS");
};

template <Element T>
struct Fill {
  static constexpr std::string_view name = "fill";
  static constexpr Kernel kernel = registry.at("scalar");
  static constexpr auto options = Options{}.type<T>("T");
};

namespace detail {

/// The type of an operand's values: quantized operands are real.
template <class T, class Q>
using ValueOf = std::conditional_t<Quantized<Q>, f32, T>;

/// The type in which kernels compute with T. So the node of an f16 expression is f16 or f32.
template <class T>
using Computed = std::conditional_t<std::is_same_v<T, f16>, f32, T>;

/// The T nearest to `value`.
template <class T>
T nearest(double value) {
  if constexpr (Floating<T>) {
    return T(static_cast<float>(value));
  } else {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(value)) return T{};
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
    return static_cast<T>(std::nearbyint(std::max(value, static_cast<double>(Limits::min()))));
  }
}

template <class T>
Argument value_argument(T value) {
  using Passed = std::conditional_t<one_of<T, f32, s64>, T, int>;
  return {"VALUE", static_cast<Passed>(value)};
}

template <class T>
NodePtr scalar(T value) {
  return pointwise(stage_of<Fill<T>>, dtype<T>, {}, {}, value_argument(value));
}

/// A C++ number, in a type that holds it.
template <Scalar S>
auto widest(S value) {
  if constexpr (std::is_integral_v<S>) {
    const bool too_big = value > 0 && static_cast<std::uint64_t>(value) >> 63U != 0;
    return too_big ? std::numeric_limits<s64>::max() : static_cast<s64>(value);
  } else {
    return static_cast<f32>(value);
  }
}

/// The values of an expression of From, as To.
template <class To, class From, class... Policies>
NodePtr converted(NodePtr node) {
  if (node->type == dtype<To>) return node;
  if constexpr (std::is_same_v<From, f16>) {
    if (node->type == DType::F16) {
      node = pointwise(stage_of<Convert<f16, f32>>, DType::F32, std::move(node));
    }
    return converted<To, f32, Policies...>(std::move(node));
  } else if constexpr (std::is_same_v<To, f16>) {
    return pointwise(stage_of<Convert<f32, f16>>, DType::F16,
                     converted<f32, From>(std::move(node)));
  } else {
    return pointwise(stage_of<Convert<From, To, Policies...>>, dtype<To>, std::move(node));
  }
}

/// The scales of a tensor, in a shape that broadcasts against it.
template <Quantized Q>
NodePtr scales(const Q& quantization, const Shape& shape) {
  if constexpr (std::is_same_v<Q, PerChannel>) {
    Shape lined = Shape::from_padded(Shape{}.padded(), shape.rank());
    lined[quantization.axis] = std::ssize(quantization.scales);
    return leaf(DType::F32, View::dense(lined),
                table(quantization.scales.data(), quantization.scales.size() * sizeof(float)));
  } else {
    return scalar(quantization.scale);
  }
}

/// The values that a node of T stands for under `quantization`, as To.
template <class To, class T, class... Policies, class Q>
NodePtr values(NodePtr node, const Q& quantization) {
  if constexpr (Quantized<Q>) {
    if (!node->error.empty()) return node;
    NodePtr scale = scales(quantization, node->shape);
    node = pointwise(stage_of<Dequantize<T>>, DType::F32, std::move(node), std::move(scale),
                     {"ZERO_POINT", quantization.zero_point});
  }
  return converted<To, ValueOf<T, Q>, Policies...>(std::move(node));
}

/// The function of an elementwise node, if it is from that kernel file.
inline std::string_view function_in(std::string_view file, const Node& node) {
  if (node.kind != Node::Kind::Pointwise || node.stage->kernel.name != file) return {};
  std::string_view options = node.stage->options;
  return take_option(options).value;
}

/// Whether `real` is the result of a quantized product, or a relu of one.
inline bool is_rescaled(const Node& real) {
  const Node& inner = function_in("activation", real) == "relu" ? *real.inputs[0] : real;
  return function_in("arithmetic", inner) == "times" && inner.stage->name == "rescale";
}

/// If `real` only dequantizes, or adds, subtracts or compares values that do: the same divided by
/// `scale`, which then costs nothing. There is none unless it is sure to be under `bound`.
inline NodePtr in_steps(const Node& real, float scale, float bound) {
  constexpr int deepest = 8;
  if (real.kind != Node::Kind::Pointwise || real.type != DType::F32 || real.depth > deepest)
    return {};
  const std::string_view name = function_in("arithmetic", real);
  if (name == "plus" || name == "minus" || name == "maximum" || name == "minimum") {
    NodePtr a = in_steps(*real.inputs[0], scale, bound / 2);
    NodePtr b = a ? in_steps(*real.inputs[1], scale, bound / 2) : NodePtr{};
    return b ? pointwise(*real.stage, DType::F32, std::move(a), std::move(b)) : NodePtr{};
  }
  if (real.stage->kernel.name != "quantize" || real.inputs[1]->kind != Node::Kind::Pointwise)
    return {};
  const float ratio = std::bit_cast<float>(static_cast<int>(real.inputs[1]->argument.bits)) / scale;
  const float most_steps = facts(real.inputs[0]->type).size == 1 ? 0x1p8F : 0x1p15F;
  if (ratio * most_steps >= bound) return {};
  const DType from = real.inputs[0]->type;
  const Stage& stage = from == DType::U8   ? stage_of<Dequantize<u8, true>>
                       : from == DType::S8 ? stage_of<Dequantize<s8, true>>
                                           : *real.stage;
  return pointwise(stage, DType::F32, real.inputs[0], scalar(ratio), real.argument);
}

/// What a tensor of To, with the given shape and quantization, stores for a node of From.
template <class To, class From, class QTo, class QFrom>
NodePtr stored(NodePtr node, const QFrom& from, const QTo& to, const Shape& shape) {
  if constexpr (Quantized<QTo>) {
    if constexpr (std::is_same_v<To, From> && std::is_same_v<QTo, QFrom>) {
      if (from == to && node->shape == shape) return node;
    }
    const Argument zero_point{"ZERO_POINT", to.zero_point};
    node = values<f32, From>(std::move(node), from);
    if constexpr (!std::is_same_v<QTo, PerChannel>) {
      if (NodePtr steps = in_steps(*node, to.scale, 0x1p20F)) {
        return pointwise(stage_of<Requantize<To>>, dtype<To>, std::move(steps), {}, zero_point);
      }
    }
    const Stage& stage = is_rescaled(*node) ? stage_of<Quantize<To, true>> : stage_of<Quantize<To>>;
    return pointwise(stage, dtype<To>, std::move(node), scales(to, shape), zero_point);
  } else {
    return values<To, From>(std::move(node), from);
  }
}

}  // namespace detail
}  // namespace clops
