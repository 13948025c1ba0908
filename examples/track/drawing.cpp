#include "drawing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace example {
namespace {

using Colour = std::array<unsigned char, 3>;
constexpr Colour yellow{255, 230, 0};
constexpr Colour green{0, 255, 60};
constexpr Colour red{255, 30, 30};

/// Strokes grow with the picture, so that they show when all of it is on a screen.
class Pen {
 public:
  explicit Pen(Image& picture)
      : picture_(picture), unit_(1 + std::max(picture.size.width, picture.size.height) / 1400) {}

  /// A square of `side` units about a point.
  void dot(float x, float y, long side, const Colour& colour) const {
    const auto [width, height] = picture_.size;
    const long pixels = side * unit_;
    const long left = std::lround(x) - pixels / 2;
    const long top = std::lround(y) - pixels / 2;
    for (long v = std::max(top, 0L); v < std::min(top + pixels, height); ++v) {
      for (long u = std::max(left, 0L); u < std::min(left + pixels, width); ++u)
        std::ranges::copy(colour, picture_.bytes.begin() + 3 * (v * width + u));
    }
  }

  void line(float x0, float y0, float x1, float y1, const Colour& colour) const {
    const long steps = 1 + std::lround(std::hypot(x1 - x0, y1 - y0));
    for (long i = 0; i <= steps; ++i) {
      const float share = static_cast<float>(i) / static_cast<float>(steps);
      dot(std::lerp(x0, x1, share), std::lerp(y0, y1, share), 1, colour);
    }
  }

  void cross(float x, float y, const Colour& colour) const {
    const auto arm = static_cast<float>(3 * unit_);
    line(x - arm, y - arm, x + arm, y + arm, colour);
    line(x - arm, y + arm, x + arm, y - arm, colour);
  }

 private:
  Image& picture_;
  long unit_;
};

}  // namespace

void draw(Image& picture, std::span<const Motion> motions) {
  const Pen pen(picture);
  for (const auto& [x0, y0, x1, y1, found] : motions) {
    if (found == 0) {
      pen.cross(x0, y0, red);
    } else {
      pen.line(x0, y0, x1, y1, yellow);
      pen.dot(x1, y1, 3, green);
    }
  }
}

}  // namespace example
