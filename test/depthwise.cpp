// The sums of a convolution whose groups have one input channel.
#include "support/pooling.hpp"

namespace clops::test {
namespace {

using enum Call;
using enum On;
using enum Placement;

constexpr Kind<f16, NHWC> halves;
constexpr Kind<u8, NHWC, Asymmetric> bytes{{1, 131}};

template <class T, class L, class Q, class W, class WQ>
auto sums(const Expr<T, L, Q>& x, const Expr<W, Plain, WQ>& weights, const Pooling& pooling) {
  const detail::Sliding sliding{pooling.window, pooling.stride, pooling.dilation, pooling.padding};
  return Expr<std::conditional_t<Floating<T>, f32, s32>, L>(
      detail::depthwise(x.node(), detail::zero_point(x), weights.node(),
                        detail::zero_point(weights), L::axes, sliding));
}

reference::Sums expected(const Array& x, const Array& weights, const Pooling& pooling) {
  const reference::Pooling steps = described(pooling);
  return reference::convolve(x, weights, {steps.across, steps.down, x.channels()});
}

template <class T, class L, class Q, class K>
void check(Rig& rig, const Kind<T, L, Q>& kind, const K& weights_kind, const Indices& shape,
           const Pooling& pooling, s64 multiplier = 1) {
  const auto [x, values] = rig.input(kind, shape);
  const auto [w, weights] = rig.input(
      weights_kind, {shape[3] * multiplier, pooling.window.height, pooling.window.width, 1});
  const Ranges reals = map(expected(values, weights, pooling), [](const reference::Sum& sum) {
    return Floating<T> ? sum.in_floats() : reference::around(sum.value);
  });
  const Kind<std::conditional_t<Floating<T>, f32, s32>, L> made;
  CHECK(rig.expect(made, sums(x, w, pooling), reals) == 1);
}

TEST_CASE("depthwise layers", "[depthwise][oclgrind]") {
  for (Rig& rig : rigs(Both, Dense, Prepared)) {
    check(rig, halves, Kind<f16>{}, {2, 7, 7, 24}, square_window(3, 1));
    check(rig, bytes, Kind<s8, Plain, Asymmetric>{{1, -7}}, {1, 9, 10, 16}, square_window(3, 2));
  }
  for (Rig& rig : rigs(Both, Odd))
    check(rig, Kind<f32, NCHW>{}, Kind<f16>{}, {2, 6, 19, 2}, square_window(3, 2), 2);
}

TEST_CASE("depthwise with a multiplier, and with odd channels", "[depthwise][oclgrind]") {
  for (Rig& rig : rigs(Gpu, Odd))
    check(rig, halves, Kind<f32>{}, {1, 5, 6, 7}, square_window(5, 1));
  for (Rig& rig : rigs(Cpu, Reversed))
    check(rig, Kind<s8, NHWC>{}, Kind<u8>{}, {1, 5, 6, 7}, square_window(2, 1), 3);
}

TEST_CASE("depthwise with any window", "[depthwise]") {
  sweep_windows(2, [](Rig& rig, Pooling pooling, const Indices& shape) {
    check(rig, halves, Kind<f16>{}, shape, pooling, shape[0]);
    check(rig, Kind<s8, NCHW, Asymmetric>{{1, -128}}, Kind<u8>{}, shape, pooling);
  });
}

TEST_CASE("a depthwise layer with frozen weights is one kernel", "[depthwise][sanitize]") {
  const Pooling pooling = square_window(3, 1);
  for (Rig& rig : rigs(Both, Dense, Prepared)) {
    const auto [x, values] = rig.input(bytes, {1, 6, 5, 32});
    const auto [w, weights] = rig.input(Kind<s8>{}, {32, 3, 3, 1});
    const auto [bias, biases] = rig.input(Kind<s16>{}, {32});
    const auto layer = relu(sums(x, freeze(w), pooling) + per_channel(bias)) + cast<s32>(x);
    const auto activated = [](const reference::Sum& sum, Value b) {
      return std::max<Value>(sum.value + b, 0);
    };
    const Array reals =
        zip(zip(expected(values, weights, pooling), biases, activated), values, std::plus<>{});
    CHECK(rig.expect(Kind<s32, NHWC>{}, layer, exactly(reals)) == 2);  // the first packs
    CHECK(rig.expect(Kind<s32, NHWC>{}, layer, exactly(reals)) == 1);
  }
}

TEST_CASE("depthwise of padding alone", "[depthwise]") {
  Rig rig;
  check(rig, bytes, Kind<u8>{}, {1, 0, 2, 8}, {.window{2, 2}, .padding{1, 1, 1, 1}});
}

}  // namespace
}  // namespace clops::test
