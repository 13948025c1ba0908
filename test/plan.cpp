// Plans, and what repeated calls cost.
#include "support/rig.hpp"

namespace clops::test {
namespace {

constexpr Kind<u8> bytes;

Ranges difference(const Array& a, const Array& b) {
  return reference::arithmetic(Operation::Sub, a, b, bytes.format());
}

TEST_CASE("a plan runs when it is told to, on its own tensors or on others", "[plan][sanitize]") {
  for (Rig& rig : rigs()) {
    const Indices shape{5, 37};
    const auto a = rig.input(bytes, shape);
    const auto b = rig.input(bytes, shape);
    const auto c = rig.input(bytes, shape);
    const auto out = rig.output(bytes, shape);
    const auto other = rig.output(bytes, shape);
    const Plan plan = prepare(out, a.tensor - b.tensor);
    const s64 compiles = rig.context.counters().compiles;

    plan.run({{b.tensor, c.tensor}, {out, other}});
    expect_values(other, difference(a.values, c.values));
    expect_untouched(out);
    plan.run({{a.tensor, b.tensor}, {b.tensor, a.tensor}});
    expect_values(out, difference(b.values, a.values));
    plan.run();
    expect_values(out, difference(a.values, b.values));
    CHECK(rig.context.counters().compiles == compiles);
  }
}

TEST_CASE("a plan runs on tensors that are aligned differently from its own", "[plan][oclgrind]") {
  for (Rig& rig : rigs(On::Gpu, Placement::Dense)) {
    const auto [x, values] = rig.input(bytes, {257});
    const auto aligned = x.slice(0, 0, 256);
    const auto out = rig.output(bytes, {256});
    prepare(out, aligned).run({{aligned, x.slice(0, 1, 257)}});
    expect_values(out, exactly({{256}, {values.values.begin() + 1, values.values.end()}}));
  }
}

TEST_CASE("a plan whose extents are arguments takes new sizes", "[plan]") {
  for (Rig& rig : rigs()) {
    const auto first = rig.input(pixels, {1, 9, 21, 3}).tensor;
    const auto out = rig.output(pixels, {1, 11, 31, 3});
    const Plan plan = prepare(out, resize<Bilinear>(first, out.size()), Extents::Arguments);
    const s64 compiles = rig.context.counters().compiles;
    for (const s64 width : {5, 64, 333}) {
      const auto [next, values] = rig.input(pixels, {1, width / 2, width, 3});
      plan.run({{first, next}});
      expect_values(out, reference::resize(values, 31, 11, sampling_of<Bilinear>), within_a_step);
    }
    CHECK(rig.context.counters().compiles == compiles);
  }
}

TEST_CASE("new sizes and values in a class that was seen compile nothing", "[plan]") {
  for (const Context& context : contexts(On::Gpu)) {
    const auto run = [&](int i) {
      const float value = static_cast<float>(i);
      const Tensor<u8, NCHW, Asymmetric> in(context, {i + 1, 2, s64{9} * i, s64{32} * i},
                                            {value, i});
      const Tensor<u8, NCHW, Asymmetric> out(context, in.shape(), {1 / value, 2 * i});
      out.assign(warp_affine<Nearest>(in, rotation(i, 0, 0), in.size(), Constant{value}) * value);
      return context.counters().compiles;
    };
    const s64 compiles = run(1);
    for (const int i : {2, 3, 7}) CHECK(run(i) == compiles);
  }
}

/// Two kernels, with a temporary between them and a table of weights.
Expr<u8, NCHW> two_steps(const Expr<u8, NCHW>& x, int weight) {
  return filter(gaussian<3>(x), Weights<int>{3, 1, {1, weight, 0}, 40});
}

TEST_CASE("a steady loop only launches", "[plan][sanitize]") {
  Rig rig;
  const auto x = rig.input(planes, {1, 9, 21, 1}).tensor;
  const auto out = rig.output(planes, {1, 9, 21, 1});
  const Plan plan = prepare(out, two_steps(x, 5), Extents::Arguments);
  Counters expected = rig.context.counters();
  for (int i = 0; i < 10; ++i) {
    plan.run();
    plan.run({{x, x}});
    out.assign(two_steps(x, 5));
    expected.launches += 6;
  }
  CHECK(rig.context.counters() == expected);
}

TEST_CASE("a plan keeps its tensors, tables and temporaries", "[plan][sanitize]") {
  Rig rig;
  const Array values = rig.random.elements(planes.format(), {1, 9, 21, 1});
  const auto expected = [&](int weight) {
    const Array blurred = reference::settled(
        reference::filter(values, reference::gaussian3(), {}, 0), planes.format());
    return reference::filter(blurred, {3, 1, {1, static_cast<Value>(weight), 0}, 40}, {}, 0);
  };
  const auto out = rig.output(planes, values.shape);
  const Plan plan =
      prepare(out, two_steps(rig.given(planes, values).tensor, 33), Extents::Arguments);

  // More tables than a context keeps, all enqueued before any is read.
  const auto x = rig.given(planes, values).tensor;
  std::vector<Tensor<u8, NCHW>> others(100, out);
  for (auto& other : others) other = rig.output(planes, values.shape);
  int weight = 34;
  for (const auto& other : others) other.assign(two_steps(x, weight++));
  weight = 34;
  for (const auto& other : others) expect_values(other, expected(weight++), {Rounding::HalfUp});

  rig.context.release_scratch();
  plan.run();
  expect_values(out, expected(33), {Rounding::HalfUp});
}

TEST_CASE("the views of a tensor follow it to its replacement", "[plan][sanitize]") {
  using Bytes = std::vector<u8>;
  const Context& context = shared_context();
  const auto frames = context.upload<u8>(Bytes{10, 20, 30, 110, 130, 150}, {2, 3});
  const auto x = frames.slice(0, 0, 1);
  const auto y = frames.slice(0, 1, 2);
  const Tensor<u8> out(context, x.shape());
  const Plan plan = prepare(out, x - x.slice(1, 0, 1));
  plan.run({{x, y}});
  CHECK(out.download() == Bytes{0, 20, 40});
  // A view is known by what it sees, and its own binding comes first.
  plan.run({{x, y}, {x.slice(1, 0, 1), x.slice(1, 0, 1)}});
  CHECK(out.download() == Bytes{100, 120, 140});
}

TEST_CASE("a plan refuses a binding that does not fit", "[plan][sanitize]") {
  Rig rig;
  const auto a = rig.input(bytes, {5, 37}).tensor;
  const auto b = rig.input(bytes, {5, 37}).tensor;
  const auto out = rig.output(bytes, {5, 37});
  const Plan fixed = prepare(out, a - b);
  const auto refused = [&](const Plan& plan, const Binding& binding, const char* cause) {
    CHECK_THROWS_WITH(plan.run({binding}), CLOPS_CONTAINS(cause));
  };
  refused(fixed, {a, a.slice(0, 0, 4)}, "prepare with Extents::Arguments");
  refused(fixed, {a, Tensor<u8>(rig.context, {5, 37})}, "with strides 37x1 cannot replace");
  refused(fixed, {a, Tensor<u8>(rig.context, {185})}, "another rank");
  refused(fixed, {a, Tensor<u8>(fresh_context(), {5, 37})}, "a different context");
  refused(fixed, {rig.input(bytes, {5, 37}).tensor, b}, "not in the plan");
  refused(prepare(out, a - a.slice(0, 1, 2)), {a, b}, "bind that view too");
  refused(prepare(out, a - b, Extents::Arguments), {a, a.slice(0, 0, 4)}, "do not broadcast");
  CHECK_THROWS_WITH(fixed.run({{a, b}, {a, b}}), CLOPS_CONTAINS("an earlier binding replaces"));
  CHECK_THROWS_WITH(fixed.source(1), CLOPS_CONTAINS("no kernel 1 of 1"));
  expect_untouched(out);

  const Tensor<u8, Plain, Asymmetric> empty(rig.context, {0}, {1, 0});
  refused(prepare(empty, empty), {empty, {rig.context, {0}, {2, 0}}},
          "another scale or zero point");
}

}  // namespace
}  // namespace clops::test
