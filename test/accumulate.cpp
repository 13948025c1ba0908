#include "support/functions.hpp"

namespace clops::test {
namespace {

using enum On;

TEST_CASE("bytes accumulate in place, and saturate", "[accumulate][oclgrind]") {
  const Kind<s16> kind;
  for (Rig& rig : rigs(Gpu)) {
    const auto x = rig.input(Kind<u8>{}, {999});
    const auto start = rig.input(kind, {999});
    const auto sum = rig.output(kind, {999});
    sum.write(start.tensor.download());
    for (int step = 0; step < 3; ++step) sum.assign(accumulate(sum, x.tensor));
    expect_values(sum, exactly(reference::zip(start.values, x.values,
                                              [](Value s, Value v) { return s + 3 * v; })));
  }
}

TEST_CASE("only the total of squares saturates", "[accumulate]") {
  for_types<s16, s64, u8, s8, u16, u32, s32>(2, [](auto kind, On classes) {
    const Format format = kind.format();
    for (Rig& rig : rigs(classes)) {
      const auto sum = rig.input(kind, {9999});
      // Every other one has a square that is near the width of the type's range.
      Array roots = rig.random.elements(format, {9999});
      const Value edge = std::sqrt(format.highest - format.lowest + 1);
      for (std::size_t i = 0; i < roots.values.size(); i += 2) {
        roots.values[i] =
            reference::stored(edge * std::min(rig.random.real(-1.1, 1.1), 1.0), format);
      }
      const auto x = rig.given(kind, roots);
      rig.expect(kind, accumulate_squared(sum.tensor, x.tensor),
                 reference::zip(sum.values, x.values, [&](Value s, Value v) {
                   const auto root = static_cast<reference::Wide>(v);
                   const auto total = static_cast<reference::Wide>(s) + root * root;
                   return reference::around(static_cast<Value>(reference::Narrow{format}(total)));
                 }));
    }
  });
}

TEST_CASE("squares of bytes accumulate in floats", "[accumulate]") {
  for (Rig& rig : rigs(Cpu)) {
    const auto sum = rig.input(Kind<f32>{}, {999}, Data::Special);
    const auto x = rig.input(Kind<u8>{}, {999});
    rig.expect(
        Kind<f32>{}, accumulate_squared(sum.tensor, x.tensor),
        exactly(reference::zip(sum.values, x.values, [](Value s, Value v) { return s + v * v; })));
  }
}

TEST_CASE("a weighted accumulation rounds once to its type", "[accumulate]") {
  for_types<u8, f32, s16, f16>(2, [](auto kind, On classes) {
    for (Rig& rig : rigs(classes)) {
      const auto mean = rig.input(kind, {999});
      const auto x = rig.input(Kind<u8>{}, {999});
      for (const double alpha : {0.0, 0.05, 0.999999, 1.0}) {
        CAPTURE(alpha);
        rig.expect(kind, accumulate_weighted(mean.tensor, x.tensor, alpha),
                   reference::zip(mean.values, x.values, [&](Value m, Value v) {
                     const Value kept = (1 - Value{alpha}) * m;
                     const Value error = 4 * reference::roundoff * (std::abs(kept) + alpha * v);
                     return reference::around(kept + alpha * v, error);
                   }));
      }
    }
  });
}

}  // namespace
}  // namespace clops::test
