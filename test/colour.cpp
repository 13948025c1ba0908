#include "reference/movement.hpp"
#include "support/frames.hpp"
#include "support/refusal.hpp"
#include "support/sweep.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;
using enum PixelFormat;
using enum YuvFormat;
using enum YuvStandard;

/// RGB pixels in another order, and with an alpha.
Array formatted(const Array& rgb, PixelFormat format, Value opaque = 255) {
  Indices order = format == BGR || format == BGRA ? Indices{2, 1, 0} : Indices{0, 1, 2};
  if (format == RGBA || format == BGRA) order.push_back(3);
  return reference::take(rgb, 3, order, opaque);
}

Array grey(const Array& rgb) {
  return reference::tabulate(reference::with(rgb.shape, 3, 1), [&](const Indices& i) {
    const auto at = [&](s64 c) { return rgb.at(i[0], i[1], i[2], c); };
    return 0.299L * at(0) + 0.587L * at(1) + 0.114L * at(2);
  });
}

/// Frames of a sweep's sizes, made even. They are ragged where those are.
template <class Check>
void each_size(const Trial& trial, Check check) {
  sweep(trial, [&](Rig& rig, const Images& images) {
    const Size size{images.size.width * 2, images.size.height / 2 * 2 + 2};
    if (size.width * size.height < 40000) check(rig, size, images.batch);
  });
}

template <class K>
void check_decode(const Trial& trial, const YuvEncoding& encoding, PixelFormat to, const K& kind) {
  each_size(trial, [&](Rig& rig, Size size, s64 batch) {
    const Frames frames(rig, encoding, size, batch, true);
    const Array rgb = frames.rgb();
    CHECK(rig.expect(kind, convert_colour(frames.frame, to),
                     exactly(to == Grey ? grey(rgb) : formatted(rgb, to)), colour_accuracy) == 1);
  });
}

template <class K>
void check_encode(const Trial& trial, const YuvEncoding& encoding, PixelFormat from,
                  const K& kind) {
  each_size(trial, [&](Rig& rig, Size size, s64 batch) {
    const Frames frames(rig, encoding, size, batch, false);
    const Array rgb = rig.random.elements(pixels.format(), {batch, size.height, size.width, 3});
    const Plan plan = prepare(frames.frame, rig.given(kind, formatted(rgb, from)).tensor, from,
                              Extents::Arguments);
    CHECK(plan.kernels() == 1);
    plan.run();
    frames.expect(rgb);
  });
}

TEST_CASE("NV12, both ways", "[colour][oclgrind]") {
  check_decode({Both, 1, Aligned}, {NV12}, RGB, pixels);
  check_decode({Gpu, 1, Odd}, {NV12, BT709, true}, BGRA, pixels);
  check_encode({Both, 1, Aligned}, {NV12}, RGB, pixels);
}

TEST_CASE("YUYV, both ways", "[colour][oclgrind]") {
  check_decode({Gpu, 1, Aligned}, {YUYV, BT709}, RGB, planes);
  check_encode({Gpu, 1, Odd}, {YUYV, BT601, true}, BGR, pixels);
}

TEST_CASE("the other YUV formats, both ways", "[colour]") {
  check_decode({Cpu, 1, Odd}, {NV21, BT601, true}, BGR, planes);
  check_decode({Gpu, 1, Odd}, {I420, BT709}, RGBA, pixels);
  check_decode({Gpu, 1, Odd}, {UYVY}, RGB, pixels);
  check_decode({Cpu, 1, Odd}, {UYVY}, Grey, pixels);
  check_encode({Cpu, 1, Odd}, {NV21, BT709}, BGRA, pixels);
  check_encode({Gpu, 1, Odd}, {I420, BT709, true}, RGB, Kind<f32, NCHW>{});
  check_encode({Cpu, 1, Aligned}, {UYVY}, RGBA, pixels);
}

TEST_CASE("NV12 with a pitch for each plane is the same as packed", "[colour]") {
  Rig rig;
  constexpr s64 chroma = 2048 * 5 + 1920;
  const auto [memory, bytes] = rig.input(Kind<u8>{}, {chroma + 1984 * 2 + 1920});
  const s64 start = memory.view().offset;
  const auto pitched =
      YuvFrame::wrap(rig.context, {NV12}, {1920, 6},
                     {{memory.buffer(), start, 2048}, {memory.buffer(), start + chroma, 1984}});
  const YuvFrame packed(rig.context, {NV12}, {1920, 6});
  packed.write(pitched.download());
  const Tensor<u8, NHWC> a(rig.context, {1, 6, 1920, 3});
  const Tensor<u8, NHWC> b(rig.context, a.shape());
  a.assign(to_rgb(pitched));
  b.assign(to_rgb(packed));
  CHECK((a.download() == b.download()));
  CHECK(packed.download()[1920 * 7] == bytes.values[chroma + 1984]);

  const Region region{64, 2, 32, 4};
  const Tensor<u8, NHWC> part(rig.context, a.crop(region).shape());
  part.assign(to_rgb(packed.crop(region)));
  CHECK(part.download() == a.crop(region).download());
}

TEST_CASE("a frame may be written from itself", "[colour][sanitize]") {
  Rig rig{.placement = Aligned};
  const Frames frames(rig, {NV12}, {32, 4}, 1, true);
  const Tensor<u8, NHWC> rgb(rig.context, {1, 4, 32, 3});
  rgb.assign(to_rgb(frames.frame));
  const std::vector<u8> decoded = rgb.download();
  assign(frames.frame, to_rgb(frames.frame));
  frames.expect({{1, 4, 32, 3}, {decoded.begin(), decoded.end()}});
}

TEST_CASE("an empty frame launches nothing", "[colour][sanitize]") {
  const Context& context = shared_context();
  const YuvFrame frame(context, {NV12}, {4, 0});
  const Tensor<u8, NHWC> rgb(context, {1, 0, 4, 3});
  const Counters before = context.counters();
  assign(frame, rgb);
  rgb.assign(to_rgb(frame));
  CHECK(context.counters() == before);
}

TEST_CASE("RGB, BGR, alpha and grey", "[colour]") {
  const auto check = [](const Trial& trial, const auto& kind, PixelFormat from, PixelFormat to,
                        Value opaque) {
    sweep(trial, [&](Rig& rig, const Images& images) {
      Array rgb = rig.random.elements(pixels.format(), images.shape());
      if (from == Grey) rgb = reference::take(rgb, 3, {0, 0, 0});
      const Array given = from == Grey ? reference::slice(rgb, 3, 0, 1) : formatted(rgb, from, 77);
      const Array expected =
          to == Grey ? grey(rgb) : formatted(rgb, to, given.channels() == 4 ? 77 : opaque);
      CHECK(rig.expect(kind, convert_colour(rig.given(kind, given).tensor, from, to),
                       exactly(expected), colour_accuracy) == 1);
    });
  };
  check({Both, 3, Dense}, pixels, BGR, Grey, 255);
  check({Gpu, 3, Odd}, pixels, RGB, BGRA, 255);
  check({Cpu, 3, Odd}, pixels, BGRA, RGB, 255);
  check({Gpu, 3, Aligned}, Kind<u16, NCHW>{}, RGBA, BGRA, 65535);
  check({Cpu, 3, Aligned}, Kind<f16, NHWC>{}, Grey, RGBA, 1);
}

TEST_CASE("channels are extracted, combined, selected and mixed", "[colour][sanitize]") {
  for (Rig& rig : rigs(Gpu, Dense)) {
    const auto [x, values] = rig.input(pixels, {2, 4, 32, 3});
    const auto [wide, many] = rig.input(pixels, {2, 4, 32, 6});
    const Array both = reference::concatenate(values, many, 3);
    CHECK(rig.expect(pixels,
                     combine_channels(extract_channel(x, 2), extract_channel(wide, 5),
                                      extract_channel(x, 0)),
                     exactly(reference::take(both, 3, {2, 8, 0}))) == 1);
    x.assign(select_channels<2, 2, 0>(x));
    expect_values(x, exactly(reference::take(values, 3, {2, 2, 0})));

    const Array expected = reference::tabulate({2, 4, 32, 2}, [&, &all = values](const Indices& i) {
      const Value red = all.at(i[0], i[1], i[2], 0);
      const Value blue = all.at(i[0], i[1], i[2], 2);
      return i[3] == 0 ? blue / 2 - red : 3 * blue + 7;
    });
    rig.expect(Kind<f32, NCHW>{}, mix_channels(x, {{0.5, 0, -1}, {1, 2, 0, 7}}), exactly(expected));
  }
}

TEST_CASE("a change of channels fuses on both sides of a filter", "[colour]") {
  for (Rig& rig : rigs()) {
    const auto [x, values] = rig.input(pixels, {1, 9, 37, 3});
    const Ranges blur =
        reference::filter(reference::take(values, 3, {1, 1, 1}), reference::gaussian3(), {}, 0);
    CHECK(rig.expect(pixels, convert_colour(gaussian<3>(extract_channel(x, 1)), Grey, BGR), blur,
                     {Rounding::HalfUp}) == 1);
  }
}

TEST_CASE("frames and formats that make no sense", "[colour][sanitize]") {
  const Rig rig;
  const Context& context = rig.context;
  const Tensor<u8, NHWC> x(context, {1, 4, 8, 3});
  const auto wrap = [&](YuvFormat format, Size size, const std::vector<YuvPlane>& all,
                        s64 batch = 1) {
    return YuvFrame::wrap(context, {format}, size, all, batch);
  };
  const YuvPlane plane{x.buffer(), 0, 8};
  CHECK_THROWS_WITH(wrap(NV12, {8, 3}, {plane, plane}),
                    CLOPS_CONTAINS("NV12: the size is 8x3 but both must be even"));
  CHECK_THROWS_WITH(YuvFrame(context, {YUYV}, {7, 3}), CLOPS_CONTAINS("the first must be even"));
  CHECK_THROWS_WITH(wrap(YUYV, {8, 3}, {plane}),
                    "YUYV: the pitch of plane 0 is 8 but its rows are 16 bytes long");
  CHECK_THROWS_WITH(wrap(I420, {8, 4}, {plane, plane}), "I420 has 3 planes, not 2");
  CHECK_THROWS_WITH(wrap(NV12, {8, 2}, {plane, plane}, 2),
                    CLOPS_CONTAINS("the frame pitch of plane 0 is 0"));
  CHECK_THROWS_WITH(wrap(NV12, {8, 14}, {plane, plane}), CLOPS_CONTAINS("NV12, plane 0: "));

  const YuvFrame frame(context, {NV12}, {8, 6});
  const std::vector<u8> before(frame.byte_count(), 9);
  frame.write(before);
  CHECK_THROWS_WITH(frame.crop({1, 0, 2, 2}), CLOPS_CONTAINS("the corner is 1x0"));
  CHECK_THROWS_WITH(frame.write(std::vector<u8>(5)),
                    "NV12: the frames have 72 bytes but the host has 5");
  CHECK_THROWS_WITH(assign(frame, x), "assign: the frames are 1x6x8x3 but the pixels are 1x4x8x3");
  CHECK_THROWS_WITH(assign(frame, x, RGBA), "assign: 1x4x8x3 has 3 channels but RGBA has 4");
  CHECK(frame.download() == before);

  refused(rig, convert_colour(x, Grey, RGB),
          "convert_colour: 1x4x8x3 has 3 channels but grey has 1");
  refused(rig, extract_channel(x, 3), "extract_channel: 1x4x8x3 has no channel 3");
  refused(rig, select_channels<0, 4>(x), "has no channel 4");
  refused(rig, mix_channels(x, {{1, 2}}), "mix_channels: a row has 2 numbers for 3 channels");
}

}  // namespace
}  // namespace clops::test
