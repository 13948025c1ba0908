// Several assignments as one.
#include "reference/movement.hpp"
#include "support/sweep.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;

TEST_CASE("outputs of one shape share a kernel", "[outputs][oclgrind]") {
  for (const Trial& trial : {Trial{Both, 3, Odd}, Trial{Gpu, 1, Aligned}}) {
    sweep(trial, [](Rig& rig, const Images& images) {
      const auto [x, values] = rig.input(pixels, images.shape());
      const auto blurred = rig.output(pixels, values.shape);
      const auto detail = rig.output(Kind<s16, NHWC>{}, values.shape);
      const auto blur = gaussian<3>(x);
      const s64 before = rig.context.counters().launches;
      assign({{blurred, blur}, {detail, cast<s16>(x) - blur}});
      CHECK(rig.context.counters().launches == before + 1);
      const Array expected = reference::settled(
          reference::filter(values, reference::gaussian3(), {}, 0), pixels.format());
      expect_values(blurred, exactly(expected));
      expect_values(detail, exactly(reference::zip(values, expected, std::minus{})));
    });
  }
}

TEST_CASE("both Sobel derivatives come from one kernel", "[outputs]") {
  const Kind<s16, NHWC> slopes;
  sweep({Both, 1, Aligned}, [&](Rig& rig, const Images& images) {
    const auto [x, values] = rig.input(pixels, images.shape());
    const auto across = rig.output(slopes, values.shape);
    const auto down = rig.output(slopes, values.shape);
    const Plan plan = prepare({{across, sobel_x(x)}, {down, sobel_y(x)}}, Extents::Arguments);
    CHECK(plan.kernels() == 1);
    plan.run();
    using reference::outer_product;
    expect_values(across, reference::filter(values, outer_product({-1, 0, 1}, {1, 2, 1}), {}, 0));
    expect_values(down, reference::filter(values, outer_product({1, 2, 1}, {-1, 0, 1}), {}, 0));
  });
}

TEST_CASE("every assignment reads the tensors as they were", "[outputs][sanitize]") {
  for (Rig& rig : rigs()) {
    const Kind<f32> kind;
    const auto [a, first] = rig.input(kind, {5, 21});
    const auto [b, second] = rig.input(kind, {5, 21});
    const auto row = rig.output(kind, {1, 21});
    const Plan swap = prepare({{a, b}, {b, a}});
    CHECK(swap.kernels() == 1);
    swap.run();
    expect_values(a, exactly(second));
    assign({{a, reverse(b, 0)}, {b, a}, {row, slice(a, 0, 2, 3)}});
    expect_values(a, exactly(reference::slice(first, 0, 4, -1, -1)));
    expect_values(b, exactly(second));
    expect_values(row, exactly(reference::slice(second, 0, 2, 3)));
  }
}

TEST_CASE("of outputs that overlap, the last wins", "[outputs][sanitize]") {
  const auto x = shared_context().upload<s32>(std::vector{1, 2, 3}, {3});
  assign({{x.slice(0, 0, 2), x.slice(0, 1, 3) * 10}, {x.slice(0, 1, 3), x.slice(0, 0, 2) * 100}});
  CHECK(x.download() == std::vector{20, 100, 200});
}

TEST_CASE("one bad assignment stops them all", "[outputs][sanitize]") {
  const Rig rig;
  const auto out = rig.output(Kind<u8>{}, {3});
  const Tensor<u8> x(rig.context, {3});
  const Tensor<u8> other(rig.context, {4});
  const Tensor<u8> foreign(fresh_context(), {3});
  CHECK_THROWS_WITH(assign({{out, x}, {other, x}}), CLOPS_CONTAINS("the output is 4"));
  CHECK_THROWS_WITH(assign({{out, x}, {foreign, foreign}}),
                    CLOPS_CONTAINS("two different contexts"));
  CHECK_THROWS_WITH(assign({}), "assign: there is no assignment in the list");
  expect_untouched(out);
}

}  // namespace
}  // namespace clops::test
