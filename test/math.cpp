// Elementwise functions other than activations.
#include "support/functions.hpp"

// Calls on plain numbers still find the standard functions.
namespace beside_std {
using namespace std;
using namespace clops;
static_assert(is_same_v<decltype(abs(-1)), int> && is_same_v<decltype(round(sqrt(2.0F))), float>);
static_assert(greater<>{}(clamp(5, 1, 3), 2));
}  // namespace beside_std

namespace clops::test {
namespace {

using enum On;

// The bounds are those of OpenCL 1.2, where an ulp is up to 2 roundings.
template <class T>
std::vector<Function<T>> functions() {
  return {
      {"round", [](auto& x) { return round(x); }, [](Value x) { return std::rint(x); }},
      {"floor", [](auto& x) { return floor(x); }, [](Value x) { return std::floor(x); }},
      {"ceil", [](auto& x) { return ceil(x); }, [](Value x) { return std::ceil(x); }},
      {"sqrt", [](auto& x) { return sqrt(x); }, [](Value x) { return std::sqrt(x); }, 6},
      {"rsqrt", [](auto& x) { return rsqrt(x); }, [](Value x) { return 1 / std::sqrt(x); }, 4},
      {"exp", [](auto& x) { return exp(x); }, [](Value x) { return std::exp(x); }, 6},
      {"log", [](auto& x) { return log(x); }, [](Value x) { return std::log(x); }, 6},
      {"sin", [](auto& x) { return sin(x); }, [](Value x) { return std::sin(x); }, 8},
      {"cos", [](auto& x) { return cos(x); }, [](Value x) { return std::cos(x); }, 8},
      {"erf", [](auto& x) { return erf(x); }, [](Value x) { return std::erf(x); }, 32},
  };
}

TEST_CASE("functions of real numbers", "[math]") {
  check_functions(functions<f32>());
  if (full_run()) check_functions(functions<f16>());
}

TEST_CASE("rounding leaves integers alone", "[math]") {
  const TensorInfo<s64> x({3});
  CHECK(round(floor(ceil(x))).node().get() == x.node().get());
}

TEST_CASE("abs, negative and square saturate", "[math]") {
  for_types<s8, f32, s64, u8, u16, s16, u32, s32, f16>(2, []<class T>(Kind<T>, On) {
    check_functions<T>({
        {"abs", [](auto& x) { return abs(x); }, [](Value x) { return std::abs(x); }},
        {"negative", [](auto& x) { return -x; }, [](Value x) { return -x; }},
        {"square", [](auto& x) { return square(x); }, [](Value x) { return x * x; }},
    });
  });
  for (const Rig& rig : rigs(Gpu)) {
    const auto x = rig.given(Kind<s8>{}, {{3}, {-128, -127, 5}});
    rig.expect(Kind<s8>{}, abs<Wrap>(x.tensor), exactly({{3}, {-128, 127, 5}}));
  }
}

TEST_CASE("absolute difference", "[math][oclgrind]") {
  for_types<s64, u8, s8, u16, s16, u32, s32, f16, f32>(2, [](auto kind, On classes) {
    for (Rig& rig : rigs(classes)) {
      const auto a = rig.input(kind, {999}, Data::Special);
      const auto b = rig.input(kind, {999}, Data::Special);
      rig.expect(kind, absolute_difference(a.tensor, b.tensor),
                 reference::zip(a.values, b.values, [&](Value x, Value y) {
                   return reference::around(std::abs(x - y));
                 }));
    }
  });
}

TEST_CASE("magnitude and phase", "[math]") {
  for_types<f32, s16>(1, [](auto kind, On classes) {
    for (Rig& rig : rigs(classes)) {
      const auto x = rig.input(kind, {9999}, Data::Special);
      const auto y = rig.input(kind, {9999}, Data::Special);
      rig.expect(Kind<f32>{}, magnitude(x.tensor, y.tensor),
                 reference::zip(x.values, y.values, [](Value a, Value b) {
                   return reference::within(std::hypot(a, b), 8);
                 }));
      rig.expect(Kind<f32>{}, phase(x.tensor, y.tensor),
                 reference::zip(x.values, y.values, [](Value a, Value b) {
                   return reference::within(reference::phase(a, b), 14);
                 }));
    }
  });
}

}  // namespace
}  // namespace clops::test
