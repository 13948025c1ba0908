#include "support/refusal.hpp"
#include "support/sets.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;
using enum Call;
using reference::infinity;

constexpr Kind<f32> reals;

std::vector<Range> standardised(const Set& set) {
  return reference::standardised(set, default_epsilon);
}

template <class T>
void check_softmax(Rig& rig, const Sets& sets) {
  const auto x = between(rig, Kind<T>{}, sets.shape, -3, 3);
  rig.expect(Kind<T>{}, softmax(x.tensor, sets.along()),
             reference::normalise(x.values, sets.axes, reference::softmax));
}

/// The mean is thousands of times the deviation.
void check_layer_norm(Rig& rig, const Sets& sets) {
  const auto x = between(rig, reals, sets.shape, 9999, 10001);
  rig.expect(reals, layer_norm(x.tensor, sets.along()),
             reference::normalise(x.values, sets.axes, standardised));
}

TEST_CASE("softmax along inner and outer axes", "[normalise][oclgrind][sanitize]") {
  for_sets({{{5, 64}, {1}}, {{3, 1008}, {1}}, {{9, 197}, {1}, Both, Odd, Prepared}},
           check_softmax<f16>);
  for_sets({{{2, 21, 40}, {1}, Cpu, Odd}, {{2, 21, 40}, {1}, Gpu}, {{2, 9008}, {1}}},
           check_softmax<f32>);
}

TEST_CASE("softmax of extreme values", "[normalise]") {
  Array rows{{6, 3},
             {-100, -100, -100, -infinity, 1, 2, 0x1p127L, -0x1p127L, 0x1p127L,  //
              -infinity, -infinity, -infinity, 0, reference::not_a_number, 1, 5, infinity, 5}};
  for (Rig& rig : rigs()) {
    rig.expect(reals, softmax(rig.given(reals, rows).tensor),
               reference::normalise(rows, {1}, reference::softmax));
  }
}

TEST_CASE("quantized softmax and log softmax", "[normalise]") {
  for (Rig& rig : rigs(Cpu)) {
    const auto x = rig.input(Kind<s8, Plain, Asymmetric>{{0.125F, 3}}, {7, 50});
    rig.expect(reals, log_softmax(x.tensor),
               reference::normalise(x.values, {1}, reference::log_softmax));
    if (!full_run()) continue;
    rig.expect(Kind<u8, Plain, Asymmetric>{{1.0F / 256, 0}}, softmax(x.tensor),
               reference::normalise(x.values, {1}, reference::softmax), within_a_step);
  }
}

TEST_CASE("a long set is normalised in passes", "[normalise]") {
  for_sets({{{100, 32}, {0}, Cpu}}, check_layer_norm);
  if (!full_run()) return;
  const std::vector<Sets> list{{{1 << 21}, {0}}, {{40000, 24}, {0}}};
  for_sets(list, check_layer_norm);
  for_sets(list, check_softmax<f32>);
  for_sets(list, [](Rig& rig, const Sets& sets) {
    const auto x = between(rig, reals, sets.shape, -9, 9);
    rig.expect(reals, log_softmax(x.tensor, 0),
               reference::normalise(x.values, {0}, reference::log_softmax));
    rig.expect(reals, l2_norm(x.tensor, 0), reference::normalise(x.values, {0}, [](const Set& set) {
                 return reference::unit_length(set, 0);
               }));
  });
}

TEST_CASE("softmax of any shape", "[normalise]") {
  for_sets(random_sets(5, 25), check_softmax<f16>);
}

TEST_CASE("layer norm of any shape", "[normalise]") {
  for_sets(random_sets(6, 25), check_layer_norm);
}

TEST_CASE("layer norm with a scale and a bias is one kernel", "[normalise][oclgrind]") {
  for (Rig& rig : rigs(Both, Dense, Prepared)) {
    auto values = between(rig, reals, {5, 768}, 9999, 10001).values;
    std::fill_n(values.values.begin(), 768, values.values[0]);
    const auto scale = rig.input(Kind<f16>{}, {768}), bias = rig.input(Kind<f16>{}, {768});
    CHECK(rig.expect(reals, layer_norm(rig.given(reals, values).tensor, scale.tensor, bias.tensor),
                     reference::rescaled(reference::normalise(values, {1}, standardised),
                                         scale.values, bias.values)) == 1);
  }
}

template <class L>
void check_groups(Rig& rig, s64 groups) {
  const Indices shape{2, 5, 6, 12};
  const Kind<f32, L> kind;
  const auto x = rig.input(kind, shape);
  const auto scale = rig.input(reals, {12}), bias = rig.input(reals, {12});
  Ranges plain =
      reference::normalise({{2, 30, groups, 12 / groups}, x.values.values}, {1, 3}, standardised);
  plain.shape = shape;
  const auto y = groups == 12 ? instance_norm(x.tensor, scale.tensor, bias.tensor)
                              : group_norm(x.tensor, groups, scale.tensor, bias.tensor);
  CHECK(rig.expect(kind, y, reference::rescaled(plain, scale.values, bias.values)) == 1);
}

TEST_CASE("instance and group norm", "[normalise][oclgrind]") {
  for (Rig& rig : rigs(Gpu, Dense)) check_groups<NHWC>(rig, 3);
  for (Rig& rig : rigs(Cpu, Dense)) check_groups<NCHW>(rig, 2);
  for (Rig& rig : rigs(Cpu)) check_groups<NHWC>(rig, 12);
  for (Rig& rig : rigs(Gpu)) check_groups<NCHW>(rig, 12);
}

TEST_CASE("L2 norm in place", "[normalise]") {
  for (Rig& rig : rigs(Gpu)) {
    Array values = rig.random.elements(reals.format(), {4, 33});
    std::fill_n(values.values.begin(), 33, 0);
    const auto x = rig.output(reals, values.shape);
    x.write(rig.given(reals, values).tensor.download());
    x.assign(l2_norm(x));
    expect_values(x, reference::normalise(values, {1}, [](const Set& set) {
                    return reference::unit_length(set, 1e-12L);
                  }));
  }
}

TEST_CASE("batch norm, alone and folded into weights", "[normalise]") {
  Rig rig;
  const auto mean = rig.input(reals, {6}), own = rig.input(reals, {6});
  const auto scale = rig.input(reals, {6}), bias = rig.input(reals, {6});
  const auto variance = between(rig, reals, {6}, 0, 0.001);
  const auto gain = [&](s64 channel) {
    const auto c = static_cast<std::size_t>(channel);
    return scale.values.values[c] / std::sqrt(variance.values.values[c] + default_epsilon);
  };
  const auto normed = [&](Value x, s64 channel) {
    const Value off = (x - reference::broadcast_at(mean.values, {channel})) * gain(channel);
    const Value plus = reference::broadcast_at(bias.values, {channel});
    return reference::around(off + plus,
                             8 * reference::roundoff * (std::abs(off) + std::abs(plus)));
  };
  const Kind<f32, NCHW> kind;
  const auto x = rig.input(kind, {6, 3, 5, 6});
  const auto at = [&](const Indices& index) { return reference::broadcast_at(x.values, index); };
  rig.expect(
      kind, batch_norm(x.tensor, mean.tensor, variance.tensor, scale.tensor, bias.tensor),
      reference::tabulate(x.values.shape, [&](const Indices& i) { return normed(at(i), i[3]); }));

  const auto [weights, shift] = fold_batch_norm(x.tensor, own.tensor, mean.tensor, variance.tensor,
                                                scale.tensor, bias.tensor);
  rig.expect(kind, weights, reference::tabulate(x.values.shape, [&](const Indices& i) {
               const Value weight = at(i) * gain(i[0]);
               return reference::around(weight, 8 * reference::roundoff * std::abs(weight));
             }));
  rig.expect(reals, shift, reference::tabulate({6}, [&](const Indices& i) {
               return normed(reference::broadcast_at(own.values, i), i[0]);
             }));
}

TEST_CASE("normalisations refuse what does not fit", "[normalise][sanitize]") {
  Rig rig;
  const TensorInfo<f16, NCHW> x({2, 6, 4, 5});
  const TensorInfo<f32> five({5}), six({6});
  static_assert(std::is_same_v<decltype(group_norm(x, 2, six, six)), Expr<f16, NCHW>>);
  static_assert(Normalise<"SOFTMAX">::options.contains("SOFTMAX"));
  refused(rig, softmax(x, -5), "softmax: 2x6x4x5 has no axis -5");
  refused(rig, layer_norm(x, -1, -1), "layer_norm: epsilon is -1");
  refused(rig, layer_norm(x, five, six), "layer_norm: the bias is 6 but the input is 2x6x4x5");
  refused(rig, group_norm(x, 4),
          "group_norm: the 6 channels of 2x6x4x5 do not make 4 equal groups");
  refused(rig, instance_norm(x, five, six),
          "instance_norm: the scale is 5 but 2x6x4x5 has 6 channels");
  refused(rig, batch_norm(x, six, five, six, six), "batch_norm: the variance is 5 but");
  refused(rig, fold_batch_norm(x, 0, six, six, six, six).first, "2x6x4x5 has 2 channels");
  CHECK(rig.expect(reals, softmax(Tensor<f32>(rig.context, {3, 0})), {{3, 0}, {}}) == 0);
}

}  // namespace
}  // namespace clops::test
