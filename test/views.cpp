// Broadcasting, strides, and tensors that are empty or very large.
#include <functional>
#include <numeric>

#include "support/rig.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;

constexpr Kind<s16> shorts;

void check_broadcast(On classes, Placement placement, const Indices& left, const Indices& right) {
  for (Rig& rig : rigs(classes, placement)) {
    const auto a = rig.input(shorts, left);
    const auto b = rig.input(shorts, right);
    CAPTURE(left, right);
    rig.expect(shorts, a.tensor - b.tensor,
               reference::arithmetic(Operation::Sub, a.values, b.values, shorts.format()));
  }
}

TEST_CASE("either operand broadcasts on any axis", "[views][oclgrind]") {
  check_broadcast(Both, Odd, {37, 1}, {1, 67});
  check_broadcast(Gpu, Dense, {3}, {2, 35, 3});
  check_broadcast(Cpu, Dense, {5, 1, 32}, {7, 1});
  check_broadcast(Gpu, Odd, {}, {});
  check_broadcast(Both, Gapped, {2, 1, 3, 1, 5, 9}, {2, 3, 1, 2, 1, 9});
  check_broadcast(Gpu, Reversed, {2, 3, 2, 3, 2, 21}, {2, 3, 2, 3, 2, 21});
}

TEST_CASE("an axis may be longer than 65,535", "[views]") {
  check_broadcast(Gpu, Sparse, {70001, 1}, {1, 5});
}

TEST_CASE("every way to broadcast three axes", "[views]") {
  const Indices whole{3, 4, 19};
  const auto without = [&](unsigned axes) {
    Indices shape = whole;
    for (unsigned axis = 0; axis < 3; ++axis)
      shape[axis] = (axes >> axis & 1U) != 0 ? 1 : shape[axis];
    return shape;
  };
  for (unsigned axes = 0; axes < 64; axes += full_run() ? 1U : 19U) {
    check_broadcast(Cpu, Dense, without(axes % 8), without(axes / 8));
  }
}

TEST_CASE("per_channel lines up with C in both layouts", "[views][oclgrind]") {
  for (Rig& rig : rigs(Gpu)) {
    const auto gains = rig.input(shorts, {3});
    const auto check = [&](const auto& in, const auto& out) {
      const auto [x, values] = rig.input(in, {2, 3, 3, 3});
      const Array shifted = reference::zip(values, Array{{3}, {1, 20, 300}}, std::minus<>{});
      rig.expect(out, per_channel(gains.tensor) * (x - per_channel({1, 20, 300})),
                 exactly(reference::zip(shifted, gains.values, std::multiplies<>{})));
    };
    check(pixels, Kind<f32, NHWC>{});
    check(planes, Kind<f32, NCHW>{});
  }
}

TEST_CASE("slices, crops and other views share their tensor's elements", "[views][sanitize]") {
  std::vector<u8> ramp(24);
  std::iota(ramp.begin(), ramp.end(), u8{0});
  const auto image = shared_context().upload<u8, NHWC>(ramp, {1, 3, 4, 2});
  using Bytes = std::vector<u8>;
  CHECK(image.slice(1, 2, 3).download() == Bytes{16, 17, 18, 19, 20, 21, 22, 23});
  CHECK(image.slice(2, 0, 4, 3).slice(-1, 1, 2).download() == Bytes{1, 7, 9, 15, 17, 23});
  CHECK(image.with_view<Plain>({{2, 3}, {1, -8}, 16}).download() == Bytes{16, 8, 0, 17, 9, 1});
  CHECK(image.with_view<Plain>({{2, 3}, {0, 1}, 5}).download() == Bytes{5, 6, 7, 5, 6, 7});
  CHECK(image.slice(1, 2, 3).slice(2, 2, 4).flip(3).download() == Bytes{21, 20, 23, 22});
  CHECK(image.slice(1, 2, 3).reshape<Plain>({2, 4}).slice(1, 0, 1).download() == Bytes{16, 20});
  CHECK_THROWS_WITH(image.flip(1).reshape<Plain>({24}), CLOPS_CONTAINS("not dense"));
  CHECK_THROWS_WITH(image.reshape<Plain>({23}), CLOPS_CONTAINS("as many elements"));

  const auto middle = image.crop({.x = 1, .y = 1, .width = 1, .height = 2});
  CHECK(middle.size() == Size{1, 2});
  middle.write(Bytes{90, 91, 92, 93});
  ramp[10] = 90, ramp[11] = 91, ramp[18] = 92, ramp[19] = 93;
  CHECK(image.download() == ramp);
}

TEST_CASE("empty tensors are valid and launch nothing", "[views][sanitize]") {
  const Context context = fresh_context();
  const Tensor<u8, NHWC> image(context, {1, 4, 5, 3});
  const Counters before = context.counters();
  for (const Shape& shape : {Shape{0, 4, 5, 3}, {1, 0, 5, 3}, {1, 4, 0, 3}, {1, 4, 5, 0}}) {
    const Tensor<u8, NHWC> empty(context, shape);
    empty.fill(1);
    empty.write({});
    empty.assign(gaussian<3>(empty) + empty);
    empty.assign(warp_affine<Nearest>(empty, rotation(9, 0, 0), empty.size()));
    const Plan plan = prepare(empty, resize<Bilinear>(empty, empty.size()));
    plan.run();
    CHECK(plan.kernels() == 0);
    CHECK(empty.download().empty());
  }
  image.slice(2, 5, 5).assign(resize<Nearest>(image, {0, 4}));
  CHECK(context.counters() == before);
}

s64 largest_buffer(const Context& context) {
  return static_cast<s64>(
      context.queue().getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
}

TEST_CASE("rows that are gigabytes apart", "[views]") {
  const s64 reach = std::min(largest_buffer(shared_context()), s64{9} << 29);
  const s64 pitch = reach / 2 - 1001;
  const s64 width = 77;
  for (Rig& rig : rigs()) {
    // Only the pages of these few rows are ever touched.
    const Tensor<u8> memory(rig.context, {reach});
    const auto far = memory.with_view<NHWC>({{1, 3, width, 1}, {0, pitch, 1, 1}, 5});
    const auto [x, values] = rig.input(pixels, {1, 3, width, 1});
    far.assign(x);
    CHECK(memory.slice(0, 5 + 2 * pitch, 5 + 2 * pitch + width).download() ==
          std::vector<u8>(values.values.end() - width, values.values.end()));
    rig.expect(pixels, gaussian<3>(far), reference::filter(values, reference::gaussian3(), {}, 0),
               {Rounding::HalfUp});
    const Affine flip{1, 0, 0.3, 0, -1, 2.2};
    rig.expect(pixels, warp_affine<Bilinear>(far, flip, far.size(), Replicate{}),
               reference::warp(values, flip, width, 3, sampling_of<Bilinear>, {}), within_a_step);
  }
}

TEST_CASE("a column plus a row is right at both ends", "[views]") {
  // Large enough to be stored past a CPU's cache. A thorough run goes past 2^32 elements, if the
  // device has a buffer that large.
  const s64 rows = 65536;
  const s64 columns =
      std::min<s64>(thorough() ? 65539 : 4099, largest_buffer(shared_context()) / rows);
  for (Rig& rig : rigs(Cpu, Dense)) {
    const auto column = rig.input(Kind<u8>{}, {rows, 1});
    const auto row = rig.input(Kind<u8>{}, {1, columns});
    const Tensor<u8> sum(rig.context, {rows, columns});
    sum.assign(add<Wrap>(column.tensor, row.tensor));
    for (const s64 y : {s64{0}, rows / 2, rows - 2, rows - 1}) {
      const Value term = column.values.values[static_cast<std::size_t>(y)];
      const auto expected = reference::map(
          row.values, [&](Value x) { return static_cast<u8>(static_cast<int>(x + term)); });
      CAPTURE(y);
      CHECK((sum.slice(0, y, y + 1).download() == expected.values));
    }
  }
}

}  // namespace
}  // namespace clops::test
