#include "support/functions.hpp"

namespace clops::test {
namespace {

using enum On;

// The bounds follow from those of OpenCL 1.2, where an ulp is up to 2 roundings: 3 ulp for exp and
// expm1, 2 for log1p, 2.5 for a division and 5 for tanh.
template <class T>
std::vector<Function<T>> activations() {
  return {
      {"gelu", [](auto& x) { return gelu(x); }, reference::gelu, 40, 0x1p-123L},
      {"swish", [](auto& x) { return swish(x); }, reference::swish, 28},
      {"logistic", [](auto& x) { return logistic(x); }, reference::logistic, 16},
      {"softplus", [](auto& x) { return softplus(x); }, reference::softplus, 12},
      {"tanh", [](auto& x) { return tanh(x); }, [](Value x) { return std::tanh(x); }, 10},
      {"elu", [](auto& x) { return elu(x, 1.7F); }, [](Value x) { return reference::elu(x, 1.7F); },
       8},
      {"hard_sigmoid", [](auto& x) { return hard_sigmoid(x); }, reference::hard_sigmoid, 3},
      {"hard_swish", [](auto& x) { return hard_swish(x); }, reference::hard_swish, 4},
      {"relu", [](auto& x) { return relu(x); }, reference::relu},
      {"bounded_relu", [](auto& x) { return bounded_relu(x, 6); },
       [](Value x) { return reference::clip(x, 0, 6); }},
  };
}

TEST_CASE("activations hold their bounds in both tails", "[activation]") {
  check_functions(activations<f32>());
  check_functions(activations<f16>(), 10);
}

TEST_CASE("a slope of 0 flattens an infinity", "[activation]") {
  const Kind<f32> kind;
  for (Rig& rig : rigs(Gpu)) {
    const auto x = rig.given(kind, real_line(rig.random, kind.format()));
    for (const f32 slope : {0.0F, 0.01F, -2.5F}) {
      CAPTURE(slope);
      rig.expect(kind, leaky_relu(x.tensor, slope), reference::map(x.values, [&](Value v) {
                   return reference::within(reference::leaky_relu(v, slope), 0);
                 }));
      rig.expect(kind, linear(x.tensor, slope, 3), reference::map(x.values, [&](Value v) {
                   return reference::within(reference::gated(v, slope) + 3, 1);
                 }));
    }
  }
}

TEST_CASE("clip takes tensors as bounds, and is exact", "[activation][oclgrind]") {
  for_types<s64, f32, u8, s8, u16, s16, u32, s32, f16>(2, [](auto kind, On classes) {
    for (Rig& rig : rigs(classes)) {
      const auto x = rig.input(kind, {999}, Data::Special);
      const auto low = rig.input(kind, {999}, Data::Special);
      const auto high = rig.input(kind, {999}, Data::Special);
      rig.expect(kind, clip(x.tensor, low.tensor, high.tensor),
                 exactly(reference::zip(x.values, low.values, high.values, reference::clip)));
    }
  });
}

TEST_CASE("relu and its bounded forms keep integer types", "[activation]") {
  for_types<s8, s64, u8, u16, s16, u32, s32>(1, []<class T>(Kind<T>, On) {
    check_functions<T>({
        {"relu", [](auto& x) { return relu(x); }, reference::relu},
        {"bounded_relu", [](auto& x) { return bounded_relu(x, 6); },
         [](Value x) { return reference::clip(x, 0, 6); }},
        {"clip", [](auto& x) { return clip(x, -5, 300); },
         [](Value x) { return reference::clip(x, -5, 300); }},
    });
  });
}

template <class L>
void check_prelu(On classes) {
  const Kind<f32, L> kind;
  const Array slopes{{3}, {0.25F, 0, -1.5F}};
  for (Rig& rig : rigs(classes)) {
    const auto x = rig.input(kind, {2, 5, 19, 3}, Data::Special);
    rig.expect(kind, prelu(x.tensor, per_channel(rig.given(Kind<f32>{}, slopes).tensor)),
               exactly(reference::zip(x.values, slopes, reference::leaky_relu)));
  }
}

TEST_CASE("prelu has a slope for each channel", "[activation][oclgrind]") {
  check_prelu<NHWC>(Gpu);
  check_prelu<NCHW>(Cpu);
}

TEST_CASE("quantized activations are within a step", "[activation]") {
  const Kind<u8, Plain, Asymmetric> in{{0.07F, 131}};
  const Kind<s8, Plain, Asymmetric> out{{0.02F, -60}};
  const std::vector<Function<f32>> all = activations<f32>();
  for (Rig& rig : rigs(Gpu)) {
    const auto x = rig.input(in, {4099});
    const auto check = [&](const Expr<f32>& y, Value (*exact)(Value)) {
      rig.expect(out, y, exactly(reference::map(x.values, exact)), within_a_step);
    };
    check(relu(x.tensor), reference::relu);
    check(logistic(x.tensor), reference::logistic);
    if (!full_run()) continue;
    for (const Function<f32>& function : all)
      check(function.apply(dequantize(x.tensor)), function.exact);
  }
}

TEST_CASE("a costly function of bytes is a table inside its kernel", "[activation][oclgrind]") {
  const Kind<s8, NHWC, Asymmetric> in{{0.07F, 3}};
  for (Rig& rig : rigs(Both)) {
    const auto [x, values] = rig.input(in, {2, 9, 37, 3});
    const auto out = rig.output(Kind<f16, NHWC>{}, values.shape);
    const Plan plan = prepare(out, gelu(x) * x, Extents::Arguments);
    CHECK(plan.kernels() == 1);
    CHECK(plan.source().find("tabulate") != std::string::npos);
    plan.run();
    expect_values(out, reference::map(values, [](Value v) {
                    const Value real = static_cast<f32>(v);
                    return reference::within(reference::gelu(real) * real, 41);
                  }));
  }
  for (Rig& rig : rigs(Gpu)) {
    // The table follows a filter, and a concatenation, and its output is its input.
    const auto [x, values] = rig.input(pixels, {2, 9, 37, 3});
    const auto root = [](Value v) { return std::sqrt(v) * 16; };
    const Ranges blur = reference::filter(values, reference::gaussian3(), {}, 0);
    const Array once = reference::map(reference::settled(blur, pixels.format()), root);
    x.assign(sqrt(concatenate(split(gaussian<3>(x), 0, 2), 0)) * 16);
    expect_values(x, exactly(once), within_a_step);
  }
}

}  // namespace
}  // namespace clops::test
