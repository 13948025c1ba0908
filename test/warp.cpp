#include <limits>

#include "support/sweep.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// An input that is larger than the output one way and smaller the other.
Size source_for(Size out) { return {out.width - out.width / 8 + 1, out.height + 9}; }

/// Warps whose tiles lie inside the input, across its edges and outside it. The strong shrink reads
/// more input for a tile than fits in local memory.
std::vector<Affine> affine_matrices(Size out) {
  const double x = static_cast<double>(out.width) / 2;
  const double y = static_cast<double>(out.height) / 2;
  const Affine shrink = rotation(-40, x, y, 0.11);
  if (out.width > 1000) return {{0.93, 0.02, -7.3, -0.004, 1.1, 3.6}};
  if (simulated()) return {rotation(31, x, y), shrink};
  return {rotation(31, x, y), shrink, {-0.31, 0.05, x, 0.02, -0.27, y}, {1, 0, -3, 0, 1, 2}};
}

/// A mild one, scaled as any multiple may be, and one whose horizon crosses the output.
std::vector<Perspective> perspective_matrices(Size out) {
  const double g = 0.2 / static_cast<double>(out.width);
  const Perspective mild{-1.1e6, -1e5, 4e6, 2e3, -1.2e6, 3e6, -g * 1e6, -2e3, -1e6};
  if (out.width > 1000) return {mild};
  return {mild, {0.9, 0.2, -20.3, 0.1, 0.8, -9.1, 0.0311, 0.0173, -0.7043}};
}

template <Sampling Mode, class... Policies, class X, class B>
auto warped(const X& x, const Affine& matrix, Size size, const B& border) {
  return warp_affine<Mode, Policies...>(x, matrix, size, border);
}

template <Sampling Mode, class... Policies, class X, class B>
auto warped(const X& x, const Perspective& matrix, Size size, const B& border) {
  return warp_perspective<Mode, Policies...>(x, matrix, size, border);
}

template <Sampling Mode, class... Policies, class Matrices, class In, class Out, Border B>
void check(Matrices matrices, const Trial& trial, const In& in, const Out& out, const B& border) {
  sweep(trial, [&](Rig& rig, const Images& images) {
    const Size size = images.size;
    const auto [x, values] = rig.input(in, images.shape(source_for(size)));
    for (const auto& matrix : matrices(size)) {
      CAPTURE(matrix);
      rig.expect(out, warped<Mode, Policies...>(x, matrix, size, border),
                 reference::warp(values, matrix, size.width, size.height, sampling_of<Mode>,
                                 border_of(border, in.format())),
                 accuracy_of<Policies...>);
    }
  });
}

/// Points in and around an axis, many of them whole or halfway, and some that are nowhere.
Array random_map(Random& random, const Indices& shape, s64 extent, bool finite) {
  return reference::tabulate(shape, [&](const Indices& /*index*/) -> Value {
    const double dice = random.real(0, 100);
    const double point = random.real(-4, static_cast<double>(extent) + 3);
    if (!finite && dice < 4) {
      return std::array{not_a_number, infinity, -infinity, 0x1p40}.at(
          static_cast<std::size_t>(dice));
    }
    return static_cast<float>(dice < 30 ? std::floor(2 * point) / 2 : point);
  });
}

template <Sampling Mode, class K, Border B>
void check_remap(const Trial& trial, const K& kind, const B& border, bool map_per_image) {
  sweep(trial, [&](Rig& rig, const Images& images) {
    const Size from = source_for(images.size);
    Indices shape{images.size.height, images.size.width};
    if (map_per_image) shape.insert(shape.begin(), images.batch);
    const auto [x, values] = rig.input(kind, images.shape(from));
    const auto u =
        rig.given(Kind<f32>{}, random_map(rig.random, shape, from.width, has<B, Reflect>));
    const auto v =
        rig.given(Kind<f32>{}, random_map(rig.random, shape, from.height, has<B, Reflect>));
    rig.expect(kind, remap<Mode>(x, u.tensor, v.tensor, border),
               reference::remap(values, u.values, v.values, sampling_of<Mode>,
                                border_of(border, kind.format())),
               within_a_step);
  });
}

constexpr Kind<f32, NHWC> floats;

TEST_CASE("affine warps of bytes", "[warp][oclgrind]") {
  check<Bilinear>(affine_matrices, {Both, 1, Odd}, planes, planes, Constant{200.4});
  check<Bilinear>(affine_matrices, {Both, 3, Aligned}, pixels, pixels, Replicate{});
  check<Nearest>(affine_matrices, {Both, 2, Odd}, pixels, planes, Constant{});
  check<Bilinear, Truncate>(affine_matrices, {Gpu, 5, Odd}, pixels, pixels, Reflect{});
}

TEST_CASE("affine warps of other types", "[warp]") {
  const Kind<u16, NCHW> words;
  const Kind<s64, NHWC> longs;
  const Kind<f16, NHWC> halves;
  check<Bilinear>(affine_matrices, {Neither, 1, Aligned}, words, words, Reflect{});
  check<Bilinear>(affine_matrices, {Gpu, 3, Odd}, floats, floats, Constant{-0.3});
  check<Bilinear>(affine_matrices, {Cpu, 4, Gapped}, halves, halves, Replicate{});
  check<Nearest>(affine_matrices, {Gpu, 2, Reversed}, longs, longs, Constant{-5e15});
  check<Bilinear>(affine_matrices, {Gpu, 4, Odd}, Kind<s8, NHWC, Asymmetric>{{0.2F, -20}},
                  Kind<u8, NHWC, Asymmetric>{{0.17F, 100}}, Constant{});
  check<Nearest>(affine_matrices, {Neither, 6, Odd}, floats, floats, Replicate{});
}

TEST_CASE("perspective warps", "[warp][oclgrind]") {
  check<Bilinear>(perspective_matrices, {Both, 1, Odd}, planes, planes, Constant{200});
  check<Nearest>(perspective_matrices, {Gpu, 3, Aligned}, pixels, pixels, Replicate{});
  check<Bilinear>(perspective_matrices, {Cpu, 2, Odd}, floats, floats, Reflect{});
}

TEST_CASE("prepared warps", "[warp]") {
  check<Bilinear>(affine_matrices, {Cpu, 1, Dense, Call::Prepared}, planes, planes, Constant{});
  check<Bilinear>(affine_matrices, {Gpu, 3, Odd, Call::Prepared}, pixels, pixels, Constant{});
  check<Nearest>(perspective_matrices, {Cpu, 3, Dense, Call::Prepared}, pixels, pixels, Constant{});
}

TEST_CASE("remap", "[warp][oclgrind]") {
  check_remap<Bilinear>({Both, 3, Odd}, pixels, Constant{17}, false);
  check_remap<Nearest>({Gpu, 2, Aligned}, Kind<s32, NCHW>{}, Replicate{}, true);
  check_remap<Bilinear>({Cpu, 5, Odd}, floats, Reflect{}, true);
}

TEST_CASE("affine warps of 16-bit data stay within a step on wide images", "[warp]") {
  const Kind<u16, NCHW> kind;
  const Affine matrix{0.99991, 0.37, 1.23456789, 1e-5, 0.9, 0.7};
  for (Rig& rig : rigs(Both, Aligned)) {
    const auto [x, values] = rig.input(kind, {1, 4, 70000, 1});
    rig.expect(kind, warp_affine<Bilinear>(x, matrix, {70000, 3}, Reflect{}),
               reference::warp(values, matrix, 70000, 3, sampling_of<Bilinear>,
                               border_of(Reflect{}, kind.format())),
               within_a_step);
  }
}

TEST_CASE("nearest warps round half up", "[warp]") {
  for (const Rig& rig : rigs(Gpu)) {
    const auto x = rig.given(planes, {{1, 2, 3, 1}, {1, 2, 3, 4, 5, 6}}).tensor;
    const Affine shift{1, 0, -1.5, 0, 1, 0.5};
    const Ranges expected = exactly({{1, 1, 5, 1}, {0, 4, 5, 6, 0}});
    rig.expect(planes, warp_affine<Nearest>(x, shift, {5, 1}), expected);
    rig.expect(planes, warp_perspective<Nearest>(x, to_perspective(shift), {5, 1}), expected);
  }
}

TEST_CASE("a warp to nowhere gives the border", "[warp][oclgrind]") {
  const Size size{19, 5};
  const Ranges border = exactly(reference::constant({1, size.height, size.width, 1}, 9));
  for (Rig& rig : rigs()) {
    const auto x = rig.input(planes, border.shape).tensor;
    const auto check_border = [&](const auto& matrix) {
      CAPTURE(matrix);
      rig.expect(planes, warped<Bilinear>(x, matrix, size, Constant{9}), border);
    };
    for (const double far : {5.36e9, -5.36e9, 0x1p32, 1e9, 1e300, infinity, not_a_number}) {
      check_border(Affine{1, 0, far, 0, 1, 0});
      check_border(Affine{1, 0, 0, far, far, far});
      check_border(Perspective{1, 0, 0, 0, 1, far, 0, 0, 1});
    }
    check_border(Perspective{1, 0, 0, 0, 1, 0, 0, 0, 0});
    check_border(Perspective{1, 0, 0, 0, 1, 0, 0, 0, not_a_number});
    check_border(Perspective{});
  }
}

TEST_CASE("matrix helpers", "[warp][sanitize]") {
  const auto check_near = [](const auto& actual, const auto& expected) {
    CAPTURE(actual, expected);
    CHECK(std::equal(actual.begin(), actual.end(), expected.begin(),
                     [](double a, double b) { return std::abs(a - b) < 1e-12; }));
  };
  check_near(inverse(Affine{2, 1, 3, 1, 1, -4}), Affine{1, -1, -7, -1, 2, 11});
  check_near(inverse(Perspective{1, 2, 3, 0, 1, 4, 5, 6, 0}),
             Perspective{-24, 18, 5, 20, -15, -4, -5, 4, 1});
  // After a quarter turn anticlockwise, what is above the centre came from its right.
  check_near(rotation(90, 10, 20, 2), Affine{0, -0.5, 20, 0.5, 0, 15});
  CHECK_THROWS_WITH(inverse(Affine{1, 2, 0, 2, 4, 0}), CLOPS_CONTAINS("singular"));
  CHECK_THROWS_WITH(inverse(Affine{not_a_number, 0, 0, 0, 1, 0}), CLOPS_CONTAINS("not finite"));
}

}  // namespace
}  // namespace clops::test
