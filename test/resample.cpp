// The resizes that use tables. checks/test_peers_resize.py compares the presets with their
// libraries.
#include "reference/resample.hpp"

#include "support/sweep.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;
using reference::Curve;

template <class Mode, class... Policies>
constexpr reference::Resampler resampler_of{
    .curve = has<Mode, Bilinear>  ? Curve::Triangle
             : has<Mode, Bicubic> ? Curve::Cubic
             : has<Mode, Lanczos> ? Curve::Lanczos
                                  : Curve::Area,
    .antialias = has<Antialias, Policies...>,
    .alignment = has<TopLeft, Policies...>        ? reference::Alignment::TopLeft
                 : has<AlignCorners, Policies...> ? reference::Alignment::Corners
                                                  : reference::Alignment::Centres};

/// The input's size for an output's. Each takes its own path.
using Source = Size (*)(Size);
Size smaller(Size out) { return {out.width / 3 + 2, out.height / 2 + 2}; }
Size larger(Size out) { return {out.width * 5 / 2 + 1, out.height * 3 / 2 + 1}; }
Size tripled(Size out) { return {out.width * 3, out.height * 3}; }
Size wider(Size out) { return {out.width * 2 + 1, out.height / 2 + 2}; }
Size taller(Size out) { return {out.width / 2 + 2, out.height * 2 + 1}; }

template <class Mode, class... Policies, class In, class Out, Border B = Replicate>
void check_one(Rig& rig, const In& in, const Out& out, const Indices& shape, Size size,
               const B& border = {}) {
  CAPTURE(shape, size.width, size.height);
  reference::Resampler resampler = resampler_of<Mode, Policies...>;
  resampler.border = border_of(border, in.format());
  const auto [x, values] = rig.input(in, shape);
  rig.expect(out, resize<Mode, Policies...>(x, size, border),
             out.format().is_float() ? resampler.resize_floats(values, size.width, size.height)
                                     : exactly(resampler.resize(values, size.width, size.height)),
             within_a_step);
}

template <class Mode, class... Policies, class In, class Out, Border B = Replicate>
void check(const Trial& trial, Source source, const In& in, const Out& out, const B& border = {}) {
  sweep(trial, [&](Rig& rig, const Images& images) {
    check_one<Mode, Policies...>(rig, in, out, images.shape(source(images.size)), images.size,
                                 border);
  });
}

TEST_CASE("bicubic and Lanczos resize of bytes", "[resample][oclgrind]") {
  check<Bicubic>({Both, 3, Odd}, smaller, pixels, pixels, Constant{77});
  check<Lanczos>({Both, 1, Aligned}, smaller, planes, planes, Reflect{});
  check<Bicubic, TopLeft>({Cpu, 3, Odd}, larger, pixels, pixels);
}

TEST_CASE("area and antialiased resize of bytes", "[resample][oclgrind]") {
  check<Area>({Both, 3, Aligned}, tripled, pixels, pixels);
  check<Bicubic, Antialias>({Both, 3, Odd}, larger, pixels, planes);
  check<Bilinear, Antialias>({Gpu, 5, Odd}, larger, pixels, pixels);
}

TEST_CASE("resampling of other types", "[resample]") {
  const Kind<f32, NHWC> floats;
  const Kind<u16, NCHW> words;
  const Kind<s8, NHWC, Asymmetric> quantized{{0.3F, -7}};
  check<Lanczos, AlignCorners>({Gpu, 2, Reversed}, wider, floats, Kind<f16, NCHW>{});
  check<Lanczos, Antialias, AlignCorners>({Cpu, 2, Gapped}, taller, words, words);
  check<Area>({Gpu, 1, Sparse}, wider, floats, floats);
  check<Bicubic>({Cpu, 2, Odd}, smaller, quantized, Kind<s16, NHWC, Symmetric>{{0.002F}},
                 Constant{2.5});
}

TEST_CASE("prepared resampling", "[resample]") {
  check<Bilinear, Antialias>({Cpu, 3, Dense, Call::Prepared}, larger, pixels, pixels);
  check<Bicubic>({Gpu, 1, Dense, Call::Prepared}, smaller, planes, planes);
}

TEST_CASE("resampling by huge ratios stays within a step of 16-bit data", "[resample]") {
  const Kind<u16, NCHW> words;
  for (Rig& rig : rigs()) {
    check_one<Lanczos, Antialias>(rig, words, words, {1, 701, 941, 1}, {3, 5});
    check_one<Area>(rig, words, words, {1, 3, 300007, 1}, {3, 3});
  }
}

TEST_CASE("antialiasing keeps ones at exactly 1", "[resample]") {
  const Kind<f32, NCHW> floats;
  const auto ones = [](s64 side) { return reference::constant({1, side, side, 1}, 1); };
  for (const Rig& rig : rigs(Cpu)) {
    for (const s64 side : {941, 37}) {
      const auto x = rig.given(floats, ones(side)).tensor;
      rig.expect(floats, resize<Bilinear, Antialias>(x, {10, 10}), exactly(ones(10)));
      rig.expect(floats, resize<Lanczos, Antialias>(x, {10, 10}), exactly(ones(10)));
    }
  }
}

TEST_CASE("Pillow's preset keeps its order of passes, and rounds half up after each",
          "[resample]") {
  for (const Rig& rig : rigs(Gpu)) {
    // The rows' means are 0.5 and 0. The mean of the whole would round to 0.
    const auto x = rig.given(planes, {{1, 2, 2, 1}, {0, 1, 0, 0}}).tensor;
    rig.expect(planes, resize<Area, LikePillow>(x, {1, 1}), exactly({{1, 1, 1, 1}, {1}}));
    // Across first, this is 1 over 1. Down first, it would be 2 beside 1, and then 2.
    const auto z = rig.given(planes, {{1, 2, 2, 1}, {1, 1, 2, 0}}).tensor;
    rig.expect(planes, resize<Area, LikePillow>(z, {1, 1}), exactly({{1, 1, 1, 1}, {1}}));
    // An image that loses over twice as many rows as columns does go down first.
    const auto tall = rig.given(planes, {{1, 4, 2, 1}, {1, 1, 2, 0, 1, 1, 2, 0}}).tensor;
    rig.expect(planes, resize<Area, LikePillow>(tall, {1, 1}), exactly({{1, 1, 1, 1}, {2}}));
  }
}

TEST_CASE("a resampling plan follows its tensors to other sizes", "[resample][sanitize]") {
  const Kind<f32, NCHW> floats;
  for (Rig& rig : rigs(Cpu)) {
    const auto first = rig.input(pixels, {1, 20, 50, 1}).tensor;
    const auto out = rig.output(floats, {1, 9, 21, 1});
    const Plan plan = prepare(out, resize<Area>(cast<f32>(first), {21, 9}), Extents::Arguments);
    for (const Size size : {Size{33, 31}, Size{5, 3}, Size{21, 40}, Size{2001, 11}}) {
      const auto [x, values] = rig.input(pixels, {1, size.height, size.width, 1});
      plan.run({{first, x}});
      expect_values(out, resampler_of<Area>.resize_floats(values, 21, 9));
    }
    plan.run();
    const s64 transfers = rig.context.counters().transfers;
    out.assign(resize<Area>(cast<f32>(first), {21, 9}));
    CHECK(rig.context.counters().transfers == transfers);  // the tables are still on the device
  }
}

TEST_CASE("resampling refuses what resize refuses", "[resample]") {
  const TensorInfo<u8, NHWC> empty({1, 0, 4, 1});
  const TensorInfo<u8, NHWC> image({1, 400, 400, 1});
  CHECK(validate(empty, resize<Area>(image, {4, 0})).message().empty());
  CHECK(validate(image, resize<Area>(empty, {4, 4})).message().find("no pixels") !=
        std::string::npos);
  CHECK(validate(image, resize<Lanczos, LikePillow>(image, {-1, 4})).message().find("negative") !=
        std::string::npos);
}

}  // namespace
}  // namespace clops::test
