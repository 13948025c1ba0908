// The steps that read a pixel's neighbours. Each `visit` turns run-time choices into types.
#include <algorithm>
#include <cmath>

#include "chain.hpp"

namespace image {
namespace {

using clops::s64;
using clops::Size;

/// `side * to / from`, and at least 1.
s64 scaled(s64 side, s64 to, s64 from) {
  const double ratio = static_cast<double>(to) / static_cast<double>(std::max<s64>(from, 1));
  return std::llround(std::clamp(static_cast<double>(side) * ratio, 1.0, 0x1p62));
}

Size new_size(const Resize& step, Size old) {
  return {step.width.value_or(scaled(old.width, step.height.value_or(0), old.height)),
          step.height.value_or(scaled(old.height, step.width.value_or(0), old.width))};
}

}  // namespace

Lazy then(const Lazy& input, const Resize& step) {
  const auto resize = [&]<class M>(const auto& x, M /*mode*/) -> Lazy {
    const Size size = new_size(step, x.size());
    return step.align_corners ? clops::resize<M, clops::AlignCorners>(x, size)
                              : clops::resize<M>(x, size);
  };
  return std::visit(resize, input, step.mode);
}

Lazy then(const Lazy& input, const Warp& step) {
  const auto warp = [&]<class M>(const auto& x, M /*mode*/, const auto& border) -> Lazy {
    const Size size = step.size.value_or(x.size());
    if (const auto* affine = std::get_if<clops::Affine>(&step.matrix)) {
      return clops::warp_affine<M>(x, *affine, size, border);
    }
    return clops::warp_perspective<M>(x, std::get<clops::Perspective>(step.matrix), size, border);
  };
  return std::visit(warp, input, step.mode, step.border);
}

Lazy then(const Lazy& input, const Gaussian& step) {
  const auto blur = [&](const auto& x, const auto& border) -> Lazy {
    return clops::gaussian(x, {.size = step.size, .sigma = step.sigma}, border);
  };
  return std::visit(blur, input, step.border);
}

Lazy then(const Lazy& input, const Filter& step) {
  const auto filter = [](const auto& x, const auto& weights, const auto& border) -> Lazy {
    return clops::filter(x, weights, border);
  };
  return std::visit(filter, input, step.weights, step.border);
}

}  // namespace image
