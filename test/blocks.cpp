#include "reference/movement.hpp"
#include "support/refusal.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;

/// Checks a move and its inverse, each of which is one kernel.
template <class K, class There, class Back>
void check_both_ways(Rig& rig, const K& kind, const Array& space, const Array& moved, There there,
                     Back back) {
  const auto stored = [&](const Array& reals) {
    return reference::settled(exactly(reals), kind.format());
  };
  CHECK(rig.expect(kind, there(rig.given(kind, stored(space)).tensor), exactly(moved)) == 1);
  CHECK(rig.expect(kind, back(rig.given(kind, stored(moved)).tensor), exactly(space)) == 1);
}

template <class... Policies, class K>
void check_depth(On classes, Placement placement, const K& kind, s64 channels, s64 side) {
  for (Rig& rig : rigs(classes, placement)) {
    const Array space =
        rig.input(kind, {2, 3 * side, (placement == Odd ? 37 : 48) * side, channels}).values;
    check_both_ways(
        rig, kind, space, reference::space_to_depth(space, side, sizeof...(Policies) > 0),
        [&](const auto& x) { return space_to_depth<Policies...>(x, side); },
        [&](const auto& x) { return depth_to_space<Policies...>(x, side); });
  }
}

TEST_CASE("space to depth and back, for bytes", "[blocks][oclgrind]") {
  check_depth(Both, Dense, pixels, 3, 2);
  check_depth(Gpu, Odd, planes, 2, 2);
}

TEST_CASE("space to depth and back", "[blocks]") {
  check_depth(Cpu, Odd, Kind<f32, NCHW>{}, 5, 3);
  check_depth(Gpu, Aligned, Kind<s8, NHWC, Asymmetric>{{0.5F, 3}}, 16, 2);
  check_depth<ChannelMajor>(Gpu, Odd, Kind<f16, NHWC>{}, 3, 2);
}

TEST_CASE("reorg puts a block's places outside its channels", "[blocks]") {
  const Rig rig;
  const auto x = rig.given(planes, {{1, 2, 2, 2}, {0, 10, 1, 11, 2, 12, 3, 13}}).tensor;
  CHECK(Tensor<u8, NCHW>(rig.context, reorg(x, 2).shape()).shape() == Shape{1, 8, 1, 1});
  rig.expect(planes, reorg(x, 2), exactly({{1, 1, 1, 8}, {0, 10, 1, 11, 2, 12, 3, 13}}));
}

TEST_CASE("space to batch and back", "[blocks]") {
  const auto check = [](Rig& rig, const auto& kind, s64 channels, Size block) {
    const Array space = rig.input(kind, {2, 3 * block.height, 32 * block.width, channels}).values;
    check_both_ways(
        rig, kind, space, reference::space_to_batch(space, block.width, block.height),
        [&](const auto& x) { return space_to_batch(x, block); },
        [&](const auto& x) { return batch_to_space(x, block); });
  };
  for (Rig& rig : rigs(Gpu, Dense)) check(rig, pixels, 3, {2, 3});
  for (Rig& rig : rigs(Cpu, Odd)) check(rig, Kind<f32, NCHW>{}, 2, {3, 2});
}

template <class K>
void check_margins(Rig& rig, const K& kind, s64 channels) {
  const Margins margins{.left = 2, .top = 1, .right = 3, .bottom = 0};
  const auto block = rig.context.upload<s32>(std::vector{2, 3}, {2});
  const auto sides = rig.context.upload<s32>(std::vector{1, 0, 2, 3}, {2, 2});
  const auto [x, space] = rig.input(kind, {2, 5, 19, channels});
  const reference::Border zero = border_of(Constant{}, kind.format());
  const Array moved = reference::space_to_batch(
      reference::pad(reference::pad(space, 1, 1, 0, zero), 2, 2, 3, zero), 3, 2);
  const auto y = rig.given(kind, reference::settled(exactly(moved), kind.format())).tensor;
  rig.expect(kind, space_to_batch(x, {3, 2}, margins), exactly(moved));
  rig.expect(kind, batch_to_space(y, {3, 2}, margins), exactly(space));
  rig.expect(kind, space_to_batch(x, block, sides, y.shape()), exactly(moved));
  rig.expect(kind, batch_to_space(y, block, sides, x.shape()), exactly(space));
}

TEST_CASE("space to batch with margins, given and read from tensors", "[blocks]") {
  for (Rig& rig : rigs(Gpu, Dense)) check_margins(rig, Kind<u8, NHWC, Asymmetric>{{0.5F, 128}}, 16);
  for (Rig& rig : rigs(Cpu, Dense)) check_margins(rig, Kind<f32, NCHW>{}, 3);
}

TEST_CASE("a plan reads its block on each run, and survives any", "[blocks][oclgrind]") {
  Rig rig{.placement = Dense};
  const auto [x, space] = rig.input(planes, {1, 4, 4, 1});
  const Tensor<s32> block(rig.context, {2});
  const auto sides = rig.context.upload<s32>(std::vector{0, 0, 0, 0}, {2, 2});
  const auto out = rig.output(planes, {4, 2, 2, 1});
  const Plan plan = prepare(out, space_to_batch(x, block, sides, out.shape()));
  block.write(std::vector{2, 2});
  plan.run();
  expect_values(out, exactly(reference::space_to_batch(space, 2, 2)));
  for (const int side : {0, -7, std::numeric_limits<int>::max(), std::numeric_limits<int>::min()}) {
    block.write(std::vector{side, side});
    plan.run();
    for (const u8 found : out.download())
      CHECK((found == 0 || std::count(space.values.begin(), space.values.end(), found) > 0));
  }
}

TEST_CASE("channel shuffle", "[blocks]") {
  const auto check = [](Rig& rig, const auto& kind) {
    const auto [x, values] = rig.input(kind, {2, 3, 21, 6});
    rig.expect(kind, channel_shuffle(x, 2),
               exactly(reference::take(values, 3, {0, 3, 1, 4, 2, 5})));
  };
  for (Rig& rig : rigs(Gpu, Dense)) check(rig, pixels);
  for (Rig& rig : rigs(Cpu, Odd)) check(rig, Kind<f32, NCHW>{});
}

TEST_CASE("blocks that do not divide", "[blocks][sanitize]") {
  const Rig rig;
  const Tensor<u8, NHWC> x(rig.context, {3, 6, 9, 6});
  const Tensor<s32> pair(rig.context, {2});
  refused(rig, space_to_depth(x, 2), "space_to_depth: a block of 2x2 does not divide 9x6");
  refused(rig, reorg(x, 0), "reorg: the block is 0x0 but each side must be from 1");
  refused(rig, depth_to_space(x, 2), "depth_to_space: 6 channels do not make blocks of 2x2");
  refused(rig, space_to_batch(x, {3, 3}, {.left = 1}), "a block of 3x3 does not divide 10x6");
  refused(rig, batch_to_space(x, {2, 1}), "batch_to_space: 3 images do not make blocks of 2x1");
  refused(rig, batch_to_space(x, {3, 1}, {.top = 7}), "the margins are larger than 27x6");
  refused(rig, space_to_batch(x, pair, pair, x.shape()), "must be 2 and 2x2");
  refused(rig, channel_shuffle(x, 4), "channel_shuffle: 4 groups do not divide 6 channels");
}

}  // namespace
}  // namespace clops::test
