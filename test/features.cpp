// Pyramids, edges, Harris's corners and tracking.
#include "reference/features.hpp"

#include "reference/neighbourhood.hpp"
#include "support/lists.hpp"
#include "support/refusal.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;

constexpr Accuracy half_up{Rounding::HalfUp};

template <class T, class L>
void check_steps(Rig& rig, const Kind<T, L>& kind, const Indices& shape) {
  CAPTURE(shape);
  const Value error = Floating<T> ? 12 * reference::roundoff : 0;
  const auto [x, values] = rig.input(kind, shape);
  rig.expect(kind, pyramid_down(x), reference::pyramid_down(values, error), half_up);
  const Size size{2 * shape[2] - shape[1] % 2, 2 * shape[1] - shape[2] % 2};
  rig.expect(kind, pyramid_up(x, size),
             reference::pyramid_up(values, size.width, size.height, error), half_up);
}

TEST_CASE("steps of a pyramid", "[features][oclgrind][sanitize]") {
  for (Rig& rig : rigs(Both, Odd)) check_steps(rig, planes, {2, 21, 75, 1});
}

TEST_CASE("steps of a pyramid, of other types and shapes", "[features]") {
  for (Rig& rig : rigs(Cpu, Dense)) check_steps(rig, pixels, {1, 70, 50, 3});
  for (Rig& rig : rigs(Gpu, Dense, Call::Prepared))
    check_steps(rig, Kind<f32, NHWC>{}, {1, 9, 10, 5});
  for (Rig& rig : rigs(Neither, Odd)) {
    for (const s64 side : {1, 2, 3, 16, 33}) {
      check_steps(rig, Kind<s16, NHWC>{}, {1, side, 35 - side, 2});
      check_steps(rig, Kind<s8, NCHW>{}, {1, 35 - side, side, 1});
    }
  }
}

TEST_CASE("a pyramid's levels are made once, and give the image back", "[features]") {
  Rig rig{.placement = Dense};
  auto [x, values] = rig.input(pixels, {1, 45, 101, 1});
  const Tensor<u8, NHWC> second(rig.context, {1, 23, 51, 1}), third(rig.context, {1, 12, 26, 1});
  const auto blurred = gaussian_pyramid(x, 3);
  const s64 before = rig.context.counters().launches;
  assign({{second, blurred[1]}, {third, blurred[2]}});
  CHECK(rig.context.counters().launches - before == 2);
  const auto down = [](const Array& image) {
    return reference::settled(reference::pyramid_down(image), pixels.format());
  };
  const std::vector<u8> top = third.download();
  CHECK((std::vector<Value>(top.begin(), top.end()) == down(down(values)).values));

  std::vector<Tensor<s16, NHWC>> kept;
  std::vector<Assignment> all;
  for (const auto& level : laplacian_pyramid(x, 3))
    all.emplace_back(kept.emplace_back(rig.context, level.shape()), level);
  assign(all);
  const Array smooth =
      reference::settled(reference::pyramid_up(down(values), 101, 45), pixels.format());
  const std::vector<s16> finest = kept[0].download();
  CHECK((std::vector<Value>(finest.begin(), finest.end()) ==
         reference::zip(values, smooth, std::minus{}).values));
  rig.expect(pixels, reconstruct(kept), exactly(values));
}

/// Soft blobs of many sizes, moved by (dx, dy).
Array scene(const Indices& shape, double dx = 0, double dy = 0) {
  return reference::tabulate(shape, [&](const Indices& i) {
    double level = 128;
    for (const double scale : {0.05, 0.06, 0.11, 0.13, 0.27, 0.31, 0.5, 0.6}) {
      const double angle = scale * 97 + double(i[0]), phase = scale * 1000;
      level += 15 * std::sin(phase + scale * ((double(i[2]) - dx) * std::cos(angle) +
                                              (double(i[1]) - dy) * std::sin(angle)));
    }
    return Value(std::rint(level));
  });
}

TEST_CASE("Canny's edges", "[features][sanitize]") {
  for (Rig& rig : rigs(Both, Odd)) {
    const auto [x, values] = rig.input(planes, {2, 37, 83, 1});
    rig.expect(planes, canny(x, 300.5F, 900), exactly(reference::canny(values, 300.5L, 900)));
    const auto [soft, levels] = rig.given(planes, scene({2, 150, 203, 1}));
    const Array edges = reference::canny(levels, 40, 170);
    REQUIRE(edges.values != reference::canny(levels, 40, 40).values);
    REQUIRE(edges.values != reference::canny(levels, 170, 170).values);
    rig.expect(planes, canny(soft, 40, 170), exactly(edges));
  }
}

TEST_CASE("Canny's edges, by the length of the gradient, and of thin images", "[features]") {
  for (Rig& rig : rigs(Cpu, Dense)) {
    const auto [x, values] = rig.input(pixels, {1, 30, 64, 1});
    rig.expect(pixels, canny<Euclidean>(x, 250, 650),
               exactly(reference::canny(values, 250, 650, true)));
  }
  for (Rig& rig : rigs(Neither, Odd)) {
    for (const s64 side : {1, 2, 3, 16, 17}) {
      for (const Indices& shape : {Indices{2, side, 40, 1}, {1, 40, side, 1}}) {
        const auto [x, values] = rig.input(pixels, shape);
        rig.expect(pixels, canny(x, 100, 700), exactly(reference::canny(values, 100, 700)));
      }
    }
  }
}

TEST_CASE("one strong pixel keeps the whole of a long spiral edge", "[features]") {
  constexpr s64 side = 301;
  Array image = reference::tabulate({1, side, side, 1}, [](const Indices& i) {
    const double x = double(i[2]) - 150.3, y = double(i[1]) - 150.3, radius = std::hypot(x, y);
    return Value(std::rint(100 + 20 * std::sin(radius * 0.6 + std::atan2(y, x))));
  });
  const auto length = [](const Array& edges) {
    return std::count(edges.values.begin(), edges.values.end(), 255);
  };
  REQUIRE(length(reference::canny(image, 30, 300)) == 0);
  image.values[150 * side + 154] = 255;
  const Array edges = reference::canny(image, 30, 300);
  REQUIRE(length(edges) > 25 * side);
  for (const Rig& rig : rigs(Both, Odd))
    rig.expect(planes, canny(rig.given(planes, image).tensor, 30, 300), exactly(edges));
}

TEST_CASE("the strongest of real scores, with ties and near ties", "[features]") {
  constexpr Kind<f32, NHWC> reals;
  for (Rig& rig : rigs(Gpu, Dense)) {
    Array scores = rig.random.elements(reals.format(), {2, 50, 64, 1}, Data::Special);
    for (std::size_t i = 0; i < scores.values.size(); i += 3)
      scores.values[i] = 1 + Value(i % 5) * 0x1p-23L;
    const auto x = rig.given(reals, scores).tensor;
    scores = reference::map(scores, [](Value v) { return v > 0 ? v : 0; });
    for (const s64 capacity : {2, 700, 1100, 3200})
      expect_list(rig, strongest_points(x, capacity), scores, capacity);
  }
}

TEST_CASE("Harris's scores and corners", "[features]") {
  for (Rig& rig : rigs(Cpu, Dense)) {
    const auto [x, values] = rig.given(pixels, scene({2, 50, 64, 1}));
    rig.expect(Kind<f32, NHWC>{}, harris_score(x), reference::harris_score(values, 3, 0.04F));

    const Tensor<f32, NHWC> kept(rig.context, x.shape());
    kept.assign(harris_score(x));
    const std::vector<f32> all = kept.download();
    const Array scores{values.shape, {all.begin(), all.end()}};
    const Array peaks = reference::tabulate(values.shape, [&](const Indices& i) {
      const reference::Plane near{
          &scores, i[0], 0, {reference::Border::Mode::Constant, reference::infinity}};
      const auto first = all.begin() + i[0] * 50 * 64;
      const Value own = near.at(i[2], i[1]);
      bool best = own > *std::max_element(first, first + 50 * 64) * 0.01F;
      for (s64 k = 0; k < 25; ++k)
        best = best && own >= near.at(i[2] + k % 5 - 2, i[1] + k / 5 - 2);
      return best ? own : 0;
    });
    REQUIRE(reference::strongest(peaks, 0).second.values[0] > 10);
    for (const s64 capacity : {10, 100})
      expect_list(rig, harris_corners(x, capacity, {.spacing = 2}), peaks, capacity);
  }
}

TEST_CASE("of equal corners the first stays, and NaN hides only its neighbours", "[features]") {
  constexpr Kind<f32, NCHW> reals;
  for (Rig& rig : rigs(Gpu, Dense)) {
    // Each of the two crossings has four equal pixels.
    const Array board = reference::tabulate({2, 20, 45, 1}, [](const Indices& i) {
      if (i[1] + i[2] == 0) return i[0] == 0 ? Value(NAN) : reference::infinity;
      return Value((i[1] / 10 + i[2] / 15) % 2);
    });
    const Tensor<s32> places(rig.context, {2, 3, 2});
    const auto corners = harris_corners(rig.given(reals, board).tensor, 3, {.spacing = 2});
    places.assign(slice(corners.points, 2, 0, 2));
    CHECK(places.download() == std::vector<s32>{14, 9, 29, 9, 0, 0, 14, 9, 29, 9, 0, 0});
  }
}

/// Rows of x, y and whether the point was found.
std::vector<f32> tracked(const Rig& rig, const Array& before, const Array& after,
                         const std::vector<f32>& points, const Tracking& how = {}) {
  const Shape shape{before.batch(), std::ssize(points) / 3 / before.batch(), 3};
  const Tensor<f32> out(rig.context, shape);
  out.assign(track_points(rig.given(planes, before).tensor, rig.given(planes, after).tensor,
                          rig.context.upload<f32>(points, shape), how));
  return out.download();
}

TEST_CASE("points are followed through a known motion", "[features]") {
  for (Rig& rig : rigs(Both, Odd)) {
    const Indices shape{2, 131, 171, 1};
    std::vector<f32> points;
    for (int i = 0; i < 40; ++i)
      points.insert(points.end(),
                    {f32(rig.random.real(30, 140)), f32(rig.random.real(30, 100)), 1});
    for (const auto& [dx, dy] : {std::pair{0.3, -0.6}, {-11.25, 8.5}}) {
      const std::vector<f32> found = tracked(rig, scene(shape), scene(shape, dx, dy), points);
      for (std::size_t i = 0; i < points.size(); i += 3) {
        CAPTURE(dx, points[i], points[i + 1], found[i], found[i + 1]);
        CHECK(std::hypot(found[i] - points[i] - dx, found[i + 1] - points[i + 1] - dy) < 0.1);
        CHECK(found[i + 2] == 1);
      }
    }
  }
}

TEST_CASE("a point is followed to the edge, although its window leaves the frame", "[features]") {
  for (Rig& rig : rigs(Both, Odd)) {
    const Indices shape{1, 131, 171, 1};
    const std::vector<f32> found = tracked(rig, scene(shape), scene(shape, 6, 5), {163, 124, 1});
    CHECK(std::hypot(found[0] - 169, found[1] - 129) < 0.1);
  }
}

TEST_CASE("points that cannot be followed stay where they were", "[features][oclgrind][sanitize]") {
  for (Rig& rig : rigs(Both, Odd)) {
    const Indices shape{1, 19, 71, 1};
    constexpr Tracking how{.window = 9, .levels = 1};
    // It leaves the frame; it is outside; it is far outside; it is not wanted.
    std::vector<f32> points{70, 9, 1, -3, 9, 1, 3e30F, -1e20F, 1, 35, 9, 0, NAN, 5, 1};
    std::vector<f32> found = tracked(rig, scene(shape), scene(shape, 2, 0), points, how);
    for (std::size_t i = 2; i < points.size(); i += 3) points[i] = 0;
    CHECK(std::memcmp(found.data(), points.data(), sizeof(f32) * points.size()) == 0);
    const Array flat = reference::constant(shape, 9);
    CHECK(tracked(rig, flat, flat, {35, 9, 1}, how) == std::vector<f32>{35, 9, 0});
  }
}

TEST_CASE("a chain from corners to tracks never waits on the host", "[features]") {
  const Rig rig{.placement = Dense};
  const auto before = rig.given(pixels, scene({2, 50, 64, 1})).tensor;
  const auto after = rig.given(pixels, scene({2, 50, 64, 1}, 1, 0)).tensor;
  const Tensor<f32> out(rig.context, {2, 10, 3});
  const auto chain =
      track_points(before, after, harris_corners(before, 10, {.spacing = 2}).points, {.levels = 1});
  const Plan plan = prepare(out, chain, Extents::Arguments);
  cl::UserEvent gate(rig.context.handle());
  rig.context.after({gate});
  plan.run();
  out.assign(chain);
  gate.setStatus(CL_COMPLETE);
  const std::vector<f32> found = out.download();
  CHECK(std::count(found.begin(), found.end(), 1.0F) >= 18);
}

TEST_CASE("features that make no sense", "[features][sanitize]") {
  const Rig rig;
  const Tensor<u8, NHWC> x(rig.context, {1, 9, 9, 1}), colour(rig.context, {1, 9, 9, 3});
  const Tensor<f32> points(rig.context, {1, 4, 2});
  refused(rig, pyramid_up(x, Size{16, 18}), "pyramid_up: 16x18 does not halve to 9x9");
  refused(rig, gaussian_pyramid(x, 0)[0], "there are 0 levels");
  refused(rig, reconstruct(Pyramid<s16, NHWC>(2, cast<s16>(x))), "9x9 does not halve to 9x9");
  refused(rig, canny(x, 9, 8), "canny: the thresholds are 9 and 8");
  refused(rig, canny(colour, 1, 2), "has 3 channels but it must have 1");
  refused(rig, harris_corners(colour, 5).points, "has 3 channels but it must have 1");
  refused(rig, harris_corners(x, -1).totals, "harris_corners: the capacity is -1");
  refused(rig, harris_corners(x, 5, {.quality = 2}).points, "the quality is 2");
  refused(rig, harris_score(x, {.window = 0}), "harris_score: the window is 0x0");
  refused(rig, track_points(x, x, points, {.window = 4}), "the window is 4");
  refused(rig, track_points(x, crop(x, {0, 0, 9, 8}), points),
          "1 of 9x9 and 1 of 9x8, but must be alike");
  refused(rig, track_points(x, colour, points), "a frame has 3 channels");
  refused(rig, track_points(std::vector{x, x}, gaussian_pyramid(x, 2), points),
          "a level of 9x9 follows one of 9x9");
  refused(rig, track_points(x, x, points.reshape({2, 2, 2})), "the points are 2x2x2");
}

}  // namespace
}  // namespace clops::test
