// Stages that a user writes.
#include "support/functions.hpp"

namespace clops::test {
namespace {

using enum On;

// Its variables have the names of macros in the library's kernels, and its macro that of an option.
constexpr PerElement<"steps", s32(u8), R"(
#define T 1
  int ROWS = 0;
  for (int STEP = a; STEP > T; STEP = STEP % 2 ? 3 * STEP + 1 : STEP / 2) ++ROWS;
  return ROWS;)">
    collatz_steps;

Value steps_from(Value start) {
  Value steps = 0;
  for (auto n = static_cast<int>(start); n > 1; n = n % 2 == 1 ? 3 * n + 1 : n / 2) ++steps;
  return steps;
}

TEST_CASE("a stage for each element fuses, twice in one kernel", "[custom][oclgrind]") {
  for (Rig& rig : rigs()) {
    const auto x = rig.input(pixels, {1, 3, 21, 3});
    const auto out = rig.output(Kind<s32, NCHW>{}, x.values.shape);
    const Plan plan = prepare(out, collatz_steps(collatz_steps(x.tensor)) + 1);
    CHECK(plan.kernels() == 1);
    plan.run();
    expect_values(out, exactly(reference::map(
                           x.values, [](Value v) { return steps_from(steps_from(v)) + 1; })));
  }
}

TEST_CASE("a stage for each vector takes tensors and numbers", "[custom][oclgrind]") {
  constexpr PerVector<"shade", u8(u8, f32, u8), R"(
    const floatN scaled = convert_floatN(a) * b;
    return min(convert_ucharN_sat(scaled), c);)">
      shade;
  for (Rig& rig : rigs()) {
    const auto x = rig.input(planes, {2, 3, 21, 3});
    // 300 saturates, as it does in a cast.
    for (const int most : {200, 300}) {
      rig.expect(
          planes, shade(x.tensor, per_channel({0.5F, 1, 2}), most),
          exactly(reference::zip(x.values, Array{{3}, {0.5, 1, 2}}, [&](Value v, Value gain) {
            return std::min<Value>(std::floor(v * gain), most);
          })));
    }
  }
}

TEST_CASE("a stage's bools are 0 or 1, and its halves are floats", "[custom]") {
  constexpr PerVector<"above", bool(f16, f16), "return convert_ucharN(a > b);"> above;
  for (Rig& rig : rigs(Gpu)) {
    const auto x = rig.input(Kind<f16>{}, {999}, Data::Special);
    rig.expect(Kind<bool>{}, above(x.tensor, 1.5),
               exactly(reference::map(x.values, [](Value v) -> Value { return v > 1.5 ? 1 : 0; })));
  }
}

TEST_CASE("a name does not decide what a stage computes", "[custom]") {
  const Kind<u8, Plain, Asymmetric> kind{{0.5F, 10}};
  for (Rig& rig : rigs(Cpu)) {
    const auto x = rig.given(kind, {{2}, {14, 20}});
    const Kind<u8, Plain, Asymmetric> out{{0.25F, 0}};
    rig.expect(out, PerElement<"add", f32(f32, f32), "return a * b;">{}(x.tensor, x.tensor),
               exactly({{2}, {4, 25}}));
    rig.expect(out, PerElement<"add", f32(f32, f32), "return a + 1;">{}(x.tensor, x.tensor),
               exactly({{2}, {3, 6}}));
  }
}

TEST_CASE("faults name the user's stage", "[custom][sanitize]") {
  constexpr PerElement<"typo", u8(u8, u8), "return a + undeclared;"> typo;
  const Rig rig;
  const Tensor<u8> x(rig.context, {3});
  const auto out = rig.output(Kind<u8>{}, {3});
  CHECK_THROWS_WITH(out.assign(typo(x, x.slice(0, 0, 2))), CLOPS_CONTAINS("typo: the shapes"));
  CHECK_THROWS_WITH(out.assign(typo(x, 1)),
                    CLOPS_CONTAINS("The driver's log") && CLOPS_CONTAINS("undeclared"));
  expect_untouched(out);
}

}  // namespace
}  // namespace clops::test
