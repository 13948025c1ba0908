// YUV frames in poisoned buffers, a buffer for each plane.
#pragma once

#include <vector>

#include "../reference/colour.hpp"
#include "rig.hpp"

namespace clops::test {

/// Colours in f32 are this near, in steps, to the true ones before they are rounded.
inline constexpr Accuracy colour_accuracy{.slack = 0x1p-11L};

class Frames {
 public:
  /// If `filled`, the frames hold random bytes; otherwise only poison.
  Frames(Rig& rig, const YuvEncoding& encoding, Size size, s64 batch, bool filled)
      : encoding_(encoding), size_(size), batch_(batch), frame(wrapped(rig, filled)) {}

  /// The real RGB of each pixel.
  [[nodiscard]] Array rgb() const {
    return reference::tabulate({batch_, size_.height, size_.width, 3}, [&](const Indices& i) {
      reference::Triple yuv{};
      for (std::size_t k = 0; k < 3; ++k) {
        const auto [plane, y, x, c] = place(k, i[1], i[2]);
        yuv[k] = bytes_[plane].at(i[0], y, x, c);
      }
      return standard().decoded(yuv)[static_cast<std::size_t>(i[3])];
    });
  }

  /// Fails the test unless the planes encode these pixels, and their padding is untouched.
  void expect(const Array& pixels_in_rgb) const {
    std::vector<Array> sums;
    for (const Indices& shape : shapes()) sums.push_back(reference::constant(shape, 0));
    const Value share = encoding_.is_packed() ? 0.5 : 0.25;
    reference::tabulate({batch_, size_.height, size_.width, 3}, [&](const Indices& i) {
      const auto at = [&](s64 c) { return pixels_in_rgb.at(i[0], i[1], i[2], c); };
      const auto k = static_cast<std::size_t>(i[3]);
      const auto [plane, y, x, c] = place(k, i[1], i[2]);
      Array& sum = sums[plane];
      return sum.values[static_cast<std::size_t>(&sum.at(i[0], y, x, c) - sum.values.data())] +=
             standard().encoded({at(0), at(1), at(2)})[k] * (k == 0 ? 1 : share);
    });
    for (std::size_t i = 0; i < sums.size(); ++i)
      expect_values(frame.planes()[i], exactly(sums[i]), colour_accuracy);
  }

 private:
  struct Place {
    std::size_t plane;
    s64 y, x, c;
  };

  /// Where component k of Y, U and V is for a pixel.
  [[nodiscard]] Place place(std::size_t k, s64 y, s64 x) const {
    using enum YuvFormat;
    const s64 v = k == 2 ? 1 : 0;
    const s64 luma = encoding_.format == UYVY ? 1 : 0;
    if (k == 0) return {0, y, x, luma};
    if (encoding_.is_packed()) return {0, y, x / 2 * 2 + v, 1 - luma};
    if (encoding_.format == I420) return {k, y / 2, x / 2, 0};
    return {1, y / 2, x / 2, encoding_.format == NV12 ? v : 1 - v};
  }

  [[nodiscard]] std::vector<Indices> shapes() const {
    const auto [w, h] = size_;
    if (encoding_.is_packed()) return {{batch_, h, w, 2}};
    if (encoding_.format != YuvFormat::I420) return {{batch_, h, w, 1}, {batch_, h / 2, w / 2, 2}};
    return {{batch_, h, w, 1}, {batch_, h / 2, w / 2, 1}, {batch_, h / 2, w / 2, 1}};
  }

  [[nodiscard]] reference::Yuv standard() const {
    return encoding_.standard == YuvStandard::BT601 ? reference::Yuv::bt601(encoding_.full_range)
                                                    : reference::Yuv::bt709(encoding_.full_range);
  }

  YuvFrame wrapped(Rig& rig, bool filled) {
    std::vector<YuvPlane> all;
    for (const Indices& shape : shapes()) {
      const Array& elements = bytes_.emplace_back(rig.random.elements(pixels.format(), shape));
      const auto plane = filled ? rig.given(pixels, elements).tensor : rig.output(pixels, shape);
      const View& view = plane.view();
      all.push_back({plane.buffer(), view.offset, view.strides[1], view.strides[0]});
    }
    return YuvFrame::wrap(rig.context, encoding_, size_, all, batch_);
  }

  YuvEncoding encoding_;
  Size size_;
  s64 batch_;
  std::vector<Array> bytes_;

 public:
  const YuvFrame frame;
};

}  // namespace clops::test
