// Chains of operators: their values, and the launches and memory that they take.
#include <functional>

#include "support/sweep.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;
using reference::settled;

constexpr Format bytes = format_of<u8>();

// Steps on bytes whose results are exact, so that their references can be chained.

Array blurred(const Array& x, const reference::Window& window = reference::gaussian3()) {
  return settled(reference::filter(x, window, {}, 0), bytes);
}

Array resized(const Array& x, Size size) {
  return settled(reference::resize(x, size.width, size.height, sampling_of<Nearest>), bytes);
}

/// No point of it is near a tie.
constexpr Affine shear{0.75, 0.25, -1.125, -0.25, 1, 3.125};

Array sheared(const Array& x) {
  return settled(reference::warp(x, shear, x.width(), x.height(), sampling_of<Nearest>, {}), bytes);
}

template <class L>
Expr<u8, L> sheared(const Expr<u8, L>& x) {
  return warp_affine<Nearest>(x, shear, x.size(), Replicate{});
}

Array combined(Operation operation, const Array& a, const Array& b) {
  return settled(reference::arithmetic(operation, a, b, bytes), bytes);
}

/// Checks the values of a chain, and how many kernels computed them.
template <class K, class E>
void expect_chain(const Rig& rig, const K& kind, const E& x, const Array& expected, s64 launches) {
  const s64 before = rig.context.counters().launches;
  rig.expect(kind, x, exactly(expected));
  CHECK(rig.context.counters().launches - before == launches);
}

TEST_CASE("resize, normalise, change layout and quantize is one kernel", "[fusion][oclgrind]") {
  const Kind<s8, NCHW, Asymmetric> kind{{0.02F, -5}};
  const Array mean{{3}, {124, 116, 104}};
  const Array deviation{{3}, {58, 57, 56}};
  for (Rig& rig : rigs(Both, Dense)) {
    const auto [frame, values] = rig.input(pixels, {1, 27, 48, 3});
    const auto means = rig.given(Kind<f32>{}, mean).tensor;
    const auto deviations = rig.given(Kind<f32>{}, deviation).tensor;
    const auto out = rig.output(kind, {1, 9, 32, 3});
    const auto small = resize<Bilinear>(cast<f32>(frame), out.size());
    const auto normal = (small - per_channel(means)) / per_channel(deviations);

    const Counters before = rig.context.counters();
    out.assign(quantize<s8>(to_layout<NCHW>(normal), kind.quantization));
    const Counters after = rig.context.counters();
    CHECK(after.launches == before.launches + 1);
    CHECK(after.allocations == before.allocations);
    CHECK(after.transfers == before.transfers);

    const Array real =
        settled(reference::resize(values, 32, 9, sampling_of<Bilinear>), format_of<f32>());
    const Array centred = reference::zip(real, mean, std::minus<>{});
    expect_values(out, exactly(reference::zip(centred, deviation, std::divides<>{})),
                  within_a_step);
  }
}

TEST_CASE("an integer step rounds and saturates as if it were stored", "[fusion]") {
  for (const Rig& rig : rigs(Cpu)) {
    const auto x = rig.given(Kind<u8>{}, {{3}, {7, 100, 200}}).tensor;
    expect_chain(rig, Kind<s16>{}, (x + 100) / 2 * 2 - 150, {{3}, {0, 50, 104}}, 1);
  }
}

TEST_CASE("pointwise steps fuse before and after a spatial one", "[fusion][oclgrind]") {
  sweep({Both, 3}, [](Rig& rig, const Images& images) {
    const auto a = rig.input(pixels, images.shape());
    const auto b = rig.input(planes, images.shape({images.size.width, 1}));
    const Array sum = combined(Operation::Add, a.values, b.values);
    expect_chain(
        rig, pixels, a.tensor - gaussian<3>(a.tensor + to_layout<NHWC>(b.tensor)) / 2,
        combined(Operation::Sub, a.values, combined(Operation::Div, blurred(sum), {{}, {2}})), 1);
  });
}

// One operator chooses the tile, and the others must work with it.
template <class K>
void check_side_by_side(const Trial& trial, const K& kind, bool with_warp) {
  sweep(trial, [&](Rig& rig, const Images& images) {
    const auto [x, values] = rig.input(kind, images.shape());
    const auto small = rig.input(kind, images.shape({29, 11}));
    const auto both = add<Wrap>(gaussian<3>(x), resize<Nearest>(small.tensor, images.size));
    const Array sum =
        settled(reference::arithmetic(Operation::Add, blurred(values),
                                      resized(small.values, images.size), bytes, true),
                bytes);
    if (with_warp) {
      expect_chain(rig, kind, both - sheared(x), combined(Operation::Sub, sum, sheared(values)), 1);
    } else {
      expect_chain(rig, kind, both, sum, 1);
    }
  });
}

TEST_CASE("different spatial operators share a kernel", "[fusion][oclgrind]") {
  check_side_by_side({Gpu, 3, Odd}, pixels, false);
  check_side_by_side({Gpu, 1, Aligned}, planes, true);
  check_side_by_side({Cpu, 2, Odd}, pixels, true);
}

TEST_CASE("stacked spatial operators are cut", "[fusion]") {
  for (Rig& rig : rigs(Cpu)) {
    const auto [x, values] = rig.input(planes, {2, 19, 45, 2});
    expect_chain(rig, planes, sheared(gaussian<3>(resize<Nearest>(x, {71, 23}))),
                 sheared(blurred(resized(values, {71, 23}))), 3);

    // The blur is computed once, although it is read both directly and through the warp.
    const auto blur = gaussian<3>(x);
    expect_chain(rig, planes, blur - sheared(blur),
                 combined(Operation::Sub, blurred(values), sheared(blurred(values))), 2);

    // Broadcasting the blur would compute it again for each image.
    const auto one = rig.input(planes, {1, 19, 45, 1});
    expect_chain(rig, planes, x - gaussian<3>(one.tensor),
                 combined(Operation::Sub, values, blurred(one.values)), 2);
  }
}

TEST_CASE("a cut takes one temporary, of the narrower type", "[fusion][sanitize]") {
  const Context context = fresh_context();
  const Tensor<u8, NCHW> in(context, {1, 1, 20, 31});
  const Tensor<f32, NCHW> out(context, in.shape());
  const Counters before = context.counters();
  const Plan plan = prepare(out, gaussian<3>(cast<f32>(gaussian<3>(in))));
  CHECK(plan.kernels() == 2);
  CHECK(context.counters().allocations == before.allocations + 1);
  CHECK(context.counters().allocated_bytes == before.allocated_bytes + in.shape().count());
  CHECK(context.counters().launches == 0);
}

TEST_CASE("the valid region follows an Undefined border through a chain", "[fusion][sanitize]") {
  const TensorInfo<u8, NHWC> image({1, 10, 20, 3});
  const auto once = gaussian<3>(image, Undefined{});
  const Weights<int> row{7, 1, std::vector(7, 1), 7};
  CHECK(gaussian<3>(image).valid_region() == Region{0, 0, 20, 10});
  CHECK(once.valid_region() == Region{1, 1, 18, 8});
  CHECK(gaussian<5>(once, Undefined{}).valid_region() == Region{3, 3, 14, 4});
  CHECK(filter(once, row, Reflect{}).valid_region() == Region{4, 1, 12, 8});
  CHECK((filter(image, row, Undefined{}) + once).valid_region() == Region{3, 1, 14, 8});
  CHECK(to_layout<NCHW>(cast<f32>(once) * 2).valid_region() == Region{1, 1, 18, 8});
  CHECK(gaussian(image, {.size = 11}, Undefined{}).valid_region() == Region{});
}

TEST_CASE("a chain writes only its valid region", "[fusion][oclgrind]") {
  for (Rig& rig : rigs(Gpu)) {
    const auto [x, values] = rig.input(pixels, {2, 15, 41, 3});
    const Array all =
        combined(Operation::Sub, blurred(blurred(values), reference::gaussian5()), values);
    rig.expect(planes, gaussian<5>(gaussian<3>(x, Undefined{}), Undefined{}) - x,
               reference::tabulate(all.shape, [&](const Indices& i) {
                 const bool valid = i[1] >= 3 && i[1] < 12 && i[2] >= 3 && i[2] < 38;
                 return valid ? reference::around(reference::broadcast_at(all, i)) : Range{};
               }));
  }
}

}  // namespace
}  // namespace clops::test
