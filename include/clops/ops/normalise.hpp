// Softmax and the normalisations.
#pragma once

#include <utility>

#include "activation.hpp"
#include "reduce.hpp"
#include "reshape.hpp"

namespace clops {

/// The stage of a normalisation. `Form` is SOFTMAX, LOG_SOFTMAX, STANDARD or L2.
template <detail::Literal Form>
struct Normalise {
  static constexpr std::string_view name = "normalise";
  static constexpr Kernel kernel = registry.at("normalise");
  static constexpr auto options = Options<64>{}
                                      .type<f32>("T")
                                      .flag("SOFTMAX", Form.view() == "SOFTMAX")
                                      .flag("LOG_SOFTMAX", Form.view() == "LOG_SOFTMAX")
                                      .flag("STANDARD", Form.view() == "STANDARD");
};

namespace detail {

/// One kernel does it all, unless the sets are better split between work-groups.
template <Literal Form>
class Normalisation : public Driving {
 public:
  Normalisation(AxisSet axes, f32 epsilon) : axes_(axes), epsilon_(epsilon) {}

  void infer(Node& node) const override { refuses_rims(node); }

  NodePtr expand(Planner& planner, const Node& node) const override {
    if (node.shape.count() == 0) return node.inputs[0];
    const NodePtr x = streamable(planner, *node.inputs[0]);
    const Fusion input(*x, {});
    const Course course(input, axes_, true, planner.target.gpu);
    // A CPU that walks down a narrow column of many rows waits for each of them.
    const bool strays = !planner.target.gpu && !course.lengthwise && course.count > 64;
    if (strays || Teams(course, DType::F32, true, planner.target).best_split() > 1)
      return in_passes(planner, Expr<f32>(x)).node();
    const Stage& driver =
        exponential ? stage_of<Reduce<"GREATEST", f32>> : stage_of<Reduce<"SUM", f32>>;
    auto kernel = make_ref<ReductionKernel>(driver, axes_, &stage_of<Normalise<Form>>, epsilon_);
    return driven(node.name, std::move(kernel), DType::F32, node.shape, {x});
  }

 private:
  static constexpr bool exponential = Form.view().ends_with("SOFTMAX");

  Expr<f32> in_passes(Planner& planner, const Expr<f32>& x) const {
    const auto stored = [&](const Expr<f32>& few) { return Expr<f32>(planner.cut(*few.node())); };
    if constexpr (exponential) {
      const auto below = x - stored(extreme_of<false>(x, axes_));
      const auto total = fold_of<"SUM">(exp(below), axes_);
      return Form.view() == "SOFTMAX" ? exp(below) * stored(1 / total) : below - stored(log(total));
    } else if constexpr (Form.view() == "STANDARD") {
      const auto off = centred(x, axes_);
      return off * stored(1 / sqrt(mean_of(square(off), axes_) + epsilon_));
    } else {
      return x * stored(1 / max(sqrt(fold_of<"SUM">(square(x), axes_)), epsilon_));
    }
  }

  AxisSet axes_;
  f32 epsilon_;
};

/// For recipes.
template <Literal Form>
NodePtr normalised(const NodePtr& x, AxisSet axes, f32 epsilon) {
  if (!(epsilon >= 0)) fail("epsilon is %, but it cannot be under 0", {epsilon});
  return composite(Form.view().ends_with("SOFTMAX") ? "softmax" : "normalise",
                   make_ref<Normalisation<Form>>(axes, epsilon), {x});
}

/// The real expression that a recipe makes of the values of `x`.
template <class T, class L, class Q, class Build>
auto from_reals(std::string_view name, const Expr<T, L, Q>& x, Build build) {
  using Out = TypeOf<real_type<Expr<T, L, Q>>()>;
  return Expr<Out, L>(derived(name, std::move(build), operand<f32, L>(x)));
}

template <Literal Form>
auto normalised(std::string_view name, const Expression auto& x, const Axes& axes, f32 epsilon) {
  return from_reals(name, x, [=](const NodePtr& input) {
    return normalised<Form>(input, axes.in(input->shape), epsilon);
  });
}

/// A vector with an element for each channel of `x`, which are on a padded axis, lined up with it.
template <class L, class T, class PL, class Q>
Expr<f32, L> for_channels(std::string_view name, const char* role, const NodePtr& x, int axis,
                          const Expr<T, PL, Q>& vector) {
  static_assert(!ImageLayout<PL>, "clops: a normalisation takes vectors, a value for each channel");
  const auto lined = [=](const NodePtr& given, const NodePtr& whole) {
    const s64 channels = whole->shape.padded()[axis];
    if (given->shape != Shape{channels})
      fail("the % is % but % has % channels", {role, given->shape, whole->shape, channels});
    return reshaped(given, without(whole->shape, ~(1U << axis)));
  };
  return Expr<f32, L>(derived(name, lined, operand<f32, Plain>(vector), x));
}

/// The padded axis of the channels: in a plain layout, the last.
template <class L>
constexpr int channel_axis_of() {
  return std::is_same_v<L, NCHW> ? NCHW::axes.c : max_rank - 1;
}

/// `x scale + bias`, by channel.
template <class T, class L>
Expr<T, L> rescaled(std::string_view name, const Expr<T, L>& x, const Expression auto& scale,
                    const Expression auto& bias) {
  constexpr int axis = channel_axis_of<L>();
  return Expr<T, L>(linear(x, for_channels<L>(name, "scale", x.node(), axis, scale),
                           for_channels<L>(name, "bias", x.node(), axis, bias))
                        .node());
}

}  // namespace detail

inline constexpr f32 default_epsilon = 1e-5F;

/// `exp(x) / sum(exp(x))`
[[nodiscard]] auto softmax(const Expression auto& x, const Axes& axes = -1) {
  return detail::normalised<"SOFTMAX">("softmax", x, axes, 0);
}

/// `x - log(sum(exp(x)))`
[[nodiscard]] auto log_softmax(const Expression auto& x, const Axes& axes = -1) {
  return detail::normalised<"LOG_SOFTMAX">("log_softmax", x, axes, 0);
}

/// `x / max(sqrt(sum_of_squares(x)), epsilon)`
[[nodiscard]] auto l2_norm(const Expression auto& x, const Axes& axes = -1, f32 epsilon = 1e-12F) {
  return detail::normalised<"L2">("l2_norm", x, axes, epsilon);
}

/// `(x - mean(x)) / sqrt(variance(x) + epsilon)`
[[nodiscard]] auto layer_norm(const Expression auto& x, const Axes& axes = -1,
                              f32 epsilon = default_epsilon) {
  return detail::normalised<"STANDARD">("layer_norm", x, axes, epsilon);
}

/// The same, times `scale` and plus `bias`, which broadcast to the shape of `x`.
template <Expression E>
[[nodiscard]] auto layer_norm(const E& x, const Expression auto& scale, const Expression auto& bias,
                              const Axes& axes = -1, f32 epsilon = default_epsilon) {
  using namespace detail;
  using L = typename E::layout_type;
  const auto fitted = [&](const char* role, const auto& given) {
    static_assert(std::is_same_v<ResultLayout<E, std::decay_t<decltype(given)>>, L>,
                  "clops: a plain operand takes a plain scale and bias");
    const auto check = [=](const NodePtr& part, const NodePtr& whole) {
      for (int axis = 0; axis < max_rank; ++axis) {
        const s64 extent = part->shape.padded()[axis];
        if (extent != 1 && extent != whole->shape.padded()[axis])
          fail("the % is % but the input is %", {role, part->shape, whole->shape});
      }
      return spread(part, whole->shape);
    };
    return Expr<f32, L>(derived("layer_norm", check, operand<f32, L>(given), x.node()));
  };
  const auto plain = layer_norm(x, axes, epsilon);
  return decltype(plain)(linear(plain, fitted("scale", scale), fitted("bias", bias)).node());
}

/// `layer_norm` over the pixels of each channel of each image.
template <class T, class L, class Q>
[[nodiscard]] auto instance_norm(const Expr<T, L, Q>& x, f32 epsilon = default_epsilon) {
  return detail::normalised<"STANDARD">("instance_norm", x, detail::pixel_axes<L>(), epsilon);
}

/// The same, with a scale and a bias for each channel.
[[nodiscard]] auto instance_norm(const Expression auto& x, const Expression auto& scale,
                                 const Expression auto& bias, f32 epsilon = default_epsilon) {
  return detail::rescaled("instance_norm", instance_norm(x, epsilon), scale, bias);
}

/// `layer_norm` over the pixels of each group of consecutive channels of each image.
template <class T, class L, class Q>
[[nodiscard]] auto group_norm(const Expr<T, L, Q>& x, s64 groups, f32 epsilon = default_epsilon) {
  using namespace detail;
  static_assert(ImageLayout<L>, "clops: group_norm needs an NHWC or NCHW operand");
  return from_reals("group_norm", x, [=](const NodePtr& input) {
    const Shape& shape = input->shape;
    const s64 channels = shape.padded()[L::axes.c];
    if (groups < 1 || channels % groups != 0)
      fail("the % channels of % do not make % equal groups", {channels, shape, groups});
    const Shape split = spliced(shape, L::axes.c - 2, 1, {groups, channels / groups});
    const Axes within = std::is_same_v<L, NHWC> ? Axes{1, 2, 4} : Axes{2, 3, 4};
    return reshaped(normalised<"STANDARD">(reshaped(input, split), within.in(split), epsilon),
                    shape);
  });
}

/// The same, with a scale and a bias for each channel.
[[nodiscard]] auto group_norm(const Expression auto& x, s64 groups, const Expression auto& scale,
                              const Expression auto& bias, f32 epsilon = default_epsilon) {
  return detail::rescaled("group_norm", group_norm(x, groups, epsilon), scale, bias);
}

/// `(x - mean) scale / sqrt(variance + epsilon) + bias`, from vectors with a value for each
/// channel. In a plain layout, the channels are the last axis.
template <class T, class L, class Q>
[[nodiscard]] auto batch_norm(const Expr<T, L, Q>& x, const Expression auto& mean,
                              const Expression auto& variance, const Expression auto& scale,
                              const Expression auto& bias, f32 epsilon = default_epsilon) {
  using namespace detail;
  const auto lined = [&](const char* role, const auto& vector) {
    return for_channels<L>("batch_norm", role, x.node(), channel_axis_of<L>(), vector);
  };
  const auto gain = lined("scale", scale) * rsqrt(lined("variance", variance) + epsilon);
  return Expr<TypeOf<real_type<Expr<T, L, Q>>()>, L>(
      linear(cast<f32>(x) - lined("mean", mean), gain, lined("bias", bias)).node());
}

/// The weights and the bias of a layer that also does the `batch_norm` after it. The output
/// channels are axis 0 of `weights`. `weights_bias` is the layer's own: a vector, or a number.
template <class T, class L, class Q>
[[nodiscard]] auto fold_batch_norm(const Expr<T, L, Q>& weights, const Operand auto& weights_bias,
                                   const Expression auto& mean, const Expression auto& variance,
                                   const Expression auto& scale, const Expression auto& bias,
                                   f32 epsilon = default_epsilon) {
  using namespace detail;
  const int axis = max_rank - std::max(weights.node()->shape.rank(), 1);
  const auto lined = [&](const char* role, const auto& given) {
    if constexpr (Scalar<std::decay_t<decltype(given)>>) {
      return given;
    } else {
      return for_channels<Plain>("fold_batch_norm", role, weights.node(), axis, given);
    }
  };
  const auto gain = lined("scale", scale) * rsqrt(lined("variance", variance) + epsilon);
  const auto shift =
      linear(lined("layer's bias", weights_bias) - lined("mean", mean), gain, lined("bias", bias));
  const auto flat = [](const NodePtr& all) { return reshaped(all, {all->shape.count()}); };
  return std::pair(Expr<TypeOf<real_type<Expr<T, L, Q>>()>, L>((cast<f32>(weights) * gain).node()),
                   Expr<f32>(derived("fold_batch_norm", flat, shift.node())));
}

}  // namespace clops
