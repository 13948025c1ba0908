// The convolution layers of neural networks.
#pragma once

#include <numeric>
#include <vector>

#include "depthwise.hpp"
#include "factors.hpp"

namespace clops {

struct Convolution {
  Size stride{1, 1}, dilation{1, 1};
  Padding padding{};
  s64 groups = 1;  ///< each has its own share of the input's channels, and of the output's
};

namespace detail {

/// `{N, H, W, C}` as `{groups, N, H, W, C / groups}`.
inline NodePtr split_channels(const NodePtr& x, s64 groups) {
  if (groups == 1) return x;
  return reordered(reshaped(x, spliced(x->shape, 3, 1, {groups, x->shape[3] / groups})),
                   std::array{3, 0, 1, 2, 4});
}

/// The other way.
inline NodePtr joined_channels(const NodePtr& x) {
  const Shape& shape = shape_of(x);
  if (shape.rank() == 4) return x;
  return reshaped(reordered(x, std::array{1, 2, 3, 0, 4}),
                  {shape[1], shape[2], shape[3], shape[0] * shape[4]});
}

/// `{O, KH, KW, C}` as `{groups, O / groups, KH, KW, C}`.
inline NodePtr split_filters(const NodePtr& weights, s64 groups) {
  if (groups == 1) return weights;
  return reshaped(weights, spliced(weights->shape, 0, 1, {groups, weights->shape[0] / groups}));
}

/// For recipes. `inputs` is the channels that the weights take.
inline void check_groups(const Shape& x, s64 channels, const Shape& weights, const char* order,
                         s64 inputs, s64 groups) {
  if (groups < 1 || weights[0] % groups != 0)
    fail("% groups do not divide axis 0 of the weights %", {groups, weights});
  if (inputs != channels) {
    fail("the input % has % channels, but the weights % take %: they are %, and groups is %",
         {x, channels, weights, inputs, order, groups});
  }
}

/// For recipes: the size that `find` gives, or its fault with the operands' shapes.
Size fitted(const Node& input, const Node& weights, const auto& find) {
  try {
    return find();
  } catch (const Error& error) {
    fail("the weights % do not fit the input %: %", {weights.shape, input.shape, error.what()});
  }
}

/// For recipes: the size of a transposed convolution.
inline Size scattered_size(const Sliding& sliding, Size input, Size extra) {
  sliding.check();
  const auto last = [](s64 extent, s64 stride) {
    return capped_product(std::max<s64>(extent - 1, 0), stride);
  };
  const Size reached{last(input.width, sliding.stride.width) + sliding.span().width,
                     last(input.height, sliding.stride.height) + sliding.span().height};
  const Size size = with_margins(with_margins(reached, {0, 0, extra.width, extra.height}, 1),
                                 sliding.padding, -1);
  if (std::max(size.width, size.height) >= max_side)
    fail("the result is %x%, but each side must be under 2^29", {size.width, size.height});
  return size;
}

/// A transposed convolution of `{..., N, H, W, C}` with `{..., O, KH, KW, C}`. The outputs that lie
/// alike between the strides meet the same taps, so each such phase is a plain convolution.
class Scattering : public Contraction {
 public:
  using Contraction::Contraction;

  NodePtr expand(Planner& /*planner*/, const Node& /*node*/) const override { return {}; }

  bool assemble(Planner& planner, const Item& item, const Job& job) const override {
    const Node& node = *item.node;
    const auto& [window, stride, dilation, padding, ceil] = windows->sliding;
    const auto [width, height] = windows->positions;
    const Size phases{std::min(stride.width, width), std::min(stride.height, height)};
    std::vector<Part> parts;
    for (s64 top = 0; top < phases.height; ++top) {
      for (s64 left = 0; left < phases.width; ++left) {
        const Phase y(top, height, window.height, stride.height, dilation.height, padding.top);
        const Phase x(left, width, window.width, stride.width, dilation.width, padding.left);
        const NodePtr taps =
            along(along(node.inputs[1], 3, y.last, y.taps, -y.step), 4, x.last, x.taps, -x.step);
        const Sliding sliding{
            {x.taps, y.taps}, {1, 1}, {x.dilation, y.dilation}, {x.margin, y.margin}};
        const NodePtr values =
            contracted(factors, node.inputs[0], taps, Windows{sliding, {x.outputs, y.outputs}},
                       phases.width * phases.height);
        parts.push_back(
            {{values->shape, {0, 0, 0, top, left, 0}, {1, 1, 1, stride.height, stride.width, 1}},
             values});
      }
    }
    return write_parts(planner, item, job, parts);
  }

 private:
  /// One axis of a phase. Its taps go down from the `last` in steps.
  struct Phase {
    Phase(s64 first, s64 extent, s64 window, s64 stride, s64 spacing, s64 padding)
        : outputs(ceil_div(extent - first, stride)),
          step(stride / std::gcd(stride, spacing)),
          dilation(spacing * step / stride) {
      for (s64 tap = 0; tap < window; ++tap) {
        if ((tap * spacing - first - padding) % stride != 0) continue;
        last = tap, ++taps;
        margin = (tap * spacing - first - padding) / stride;
      }
    }

    s64 outputs, step, dilation, last = 0, taps = 0, margin = 0;
  };
};

template <class X, class W>
constexpr auto require_layer() {
  static_assert(ImageLayout<typename X::layout_type> && ImageLayout<typename W::layout_type>,
                "clops: a convolution needs its input and its weights in NHWC or NCHW");
}

/// For recipes: an input in the layout L, and weights in WL.
template <class L, class WL>
NodePtr convolution_sums(const Factors& factors, const NodePtr& input, const NodePtr& given,
                         const Convolution& how) {
  const NodePtr filters = laid_out<NHWC, WL>(given);
  const Shape& shape = filters->shape;
  check_groups(
      input->shape, input->shape.padded()[L::axes.c], given->shape,
      std::is_same_v<WL, NHWC> ? "NHWC, {O, KH, KW, C / groups}" : "NCHW, {O, C / groups, KH, KW}",
      capped_product(shape[3], std::max<s64>(how.groups, 0)), how.groups);
  const Sliding sliding{{shape[2], shape[1]}, how.stride, how.dilation, how.padding};
  const Size positions =
      fitted(*input, *given, [&] { return sliding.positions(size_of(input->shape, L::axes)); });
  factors.check_depth(around(shape, 2)[2]);
  if (shape[3] == 1 && how.groups > 1)
    return depthwise(input, factors.a_zero, filters, factors.b_zero, L::axes, sliding);
  const NodePtr sums = contracted(factors, split_channels(laid_out<NHWC, L>(input), how.groups),
                                  split_filters(filters, how.groups), Windows{sliding, positions});
  return laid_out<L, NHWC>(joined_channels(sums));
}

template <class X, class W, class... Bias>
auto convolved(const X& x, const W& weights, const Convolution& how, const Bias&... bias) {
  require_layer<X, W>();
  using L = typename X::layout_type;
  const auto build = [=](const Factors& factors, const NodePtr& input, const NodePtr& given) {
    return convolution_sums<L, typename W::layout_type>(factors, input, given, how);
  };
  return multiplied<L>("convolve", x, weights, 0, build, bias...);
}

/// The same for a transposed convolution.
template <class L, class WL>
NodePtr scattered_sums(const Factors& factors, const NodePtr& input, const NodePtr& given,
                       const Convolution& how, Size extra) {
  const NodePtr filters = laid_out<NHWC, WL>(given);
  const Shape& shape = filters->shape;
  check_groups(
      input->shape, input->shape.padded()[L::axes.c], given->shape,
      std::is_same_v<WL, NHWC> ? "NHWC, {C, KH, KW, O / groups}" : "NCHW, {C, O / groups, KH, KW}",
      shape[0], how.groups);
  const Sliding sliding{{shape[2], shape[1]}, how.stride, how.dilation, how.padding};
  const Size positions = fitted(*input, *given, [&] {
    return scattered_size(sliding, size_of(input->shape, L::axes), extra);
  });
  factors.check_depth(shape[0] / how.groups * shape[1] * shape[2]);
  const NodePtr grouped = split_filters(filters, how.groups);
  const NodePtr sums =
      composite("convolve", make_ref<Scattering>(factors, Windows{sliding, positions}, 1),
                {split_channels(laid_out<NHWC, L>(input), how.groups),
                 permuted(grouped, {0, 1, 5, 3, 4, 2}, grouped->shape.rank())});
  return laid_out<L, NHWC>(joined_channels(sums));
}

template <class X, class W, class... Bias>
auto scattered(const X& x, const W& weights, const Convolution& how, Size extra,
               const Bias&... bias) {
  require_layer<X, W>();
  using L = typename X::layout_type;
  using WL = typename W::layout_type;
  const auto build = [=](const Factors& factors, const NodePtr& input, const NodePtr& given) {
    return scattered_sums<L, WL>(factors, input, given, how, extra);
  };
  return multiplied<L>("convolve_transposed", x, weights, WL::axes.c - max_rank, build, bias...);
}

}  // namespace detail

/// Each output channel is a correlation with one filter. The weights are a batch of O filters, in
/// either layout, with the channels of one group: `{O, KH, KW, C / groups}` in NHWC.
template <Expression X, Expression W>
[[nodiscard]] auto convolve(const X& x, const W& weights, const Convolution& how = {}) {
  return detail::convolved(x, weights, how);
}

/// The same, with a bias `{O}`.
template <Expression X, Expression W, Expression Bias>
[[nodiscard]] auto convolve(const X& x, const W& weights, const Bias& bias,
                            const Convolution& how = {}) {
  return detail::convolved(x, weights, how, bias);
}

/// ONNX's ConvTranspose: each input adds a filter to the output, which then loses its padding and
/// gains `output_padding` on its far sides. The weights are `{C, KH, KW, O / groups}` in NHWC.
template <Expression X, Expression W>
[[nodiscard]] auto convolve_transposed(const X& x, const W& weights, const Convolution& how = {},
                                       Size output_padding = {}) {
  return detail::scattered(x, weights, how, output_padding);
}

template <Expression X, Expression W, Expression Bias>
[[nodiscard]] auto convolve_transposed(const X& x, const W& weights, const Bias& bias,
                                       const Convolution& how = {}, Size output_padding = {}) {
  return detail::scattered(x, weights, how, output_padding, bias);
}

}  // namespace clops
