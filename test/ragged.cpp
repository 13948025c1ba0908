// Every width from 1 to 33 with every channel count from 1 to 9, at odd offsets and pitches.
#include "support/rig.hpp"

namespace clops::test {
namespace {

/// Calls `check` with an input and its values.
template <class K, class Check>
void each_shape(On classes, const K& kind, Check check) {
  for (Rig& rig : rigs(classes)) {
    for (s64 channels = 1; channels <= 9; ++channels) {
      for (s64 width = 1; width <= 33; ++width) {
        const auto [x, values] = rig.input(kind, {1, 3, width, channels});
        check(rig, x, values);
      }
    }
  }
}

template <class K>
void check_add(On classes, const K& kind) {
  each_shape(classes, kind, [&](Rig& rig, const auto& x, const Array& values) {
    const auto other = rig.input(kind, values.shape);
    rig.expect(kind, x + other.tensor,
               reference::arithmetic(Operation::Add, values, other.values, kind.format()));
  });
}

template <class In, class Out>
void check_gaussian(On classes, const In& in, const Out& out) {
  each_shape(classes, in, [&](const Rig& rig, const auto& x, const Array& values) {
    rig.expect(out, gaussian<3>(x), reference::filter(values, reference::gaussian3(), {}, 0),
               {Rounding::HalfUp});
  });
}

template <class K>
void check_resize(On classes, const K& kind) {
  each_shape(classes, kind, [&](const Rig& rig, const auto& x, const Array& values) {
    const s64 width = 34 - values.width();
    rig.expect(kind, resize<Bilinear>(x, {width, 4}),
               reference::resize(values, width, 4, sampling_of<Bilinear>), within_a_step);
  });
}

template <class K>
void check_warp(On classes, const K& kind) {
  const Affine matrix{1.03, 0.2, -0.7, -0.05, 0.9, 0.8};
  each_shape(classes, kind, [&](const Rig& rig, const auto& x, const Array& values) {
    rig.expect(kind, warp_affine<Bilinear>(x, matrix, x.size(), Replicate{}),
               reference::warp(values, matrix, values.width(), 3, sampling_of<Bilinear>, {}),
               within_a_step);
  });
}

TEST_CASE("add at every small width and channel count", "[ragged]") {
  check_add(On::Both, pixels);
  if (full_run()) check_add(On::Both, Kind<f16, NCHW>{});
}

TEST_CASE("a Gaussian at every small width and channel count", "[ragged]") {
  check_gaussian(On::Gpu, pixels, pixels);
  if (full_run()) check_gaussian(On::Both, Kind<s16, NCHW>{}, Kind<s16, NHWC>{});
}

TEST_CASE("resize at every small width and channel count", "[ragged]") {
  check_resize(On::Cpu, pixels);
  if (full_run()) check_resize(On::Both, Kind<f32, NCHW>{});
}

TEST_CASE("a warp at every small width and channel count", "[ragged]") {
  check_warp(On::Gpu, planes);
  if (full_run()) check_warp(On::Both, pixels);
}

}  // namespace
}  // namespace clops::test
