// The geometry that convolution and pooling share.
#pragma once

#include <algorithm>

#include "pad.hpp"

namespace clops {

/// The padding of a convolution or a pooling: on all sides, across and down, or on each side.
struct Padding : Margins {
  constexpr Padding(s64 all = 0) : Padding(all, all) {}
  constexpr Padding(s64 across, s64 down) : Padding(across, down, across, down) {}
  constexpr Padding(s64 before_x, s64 before_y, s64 after_x, s64 after_y)
      : Margins{before_x, before_y, after_x, after_y} {}
  constexpr Padding(const Margins& margins) : Margins(margins) {}
};

namespace detail {

/// A window that slides over images with padding round them.
struct Sliding {
  Size window, stride{1, 1}, dilation{1, 1};
  Margins padding{};
  bool ceil = false;  // a last window may overhang, if it starts before the far padding

  /// The pixels from a window's first tap to its last.
  [[nodiscard]] Size span() const {
    return {(window.width - 1) * dilation.width + 1, (window.height - 1) * dilation.height + 1};
  }

  /// For recipes: fails unless the numbers make sense.
  CLOPS_COLD void check() const {
    const auto require = [](const char* what, Size size) {
      const auto [least, most] = std::minmax(size.width, size.height);
      if (least < 1 || most >= max_side)
        fail("the % is %x%, but each side must be from 1 to 2^29", {what, size.width, size.height});
    };
    require("window", window);
    require("stride", stride);
    require("dilation", dilation);
    require("dilated window", span());
    with_margins({}, padding, 1);
  }

  /// For recipes: how many positions it takes on images of a size, by ONNX's definition.
  [[nodiscard]] CLOPS_COLD Size positions(Size input) const {
    check();
    const Size padded = with_margins(input, padding, 1);
    if (padded.width >= max_side || padded.height >= max_side)
      fail("the padded image is %x%, but each side must be under 2^29",
           {padded.width, padded.height});
    const auto count = [&](s64 room, s64 step, s64 starts) {
      const s64 last = room + (ceil ? step - 1 : 0);
      if (last < 0) {
        fail("the window spans %x% but the padded image is only %x%",
             {span().width, span().height, padded.width, padded.height});
      }
      return last / step + (ceil && last / step * step >= starts ? 0 : 1);
    };
    return {count(padded.width - span().width, stride.width, input.width + padding.left),
            count(padded.height - span().height, stride.height, input.height + padding.top)};
  }
};

}  // namespace detail
}  // namespace clops
