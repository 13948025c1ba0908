#include <array>

#include "support/sweep.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;

template <class... Policies>
constexpr auto alignment_of = has<TopLeft, Policies...>        ? reference::Alignment::TopLeft
                              : has<AlignCorners, Policies...> ? reference::Alignment::Corners
                                                               : reference::Alignment::Centres;

/// Inputs that are enlarged, halved, and shrunk a little and a lot. A plan takes the first.
std::vector<Size> sources(const Rig& rig, Size out) {
  const auto [w, h] = out;
  if (rig.call == Call::Prepared)
    return {rig.placement == Odd ? Size{w + w / 2, h / 2} : Size{2 * w, 2 * h}};
  const Size halved{2 * w, 2 * h};
  const Size mixed{w + w / 2 + 1, h / 3 + 2};
  if (simulated() || w * h > 10000) return {halved, mixed};
  return {halved, mixed, {w / 3 + 2, 3 * h + 1}, {11 * w + 3, h}, {3 * w, 3 * h}, out};
}

template <Sampling Mode, class... Policies, class In, class Out, Border B = Replicate>
void check_into(const Trial& trial, const In& in, const Out& out, const B& border = {}) {
  sweep(trial, [&](Rig& rig, const Images& images) {
    const auto [width, height] = images.size;
    for (const Size from : sources(rig, images.size)) {
      CAPTURE(from.width, from.height);
      const auto [x, values] = rig.input(in, images.shape(from));
      rig.expect(out, resize<Mode, Policies...>(x, images.size, border),
                 reference::resize(values, width, height, sampling_of<Mode>,
                                   alignment_of<Policies...>, border_of(border, in.format())),
                 accuracy_of<Policies...>);
    }
  });
}

template <Sampling Mode, class... Policies, class K, Border B = Replicate>
void check(const Trial& trial, const K& kind, const B& border = {}) {
  check_into<Mode, Policies...>(trial, kind, kind, border);
}

TEST_CASE("bilinear resize of bytes", "[resize][oclgrind]") {
  check<Bilinear>({Both, 1, Aligned}, planes);
  check<Bilinear>({Both, 1, Odd}, pixels);
  check<Bilinear>({Both, 3, Odd}, pixels);
  check<Bilinear, TopLeft>({Gpu, 4, Aligned}, pixels, Constant{77.6});
  check<Bilinear, AlignCorners, Truncate>({Cpu, 2, Gapped}, Kind<s8, NHWC>{});
  check<Bilinear>({Both, 7, Odd}, pixels, Reflect{});
}

TEST_CASE("bilinear resize of wider types", "[resize]") {
  check<Bilinear>({Neither, 2, Odd}, Kind<u16, NCHW>{});
  check<Bilinear, AlignCorners>({Cpu, 3, Aligned}, Kind<u16, NHWC>{});
  check<Bilinear, Truncate>({Gpu, 3, Reversed}, Kind<s16, NHWC>{}, Constant{-1e9});
  check<Bilinear>({Cpu, 3, Aligned}, Kind<f32, NCHW>{});
  check<Bilinear, TopLeft>({Gpu, 3, Odd}, Kind<f32, NHWC>{}, Reflect{});
  check<Bilinear>({Cpu, 1, Sparse}, Kind<f16, NCHW>{}, Constant{0.1});
  check<Bilinear>({Neither, 16, Gapped}, Kind<f16, NHWC>{});
}

TEST_CASE("nearest resize", "[resize][oclgrind]") {
  check<Nearest>({Both, 1, Odd}, planes);
  check<Nearest, TopLeft>({Both, 3, Aligned}, pixels);
  check<Nearest, AlignCorners>({Gpu, 2, Odd}, Kind<s64, NHWC>{});
  check<Nearest, TopLeft>({Gpu, 2, Aligned}, Kind<u32, NCHW>{});
  check<Nearest, AlignCorners>({Cpu, 5, Reversed}, Kind<f16, NHWC>{});
}

TEST_CASE("resize across layouts", "[resize][oclgrind]") {
  check_into<Bilinear>({Both, 3, Odd}, pixels, planes);
  check_into<Bilinear>({Cpu, 4, Aligned}, Kind<s8, NHWC>{}, Kind<s8, NCHW>{}, Constant{-3});
  check_into<Nearest>({Cpu, 3, Odd}, pixels, planes);
  check_into<Bilinear>({Gpu, 4, Aligned}, Kind<f32, NCHW>{}, Kind<f32, NHWC>{});
  check_into<Nearest>({Cpu, 6, Odd}, Kind<s16, NCHW>{}, Kind<s16, NHWC>{});
}

TEST_CASE("quantized resize", "[resize]") {
  const Kind<u8, NHWC, Asymmetric> bytes{{0.05F, 120}};
  check<Bilinear>({Gpu, 3, Odd}, bytes, Constant{0});
  check_into<Bilinear>({Gpu, 2, Aligned}, Kind<s8, NCHW, Asymmetric>{{0.3F, -7}},
                       Kind<s16, NCHW, Symmetric>{{0.001F}}, Constant{2.5});
  check_into<Nearest>({Neither, 1, Odd}, bytes, Kind<s8, NHWC, Symmetric>{{0.04F}});
}

TEST_CASE("prepared resize", "[resize]") {
  check<Bilinear>({Gpu, 1, Dense, Call::Prepared}, planes);
  check<Bilinear>({Cpu, 3, Dense, Call::Prepared}, pixels);
  check<Bilinear>({Gpu, 3, Odd, Call::Prepared}, pixels);
  check<Nearest>({Cpu, 2, Odd, Call::Prepared}, Kind<f32, NCHW>{});
}

TEST_CASE("bilinear resize of bytes that were cast to f32 keeps the fraction", "[resize]") {
  // 7 is a byte, so the sampler may read the bytes themselves; 0.25 is not.
  for (const double border : {7.0, 0.25}) {
    sweep({border == 7 ? Both : Cpu, 3}, [&](Rig& rig, const Images& images) {
      const auto [x, values] = rig.input(pixels, images.shape({23, 9}));
      rig.expect(
          Kind<f32, NCHW>{}, resize<Bilinear>(cast<f32>(x), images.size, Constant{border}),
          reference::resize(values, images.size.width, images.size.height, sampling_of<Bilinear>,
                            alignment_of<>, border_of(Constant{border}, format_of<f32>())));
    });
  }
}

TEST_CASE("resize of 16-bit data stays within a step on wide images", "[resize]") {
  const Kind<u16, NCHW> kind;
  for (Rig& rig : rigs()) {
    for (const auto& [from, to] : {std::array<s64, 2>{7680, 7677}, {70001, 99991}, {99991, 4099}}) {
      const auto [x, values] = rig.input(kind, {1, 2, from, 1});
      rig.expect(kind, resize<Bilinear>(x, {to, 3}),
                 reference::resize(values, to, 3, sampling_of<Bilinear>), within_a_step);
    }
  }
}

TEST_CASE("nearest resize picks the exact pixel at every ratio", "[resize]") {
  const Kind<u8, NCHW> kind;
  for (Rig& rig : rigs(Gpu)) {
    rig.expect(kind,
               resize<Nearest>(
                   rig.given(kind, {{1, 1, 10, 1}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}).tensor, {3, 1}),
               exactly({{1, 1, 3, 1}, {1, 5, 8}}));
    for (s64 from = 1; from <= 24; ++from) {
      const auto [x, values] = rig.input(kind, {1, from, from, 1});
      for (s64 to = 1; to <= 25; to += 2) {
        const auto expected = [&, &image = values](reference::Alignment alignment) {
          return reference::resize(image, to, to + 1, sampling_of<Nearest>, alignment);
        };
        CAPTURE(from);
        rig.expect(kind, resize<Nearest>(x, {to, to + 1}), expected(alignment_of<>));
        rig.expect(kind, resize<Nearest, TopLeft>(x, {to, to + 1}),
                   expected(alignment_of<TopLeft>));
        rig.expect(kind, resize<Nearest, AlignCorners>(x, {to, to + 1}),
                   expected(alignment_of<AlignCorners>));
      }
    }
  }
}

TEST_CASE("resize keeps a flat image flat", "[resize]") {
  const auto check_flat = [](const Rig& rig, const auto& kind, Size from, Size to, Value value) {
    const auto x = rig.given(kind, reference::constant({1, from.height, from.width, 1}, value));
    rig.expect(kind, resize<Bilinear>(x.tensor, to),
               exactly(reference::constant({1, to.height, to.width, 1}, value)));
  };
  for (const Rig& rig : rigs(Cpu)) {
    check_flat(rig, pixels, {1, 1}, {200000, 1}, 200);
    check_flat(rig, Kind<f32, NHWC>{}, {2, 2}, {4, 4}, 1);
    check_flat(rig, Kind<f32, NCHW>{}, {2, 2}, {4, 4}, 1);
  }
}

TEST_CASE("bilinear resize rounds to nearest, or truncates toward zero", "[resize]") {
  const Kind<s8, NCHW> kind;
  for (const Rig& rig : rigs(Gpu)) {
    // The real results are -3, -2.25, -0.75, 0.75, 2.25 and 3.
    const auto x = rig.given(kind, {{1, 1, 3, 1}, {-3, 0, 3}}).tensor;
    rig.expect(kind, resize<Bilinear>(x, {6, 1}), exactly({{1, 1, 6, 1}, {-3, -2, -1, 1, 2, 3}}));
    rig.expect(kind, resize<Bilinear, Truncate>(x, {6, 1}),
               exactly({{1, 1, 6, 1}, {-3, -2, 0, 0, 2, 3}}));
  }
}

}  // namespace
}  // namespace clops::test
