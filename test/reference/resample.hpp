// Resize by any filter, one axis after the other.
#pragma once

#include <numbers>
#include <utility>

#include "sample.hpp"

namespace reference {

enum class Curve { Triangle, Cubic, Lanczos, Area };

struct Resampler {
  Curve curve = Curve::Triangle;
  bool antialias = false;
  Alignment alignment = Alignment::Centres;
  Border border{};

  [[nodiscard]] Value height(Value x) const {
    x = std::abs(x);
    if (curve == Curve::Triangle) return std::max<Value>(1 - x, 0);
    if (curve == Curve::Cubic) {
      if (x < 1) return 1.5L * x * x * x - 2.5L * x * x + 1;
      return x < 2 ? -0.5L * x * x * x + 2.5L * x * x - 4 * x + 2 : 0;
    }
    const Value angle = std::numbers::pi_v<Value> * x;
    return x == 0 ? 1 : x < 3 ? 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle) : 0;
  }

  /// The input pixels of output pixel i, with weights of any total.
  [[nodiscard]] std::vector<std::pair<Index, Value>> taps(Index i, Index in, Index out) const {
    const Stretch axis{in, out, alignment};
    const Value centre = axis.position(i);
    const Value pitch = axis.position(1) - axis.position(0);
    const Value scale = antialias || curve == Curve::Area ? std::max<Value>(pitch, 1) : 1;
    std::vector<std::pair<Index, Value>> found;
    for (auto j = static_cast<Index>(centre - 3 * scale) - 1; j <= centre + 3 * scale; ++j) {
      const Value weight = curve == Curve::Area
                               ? std::min((j + 1) * out, (i + 1) * in) -
                                     std::min((i + 1) * in, std::max(j * out, i * in))
                               : height((j - centre) / scale);
      const bool outside = j < 0 || j >= in;
      if (curve == Curve::Area ? weight > 0 : weight != 0 && !(antialias && outside)) {
        found.emplace_back(j, weight);
      }
    }
    return found;
  }

  /// The images with `out` pixels along axis 1 or 2.
  [[nodiscard]] Array along(const Array& image, std::size_t axis, Index out) const {
    const auto all =
        tabulate({out}, [&](const Indices& i) { return taps(i[0], image.shape[axis], out); });
    Indices shape = image.shape;
    shape[axis] = out;
    return tabulate(shape, [&](const Indices& i) {
      const Plane plane{&image, i[0], i[3], border};
      Value sum = 0;
      Value total = 0;
      for (const auto& [j, weight] : all.values[static_cast<std::size_t>(i[axis])]) {
        sum += weight * (axis == 1 ? plane.at(i[2], j) : plane.at(j, i[1]));
        total += weight;
      }
      return sum / total;
    });
  }

  [[nodiscard]] Array resize(const Array& image, Index width, Index height) const {
    return along(along(image, 2, width), 1, height);
  }

  /// The same, with the error that f32 may have: 4u for each tap, up to 64 of them on an axis.
  [[nodiscard]] Ranges resize_floats(const Array& image, Index width, Index height) const {
    Value largest = std::abs(border.value);
    for (const Value value : image.values) largest = std::max(largest, std::abs(value));
    const auto count = [&](Index in, Index out) {
      return std::clamp<Index>(std::ssize(taps(out / 2, in, out)), 2, 64);
    };
    const Index both = count(image.width(), width) + count(image.height(), height);
    return map(resize(image, width, height),
               [&](Value value) { return around(value, 4 * roundoff * both * largest); });
  }
};

}  // namespace reference
