#include "reference/movement.hpp"
#include "support/frames.hpp"
#include "support/refusal.hpp"
#include "support/sweep.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;

Ranges letterboxed(const Array& image, Size size, reference::Sampling sampling, Value fill) {
  const double scale = std::min(double(size.width) / double(image.width()),
                                double(size.height) / double(image.height()));
  const auto scaled = [&](s64 side) {
    return std::max<s64>(std::llround(double(side) * scale + 1e-9), 1);
  };
  const Ranges inner =
      reference::resize(image, scaled(image.width()), scaled(image.height()), sampling);
  return reference::tabulate(
      {image.batch(), size.height, size.width, image.channels()}, [&](const Indices& i) {
        const s64 y = i[1] - (size.height - inner.height()) / 2;
        const s64 x = i[2] - (size.width - inner.width()) / 2;
        const bool inside = x >= 0 && y >= 0 && x < inner.width() && y < inner.height();
        return inside ? inner.at(i[0], y, x, i[3]) : reference::around(fill);
      });
}

template <Sampling Mode, class In, class Out>
void check_letterbox(const Trial& trial, const In& in, const Out& out, double fill) {
  sweep(trial, [&](Rig& rig, const Images& images) {
    for (const Size from : {Size{61, 9}, Size{7, 50}, Size{2 * images.size.width, 4}}) {
      const auto [x, values] = rig.input(in, images.shape(from));
      rig.expect(
          out, letterbox<Mode>(x, images.size, fill),
          letterboxed(values, images.size, sampling_of<Mode>, reference::held(fill, in.format())),
          within_a_step);
    }
  });
}

TEST_CASE("letterbox", "[preprocess][oclgrind]") {
  check_letterbox<Bilinear>({Both, 3, Odd}, pixels, planes, 114);
  check_letterbox<Nearest>({Cpu, 5, Aligned}, pixels, pixels, 300);
  check_letterbox<Bilinear>({Gpu, 2, Aligned}, Kind<s8, NHWC, Asymmetric>{{0.5F, -3}},
                            Kind<f32, NHWC>{}, 0);
}

TEST_CASE("a letterbox's region is centred and keeps the proportions", "[preprocess]") {
  CHECK(letterbox_region({1920, 1080}, {640, 640}) == Region{0, 140, 640, 360});
  CHECK(letterbox_region({3, 1000}, {100, 100}) == Region{49, 0, 1, 100});
}

/// Rows of an image's number and a box: inside, overhanging, empty, and then each kind of fault.
Array boxes_for(const Array& image) {
  const Value w = image.width();
  const Value h = image.height();
  const Value last = image.batch() - 1;
  const Value nan = reference::not_a_number;
  // clang-format off
  return {{13, 5}, {0, 0, 0, w, h,            last, 1.25, 0.5, 7.75, 3,   last, -9, -4.5, w + 20, h + 3,
                    0, 3, 3, 3, 3,            0, w + 1e6, 2, w + 2e6, 9,  0, -0x1p24, -0x1p24, 0x1p24, 0x1p24,
                    0, 5, 1, 4, 2,            0, nan, 0, 1, 1,            0, 0, 0, reference::infinity, 1,
                    0, -1e30, 0, 1, 1,        last + 1, 0, 0, 1, 1,       -1, 0, 0, 1, 1,
                    nan, 0, 0, 1, 1}};
  // clang-format on
}

Ranges cropped(const Array& image, const Array& boxes, Size size, reference::Sampling sampling,
               const reference::Border& border) {
  return reference::tabulate(
      {boxes.shape[0], size.height, size.width, image.channels()}, [&](const Indices& i) {
        const auto field = [&](s64 k) { return double(reference::element(boxes, {i[0], k})); };
        bool valid = field(0) >= 0 && field(0) < double(image.batch());
        for (const s64 k : {1, 2})
          valid =
              valid && field(k) >= -0x1p24 && field(k) <= field(k + 2) && field(k + 2) <= 0x1p24;
        if (!valid) return reference::around(border.value);
        const auto point = [&](s64 k, s64 at, s64 side) {
          return field(k) + (double(at) + 0.5) * (field(k + 2) - field(k)) / double(side) - 0.5;
        };
        const auto error = [](s64 side) { return double(side + 2) * 0x1p-31; };
        return reference::sample({&image, static_cast<s64>(field(0)), i[3], border}, sampling,
                                 point(1, i[2], size.width), point(2, i[1], size.height),
                                 error(size.width), error(size.height));
      });
}

template <Sampling Mode, class In, class Out, Border B>
void check_crops(const Trial& trial, const In& in, const Out& out, const B& border) {
  sweep(trial, [&](Rig& rig, const Images& images) {
    if (images.size.width > 1000 && rig.call == Call::OneOff) return;
    const auto [x, values] = rig.input(in, images.shape({41, 23}));
    const Array rows = reference::settled(exactly(boxes_for(values)), format_of<f32>());
    CHECK(rig.expect(
              out,
              crop_and_resize<Mode>(x, rig.given(Kind<f32>{}, rows).tensor, images.size, border),
              cropped(values, rows, images.size, sampling_of<Mode>, border_of(border, in.format())),
              within_a_step) == 1);
  });
}

TEST_CASE("crop and resize, of sound and unsound boxes", "[preprocess][oclgrind]") {
  check_crops<Bilinear>({Both, 3, Odd}, pixels, planes, Replicate{});
  check_crops<Bilinear>({Gpu, 2, Aligned}, Kind<f32, NCHW>{}, Kind<f32, NCHW>{}, Constant{-2.5});
  check_crops<Nearest>({Cpu, 1, Odd}, pixels, pixels, Reflect{});
}

TEST_CASE("a box of the whole image is a resize, and boxes may be computed",
          "[preprocess][sanitize]") {
  Rig rig;
  const auto [x, values] = rig.input(pixels, {2, 9, 30, 1});
  const auto halves = rig.context.upload<s32>(std::vector{0, 0, 60, 18, 0, 0, 60, 18}, {2, 4});
  rig.expect(pixels, crop_and_resize<Nearest>(x, halves / 2, {21, 6}),
             reference::resize(values, 21, 6, sampling_of<Nearest>));
}

const std::vector<f32> mean{123.7F, 116.3F, 103.5F};
const std::vector<f32> deviation{58.4F, 57.1F, 57.4F};

/// What `normalize` gives for the bytes that these reals may round to.
Ranges normalized(const Ranges& reals) {
  const Ranges bytes = reference::stored(reals, pixels.format(), within_a_step);
  return reference::tabulate(bytes.shape, [&](const Indices& i) {
    const Range& range = bytes.at(i[0], i[1], i[2], i[3]);
    const auto c = static_cast<std::size_t>(i[3]);
    const auto at = [&](Value byte) {
      const Value real = (byte - mean[c]) / deviation[c];
      return reference::around(real, 4 * reference::roundoff * std::abs(real));
    };
    return Range{at(range.low).low, at(range.high).high};
  });
}

/// The bytes that clops decodes, which the colour tests check.
Array decoded(const Rig& rig, const YuvFrame& frame) {
  const Tensor<u8, NHWC> rgb(rig.context, to_rgb(frame).shape());
  rgb.assign(to_rgb(frame));
  const std::vector<u8> bytes = rgb.download();
  return {{rgb.shape().begin(), rgb.shape().end()}, {bytes.begin(), bytes.end()}};
}

TEST_CASE("a frame becomes a network's input in one kernel, and its boxes in another",
          "[preprocess][oclgrind]") {
  const auto check = [](Rig& rig, YuvFormat format, const auto& kind) {
    for (const Size from : {Size{96, 54}, Size{32, 40}}) {
      const Frames frames(rig, {format}, from, 2, true);
      const Array rgb = decoded(rig, frames.frame);
      CHECK(rig.expect(kind,
                       normalize(letterbox(to_rgb(frames.frame), {32, 32}, 114), mean, deviation),
                       normalized(letterboxed(rgb, {32, 32}, sampling_of<Bilinear>, 114)),
                       colour_accuracy) == 1);
      const Array rows = reference::settled(exactly(boxes_for(rgb)), format_of<f32>());
      const auto boxes = rig.given(Kind<f32>{}, rows).tensor;
      CHECK(rig.expect(
                kind,
                normalize(crop_and_resize(to_rgb(frames.frame), boxes, {16, 9}), mean, deviation),
                normalized(cropped(rgb, rows, {16, 9}, sampling_of<Bilinear>, {})),
                colour_accuracy) == 1);
    }
  };
  for (Rig& rig : rigs(Both, Aligned)) check(rig, YuvFormat::NV12, Kind<f16, NCHW>{});
  for (Rig& rig : rigs(Gpu, Odd))
    check(rig, YuvFormat::YUYV, Kind<s8, NHWC, Asymmetric>{{0.02F, -14}});
}

TEST_CASE("a frame may feed a filter and a warp", "[preprocess]") {
  for (Rig& rig : rigs(Both, Aligned)) {
    const Frames frames(rig, {YuvFormat::I420}, {96, 10}, 1, true);
    const Array rgb = decoded(rig, frames.frame);
    CHECK(rig.expect(pixels, gaussian<3>(to_rgb(frames.frame)),
                     reference::filter(rgb, reference::gaussian3(), {}, 0),
                     {Rounding::HalfUp}) == 1);
    const Affine matrix = rotation(20, 48, 5);
    CHECK(rig.expect(pixels,
                     warp_affine<Nearest>(to_rgb(frames.frame), matrix, {64, 16}, Replicate{}),
                     reference::warp(rgb, matrix, 64, 16, sampling_of<Nearest>, {})) == 1);
  }
}

TEST_CASE("a warm camera loop compiles, allocates and copies nothing", "[preprocess]") {
  for (Rig& rig : rigs(Both, Aligned)) {
    const Context& context = rig.context;
    std::vector<YuvFrame> frames;
    for (const Size size : {Size{96, 64}, Size{128, 72}, Size{64, 128}, Size{32, 2}})
      frames.push_back(Frames(rig, {}, size, 1, true).frame);
    const Tensor<f16, NCHW> input(context, {1, 3, 32, 32});
    const Tensor<f16, NCHW> crops(context, {9, 3, 9, 16});
    const auto boxes = rig.given(Kind<f32>{}, reference::constant({9, 4}, 5)).tensor;
    const auto prepared = [&](const YuvFrame& frame) {
      return normalize(letterbox(to_rgb(frame), input.size(), 114), mean, deviation);
    };
    const Plan plan = prepare(input, prepared(frames[0]), Extents::Arguments);
    const auto step = [&](const YuvFrame& frame, s64 count) {
      input.assign(prepared(frame));
      plan.run({{frames[0], frame}});
      crops.slice(0, 0, count)
          .assign(normalize(crop_and_resize(to_rgb(frame), boxes.slice(0, 0, count), crops.size()),
                            mean, deviation));
    };
    step(frames[0], 4);

    Counters expected = context.counters();
    for (const YuvFrame& frame : frames) {
      for (const s64 count : {9, 1, 0, 2}) {
        step(frame, count);
        expected.launches += count > 0 ? 3 : 2;
        CHECK(context.counters() == expected);
      }
    }
    expect_values(input, normalized(letterboxed(decoded(rig, frames.back()), input.size(),
                                                sampling_of<Bilinear>, 114)));
    CHECK_THROWS_WITH(plan.run({{frames[0], YuvFrame(context, {YuvFormat::NV21}, {2, 2})}}),
                      CLOPS_CONTAINS("another encoding"));
  }
}

TEST_CASE("normalize takes numbers in any form", "[preprocess][sanitize]") {
  const Rig rig;
  const auto x = rig.given(pixels, {{1, 1, 1, 2}, {10, 30}}).tensor;
  const Ranges expected = exactly({{1, 1, 1, 2}, {2, 7}});
  rig.expect(Kind<f32, NHWC>{}, normalize(x, std::array{2.0, 2.0}, 4), expected);
  rig.expect(Kind<f32, NHWC>{}, normalize(x, {6, 2}, {2.0F, 4.0F}), expected);
}

TEST_CASE("preprocessing that makes no sense", "[preprocess][sanitize]") {
  const Rig rig;
  const Tensor<u8, NHWC> x(rig.context, {2, 4, 8, 3});
  const auto boxes = [&](const Shape& shape) { return Tensor<f32>(rig.context, shape); };
  refused(rig, crop_and_resize(x, boxes({4, 3}), {2, 2}),
          "crop_and_resize: the boxes are 4x3 but they must be Nx4 or Nx5");
  refused(rig, crop_and_resize(x, boxes({3, 4}), {2, 2}), "3 boxes for 2 images");
  refused(rig, letterbox(x, {-1, 2}), "letterbox: the size -1x2 is negative");
  refused(rig, normalize(x, {1, 2}, {1}), "normalize: there are 2 numbers for 3 channels");
  refused(rig, normalize(x, {1}, {1, 0, 1}), "a deviation is 0");
}

}  // namespace
}  // namespace clops::test
