#include <functional>
#include <limits>

#include "support/sweep.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;
using reference::infinity;
using reference::not_a_number;

/// Random elements, after those nearest to where a cast to `to` saturates or ties.
Array cast_input(Random& random, const Format& from, const Format& to) {
  Array elements = random.elements(from, {4001}, Data::Special);
  auto next = elements.values.begin();
  for (const Value edge : {to.lowest, Value{0}, to.highest}) {
    for (const Value step : {0.0L, 0.25L, 0.5L, 0.75L, 1.0L, 1.5L, 15.0L, 16.0L, 128.0L}) {
      *next++ = reference::stored(edge - step, from);
      *next++ = reference::stored(edge + step, from);
    }
  }
  return elements;
}

template <class From, class To, class... Policies>
void check_cast(On classes) {
  const Format to = format_of<To>();
  for (Rig& rig : rigs(classes)) {
    const auto [x, values] = rig.given(Kind<From>{}, cast_input(rig.random, format_of<From>(), to));
    const Array expected = reference::map(values, [&](Value value) -> Value {
      if (has<To, bool>) return value != 0 ? 1 : 0;
      if (!has<Wrap, Policies...>) return value;
      return static_cast<Value>(reference::Narrow{to, true}(static_cast<reference::Wide>(value)));
    });
    CAPTURE(format_of<From>().name);
    rig.expect(Kind<To>{}, cast<To, Policies...>(x), exactly(expected),
               {accuracy_of<Policies...>.rounding});
  }
}

template <class From, class... To>
void check_casts_from() {
  (check_cast<From, To>(Both), ...);
}

template <class... All>
void check_all_casts() {
  (check_casts_from<All, All...>(), ...);
}

TEST_CASE("casts round to even and saturate", "[convert]") {
  check_cast<f32, u8>(Both);
  check_cast<f32, s16>(Gpu);
  check_cast<f32, s32>(Gpu);
  check_cast<f32, u32>(Cpu);
  check_cast<f32, s64>(Cpu);
  check_cast<f32, f16>(Both);
  check_cast<f32, bool>(Gpu);
  check_cast<f16, s8>(Cpu);
  check_cast<s64, f32>(Gpu);
  check_cast<s64, u32>(Cpu);
  check_cast<u32, s32>(Gpu);
  check_cast<s32, f16>(Cpu);
  check_cast<s16, bool>(Cpu);
  check_cast<s8, u16>(Gpu);
  if (full_run()) check_all_casts<bool, u8, s8, u16, s16, u32, s32, s64, f16, f32>();
}

TEST_CASE("casts that truncate or wrap", "[convert][oclgrind]") {
  check_cast<f32, s8, Truncate>(Gpu);
  check_cast<f16, s32, Truncate>(Cpu);
  check_cast<s32, u8, Wrap>(Gpu);
  check_cast<s8, u32, Wrap>(Cpu);
}

TEST_CASE("quantize divides exactly, rounds ties to even and saturates", "[convert][oclgrind]") {
  const auto check = [](Rig& rig, const auto& kind, const auto& apply) {
    const Format format = kind.format();
    Array reals{{0}, {not_a_number, infinity, -infinity, 0x1p127L, -0x1p127L}};
    for (int quarters = -1200; quarters <= 1200; ++quarters) {
      reals.values.push_back(format.scale * quarters / 4);
    }
    reals.shape = {std::ssize(reals.values)};
    rig.expect(kind, apply(rig.given(Kind<f32>{}, reals).tensor), exactly(reals));
  };
  for (Rig& rig : rigs()) {
    // Their reciprocals are not floats, but every tie is.
    for (const float scale : {3.0F, 0.4375F, 41.0F, 0x1.3p-60F}) {
      const Asymmetric scheme{scale, 101};
      check(rig, Kind<u8, Plain, Asymmetric>{scheme},
            [&](const auto& x) { return quantize<u8>(x, scheme); });
    }
    check(rig, Kind<s16, Plain, Symmetric>{{7}}, [](const auto& x) { return x; });
  }
}

TEST_CASE("dequantize and requantize", "[convert][oclgrind]") {
  const Kind<s8, Plain, Asymmetric> from{{0.3F, -100}};
  const Kind<u8, Plain, Asymmetric> to{{0.21F, 40}};
  for (Rig& rig : rigs(Gpu)) {
    const auto [x, values] = rig.input(from, {999});
    rig.expect(Kind<f32>{}, dequantize(x), exactly(values));
    rig.expect(to, requantize<u8>(x, to.quantization), exactly(values), within_a_step);
    rig.expect(to, x, exactly(values), within_a_step);
    rig.expect(from, x, exactly(values));
  }
}

TEST_CASE("per-channel scales follow their axis", "[convert]") {
  const Array scales{{5, 1}, {0.5, 3, 0.125, 7, 1.5}};
  const Kind<s8, Plain, PerChannel> kind{{{scales.values.begin(), scales.values.end()}, -2}};
  for (Rig& rig : rigs(Cpu)) {
    const auto [x, elements] = rig.input(kind, {2, 5, 19});
    const Array reals = reference::zip(elements, scales, std::multiplies<>{});
    rig.expect(Kind<f32>{}, dequantize(x), exactly(reals));
    rig.expect(kind, rig.given(Kind<f32>{}, reals).tensor, exactly(elements));
    rig.expect(Kind<f32>{}, x.slice(1, 1, 5, 2),
               exactly(reference::tabulate({2, 2, 19}, [&](const Indices& i) {
                 return reference::broadcast_at(reals, {i[0], 1 + 2 * i[1], i[2]});
               })));
  }
}

TEST_CASE("per-channel scales apply before a change of layout", "[convert]") {
  for (Rig& rig : rigs(Gpu)) {
    const auto [x, elements] = rig.input(Kind<s8, NCHW, PerChannel>{{{2, 3, 5}, 1}}, {2, 3, 3, 3});
    rig.expect(Kind<f32, NHWC>{}, x,
               exactly(reference::zip(elements, Array{{3}, {2, 3, 5}}, std::multiplies<>{})));
  }
}

template <class T, class From, class To>
void check_layout(const Trial& trial) {
  sweep(trial, [](Rig& rig, const Images& images) {
    const auto [x, values] = rig.input(Kind<T, From>{}, images.shape(), Data::Special);
    rig.expect(Kind<T, To>{}, x, exactly(values));
    rig.expect(Kind<T, To>{}, to_layout<To>(x), exactly(values));
  });
}

TEST_CASE("copies and changes of layout are exact", "[convert][oclgrind]") {
  check_layout<u8, NHWC, NCHW>({Both, 3, Dense});
  check_layout<u8, NCHW, NHWC>({Gpu, 3, Odd});
  check_layout<f16, NCHW, NHWC>({Gpu, 4, Aligned, Call::Prepared});
  check_layout<s64, NHWC, NCHW>({Cpu, 7, Odd, Call::Prepared});
  check_layout<f32, NHWC, NHWC>({Gpu, 3, Gapped, Call::Prepared});
}

TEST_CASE("fill converts its value as an assignment does", "[convert][oclgrind]") {
  const auto check = [](const Rig& rig, const auto& kind, auto value) {
    const auto out = rig.output(kind, {5, 37});
    out.fill(value);
    expect_values(out, exactly(reference::constant({5, 37}, static_cast<Value>(value))));
  };
  for (const Rig& rig : rigs(Gpu)) {
    for (const int value : {-1, 77, 300}) check(rig, Kind<u8>{}, value);
    check(rig, Kind<s64>{}, std::numeric_limits<s64>::max() - 1);
    check(rig, Kind<s16>{}, 2.5);
    check(rig, Kind<f16>{}, 0.1F);
    check(rig, Kind<s8, Plain, Asymmetric>{{0.5F, -9}}, 3);
  }
}

}  // namespace
}  // namespace clops::test
