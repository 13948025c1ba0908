// Pooling, unpooling, and local response normalisation.
#pragma once

#include "activation.hpp"
#include "gather.hpp"
#include "logic.hpp"
#include "math.hpp"
#include "slide.hpp"

namespace clops {

/// The windows of a pooling operator. The defaults and the size of the result are ONNX's.
struct Pooling {
  Size window, stride{1, 1}, dilation{1, 1};
  Padding padding{};
  bool ceil = false;  ///< a last window may overhang, if it starts before the far padding
};

/// A policy of `average_pool`: the padding counts as zeros.
struct CountPadding {};

namespace detail {

template <class T, class L, class Q>
using RealImages = Expr<TypeOf<real_type<Expr<T, L, Q>>()>, L>;

template <class T, class L, class Q>
int zero_point(const Expr<T, L, Q>& x) {
  if constexpr (Quantized<Q>) return x.quantization().zero_point;
  return 0;
}

/// The fold F as a pass along the rows, and then one down the columns.
template <class T, Folding F>
NodePtr slid_twice(const NodePtr& x, const SlidingFold& fold) {
  using Between = std::conditional_t<F == Folding::Greatest, T, f32>;
  const auto& [window, stride, dilation, padding, ceil] = fold.sliding;
  const Sliding across{{window.width, 1},
                       {stride.width, 1},
                       {dilation.width, 1},
                       {.left = padding.left, .right = padding.right},
                       ceil};
  const Sliding down{{1, window.height},
                     {1, stride.height},
                     {1, dilation.height},
                     {.top = padding.top, .bottom = padding.bottom},
                     ceil};
  const NodePtr rows = slid<T, F>(x, {fold.axes, across, fold.zero, fold.counts_padding});
  return slid<Between, F>(converted<Between, Between>(rows),
                          {fold.axes, down, 0, fold.counts_padding});
}

/// The fold F of each window of the elements that `x` stores.
template <Folding F, class T, class L, class Q>
NodePtr pooled(std::string_view name, const Expr<T, L, Q>& x, const Pooling& pooling,
               bool counts_padding = false) {
  const auto& [window, stride, dilation, padding, ceil] = pooling;
  const SlidingFold fold{
      L::axes, {window, stride, dilation, padding, ceil}, zero_point(x), counts_padding};
  const auto build = [fold](const NodePtr& input) {
    NodePtr folded = slid<T, F>(input, fold);
    if (input->shape.count() == 0 && shape_of(folded).count() > 0)
      fail("the input % has no pixels to pool", {input->shape});
    if constexpr (F == Folding::Greatest || F == Folding::Mean) {
      const auto [width, height] = fold.sliding.window;
      if (width * height > 4 * (width + height)) return slid_twice<T, F>(input, fold);
    }
    return folded;
  };
  return derived(name, build, x.node());
}

/// The real result of pooling `x`, from one in steps of its scale.
template <class T, class L, class Q>
auto real_pool(const Expr<T, L, Q>& x, const Expr<f32, L>& steps) {
  if constexpr (Quantized<Q>) {
    return steps * x.quantization().scale;
  } else {
    return RealImages<T, L, Q>(steps.node());
  }
}

}  // namespace detail

/// The greatest element of each window. Padding never wins, and NaN always does.
template <class T, class L, class Q>
[[nodiscard]] auto max_pool(const Expr<T, L, Q>& x, const Pooling& pooling) {
  using namespace detail;
  require_image<std::conditional_t<std::is_same_v<T, bool>, u8, T>, L, Q>();
  return Expr<T, L, Q>(pooled<Folding::Greatest>("max_pool", x, pooling), x.quantization());
}

/// Where `max_pool` finds each of its elements: `((n C + c) H + y) W + x`, in either layout. The
/// first of equals wins, and a window that has only padding gives -1.
template <class T, class L, class Q>
[[nodiscard]] auto max_pool_indices(const Expr<T, L, Q>& x, const Pooling& pooling) {
  using namespace detail;
  require_image<std::conditional_t<std::is_same_v<T, bool>, u8, T>, L, Q>();
  return Expr<s64, L>(pooled<Folding::Indices>("max_pool_indices", x, pooling));
}

/// The mean of the pixels in each window.
template <class... Policies, class T, class L, class Q>
[[nodiscard]] auto average_pool(const Expr<T, L, Q>& x, const Pooling& pooling) {
  using namespace detail;
  static_assert((std::is_same_v<Policies, CountPadding> && ...),
                "clops: the policy of average_pool is CountPadding");
  require_image<T, L, Q>();
  const bool counts = sizeof...(Policies) > 0;
  return real_pool(x, Expr<f32, L>(pooled<Folding::Mean>("average_pool", x, pooling, counts)));
}

/// The root of the sum of the squares in each window.
template <class T, class L, class Q>
[[nodiscard]] auto l2_pool(const Expr<T, L, Q>& x, const Pooling& pooling) {
  using namespace detail;
  require_image<T, L, Q>();
  return real_pool(x, clops::sqrt(Expr<f32, L>(pooled<Folding::Squares>("l2_pool", x, pooling))));
}

/// Images of a size that are 0, but for each element of `x` at its index from `max_pool_indices`.
/// Of equal indices the last wins; one that is negative or out of range is ignored.
template <class T, class L, class Q, class I, class IL, class IQ>
[[nodiscard]] auto max_unpool(const Expr<T, L, Q>& x, const Expr<I, IL, IQ>& indices, Size size) {
  using namespace detail;
  static_assert(ImageLayout<L> && std::is_same_v<L, IL>,
                "clops: max_unpool needs images and indices in one layout, NHWC or NCHW");
  const auto build = [size, scheme = x.quantization()](const NodePtr& input, const NodePtr& index) {
    constexpr s32 most = std::numeric_limits<s32>::max();
    const Shape& shape = input->shape;
    const Shape planes = image_shape<NCHW>(size, shape.padded()[L::axes.c], shape[0]);
    if (index->shape != shape) fail("the indices are % but the input is %", {index->shape, shape});
    if (!shape_fault(planes).empty() || planes.count() > most)
      fail("the size %x% must give from 0 to 2^31 - 1 elements", {size.width, size.height});
    const Expr<T, Plain, Q> zeros(spread(zero_of(input->type, scheme), {planes.count()}), scheme);
    const Expr<T, Plain, Q> values(reshaped(input, {shape.count()}), scheme);
    const Expr<s32> places(reshaped(index, {shape.count()}));
    const auto all = scatter(zeros, 0, where(places < 0, most, places), values);
    return laid_out<L, NCHW>(reshaped(all.node(), planes));
  };
  return rearranged<L>("max_unpool", x, build, index_node(indices));
}

/// The parameters of `local_response_norm`, with ONNX's defaults.
struct LocalResponse {
  s64 size = 0;
  f32 alpha = 1e-4F, beta = 0.75F, bias = 1;
};

/// `x / (bias + alpha / size * sum)^beta`, where the sum is of the squares of `size` channels, from
/// `(size - 1) / 2` before the element's own.
template <class T, class L, class Q>
[[nodiscard]] auto local_response_norm(const Expr<T, L, Q>& x, const LocalResponse& response) {
  using namespace detail;
  require_image<T, L, Q>();
  const auto build = [size = response.size, zero = zero_point(x)](const NodePtr& input) {
    if (size < 1 || size >= max_side / 2)
      fail("the size is % but it must be from 1 to 2^28", {size});
    if (input->shape.count() == 0) return converted<f32, T>(input);
    // Seen in the other layout, NHWC's channels are a width and NCHW's a height.
    const s64 before = (size - 1) / 2;
    const Sliding across{.window{size, 1}, .padding{.left = before, .right = size / 2}};
    const Sliding down{.window{1, size}, .padding{.top = before, .bottom = size / 2}};
    return slid<T, Folding::Squares>(input, std::is_same_v<L, NHWC>
                                                ? SlidingFold{NCHW::axes, across, zero}
                                                : SlidingFold{NHWC::axes, down, zero});
  };
  const Expr<f32, L> sum(derived("local_response_norm", build, x.node()));
  f32 gain = response.alpha / static_cast<f32>(response.size);
  if constexpr (Quantized<Q>) gain *= x.quantization().scale * x.quantization().scale;
  const auto factor = clops::exp(clops::log(linear(sum, gain, response.bias)) * -response.beta);
  return RealImages<T, L, Q>((cast<f32>(x) * factor).node());
}

}  // namespace clops
