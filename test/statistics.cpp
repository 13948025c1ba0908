// Histograms, equalisation, integral images and extremes.
#include "reference/statistics.hpp"

#include "support/refusal.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;

constexpr Kind<s32> counts;

TEST_CASE("histograms of bytes", "[statistics][oclgrind][sanitize]") {
  for (Rig& rig : rigs(Both, Odd)) {
    for (const Indices& shape : {Indices{2, 5, 37, 3}, {2, 251, 201, 3}}) {
      if (simulated() && shape[1] > 5) continue;
      const auto [x, values] = rig.input(pixels, shape);
      rig.expect(counts, histogram(x), exactly(reference::histogram(values)));
    }
  }
}

TEST_CASE("a histogram of a constant image, and of none", "[statistics]") {
  for (const Rig& rig : rigs(Both, Dense, Call::Prepared)) {
    const auto [x, values] = rig.given(planes, reference::constant({1, 480, 640, 1}, 7));
    rig.expect(counts, histogram(x), exactly(reference::histogram(values)));
  }
  const Rig rig;
  rig.expect(counts, histogram(Tensor<u8, NHWC>(rig.context, {2, 0, 5, 1})),
             exactly(reference::constant({2, 1, 256}, 0)));
}

TEST_CASE("every whole number falls in its own bin, and NaN in none", "[statistics]") {
  for (Rig& rig : rigs(Both, Dense)) {
    const Array all = reference::tabulate(
        {1, 256, 256, 1}, [](const Indices& i) { return Value(i[1] * 256 + i[2]); });
    const auto x = rig.given(Kind<u16, NHWC>{}, all).tensor;
    for (const Bins bins : {Bins{4096, 0, 65536}, {3001, -7, 65003}, {2500, 100, 60100}}) {
      rig.expect(counts, histogram(x, bins),
                 exactly(reference::histogram(all, bins.count, bins.low, bins.high)));
    }
  }
  for (Rig& rig : rigs(Cpu, Odd)) {
    const auto [x, values] = rig.input(Kind<f32, NCHW>{}, {1, 40, 51, 2}, Data::Special);
    rig.expect(counts, histogram(x, {7, 0, 14}), exactly(reference::histogram(values, 7, 0, 14)));
  }
}

TEST_CASE("equalisation, by channel and by image", "[statistics]") {
  for (Rig& rig : rigs(Both, Odd)) {
    const Array noise = rig.random.elements(pixels.format(), {2, 33, 47, 3});
    // One channel is constant, and the others have narrow ranges.
    const Array dull = reference::tabulate(noise.shape, [&](const Indices& i) {
      return std::floor(noise.at(i[0], i[1], i[2], i[3]) * Value(i[3]) / Value(5 + i[0])) + 60;
    });
    rig.expect(pixels, equalize(rig.given(pixels, dull).tensor),
               exactly(reference::equalized(dull)));
  }
}

TEST_CASE("integral images of any size", "[statistics][oclgrind][sanitize]") {
  for (Rig& rig : rigs(Both, Odd)) {
    for (const Indices& shape : {Indices{2, 19, 35, 2}, {2, 300, 1101, 2}}) {
      if (simulated() && shape[1] > 19) continue;
      const auto [x, values] = rig.input(planes, shape);
      rig.expect(Kind<u32, NCHW>{}, integral(x), exactly(reference::integral(values)));
    }
  }
}

TEST_CASE("integral images of other types and shapes", "[statistics]") {
  for (Rig& rig : rigs(Gpu, Dense, Call::Prepared)) {
    const auto [x, values] = rig.input(Kind<s32, NHWC>{}, {1, 21, 300, 3});
    rig.expect(Kind<s64, NHWC>{}, integral<s64>(x), exactly(reference::integral(values)));
  }
  for (Rig& rig : rigs(Neither, Odd)) {
    for (const s64 width : {1, 2, 16, 513}) {
      for (const s64 height : {1, 16, 17, 257, 273}) {
        const auto [x, values] = rig.input(Kind<s8, NHWC>{}, {2, height, width, 1});
        rig.expect(Kind<s32, NHWC>{}, integral(x), exactly(reference::integral(values)));
        if (height * width < 1 << 16)
          rig.expect(Kind<f32, NHWC>{}, integral(cast<f32>(x)),
                     exactly(reference::integral(values)));
      }
    }
  }
}

TEST_CASE("an integral that could pass 32 bits is wider, wraps or is refused", "[statistics]") {
  const Rig rig{.placement = Dense};
  const auto [x, values] =
      rig.given(Kind<u16, NHWC>{}, reference::constant({1, 16, 4097, 1}, 65535));
  const Array sums = reference::integral(values);
  REQUIRE(sums.values.back() > 0x1p32L);
  refused(rig, integral(x), "may not fit in u32; use integral<s64>");
  rig.expect(Kind<s64, NHWC>{}, integral<s64>(x), exactly(sums));
  rig.expect(Kind<u32, NHWC>{}, integral<u32, Wrap>(x),
             exactly(reference::map(sums, [](Value sum) { return std::fmod(sum, 0x1p32L); })));
  CHECK(validate(TensorInfo<u32, NHWC>({1, 1, 65537, 1}),
                 integral(TensorInfo<u16, NHWC>({1, 1, 65537, 1}))));
}

template <class T>
void check_extreme(const Rig& rig, const Extreme<T>& found, const Array& image, int sign) {
  Array values{{image.batch(), image.channels()}, {}},
      places{{image.batch(), image.channels(), 2}, {}};
  reference::tabulate(values.shape, [&](const Indices& i) {
    s64 best = 0;
    const auto at = [&](s64 place) { return image.at(i[0], 0, place, i[1]); };
    for (s64 place = 0; place < image.height() * image.width(); ++place)
      best = sign * at(place) > sign * at(best) ? place : best;
    const auto [y, x] = std::div(best, image.width());
    places.values.insert(places.values.end(), {Value(x), Value(y)});
    return values.values.emplace_back(at(best));
  });
  const auto value = rig.output(Kind<T>{}, values.shape);
  const auto place = rig.output(counts, places.shape);
  assign({{value, found.value}, {place, found.place}});
  expect_values(value, exactly(values));
  expect_values(place, exactly(places));
}

TEST_CASE("the first least and greatest pixel of each channel", "[statistics]") {
  for (Rig& rig : rigs(Cpu, Odd)) {
    const auto [x, values] = rig.input(pixels, {2, 40, 67, 3});
    check_extreme(rig, find_min(x), values, -1);
  }
  for (Rig& rig : rigs(Gpu, Dense)) {
    const auto [x, values] = rig.input(Kind<f32, NCHW>{}, {1, 31, 96, 2});
    check_extreme(rig, find_max(x), values, 1);
  }
}

TEST_CASE("statistics that make no sense", "[statistics][sanitize]") {
  const Rig rig;
  const Tensor<u8, NHWC> x(rig.context, {1, 9, 9, 1});
  refused(rig, histogram(x, {0, 0, 1}), "histogram: there are 0 bins");
  refused(rig, histogram(x, {4097, 0, 1}), "from 1 to 4096");
  refused(rig, histogram(x, {4, 1, 1}), "must rise");
  refused(rig, histogram(tile(x, {1, 9000, 9000, 1})), "under 2^31 pixels");
  refused(rig, equalize(erode(x, {3, 3}, Undefined{})), "has an Undefined border");
  refused(rig, find_min(crop(x, {0, 0, 0, 9})).value, "find_min: ");
}

}  // namespace
}  // namespace clops::test
