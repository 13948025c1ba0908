// Colour conversion, for work that needs its input in one format.
#pragma once

#include <clops/ops/colour.hpp>
#include <stdexcept>
#include <string>

namespace example {

/// `x` in the format `to`. As in a PNG, 1 to 4 channels are grey, grey and alpha, RGB, and RGBA.
template <class T>
clops::Expr<T, clops::NHWC> in_format(const clops::Expr<T, clops::NHWC>& x, clops::PixelFormat to,
                                      const std::string& user) {
  using enum clops::PixelFormat;
  switch (x.channels()) {
    case 1: return clops::convert_colour(x, Grey, to);
    case 2: return clops::convert_colour(clops::select_channels<0, 0, 0, 1>(x), RGBA, to);
    case 3: return clops::convert_colour(x, RGB, to);
    case 4: return clops::convert_colour(x, RGBA, to);
    default:
      throw std::runtime_error(user + ": the image has " + std::to_string(x.channels()) +
                               " channels but it must have 1 to 4");
  }
}

}  // namespace example
