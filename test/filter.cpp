#include "support/sweep.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;
using reference::Window;

template <class W>
Window window_of(const W& weights) {
  return {weights.width,
          weights.height,
          {weights.values.begin(), weights.values.end()},
          static_cast<Value>(weights.divisor)};
}

/// What a filter must compute, and how well.
struct Expected {
  Window window;
  bool truncate = false;
  bool real_weights = false;
  s64 terms = window.width * window.height;  ///< that are summed one after another

  /// Integer filters are exact. Sums in f32 have a rounding for each term, and a few to scale them.
  [[nodiscard]] Value error(bool real) const {
    return real ? static_cast<Value>(terms + 8) * reference::roundoff : 0;
  }
  [[nodiscard]] Accuracy accuracy(bool real) const {
    return {truncate ? Rounding::Truncate : Rounding::HalfUp, real ? within_a_step.slack : 0};
  }
};

template <class In, class Out, class B, class Filter>
void check_filter(const Trial& trial, const In& in, const Out& out, const B& border,
                  const Expected& expected, Filter apply) {
  const Format format = in.format();
  const bool real =
      expected.real_weights || format.is_float() || format.scale != 1 || out.format().is_float();
  const s64 taps = expected.window.width * expected.window.height;
  sweep(trial, [&](Rig& rig, const Images& images) {
    // The reference would take too long.
    if (taps > 100 && rig.call == Call::OneOff && images.size.width > 1000) return;
    const auto [x, values] = rig.input(in, images.shape());
    CAPTURE(expected.window.width, expected.window.height);
    rig.expect(
        out, apply(x),
        reference::filter(values, expected.window, border_of(border, format), expected.error(real)),
        expected.accuracy(real));
  });
}

template <int Side, class... Policies, class In, class Out, Border B>
void check_gaussian(const Trial& trial, const In& in, const Out& out, const B& border) {
  check_filter(
      trial, in, out, border,
      {Side == 3 ? reference::gaussian3() : reference::gaussian5(), has<Truncate, Policies...>},
      [&](const auto& x) { return gaussian<Side, Policies...>(x, border); });
}

template <StaticWeights Taps, class... Policies, class In, class Out, Border B>
void check_static(const Trial& trial, const In& in, const Out& out, const B& border) {
  check_filter(trial, in, out, border, {window_of(Taps), has<Truncate, Policies...>},
               [&](const auto& x) { return filter<Taps, Policies...>(x, border); });
}

template <class... Policies, class In, class Out, class W, Border B>
void check_table(const Trial& trial, const In& in, const Out& out, const Weights<W>& weights,
                 const B& border) {
  check_filter(trial, in, out, border,
               {window_of(weights), has<Truncate, Policies...>, Floating<W>},
               [&](const auto& x) { return filter<Policies...>(x, weights, border); });
}

template <class K, Border B>
void check_blur(const Trial& trial, const K& kind, const Blur& blur, double sigma,
                const B& border) {
  check_filter(trial, kind, kind, border,
               {reference::gaussian(blur.size, sigma), false, true, s64{2} * blur.size},
               [&](const auto& x) { return gaussian(x, blur, border); });
}

template <class... Policies, class In, class Out, Border B>
void check_box(const Trial& trial, const In& in, const Out& out, Size size, const B& border) {
  check_filter(trial, in, out, border,
               {reference::box(size.width, size.height), has<Truncate, Policies...>},
               [&](const auto& x) { return box<Policies...>(x, size, border); });
}

template <class... Policies, class In, class Out, class W, Border B>
void check_separable(const Trial& trial, const In& in, const Out& out, const Weights<W>& row,
                     const Weights<W>& column, const B& border) {
  const Window window = reference::outer_product(window_of(row).weights, window_of(column).weights,
                                                 static_cast<Value>(row.divisor));
  check_filter(trial, in, out, border,
               {window, has<Truncate, Policies...>, Floating<W>, window.width + window.height},
               [&](const auto& x) {
                 return separable_filter<Policies...>(x, row.values, column.values, row.divisor,
                                                      border);
               });
}

/// Weights from `-reach / 2` to `reach`, with no symmetry to hide a flip.
template <class W>
Weights<W> random_weights(int width, int height, double reach, W divisor) {
  Random random(2);
  Weights<W> weights{width, height, {}, divisor};
  for (int i = 0; i < width * height; ++i) {
    weights.values.push_back(static_cast<W>(random.real(-reach / 2, reach)));
  }
  return weights;
}

TEST_CASE("Gaussians of bytes", "[filter][oclgrind]") {
  check_gaussian<3>({Both, 1, Aligned}, planes, planes, Replicate{});
  check_gaussian<3>({Both, 3, Odd}, pixels, pixels, Replicate{});
  check_gaussian<3, Truncate>({Gpu, 2, Odd}, planes, planes, Constant{300});
  check_gaussian<3>({Both, 6, Odd}, pixels, pixels, Reflect{});
  check_gaussian<5>({Both, 1, Odd}, planes, planes, Reflect{});
  check_gaussian<5>({Gpu, 4, Aligned}, pixels, pixels, Constant{99.7});
  check_gaussian<5, Truncate>({Cpu, 2, Gapped}, pixels, pixels, Constant{9});
  check_gaussian<3>({Both, 3, Odd}, pixels, planes, Replicate{});
}

TEST_CASE("Gaussians of other types", "[filter]") {
  check_gaussian<3>({Neither, 1, Odd}, Kind<s8, NCHW>{}, Kind<s8, NCHW>{}, Reflect{});
  check_gaussian<5>({Gpu, 2, Odd}, Kind<u16, NHWC>{}, Kind<u16, NHWC>{}, Replicate{});
  check_gaussian<3, Truncate>({Cpu, 1, Reversed}, Kind<s16, NCHW>{}, Kind<s16, NCHW>{}, Reflect{});
  check_gaussian<3>({Neither, 1, Aligned}, Kind<u32, NCHW>{}, Kind<u32, NCHW>{}, Replicate{});
  check_gaussian<3>({Gpu, 3, Aligned}, Kind<f32, NHWC>{}, Kind<f32, NHWC>{}, Replicate{});
  check_gaussian<5>({Cpu, 1, Odd}, Kind<f16, NCHW>{}, Kind<f16, NCHW>{}, Constant{0.1});
  check_gaussian<3, f32>({Gpu, 16, Aligned}, pixels, Kind<f32, NHWC>{}, Replicate{});
  check_gaussian<3>({Gpu, 2, Aligned}, Kind<u8, NCHW, Asymmetric>{{0.1F, 128}},
                    Kind<s8, NHWC, Asymmetric>{{0.07F, -3}}, Constant{0});
}

TEST_CASE("prepared Gaussians", "[filter]") {
  check_gaussian<3>({Gpu, 1, Dense, Call::Prepared}, planes, planes, Replicate{});
  check_gaussian<3>({Cpu, 1, Odd, Call::Prepared}, planes, planes, Replicate{});
  check_gaussian<5>({Gpu, 3, Dense, Call::Prepared}, pixels, pixels, Replicate{});
}

TEST_CASE("an Undefined border leaves the rim untouched", "[filter][oclgrind]") {
  check_gaussian<3>({Both, 3, Odd}, pixels, pixels, Undefined{});
  check_gaussian<5>({Gpu, 1, Aligned}, planes, planes, Undefined{});
  check_table({Cpu, 2, Odd}, planes, pixels, random_weights(1, 5, 9, 7), Undefined{});
}

TEST_CASE("filters with static weights", "[filter]") {
  constexpr StaticWeights<3, 3> sobel{{-1, 0, 1, -2, 0, 2, -1, 0, 1}};
  constexpr StaticWeights<3, 3> sharpen{{0, -1, 0, -2, 9, -1, 1, -3, 0}, 3};
  constexpr StaticWeights<5, 3> lopsided{{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 23}, 128};
  constexpr StaticWeights<1, 7> column{{3, -1, 4, -1, 5, -9, 2}, 6};
  constexpr StaticWeights<17, 1> row{{1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7}, 73};
  check_static<sobel, s16>({Cpu, 1, Odd}, planes, Kind<s16, NCHW>{}, Reflect{});
  check_static<sharpen>({Cpu, 3, Aligned}, pixels, pixels, Replicate{});
  check_static<lopsided>({Gpu, 2, Odd}, pixels, pixels, Constant{255});
  check_static<column>({Cpu, 1, Sparse}, Kind<s32, NCHW>{}, Kind<s32, NCHW>{}, Constant{-2e9});
  check_static<column, Truncate>({Neither, 1, Odd}, Kind<s8, NCHW>{}, Kind<s8, NCHW>{},
                                 Replicate{});
  check_static<row>({Gpu, 3, Odd}, pixels, pixels, Reflect{});
}

TEST_CASE("filters with run-time weights", "[filter]") {
  const Kind<s16, NHWC> shorts;
  const Kind<f32, NCHW> floats;
  check_table({Both, 3, Odd}, pixels, pixels, random_weights(3, 5, 20, 74), Reflect{});
  check_table<Truncate>({Gpu, 2, Aligned}, shorts, shorts, random_weights(5, 1, 90, 98),
                        Constant{-5});
  check_table({Cpu, 1, Odd}, shorts, shorts, random_weights(3, 3, 1e9, 2000000000), Replicate{});
  check_table<s32>({Neither, 1, Odd}, planes, Kind<s32, NCHW>{}, random_weights(1, 3, 1e6, 2),
                   Reflect{});
  check_table({Gpu, 1, Odd}, planes, planes, random_weights(3, 3, 1, 2.5F), Replicate{});
  check_table({Cpu, 2, Aligned}, floats, floats, random_weights(7, 7, 1, 1.0F), Constant{1.5});
}

TEST_CASE("windows of hundreds of taps", "[filter]") {
  const Kind<f32, NCHW> floats;
  check_table({Cpu, 3, Odd}, pixels, pixels, random_weights(21, 19, 20, 2000), Reflect{});
  check_table({Gpu, 1, Aligned}, floats, floats, random_weights(301, 1, 1, 70.0F), Constant{3});
}

TEST_CASE("a window too large to slide", "[filter][oclgrind]") {
  check_table({Both, 1, Odd}, planes, planes, random_weights(1, 17, 20, 90), Constant{8});
}

TEST_CASE("Gaussians of any size and sigma", "[filter]") {
  check_blur({Gpu, 1, Odd}, planes, {.size = 7}, 1.4, Replicate{});
  check_blur({Cpu, 3, Odd}, Kind<f32, NHWC>{}, {.size = 3, .sigma = 0.6}, 0.6, Reflect{});
  check_blur({Neither, 1, Odd}, Kind<u16, NCHW>{}, {.size = 17, .sigma = 4}, 4, Constant{1e6});
  for (const int size : {3, 5}) {
    check_filter({Cpu, 1}, planes, planes, Reflect{},
                 {size == 3 ? reference::gaussian3() : reference::gaussian5()},
                 [&](const auto& x) { return gaussian(x, {.size = size}, Reflect{}); });
  }
}

TEST_CASE("boxes", "[filter][oclgrind]") {
  check_box({Both, 1, Aligned}, planes, planes, {3, 3}, Replicate{});
  check_box({Both, 3, Odd}, pixels, pixels, {18, 5}, Constant{255});
}

TEST_CASE("boxes of other sizes and types", "[filter]") {
  const Kind<s8, NCHW> chars;
  const Kind<s32, NCHW> ints;
  const Kind<f32, NHWC> floats;
  check_box({Gpu, 1, Aligned}, planes, planes, {15, 14}, Reflect{});
  check_box<Truncate>({Gpu, 1, Odd}, chars, chars, {2, 5}, Undefined{});
  check_box({Cpu, 1, Odd}, ints, ints, {2, 17}, Constant{-2e9});
  check_box<f32>({Neither, 2, Aligned}, pixels, floats, {4, 3}, Replicate{});
  if (!full_run()) return;
  check_box({Both, 1, Odd}, planes, planes, {300, 2}, Constant{255});
  check_box({Cpu, 3, Odd}, pixels, pixels, {49, 1}, Reflect{});
  check_box<u8>({Both, 1, Odd}, chars, planes, {3, 20}, Replicate{});
  check_box({Both, 6, Odd}, Kind<u16, NHWC>{}, Kind<u16, NHWC>{}, {16, 16}, Undefined{});
  check_box({Both, 1, Odd}, floats, floats, {1, 40}, Constant{0.5});
}

TEST_CASE("a box divides every sum of bytes exactly", "[filter]") {
  // Each column holds a different sum, and the middle row's window has it all.
  for (const s64 taps : {3, 7, 15}) {
    if (taps != 15 && !full_run()) continue;
    const Array sums = reference::tabulate({1, taps, 4096, 1}, [&](const Indices& i) {
      const s64 share = (i[2] + i[1]) / taps;
      return static_cast<Value>(std::min<s64>(share, 255));
    });
    for (const Rig& rig : rigs(Gpu, Aligned)) {
      const auto [x, values] = rig.given(planes, sums);
      rig.expect(planes, box(x, {1, taps}),
                 reference::filter(values, reference::box(1, taps), {}, 0), {Rounding::HalfUp});
    }
  }
}

TEST_CASE("separable filters", "[filter]") {
  const Kind<s16, NHWC> shorts;
  const auto ints = [](int count, double reach, int divisor = 1) {
    return random_weights(count, 1, reach, divisor);
  };
  check_separable({Gpu, 3, Odd}, pixels, pixels, ints(5, 9, 90), ints(3, 7), Reflect{});
  check_separable<s16>({Gpu, 2, Aligned}, pixels, shorts, ints(19, 9, 7), ints(5, 7), Constant{77});
  check_separable({Cpu, 1, Odd}, shorts, shorts, ints(3, 1e5, 2000000000), ints(17, 1e4),
                  Constant{-300});
  check_separable({Cpu, 1, Odd}, planes, planes, random_weights(3, 1, 1, 1.0F),
                  random_weights(7, 1, 1, 1.0F), Undefined{});
  check_separable<s16>({Neither, 1, Odd}, pixels, shorts, ints(3, 40), ints(3, 20), Replicate{});
  check_blur({Neither, 1, Aligned}, planes, {.size = 21}, 3.5, Reflect{});
}

TEST_CASE("a large separable window takes two passes", "[filter]") {
  const TensorInfo<u8, NHWC> x({1, 20, 30, 1});
  const auto passes = [&](const auto& blurred) { return blurred.node()->depth; };
  CHECK(passes(box(x, {15, 15})) == 1);
  CHECK(passes(box(x, {301, 1})) == 1);
  CHECK(passes(box(x, {301, 301})) == 2);
  CHECK(passes(erode(x, {301, 301})) == 2);
  CHECK(passes(separable_filter(x, std::vector(17, 1), {1, 2, 1})) == 2);
}

TEST_CASE("braced weights keep their fractions", "[filter]") {
  const Rig rig;
  const auto [x, values] = rig.given(pixels, reference::constant({1, 3, 5, 1}, 200));
  const double edge = 0.25;
  rig.expect(pixels, separable_filter(x, {edge, 0.5, edge}, {1.0}, Reflect{}), exactly(values));
}

TEST_CASE("derivatives", "[filter]") {
  using reference::outer_product;
  const Kind<s16, NHWC> shorts;
  const auto check = [&](const Trial& trial, const Window& window, auto apply) {
    check_filter(trial, pixels, shorts, Replicate{}, {window}, apply);
  };
  check({Gpu, 1, Aligned}, outer_product({-1, 0, 1}, {1, 2, 1}),
        [](auto& x) { return sobel_x(x); });
  check({Gpu, 3, Odd}, outer_product({1, 4, 6, 4, 1}, {-1, -2, 0, 2, 1}),
        [](auto& x) { return sobel_y<5>(x); });
  check({Cpu}, outer_product({-1, -4, -5, 0, 5, 4, 1}, {1, 6, 15, 20, 15, 6, 1}),
        [](auto& x) { return sobel_x<7>(x); });
  check({Cpu}, outer_product({-1, 0, 1}, {3, 10, 3}), [](auto& x) { return scharr_x(x); });
  check({Gpu}, outer_product({3, 10, 3}, {-1, 0, 1}), [](auto& x) { return scharr_y(x); });
  check({Cpu}, outer_product({-1, 0, 1}, {1}), [](auto& x) { return derivative_x(x); });
  check({Gpu}, outer_product({1}, {-1, 0, 1}), [](auto& x) { return derivative_y(x); });

  const TensorInfo<u16, NHWC> wide({1, 8, 8, 1});
  STATIC_REQUIRE(std::is_same_v<decltype(sobel_x(wide)), Expr<s32, NHWC>>);
  STATIC_REQUIRE(std::is_same_v<decltype(sobel_x<3, f32>(wide)), Expr<f32, NHWC>>);
}

TEST_CASE("a Gaussian with no size reaches three sigmas", "[filter]") {
  const TensorInfo<u8, NHWC> image({1, 20, 30, 1});
  CHECK(gaussian(image, {.sigma = 1.2}, Undefined{}).valid_region() == Region{4, 4, 22, 12});
}

TEST_CASE("a filter is seamless across a CPU's wide tiles", "[filter]") {
  for (Rig& rig : rigs(Cpu)) {
    const auto [x, values] = rig.input(planes, {1, 5, 17001, 1});
    rig.expect(planes, gaussian<5>(x), reference::filter(values, reference::gaussian5(), {}, 0),
               {Rounding::HalfUp});
  }
}

}  // namespace
}  // namespace clops::test
