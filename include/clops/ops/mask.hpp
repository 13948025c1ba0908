// Masks: the shapes of neighbourhoods, for morphology and rank filters.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "window.hpp"

namespace clops {

/// The pixels of a rectangle that count, row by row: those whose value is not 0. It lies with
/// (width / 2, height / 2) on the output pixel. An operator that is given a faulty one says why.
struct Mask {
  static constexpr s64 max_area = s64{1} << 20;

  Mask(s64 width, s64 height, std::vector<u8> flags)
      : size{width, height}, values(std::move(flags)) {}

  /// The middle row and the middle column.
  static Mask cross(Size size) {
    return drawn(size, [&](s64 dy) { return dy == 0 ? size.width : 0; });
  }

  /// The ellipse that touches the sides, with the pixels that OpenCV gives it.
  static Mask ellipse(Size size) {
    const s64 a = size.width / 2;
    const s64 b = size.height / 2;
    return drawn(size, [&](s64 dy) {
      const double squared =
          static_cast<double>(b * b - dy * dy) / static_cast<double>(std::max<s64>(b * b, 1));
      return static_cast<s64>(std::nearbyint(static_cast<double>(a) * std::sqrt(squared)));
    });
  }

  /// The number of pixels that count.
  [[nodiscard]] s64 count() const {
    return std::ssize(values) - std::count(values.begin(), values.end(), u8{0});
  }

  Size size;
  std::vector<u8> values;

 private:
  /// The mask whose row `dy` from the middle goes `reach(dy)` pixels each way.
  template <class Reach>
  static Mask drawn(Size size, Reach reach) {
    Mask mask(size.width, size.height, {});
    if (!detail::size_fault(size).empty() || size.width * size.height > max_area) return mask;
    for (s64 y = 0; y < size.height; ++y) {
      const s64 furthest = reach(y - size.height / 2);
      for (s64 x = 0; x < size.width; ++x) {
        mask.values.push_back(std::abs(x - size.width / 2) <= furthest ? 1 : 0);
      }
    }
    return mask;
  }
};

namespace detail {

/// A window and the number of its taps, or why there is none.
struct Neighbourhood {
  explicit Neighbourhood(Size size) : fault(size_fault(size)) {
    if (!fault.empty()) return;
    window = rectangle(size);
    count = window.area();
  }

  CLOPS_OUTLINE explicit Neighbourhood(const Mask& mask) : Neighbourhood(mask.size) {
    if (!fault.empty()) return;
    count = mask.count();
    if (window.area() > Mask::max_area) {
      fault = text("the mask is %x% but it may have at most % values",
                   {window.width, window.height, Mask::max_area});
    } else if (std::ssize(mask.values) != window.area()) {
      fault = text("a mask of %x% needs % values, not %",
                   {window.width, window.height, window.area(), mask.values.size()});
    } else if (count == 0) {
      fault = "the mask is empty: all its values are 0";
    } else if (count < window.area()) {
      window.mask = table(mask.values.data(), mask.values.size());
    }
  }

  std::string fault;
  Window window;
  s64 count = 0;
};

}  // namespace detail
}  // namespace clops
