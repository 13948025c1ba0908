// Images that go on beyond their edges.
#pragma once

#include "array.hpp"

namespace reference {

struct Border {
  enum class Mode { Replicate, Reflect, Constant, Undefined };

  Mode mode = Mode::Replicate;
  Value value = 0;

  /// The index that stands for `i` on an axis of `n`, or -1 if there is none.
  [[nodiscard]] Index fold(Index i, Index n) const {
    if (i >= 0 && i < n) return i;
    if (mode == Mode::Replicate) return i < 0 ? 0 : n - 1;
    if (mode != Mode::Reflect) return -1;
    if (n == 1) return 0;
    const Index period = 2 * (n - 1);
    const Index phase = (i % period + period) % period;
    return phase < n ? phase : period - phase;
  }
};

/// One channel of one image, with a value at every whole position.
struct Plane {
  const Array* image;
  Index n, c;
  Border border;

  [[nodiscard]] Value at(Index x, Index y) const {
    const Index column = border.fold(x, image->width());
    const Index row = border.fold(y, image->height());
    return column < 0 || row < 0 ? border.value : image->at(n, row, column, c);
  }

  /// Whether a window that reaches `rx` and `ry` pixels has no result at (x, y).
  [[nodiscard]] bool undefined(Index x, Index y, Index rx, Index ry) const {
    return border.mode == Border::Mode::Undefined &&
           (x < rx || y < ry || x >= image->width() - rx || y >= image->height() - ry);
  }
};

/// Images of the given size, whose elements are `pixel(plane of the input, x, y)`.
template <class Function>
Ranges each_pixel(const Array& image, const Border& border, Index width, Index height,
                  Function pixel) {
  return tabulate({image.batch(), height, width, image.channels()}, [&](const Indices& i) {
    return pixel(Plane{&image, i[0], i[3], border}, i[2], i[1]);
  });
}

}  // namespace reference
