// Convolution and transposed convolution.
#include "support/factors.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;
using enum Numbers;

constexpr Kind<f32, NHWC> floats;
constexpr Kind<f32, NCHW> float_planes;
constexpr Kind<f16, NHWC> halves;
constexpr Kind<f16, NCHW> half_planes;
constexpr Kind<s8, NHWC> chars;
constexpr Kind<u8, NHWC, Asymmetric> shifted{{0.05F, 119}};
constexpr Kind<s8, NCHW, Asymmetric> shifted_planes{{0.013F, -7}};

template <class L = NHWC>
Kind<s8, L, PerChannel> scaled_along(int axis) {
  return {{{}, axis}};
}

constexpr Margins all_round(s64 margin) { return {margin, margin, margin, margin}; }

static_assert(Convolution{.padding{2}}.padding == all_round(2));
static_assert(Convolution{.padding{1, 2}}.padding == Margins{1, 2, 1, 2});

struct Layer {
  Indices image;  ///< {N, H, W, C}
  s64 outputs;
  Size window;
  Convolution how{};
  bool transposed = false;
  Size extra{};  ///< the output padding

  [[nodiscard]] Indices weights() const {
    if (transposed) return {image[3], window.height, window.width, outputs / how.groups};
    return {outputs, window.height, window.width, image[3] / how.groups};
  }

  [[nodiscard]] Numbers numbers() const {
    return window.width * window.height * image[3] / how.groups > 200 ? Whole : Real;
  }

  [[nodiscard]] Sums sums(const Array& x, const Array& w) const {
    const auto& [stride, dilation, padding, groups] = how;
    const reference::Geometry geometry{
        {stride.width, dilation.width, padding.left, padding.right, extra.width},
        {stride.height, dilation.height, padding.top, padding.bottom, extra.height},
        groups};
    return transposed ? reference::convolve_transposed(x, w, geometry)
                      : reference::convolve(x, w, geometry);
  }

  [[nodiscard]] auto operator()(const auto&... operands) const {
    return transposed ? convolve_transposed(operands..., how, extra) : convolve(operands..., how);
  }

  [[nodiscard]] std::string str() const {
    const auto& [stride, dilation, padding, groups] = how;
    return detail::text(
        "%% by %, stride %x%, dilation %x%, padding % % % %, % groups, extra %x%",
        {transposed ? "transposed " : "", Shape(image), Shape(weights()), stride.width,
         stride.height, dilation.width, dilation.height, padding.left, padding.top, padding.right,
         padding.bottom, groups, extra.width, extra.height});
  }
};

enum class Held { Live, Frozen };

/// `Bias` is void for none.
template <class Bias = void, class X, class W>
void check_layer(Rig& rig, const X& image, const W& filters, const Layer& layer,
                 Held held = Held::Live) {
  CAPTURE(layer.str(), rig.placement, held);
  const auto x = factor(rig, image, layer.image, layer.numbers());
  const auto w = factor(rig, filters, layer.weights(), layer.numbers());
  decltype(freeze(w.tensor)) weights = w.tensor;
  if (held == Held::Frozen) weights = freeze(weights);
  const Sums sums = layer.sums(x.steps, w.steps);
  if constexpr (std::is_void_v<Bias>) {
    expect_result(rig, layer(x.tensor, weights), results(sums, x, w));
  } else {
    const auto bias = bias_of<Bias>(rig, layer.outputs, layer.numbers());
    expect_result(rig, layer(x.tensor, weights, bias.tensor), results(sums, x, w, &bias));
  }
}

/// No two of its steps and margins are alike, so that no swap goes unseen.
constexpr Convolution lopsided{.stride = {2, 3}, .dilation = {3, 2}, .padding = {4, 0, 1, 5}};

/// Windows of every kind, on `channels` to `outputs`. Each is a kernel, so a quick run takes one.
std::vector<Layer> windows(s64 channels, s64 outputs) {
  const Indices image = simulated() ? Indices{2, 5, 7, channels} : Indices{2, 13, 17, channels};
  std::vector<Layer> all{{image, outputs, {2, 3}, lopsided},
                         {image, outputs, {3, 3}, {.padding = all_round(1)}},
                         {image, outputs, {4, 2}, {.stride = {2, 2}, .padding = {1, 0, 2, 1}}},
                         {image, outputs, {1, 5}, {.padding = {3, 6, 0, 2}}}};
  if (!thorough()) all.resize(1);
  return all;
}

template <class Bias = void, class X, class W>
void check_windows(On classes, Placement placement, const X& image, const W& filters, s64 channels,
                   s64 outputs) {
  for (Rig& rig : rigs(classes, placement)) {
    for (const Layer& layer : windows(channels, outputs))
      check_layer<Bias>(rig, image, filters, layer);
  }
}

TEST_CASE("strides, dilations, even windows and uneven padding", "[convolution][oclgrind]") {
  check_windows(Both, Odd, floats, floats, 5, 19);
  check_windows<f16>(Gpu, Dense, halves, halves, 16, 32);
}

TEST_CASE("either layout of weights goes with either layout of images", "[convolution]") {
  check_windows<f32>(Cpu, Dense, floats, float_planes, 16, 32);
  check_windows(Gpu, Odd, float_planes, float_planes, 3, 19);
  check_windows<f32>(Cpu, Gapped, half_planes, floats, 7, 5);
  check_windows(Neither, Reversed, halves, half_planes, 9, 17);
  check_windows(Neither, Aligned, half_planes, halves, 16, 24);
  check_windows(Neither, Sparse, floats, halves, 1, 1);
}

TEST_CASE("quantized images are padded with their zero point", "[convolution][oclgrind]") {
  check_windows<s32>(Gpu, Dense, shifted, scaled_along(0), 16, 32);
  check_windows<f32>(Cpu, Odd, shifted_planes, shifted, 5, 19);
}

TEST_CASE("convolutions of bytes are exact", "[convolution]") {
  check_windows<s32>(Gpu, Odd, pixels, chars, 3, 19);
  check_windows(Neither, Dense, chars, planes, 32, 16);
  check_windows(Neither, Dense, shifted, shifted, 32, 24);
  check_windows<s32>(Neither, Odd, shifted, shifted_planes, 7, 9);
}

TEST_CASE("groups", "[convolution][oclgrind]") {
  const auto grouped = [](s64 channels, s64 outputs, s64 groups) {
    return Layer{{2, 6, 7, channels},
                 outputs,
                 {3, 2},
                 {.stride = {1, 2}, .padding = {1, 1, 2, 0}, .groups = groups}};
  };
  for (Rig& rig : rigs(Gpu)) check_layer<f32>(rig, floats, floats, grouped(15, 21, 3));
  for (Rig& rig : rigs(Cpu)) check_layer<s32>(rig, shifted, scaled_along(0), grouped(5, 15, 5));
  for (Rig& rig : rigs(Neither, Dense)) {
    check_layer<f16>(rig, halves, halves, grouped(64, 96, 2), Held::Frozen);
    check_layer<f32>(rig, float_planes, float_planes, grouped(12, 8, 4), Held::Frozen);
    check_layer<f16>(rig, halves, halves, grouped(24, 24, 24));
    check_layer<s32>(rig, shifted, shifted, grouped(64, 32, 2));
  }
}

TEST_CASE("a window of one pixel, and one as large as the image", "[convolution]") {
  for (Rig& rig : rigs(Cpu, Dense, Call::Prepared))
    check_layer<f32>(rig, floats, floats, {{2, 9, 11, 32}, 24, {1, 1}});
  for (Rig& rig : rigs(Neither)) {
    check_layer(rig, floats, floats, {{3, 19, 21, 5}, 7, {21, 19}});
    check_layer(rig, floats, floats, {{1, 1, 1, 5}, 7, {3, 3}, {.padding = all_round(1)}});
    check_layer(rig, floats, floats, {{2, 9, 11, 5}, 7, {1, 1}, {.stride = {2, 2}}});
    check_layer(rig, floats, floats, {{2, 9, 11, 5}, 7, {1, 1}, {.padding = all_round(2)}});
    check_layer(rig, floats, floats, {{1, 2, 70'001, 2}, 3, {3, 2}});
  }
}

TEST_CASE("a window may be wider than an aligned image of few channels", "[convolution]") {
  for (Rig& rig : rigs(Neither, Aligned)) {
    check_layer(rig, halves, halves, {{2, 3, 1, 12}, 8, {3, 3}, {.padding = all_round(1)}});
    check_layer(rig, shifted, scaled_along(0), {{2, 3, 2, 3}, 8, {3, 3}, {.padding{0, 0, 1, 0}}});
  }
}

TEST_CASE("transposed convolutions", "[convolution][oclgrind]") {
  const auto spread = [](s64 channels, s64 outputs, Size window, Convolution how, Size extra = {}) {
    return Layer{{2, 4, 5, channels}, outputs, window, how, true, extra};
  };
  const Convolution doubling{.stride = {2, 2}, .padding = all_round(1)};
  for (Rig& rig : rigs(Gpu))
    check_layer<f32>(rig, floats, floats, spread(5, 7, {2, 3}, lopsided, {1, 2}));
  for (Rig& rig : rigs(Cpu, Dense))
    check_layer<s32>(rig, shifted, scaled_along<NCHW>(1), spread(16, 16, {4, 4}, doubling));
  for (Rig& rig : rigs(Neither, Dense)) {
    check_layer(rig, float_planes, float_planes,
                spread(6, 9, {3, 3}, {.stride = {2, 1}, .groups = 3}, {1, 0}));
    check_layer<f16>(rig, halves, halves, spread(16, 8, {2, 2}, {.stride = {3, 4}}));
    check_layer<f32>(rig, shifted, shifted,
                     spread(4, 4, {3, 3}, {.stride = {2, 2}, .dilation = {2, 2}, .groups = 4}));
  }
}

TEST_CASE("a depthwise transposed convolution has its scales along axis 0", "[convolution]") {
  for (Rig& rig : rigs(Neither))
    check_layer(rig, shifted, scaled_along(0), {{1, 5, 6, 4}, 4, {2, 2}, {.groups = 4}, true});
}

TEST_CASE("convolutions with known results", "[convolution]") {
  const Rig rig;
  const auto ramp = [](s64 side, Value first) {
    return reference::tabulate({1, side, side, 1}, [&](const Indices& i) {
      return first + static_cast<Value>(i[1] * side + i[2]);
    });
  };
  const auto check = [&](const Layer& layer, const Array& x, const Array& w, const Array& right) {
    CHECK(reference::map(layer.sums(x, w), [](auto sum) -> Value { return sum.value; }).values ==
          right.values);
    expect_result(rig, layer(rig.given(floats, x).tensor, rig.given(floats, w).tensor),
                  exactly(right));
  };
  check({{1, 4, 4, 1}, 1, {2, 2}}, ramp(4, 1), reference::constant({1, 2, 2, 1}, 1),
        {{1, 3, 3, 1}, {14, 18, 22, 30, 34, 38, 46, 50, 54}});
  check({{1, 2, 2, 1}, 1, {2, 2}, {}, true}, ramp(2, 0), ramp(2, 1),
        {{1, 3, 3, 1}, {0, 1, 2, 2, 10, 10, 6, 17, 12}});
}

TEST_CASE("an input at its zero point gives the output's zero point", "[convolution]") {
  for (Rig& rig : rigs(Cpu, Dense)) {
    const auto x =
        rig.given(Kind<u8, NHWC, Asymmetric>{{0.5F, 128}}, reference::constant({1, 9, 9, 16}, 128));
    const auto w = factor(rig, shifted, {16, 3, 3, 16});
    rig.expect(Kind<u8, NHWC, Asymmetric>{{1e-4F, 77}},
               convolve(x.tensor, w.tensor, {.padding = all_round(1)}), exactly(x.values));
  }
}

TEST_CASE("empty convolutions", "[convolution][sanitize]") {
  Rig rig;
  const s64 before = rig.context.counters().launches;
  check_layer(rig, floats, floats, {{0, 5, 5, 3}, 4, {3, 3}});
  check_layer(rig, floats, floats, {{1, 5, 5, 3}, 0, {3, 3}});
  check_layer(rig, floats, floats, {{0, 5, 5, 3}, 4, {3, 3}, {}, true});
  CHECK(rig.context.counters().launches == before);
  // Nothing is summed, which leaves the bias.
  check_layer<f32>(rig, floats, floats, {{1, 5, 5, 0}, 4, {3, 3}});
  if (thorough())
    check_layer<f32>(rig, floats, floats, {{1, 0, 5, 3}, 4, {1, 1}, {.padding = all_round(1)}});
}

TEST_CASE("a bias, a residual, an activation and requantizing share one kernel", "[convolution]") {
  const Layer layer{{2, 9, 11, 16}, 32, {3, 3}, {.padding = all_round(1)}};
  for (Rig& rig : rigs(Gpu, Dense, Call::Prepared)) {
    const auto x = factor(rig, shifted, layer.image);
    const auto w = factor(rig, scaled_along(0), layer.weights());
    const auto bias = bias_of<s32>(rig, 32);
    const auto residual = rig.input(shifted, {2, 9, 11, 32});
    const Kind<u8, NHWC, Asymmetric> kind{{0.4F, 3}};
    const auto out = rig.output(kind, residual.values.shape);
    const Plan plan =
        prepare(out, relu(layer(x.tensor, freeze(w.tensor), bias.tensor) + residual.tensor));
    CHECK(plan.kernels() == 1);
    plan.run();
    expect_values(out,
                  rectified(results(layer.sums(x.steps, w.steps), x, w, &bias), format_of<f32>(),
                            residual.values),
                  within_a_step);
  }
  for (Rig& rig : rigs(Cpu, Dense)) {
    const auto x = factor(rig, halves, layer.image);
    const auto w = factor(rig, halves, layer.weights());
    const auto shift = factor(rig, Kind<f32>{}, {32});
    rig.expect(
        float_planes, relu(layer(x.tensor, w.tensor) + per_channel(shift.tensor)),
        rectified(results(layer.sums(x.steps, w.steps), x, w), format_of<f16>(), shift.steps));
  }
}

TEST_CASE("two convolutions in a chain may write their own input", "[convolution][sanitize]") {
  const Layer layer{{2, 13, 17, 19}, 19, {3, 3}, {.padding = all_round(1)}};
  for (Rig& rig : rigs(Gpu)) {
    const auto x = factor(rig, floats, layer.image, Whole);
    const auto w = factor(rig, floats, layer.weights(), Whole);
    const auto once = [&](const Array& image) {
      return reference::map(layer.sums(image, w.steps),
                            [](auto sum) -> Value { return sum.value; });
    };
    const auto image = rig.output(floats, layer.image);
    image.assign(x.tensor);
    image.assign(layer(image, w.tensor));
    expect_values(image, exactly(once(x.steps)));

    image.assign(x.tensor);
    image.assign(layer(relu(layer(image, w.tensor)), w.tensor) + image);
    const Array hidden =
        reference::map(once(x.steps), [](Value v) { return std::max<Value>(v, 0); });
    expect_values(image, exactly(reference::zip(once(hidden), x.steps, std::plus<>{})));
  }
}

TEST_CASE("each layer of a residual network is computed once", "[convolution]") {
  const Context& context = shared_context();
  const Tensor<f16, NCHW> x(context, {1, 16, 8, 8});
  const Tensor<f16, NCHW> out(context, x.shape());
  const Tensor<f16, NHWC> weights(context, {16, 1, 1, 16});
  x.fill(1);
  weights.fill(1.0 / 16);
  const auto frozen = freeze(weights);
  Expr<f16, NCHW> y = x;
  for (int layer = 0; layer < 6; ++layer) y = relu(y + convolve(y, frozen));
  const Plan plan = prepare(out, y);
  CHECK(plan.kernels() == 6);
  plan.run();
  CHECK(out.download() == std::vector<f16>(1024, f16(64.0F)));
}

TEST_CASE("frozen weights are packed once", "[convolution][sanitize]") {
  const Layer layer{{2, 9, 11, 16}, 32, {3, 3}, {.padding = all_round(1)}};
  for (Rig& rig : rigs(Cpu, Dense)) {
    const auto x = factor(rig, floats, layer.image);
    const auto next = factor(rig, floats, layer.image);
    const auto w = factor(rig, float_planes, layer.weights());
    const auto frozen = freeze(w.tensor);
    w.tensor.fill(7);
    const auto out = rig.output(floats, {2, 9, 11, 32});
    const Plan plan = prepare(out, layer(x.tensor, frozen), Extents::Arguments);

    const auto check = [&](const Terms& input, const auto& run) {
      Counters expected = rig.context.counters();
      ++expected.launches;
      run();
      CHECK(rig.context.counters() == expected);
      expect_values(out, results(layer.sums(input.steps, w.steps), input, w));
    };
    check(x, [&] { plan.run(); });
    check(next, [&] { plan.run({{x.tensor, next.tensor}}); });
    check(x, [&] { out.assign(layer(x.tensor, frozen)); });
  }
}

TEST_CASE("a plan reads the current values of weights that are not frozen", "[convolution]") {
  const Layer layer{{2, 9, 11, 16}, 32, {3, 3}, {.padding = all_round(1)}};
  for (Rig& rig : rigs(Cpu, Dense)) {
    const auto x = factor(rig, floats, layer.image);
    const auto w = factor(rig, float_planes, layer.weights());
    const Tensor<f32, NCHW> live(rig.context, w.tensor.shape());
    const auto out = rig.output(floats, {2, 9, 11, 32});
    const Plan plan = prepare(out, layer(x.tensor, live), Extents::Arguments);
    live.assign(w.tensor);
    const s64 allocations = rig.context.counters().allocations;
    plan.run();
    CHECK(rig.context.counters().allocations == allocations);
    expect_values(out, results(layer.sums(x.steps, w.steps), x, w));
  }
}

template <class L>
void check_scratch(const Context& context, const Shape& image, const Shape& weights,
                   const Convolution& how) {
  const auto y = convolve(Tensor<f16, L>(context, image), Tensor<f16, L>(context, weights), how);
  const Tensor<f16, L> out(context, y.shape());
  CAPTURE(image.str(), weights.str());
  CHECK(prepare(out, y).scratch_bytes() <=
        std::max<s64>(2 * y.shape().count(), 32 << 20) + 8 * weights.count());
}

TEST_CASE("a convolution's scratch memory is bounded", "[convolution]") {
  for (const Context& context : contexts(Gpu)) {
    check_scratch<NCHW>(context, {32, 256, 56, 56}, {64, 256, 3, 3}, {.stride = {2, 2}});
    check_scratch<NHWC>(context, {8, 1080, 1920, 3}, {8, 7, 7, 3}, {.stride = {4, 4}});
  }
}

TEST_CASE("convolutions that make no sense", "[convolution][sanitize]") {
  Rig rig;
  const auto of = [&](const Shape& shape) { return Tensor<f32, NHWC>(rig.context, shape); };
  const auto x = of({1, 8, 9, 6});
  const auto w = of({4, 3, 3, 6});
  const auto bias = [&](const Shape& shape) { return Tensor<f32>(rig.context, shape); };
  expect_refusal(rig, convolve(x, of({4, 3, 3, 5})), {"convolve", "weights", "4x3x3x5", "1x8x9x6"});
  expect_refusal(rig, convolve(x, w, {.groups = 2}), {"groups", "4x3x3x6", "1x8x9x6"});
  expect_refusal(rig, convolve(x, of({4, 3, 3, 2}), {.groups = 3}), {"groups", "4x3x3x2"});
  expect_refusal(rig, convolve(x, of({4, 9, 3, 6})), {"weights", "4x9x3x6", "1x8x9x6", "3x9"});
  expect_refusal(rig, convolve(x, w, {.dilation = {5, 1}}), {"window", "11x3", "9x8"});
  expect_refusal(rig, convolve(x, of({4, 0, 3, 6})), {"window", "3x0"});
  expect_refusal(rig, convolve(x, w, bias({5})), {"bias", "5", "4x3x3x6"});
  expect_refusal(rig, convolve(x, w, bias({2, 2})), {"bias", "2x2"});
  expect_refusal(rig, convolve(x, w, {.stride = {0, 1}}), {"stride"});
  expect_refusal(rig, convolve(x, w, {.dilation = {1, -1}}), {"dilation"});
  expect_refusal(rig, convolve(x, w, {.padding = {0, -1, 0, 0}}), {"convolve", "-1"});
  expect_refusal(rig, convolve(x, w, {.groups = 0}), {"groups"});
  constexpr s64 huge = std::numeric_limits<s64>::max();
  expect_refusal(rig, convolve(x, w, {.dilation = {huge, 1}}), {"convolve"});
  expect_refusal(rig, convolve(x, w, {.padding = all_round(huge)}), {"convolve"});
  expect_refusal(rig,
                 convolve(factor(rig, shifted, {1, 8, 9, 6}).tensor,
                          factor(rig, scaled_along(3), {4, 3, 3, 6}).tensor),
                 {"axis"});

  const auto back = of({6, 3, 3, 4});
  expect_refusal(rig, convolve_transposed(x, w),
                 {"convolve_transposed", "weights", "4x3x3x6", "1x8x9x6"});
  expect_refusal(rig, convolve_transposed(x, back, {.groups = 4}), {"groups"});
  expect_refusal(rig, convolve_transposed(x, back, {.padding = all_round(6)}), {"11x10"});
  expect_refusal(rig, convolve_transposed(x, back, {}, {-1, 0}), {"convolve_transposed", "-1"});
  expect_refusal(rig, convolve_transposed(x, back, {.stride = {huge, 1}}), {"convolve_transposed"});
}

/// Channels are multiples of `unit`. It has at most 20 million products.
Layer random_layer(Random& random, s64 unit, bool transposed) {
  const auto up_to = [&](s64 most) { return random_extent(random, most); };
  for (;;) {
    const s64 groups = up_to(9) > 4 ? 1 + up_to(3) : 1;
    Layer layer{{up_to(4), 4 + up_to(40), 4 + up_to(40), groups * random_extent(random, 200, unit)},
                groups * random_extent(random, 200, unit),
                {up_to(5), up_to(5)},
                {{up_to(3), up_to(3)},
                 {up_to(2), up_to(2)},
                 {up_to(3) - 1, up_to(3) - 1, up_to(3) - 1, up_to(3) - 1},
                 groups},
                transposed};
    const auto& [stride, dilation, padding, _] = layer.how;
    if (transposed) layer.extra = {up_to(stride.width) - 1, up_to(stride.height) - 1};
    const bool fits = (layer.window.width - 1) * dilation.width < layer.image[2] &&
                      (layer.window.height - 1) * dilation.height < layer.image[1];
    const std::size_t products = reference::count(layer.weights()) * reference::count(layer.image) /
                                 static_cast<std::size_t>(layer.image[3]);
    if (fits && products > 500'000 && products <= 20'000'000) return layer;
  }
}

/// Dense operands of random sizes, most of them aligned.
template <class Bias, class X, class W>
void sweep_layers(std::uint64_t seed, const X& image, const W& filters, bool transposed = false) {
  for (Rig& rig : rigs(Neither, Dense)) {
    rig.random = Random(seed);
    for (int i = 0; i < 12; ++i) {
      rig.call = i % 3 == 0 ? Call::OneOff : Call::Prepared;
      const s64 unit = i % 4 == 3 ? 1 : i % 4 == 2 ? 8 : 16;
      check_layer<Bias>(rig, image, filters, random_layer(rig.random, unit, transposed),
                        i % 5 < 3 ? Held::Frozen : Held::Live);
    }
  }
}

TEST_CASE("random convolutions of f32", "[convolution][sweep]") {
  sweep_layers<f32>(1, floats, floats);
}
TEST_CASE("random convolutions of f16", "[convolution][sweep]") {
  sweep_layers<f16>(2, halves, halves);
}
TEST_CASE("random convolutions of planes", "[convolution][sweep]") {
  sweep_layers<f16>(3, half_planes, half_planes);
}
TEST_CASE("random convolutions with a scale for each channel", "[convolution][sweep]") {
  sweep_layers<s32>(4, shifted, scaled_along(0));
}
TEST_CASE("random convolutions with two zero points", "[convolution][sweep]") {
  sweep_layers<f32>(5, shifted, shifted_planes);
}
TEST_CASE("random transposed convolutions of f16", "[convolution][sweep]") {
  sweep_layers<f16>(6, halves, halves, true);
}
TEST_CASE("random quantized transposed convolutions", "[convolution][sweep]") {
  sweep_layers<s32>(7, shifted_planes, shifted, true);
}

/// The shapes of a network's layers: a stem, many tiles, and a long sum for few pixels.
template <class Bias, class X, class W>
void check_network(const X& image, const W& filters) {
  const Convolution same{.padding = all_round(1)};
  for (Rig& rig : rigs(Neither, Dense, Call::Prepared)) {
    for (const Layer& layer :
         {Layer{{2, 112, 112, 3}, 64, {7, 7}, {.stride = {2, 2}, .padding = all_round(3)}},
          Layer{{11, 56, 56, 32}, 64, {3, 3}, same}, Layer{{6, 56, 56, 24}, 144, {1, 1}},
          Layer{{2, 28, 28, 256}, 272, {1, 1}, {.stride = {2, 2}}},
          Layer{{1, 7, 7, 512}, 256, {3, 3}, same}}) {
      check_layer<Bias>(rig, image, filters, layer, Held::Frozen);
    }
  }
}

TEST_CASE("a network's layers in f32", "[convolution][sweep]") {
  check_network<f32>(floats, floats);
}
TEST_CASE("a network's layers in f16", "[convolution][sweep]") {
  check_network<f16>(halves, halves);
}
TEST_CASE("a network's layers in planes", "[convolution][sweep]") {
  check_network<f16>(half_planes, half_planes);
}
TEST_CASE("a network's quantized layers", "[convolution][sweep]") {
  check_network<s32>(shifted, scaled_along(0));
}

}  // namespace
}  // namespace clops::test
