// Types, shapes, option sets and the registry. None of it needs a device.
#include <bit>
#include <tuple>

#include "support/rig.hpp"

namespace clops::test {
namespace {

template <class A, class... Results>
constexpr bool promotes =
    std::is_same_v<std::tuple<Promoted<A, bool>, Promoted<A, u8>, Promoted<A, s8>, Promoted<A, u16>,
                              Promoted<A, s16>, Promoted<A, u32>, Promoted<A, s32>,
                              Promoted<A, s64>, Promoted<A, f16>, Promoted<A, f32>>,
                   std::tuple<Results...>>;

// NumPy's table, with f32 where it has f64.
static_assert(promotes<bool, bool, u8, s8, u16, s16, u32, s32, s64, f16, f32>);
static_assert(promotes<u8, u8, u8, s16, u16, s16, u32, s32, s64, f16, f32>);
static_assert(promotes<s8, s8, s16, s8, s32, s16, s64, s32, s64, f16, f32>);
static_assert(promotes<u16, u16, u16, s32, u16, s32, u32, s32, s64, f32, f32>);
static_assert(promotes<s16, s16, s16, s16, s32, s16, s64, s32, s64, f32, f32>);
static_assert(promotes<u32, u32, u32, s64, u32, s64, u32, s64, s64, f32, f32>);
static_assert(promotes<s32, s32, s32, s32, s32, s32, s64, s32, s64, f32, f32>);
static_assert(promotes<s64, s64, s64, s64, s64, s64, s64, s64, s64, f32, f32>);
static_assert(promotes<f16, f16, f16, f16, f32, f32, f32, f32, f32, f16, f32>);
static_assert(promotes<f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32>);

template <class A, class B, class Result>
constexpr bool adds_to = std::is_same_v<decltype(std::declval<A>() + std::declval<B>()), Result>;

static_assert(adds_to<Tensor<u8>, int, Expr<u8>>);
static_assert(adds_to<double, Tensor<u8>, Expr<f32>>);
static_assert(adds_to<Tensor<f16>, double, Expr<f16>>);
static_assert(adds_to<Tensor<u8, Plain, Asymmetric>, int, Expr<f32>>);
static_assert(adds_to<Tensor<s8, NHWC, Symmetric>, Tensor<s8, NHWC>, Expr<f32, NHWC>>);
static_assert(adds_to<Tensor<u8>, Tensor<s8, NCHW>, Expr<s16, NCHW>>);

static_assert(Resize<u8, NHWC, Unquantized, Bilinear>::options.contains("BILINEAR"));
static_assert(!Resize<u8, NHWC, Unquantized, Bilinear>::options.contains("NEAREST"));
static_assert(Gaussian<u8, NCHW, Unquantized, 3>::options.value("DIVISOR") == "16");
static_assert(registry.contains("resample") && !registry.contains("misspelt"));
static_assert(registry.at("window").path == "kernels/stages/window.cl");

TEST_CASE("an option set lists its macros in order", "[core][sanitize]") {
  constexpr auto options =
      Options{}.type<s16>("T").flag("ON").flag("OFF", false).set("LIST", std::array{-12, 0, 305});
  CHECK(options.text() == "T=short ON=1 OFF=0 LIST=-12,0,305 ");
  CHECK(options.value("LIST") == "-12,0,305");
  CHECK(options.contains("ON"));
  CHECK_FALSE(options.contains("OFF"));
  CHECK_FALSE(options.contains("O"));
}

TEST_CASE("shapes", "[core][sanitize]") {
  const Shape shape{2, 3, 5};
  CHECK(shape.rank() == 3);
  CHECK(shape.count() == 30);
  CHECK(shape[0] == 2);
  CHECK(shape[-1] == 5);
  CHECK(shape != Shape{1, 2, 3, 5});
  CHECK(Shape{}.count() == 1);
  CHECK(View::dense(shape).strides == Strides{15, 5, 1});
  CHECK(image_shape<NHWC>({640, 360}, 3, 2) == Shape{2, 360, 640, 3});
  CHECK(image_shape<NCHW>({640, 360}, 3) == Shape{1, 3, 360, 640});
  CHECK_THROWS_WITH((Shape{1, 1, 1, 1, 1, 1, 1}),
                    CLOPS_CONTAINS("the rank is 7 but the limit is 6"));
}

TEST_CASE("every f16 converts to float and back, and ties go to even", "[core][sanitize]") {
  std::vector<float> wrong;
  const auto round_trip = [&](float x) {
    if (!reference::around(reference::stored(x, format_of<f16>())).contains(f16(x)))
      wrong.push_back(x);
  };
  for (int bits = 0; bits < 0x7c00; ++bits) {
    const int exponent = std::max(bits >> 10, 1) - 25;
    const auto significand = static_cast<float>(bits < 0x400 ? bits : bits % 0x400 + 0x400);
    const float value = std::ldexp(significand, exponent);
    if (std::bit_cast<f16>(static_cast<u16>(bits)) != value ||
        f16(-value).bits != (bits | 0x8000)) {
      wrong.push_back(value);
    }
    const float tie = std::ldexp(significand + 0.5F, exponent);
    for (const float x : {value, tie, -tie, std::nextafter(tie, 0.0F), std::nextafter(tie, 1e9F)}) {
      round_trip(x);
    }
  }
  for (const float x : {1e-40F, 1e30F, HUGE_VALF, -HUGE_VALF, std::nanf("")}) round_trip(x);
  CAPTURE(wrong);
  CHECK(wrong.empty());
}

}  // namespace
}  // namespace clops::test
