#include "reference/neighbourhood.hpp"
#include "support/lists.hpp"
#include "support/refusal.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;

TEST_CASE("lists of points, with room and without", "[points][oclgrind][sanitize]") {
  for (Rig& rig : rigs(Both, Odd)) {
    for (const Indices& shape : {Indices{2, 5, 7, 1}, {1, 61, 151, 1}, {3, 700, 401, 1}}) {
      if (simulated() && shape[0] > 1) continue;
      const Array scores = reference::map(rig.random.elements(planes.format(), shape),
                                          [](Value v) { return v < 200 && v != 1 ? 0 : v; });
      const auto x = rig.given(planes, scores).tensor;
      const s64 area = shape[1] * shape[2];
      for (const s64 capacity : {s64{0}, s64{2}, area / 9, area}) {
        if (simulated() && capacity < area / 9) continue;
        expect_list(rig, list_points(x, capacity), scores, capacity);
      }
    }
  }
}

TEST_CASE("of more tied corners than the capacity, the first stay on every run", "[points]") {
  const Array board = reference::tabulate({1, 90, 201, 1}, [](const Indices& i) {
    return Value(i[1] % 4 == 0 && i[2] % 4 == 0 ? 255 : 0);
  });
  const Array scores = reference::settled(reference::fast_scores(board, 20), planes.format());
  REQUIRE(reference::strongest(scores, 0).second.values[0] > 1000);
  for (const Rig& rig : rigs(Both, Odd)) {
    const PointList corners = fast_corners(rig.given(planes, board).tensor, 20, 777);
    for (int run = 0; run < 3; ++run) expect_list(rig, corners, scores, 777);
  }
}

TEST_CASE("FAST corners of noise", "[points]") {
  const Format format = planes.format();
  for (Rig& rig : rigs(Both, Odd)) {
    const auto [x, values] = rig.input(planes, {2, 40, 93, 1});
    const Array scores = reference::settled(reference::fast_scores(values, 20), format);
    expect_list(rig, fast_corners(x, 20, 1000),
                reference::settled(reference::suppressed(scores, true, {}), format), 1000);
  }
}

TEST_CASE("an empty image has no points", "[points][sanitize]") {
  const Rig rig;
  const Tensor<u8, NHWC> none(rig.context, {2, 0, 5, 1});
  expect_list(rig, list_points(none, 3), reference::constant({2, 0, 5, 1}, 0), 3);
}

TEST_CASE("lists that make no sense", "[points][sanitize]") {
  const Rig rig;
  const Tensor<u8, NHWC> x(rig.context, {1, 9, 9, 1});
  refused(rig, list_points(x, -1).points, "list_points: the capacity is -1");
  refused(rig, list_points(combine_channels(x, x), 5).totals, "has 2 channels but it must have 1");
  refused(rig, list_points(erode(x, {3, 3}, Undefined{}), 5).points, "has an Undefined border");
  refused(rig, list_points(tile(x, {1, 9000, 9000, 1}), 5).points, "under 2^31 pixels");
  refused(rig, fast_corners(x, 256, 5).points, "the threshold is 256");
}

}  // namespace
}  // namespace clops::test
