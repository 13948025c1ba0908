#include "support/functions.hpp"
#include "support/refusal.hpp"
#include "support/sets.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;
using enum Call;
using reference::around;

constexpr Kind<f32> reals;
constexpr Kind<s64> wholes;

Range exact_sum(const Set& set) { return around(reference::sum(set)); }

template <int Sign>
Range extreme_value(const Set& set) {
  return around(set[reference::winner(set, Sign)]);
}

template <int Sign, bool IsLast = false>
Range extreme_place(const Set& set) {
  return around(Value(reference::winner(set, Sign, IsLast)));
}

/// Whole numbers, whose sums are exact in any order.
template <class T>
void check_sum(Rig& rig, const Sets& sets) {
  const auto x = rig.given(Kind<T>{}, reference::tabulate(sets.shape, [&](const Indices& /*at*/) {
                             return Value{std::floor(rig.random.real(1, 8))};
                           }));
  rig.expect(reals, sum<KeepAxes>(x.tensor, sets.along()),
             reference::reduce(x.values, sets.axes, exact_sum));
}

TEST_CASE("sums along long and short, inner and outer axes", "[reduce][oclgrind][sanitize]") {
  // Neighbours share their kernels.
  for_sets({{{5, 64}, {1}},
            {{300, 16}, {1}},
            {{3, 4112}, {1}},
            {{7, 64}, {0}},
            {{300, 48}, {0}},
            {{2, 2400}, {0}},
            {{9, 101}, {1}, Both, Odd},
            {{70, 35}, {1}, Both, Odd},
            {{3, 21, 37}, {1}, Both, Odd, Prepared},
            {{5, 3, 4, 19}, {0, 3}, Both, Gapped},
            {{50, 3}, {1}, Cpu, Reversed}},
           check_sum<f32>);
}

TEST_CASE("few long sets are split", "[reduce][oclgrind]") {
  for_sets({{{36000}, {0}}, {{1 << 21}, {0}}, {{20000, 16}, {0}}}, check_sum<f32>);
}

TEMPLATE_TEST_CASE("sums of any shape", "[reduce]", f32, f16, u8) {
  for_sets(random_sets(sizeof(TestType), 30), check_sum<TestType>);
}

TEST_CASE("sums of six axes, and of short runs", "[reduce]") {
  for_sets({{{2, 40, 128, 3}, {1, 2}, Cpu}}, check_sum<u8>);
  if (!full_run()) return;
  for_sets({{{2, 3, 2, 3, 2, 5}, {1, 4}, Both, Gapped},
            {{2, 3, 2, 3, 2, 5}, {5}, Both, Gapped},
            {{2, 2, 2, 2, 2, 40001}, {5}, Both, Gapped},
            {{1, 300, 400, 3}, {1, 2}},
            {{2, 301, 97, 3}, {1, 2}, Both, Odd},
            {{2, 500, 8, 10}, {1, 3}}},
           check_sum<u8>);
}

TEST_CASE("a set may have over 2^31 elements", "[reduce]") {
  for (Rig& rig : rigs(full_run() ? Both : Cpu, Dense)) {
    const auto a = rig.input(Kind<u8>{}, {65537, 1}), b = rig.input(Kind<u8>{}, {32768});
    const Value total = reference::sum(a.values.values) * reference::sum(b.values.values);
    rig.expect(wholes, sum(mul<Wrap>(cast<s32>(a.tensor), b.tensor)), exactly({{1}, {total}}));
  }
}

TEST_CASE("sums and products of integers are exact", "[reduce]") {
  for_types<u32, s8, bool, u8, u16, s16, s32>(2, [](auto kind, On classes) {
    for (Rig& rig : rigs(classes)) {
      const auto x = rig.input(kind, {3, 1001});
      rig.expect(wholes, sum<KeepAxes>(x.tensor, 1), reference::reduce(x.values, {1}, exact_sum));
    }
  });
  for (Rig& rig : rigs(Cpu)) {
    const auto x = rig.input(Kind<s16>{}, {4, 40});
    rig.expect(wholes, product<KeepAxes>(x.tensor, 0) - sum_of_squares(x.tensor, 0),
               reference::reduce(x.values, {0}, [](const Set& set) {
                 return around(set[0] * set[1] * set[2] * set[3] -
                               reference::sum_of(set, [](Value v) { return v * v; }));
               }));
  }
}

TEST_CASE("the extremes and their places", "[reduce]") {
  const auto check = [](auto kind, On classes) {
    for (Rig& rig : rigs(classes)) {
      // Floats come with NaNs in some sets, and infinities that tie.
      const auto x = rig.input(kind, {40, 37}, Data::Special);
      const auto expected = [&](auto rule) { return reference::reduce(x.values, {1}, rule); };
      rig.expect(kind, reduce_max<KeepAxes>(x.tensor, 1), expected(extreme_value<1>));
      rig.expect(wholes, arg_min<KeepAxes, Last>(x.tensor, -1), expected(extreme_place<-1, true>));
      if (!full_run()) continue;
      rig.expect(kind, reduce_min<KeepAxes>(x.tensor, 1), expected(extreme_value<-1>));
      rig.expect(wholes, arg_max<KeepAxes>(x.tensor, 1), expected(extreme_place<1>));
    }
  };
  for_types<f32, s64, u8, f16, s8, u32, s32, bool>(2, check);
}

TEST_CASE("an index counts the reduced axes in storage order", "[reduce]") {
  const auto check = [](Rig& rig, const Sets& sets) {
    const auto x = between(rig, Kind<u8>{}, sets.shape, 0, 255);
    rig.expect(wholes, arg_max<KeepAxes>(x.tensor, sets.along()),
               reference::reduce(x.values, sets.axes, extreme_place<1>));
  };
  for_sets({{{30, 5, 40}, {0, 2}, Gpu, Reversed}}, check);
  for_sets(random_sets(4, 20), check);
  if (!full_run()) return;
  const auto zeros = shared_context().upload<f32>(std::vector{-1.0F, -0.0F, 0.0F, -0.0F}, {4});
  Rig{}.expect(wholes, arg_max(zeros) * 10 + arg_max<Last>(zeros), exactly({{1}, {13}}));
}

TEST_CASE("steps before and after a reduction share its kernel", "[reduce][oclgrind]") {
  const Kind<u8, Plain, Asymmetric> bytes{{0.5F, 100}};
  for (Rig& rig : rigs(Gpu, Dense, Prepared)) {
    const auto matrix = rig.input(bytes, {96, 64});
    const auto vector = between(rig, Kind<s8>{}, {96, 1}, -9, 9);
    const auto bias = rig.input(Kind<s8>{}, {64});
    const Ranges sums = reference::reduce(
        reference::zip(matrix.values, vector.values, std::multiplies<>{}), {0}, exact_sum);
    const Ranges expected = reference::zip(sums, bias.values, [](const Range& total, Value plus) {
      return around(std::max<Value>(total.low + plus, 0));
    });
    CHECK(rig.expect(reals, relu(sum(matrix.tensor * vector.tensor, 0) + bias.tensor), expected) ==
          1);
  }
}

TEST_CASE("a variance is stable, and needs little memory", "[reduce]") {
  for (Rig& rig : rigs(Cpu, Dense)) {
    const auto x = between(rig, reals, {6, 3200}, 9999, 10001);
    const auto out = rig.output(reals, {6, 1});
    const Plan plan = prepare(out, variance<KeepAxes>(x.tensor, 1));
    CHECK(plan.scratch_bytes() < 100);
    plan.run();
    expect_values(out, reference::reduce(x.values, {1}, [](const Set& set) {
                    return around(reference::variance(set),
                                  reference::sum_error * reference::variance(set));
                  }));
  }
}

TEST_CASE("global pooling", "[reduce]") {
  for (Rig& rig : rigs(Gpu, Dense)) {
    const auto twos = rig.given(Kind<f16, NCHW>{}, reference::constant({1, 256, 256, 1}, 2));
    rig.expect(Kind<f16, NCHW>{}, global_average_pool(twos.tensor),
               exactly(reference::constant({1, 1, 1, 1}, 2)));
  }
  for (Rig& rig : rigs(Cpu)) {
    const auto x = rig.input(pixels, {2, 7, 7, 40});
    rig.expect(pixels, global_max_pool(x.tensor),
               reference::reduce(x.values, {1, 2}, extreme_value<1>));
    if (!full_run()) continue;
    rig.expect(Kind<f32, NCHW>{}, global_average_pool(x.tensor),
               reference::reduce(x.values, {1, 2}, reference::rounded_mean));
  }
}

TEST_CASE("the shapes and the types of reductions", "[reduce][sanitize]") {
  const TensorInfo<u8, NHWC> x({2, 3, 4, 5});
  static_assert(std::is_same_v<decltype(sum(x)), Expr<s64>>);
  static_assert(std::is_same_v<decltype(mean<KeepAxes>(x)), Expr<f32, NHWC>>);
  static_assert(std::is_same_v<decltype(reduce_min(x)), Expr<u8>>);
  static_assert(std::is_same_v<decltype(deviation(cast<f16>(x))), Expr<f16>>);
  static_assert(Reduce<"SUM", f32>::options.value("FOLD") == "SUM");
  CHECK(sum(x).shape() == Shape{});
  CHECK(sum(x, {}).shape() == x.shape());
  CHECK(sum(x, {-1, 1}).shape() == Shape{2, 4});
  CHECK(sum<KeepAxes>(x, 0).shape() == Shape{1, 3, 4, 5});

  Rig rig;
  refused(rig, sum(x, 4), "sum: 2x3x4x5 has no axis 4");
  refused(rig, mean(x, {3, -1}), "mean: axis -1 of 2x3x4x5 is given twice");
  refused(rig, sum(gaussian<3>(x, Undefined{})), "sum: its input has an Undefined border");

  const Tensor<f32> none(rig.context, {3, 0});
  refused(rig, reduce_max(none, 1), "reduce_max: 3x0 has no elements along the axes");
  refused(rig, arg_min(none), "arg_min: 3x0 has no elements along the axes");
  rig.expect(reals, sum(none, 1) + 2 * product(none, 1), exactly(reference::constant({3}, 2)));
  rig.expect(reals, variance(none, 1), exactly(reference::constant({3}, reference::not_a_number)));
  CHECK(rig.expect(reals, reduce_max(none, 0), {{0}, {}}) == 0);
}

}  // namespace
}  // namespace clops::test
