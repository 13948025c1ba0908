// Morphology, rank filters, suppression and corner scores. All are exact.
#include "reference/neighbourhood.hpp"

#include "support/sweep.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;

reference::Mask mask_of(Size size) { return {size.width, size.height, {}}; }
reference::Mask mask_of(const Mask& mask) {
  return {mask.size.width, mask.size.height, mask.values};
}
s64 count_of(Size size) { return size.width * size.height; }
s64 count_of(const Mask& mask) { return std::count(mask.values.begin(), mask.values.end(), 1); }

/// A mask with no symmetry to hide a flip, and an empty first row.
Mask random_mask(s64 width, s64 height) {
  Random random(3);
  Mask mask(width, height, {});
  for (s64 i = 0; i < width * height; ++i) {
    mask.values.push_back(i >= width && random.real(0, 1) < 0.6 ? 1 : 0);
  }
  return mask;
}

/// Finite elements, but for a few of a float's special ones: too many NaNs would hide the rest.
template <class K>
auto mostly_finite(Rig& rig, const K& kind, const Indices& shape) {
  Array elements = rig.random.elements(kind.format(), shape);
  const Array special = rig.random.elements(kind.format(), shape, Data::Special);
  for (std::size_t i = 0; i < elements.values.size(); i += 53)
    elements.values[i] = special.values[i];
  return rig.given(kind, elements);
}

template <class K, class Taps, Border B, class Apply>
void check_ranked(const Trial& trial, const K& kind, const Taps& taps, s64 rank, const B& border,
                  Apply apply) {
  const reference::Mask mask = mask_of(taps);
  sweep(trial, [&](Rig& rig, const Images& images) {
    // The reference would take too long.
    if (count_of(taps) > 60 && rig.call == Call::OneOff && images.size.width > 1000) return;
    const auto [x, values] = mostly_finite(rig, kind, images.shape());
    CAPTURE(mask.width, mask.height, rank);
    rig.expect(kind, apply(x),
               reference::ranked(values, mask, rank, border_of(border, kind.format())));
  });
}

template <class K, class Taps, Border B>
void check_erode(const Trial& trial, const K& kind, const Taps& taps, const B& border) {
  check_ranked(trial, kind, taps, 0, border, [&](auto& x) { return erode(x, taps, border); });
}

template <class K, class Taps, Border B>
void check_dilate(const Trial& trial, const K& kind, const Taps& taps, const B& border) {
  check_ranked(trial, kind, taps, count_of(taps) - 1, border,
               [&](auto& x) { return dilate(x, taps, border); });
}

template <class K, class Taps, Border B>
void check_median(const Trial& trial, const K& kind, const Taps& taps, const B& border) {
  check_ranked(trial, kind, taps, count_of(taps) / 2, border,
               [&](auto& x) { return median(x, taps, border); });
}

template <class K, class Taps, Border B>
void check_rank(const Trial& trial, const K& kind, const Taps& taps, s64 rank, const B& border) {
  check_ranked(trial, kind, taps, rank, border,
               [&](auto& x) { return rank_filter(x, taps, rank, border); });
}

constexpr Kind<f32, NCHW> floats;
constexpr Kind<s8, NHWC, Asymmetric> quantized{{0.25F, -7}};

TEST_CASE("erosion and dilation of bytes", "[neighbourhood][oclgrind]") {
  check_erode({Both, 1, Aligned}, planes, Size{3, 3}, Replicate{});
  check_dilate({Gpu, 3, Odd}, pixels, Size{4, 2}, Constant{200});
  check_erode({Both, 2, Aligned}, pixels, random_mask(6, 5), Reflect{});
  check_dilate({Gpu, 1, Aligned}, planes, Size{18, 3}, Undefined{});
}

TEST_CASE("erosion and dilation of other types", "[neighbourhood]") {
  check_erode({Cpu, 1, Odd}, floats, Size{2, 19}, Constant{5});
  check_dilate({Gpu, 1, Aligned}, floats, Mask::cross({3, 5}), Replicate{});
  check_dilate({Gpu, 6, Odd}, quantized, random_mask(17, 4), Constant{-3});
  check_erode({Neither, 1, Odd}, Kind<s64, NCHW>{}, random_mask(3, 16), Reflect{});
  check_erode({Gpu, 1, Odd}, Kind<bool, NCHW>{}, Size{2, 1}, Constant{1});
  if (!full_run()) return;
  check_erode({Both, 3, Odd}, pixels, Mask::ellipse({15, 15}), Replicate{});
  check_dilate({Both, 1, Odd}, planes, Size{301, 2}, Reflect{});
  check_erode({Both, 1, Odd}, Kind<u16, NCHW>{}, Size{1, 300}, Replicate{});
  check_dilate({Both, 3, Gapped}, Kind<f16, NHWC>{}, Size{7, 7}, Constant{0.1});
  check_erode({Both, 1, Odd}, Kind<u32, NCHW>{}, Size{1, 1}, Replicate{});
}

TEST_CASE("medians of bytes", "[neighbourhood][oclgrind]") {
  check_median({Both, 1, Aligned}, planes, Size{3, 3}, Replicate{});
  check_median({Gpu, 1, Odd}, planes, Size{17, 2}, Constant{128});
}

TEST_CASE("rank filters by sorting networks", "[neighbourhood]") {
  check_median({Gpu, 3, Odd}, pixels, Size{5, 5}, Reflect{});
  check_median({Cpu, 1, Odd}, floats, Size{4, 3}, Undefined{});
  check_median({Neither, 1, Aligned}, floats, Mask::cross({3, 3}), Constant{-1});
  check_rank({Cpu, 2, Odd}, quantized, random_mask(7, 7), 4, Replicate{});
  check_rank({Neither, 1, Odd}, planes, Size{7, 6}, 30, Replicate{});
}

TEST_CASE("rank filters of large windows", "[neighbourhood]") {
  check_median({Gpu, 1, Aligned}, planes, Size{9, 9}, Replicate{});
  check_median({Cpu, 1, Odd}, floats, random_mask(8, 7), Constant{-HUGE_VAL});
  check_rank({Cpu, 2, Odd}, Kind<s16, NHWC>{}, Size{19, 3}, 56, Reflect{});
  check_rank({Neither, 1, Odd}, Kind<s64, NCHW>{}, Size{1, 16}, 0, Replicate{});
}

TEST_CASE("every rank of a window", "[neighbourhood]") {
  if (!full_run()) return;
  for (Rig& rig : rigs(Cpu)) {
    const auto [x, values] = rig.input(planes, {1, 40, 300, 1});
    for (const Size size :
         {Size{1, 1}, Size{2, 2}, Size{3, 3}, Size{5, 4}, Size{7, 7}, Size{9, 6}}) {
      for (s64 rank = 0; rank < count_of(size); ++rank) {
        CAPTURE(size.width, size.height, rank);
        rig.expect(planes, rank_filter(x, size, rank),
                   reference::ranked(values, mask_of(size), rank, {}));
      }
    }
  }
}

TEST_CASE("windows of different kinds share a kernel", "[neighbourhood]") {
  for (Rig& rig : rigs()) {
    const auto [x, values] = rig.input(pixels, {1, 41, 50, 3});
    const Format format = pixels.format();
    const Array low = reference::settled(reference::ranked(values, {1, 21, {}}, 0, {}), format);
    const Array middle = reference::settled(reference::ranked(values, {3, 3, {}}, 4, {}), format);
    // The first chooses the tile, and the other must work with it.
    rig.expect(planes, median(x, {3, 3}) - erode(x, {1, 21}),
               reference::arithmetic(Operation::Sub, middle, low, format));
  }
}

/// Elements of a few levels, so that many neighbours tie.
template <class K>
auto terraced(Rig& rig, const K& kind, const Indices& shape) {
  const std::vector<Value> levels = rig.random.elements(kind.format(), {7}, Data::Special).values;
  return rig.given(kind, reference::tabulate(shape, [&](const Indices& /*index*/) {
                     return levels[static_cast<std::size_t>(rig.random.real(0, 6.1))];
                   }));
}

template <class... Policies, class K, Border... B>
void check_suppression(const Trial& trial, const K& kind, const B&... border) {
  reference::Border beyond{reference::Border::Mode::Constant, -reference::infinity};
  ((beyond = border_of(border, kind.format())), ...);
  sweep(trial, [&](Rig& rig, const Images& images) {
    const auto [x, values] = terraced(rig, kind, images.shape());
    rig.expect(kind, suppress_non_maxima<Policies...>(x, border...),
               reference::suppressed(values, has<Strict, Policies...>, beyond));
  });
}

TEST_CASE("suppression of non-maxima", "[neighbourhood][oclgrind]") {
  check_suppression({Both, 1, Aligned}, planes);
  check_suppression<Strict>({Gpu, 1, Odd}, planes);
  check_suppression<Strict>({Cpu, 1, Odd}, floats, Reflect{});
  check_suppression({Gpu, 3, Odd}, quantized, Undefined{});
}

TEST_CASE("a plateau keeps its first pixel", "[neighbourhood]") {
  for (const Rig& rig : rigs(Cpu, Aligned)) {
    Array first = reference::constant({1, 2, 16, 1}, 0);
    first.values[0] = 9;
    const auto [x, values] = rig.given(planes, reference::constant(first.shape, 9));
    rig.expect(planes, suppress_non_maxima(x), exactly(first));
  }
}

TEST_CASE("FAST scores", "[neighbourhood][oclgrind]") {
  for (const Trial& trial : {Trial{Both, 1, Odd}, Trial{Gpu, 1, Aligned}}) {
    sweep(trial, [&](Rig& rig, const Images& images) {
      const auto [x, values] = rig.input(planes, images.shape());
      for (const int threshold : {0, 20, 150, 254, 255}) {
        if (images.size.width > 1000 && threshold != 150) continue;
        CAPTURE(threshold);
        rig.expect(planes, fast_score(x, threshold), reference::fast_scores(values, threshold));
      }
    });
  }
}

TEST_CASE("the shapes of masks", "[neighbourhood]") {
  using Flags = std::vector<u8>;
  CHECK(Mask::cross({4, 3}).values == Flags{0, 0, 1, 0, 1, 1, 1, 1, 0, 0, 1, 0});
  CHECK(Mask::ellipse({3, 3}).values == Mask::cross({3, 3}).values);
  CHECK(Mask::ellipse({5, 5}).values ==
        Flags{0, 0, 1, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 1, 0, 0});
  CHECK(Mask::ellipse({1, 1}).values == Flags{1});
}

TEST_CASE("neighbourhoods that are refused", "[neighbourhood][sanitize]") {
  const TensorInfo<u8, NHWC> x({1, 6, 8, 1});
  const auto refused = [&](const auto& result, const char* cause) {
    const std::string message = validate(x, result).message();
    CAPTURE(message, cause);
    CHECK(message.find(cause) != std::string::npos);
  };
  refused(erode(x, {0, 3}), "erode: the window is 0x3 but its sides must be from 1 to 65535");
  refused(dilate(x, {3, s64{1} << 32}), "dilate: the window is 3x4294967296");
  refused(box(x, {.width = -1, .height = 1}), "box: the window is -1x1");
  refused(box(cast<s64>(x), {3, 3}), "box: its sum overflows 64 bits");
  refused(median(x, Mask::ellipse({-5, 5})), "median: the window is -5x5");
  refused(erode(x, Mask::cross({60000, 60000})), "it may have at most 1048576 values");
  refused(erode(x, Mask{2, 2, {1, 0, 1}}), "a mask of 2x2 needs 4 values, not 3");
  refused(median(x, Mask{2, 1, {0, 0}}), "the mask is empty");
  refused(median(x, {256, 256}), "the window has 65536 pixels but it may have at most 65535");
  refused(rank_filter(x, {3, 3}, -1), "rank_filter: the rank is -1");
  refused(rank_filter(x, Mask::cross({3, 3}), 5), "the rank is 5 but it must be from 0 to 4");
  refused(separable_filter(x, {1, 1}, {1}), "separable_filter: the window is 2x1");
  refused(separable_filter(x, {1}, {}), "the window is 1x0");
  refused(separable_filter(x, {1}, {1}, 0), "the divisor is 0");
  refused(separable_filter(cast<s32>(x), {1 << 20}, {1 << 20}), "overflows 64 bits");
  refused(fast_score(x, -1), "fast_score: the threshold is -1 but it must be from 0 to 255");
  refused(fast_score(x, 256), "the threshold is 256");
  refused(fast_score(TensorInfo<u8, NHWC>({1, 6, 8, 3}), 9), "has 3 channels but it must have 1");
}

}  // namespace
}  // namespace clops::test
