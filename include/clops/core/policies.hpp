// Policies: the named departures from an operator's default rules.
#pragma once

#include <string_view>

#include "types.hpp"

namespace clops {

// Given as template arguments, in any order: `add<Wrap>(a, b)`.

/// Integers keep their low bits instead of saturating.
struct Wrap {};
/// Integer division rounds down instead of toward zero.
struct Floor {};
/// Real results become integers by rounding toward zero instead of to nearest.
struct Truncate {};
/// Resize puts output pixel i at `i * in / out` instead of lining up the pixels' centres.
struct TopLeft {};
/// Resize lines up the centres of the corner pixels.
struct AlignCorners {};
/// Resize widens its filter by the ratio when it shrinks, and weighs only pixels inside the image.
struct Antialias {};
/// Presets: resize follows the rules of `cv::resize`, `Image.resize` or `interpolate`.
struct LikeOpenCV {};
struct LikePillow {};
struct LikePyTorch {};

// Sampling modes.

struct Nearest {
  static constexpr std::string_view name = "NEAREST";
};
struct Bilinear {
  static constexpr std::string_view name = "BILINEAR";
};
/// Resize only: Keys' cubic with a = -0.5.
struct Bicubic {};
/// Resize only: a windowed sinc of three lobes.
struct Lanczos {};
/// Resize only: the mean of the input that a pixel covers.
struct Area {};

// Borders, given as the last argument: `gaussian<3>(image, Reflect{})`.

/// `a a | a b c`
struct Replicate {};
/// `c b | a b c`
struct Reflect {};
/// `v v | a b c`. The value is rounded to one that the input could hold.
struct Constant {
  double value = 0;
};
/// Filters only: outputs whose window leaves the image are not written. See `Expr::valid_region`.
struct Undefined {};

template <class M>
concept Sampling = detail::one_of<M, Nearest, Bilinear, Bicubic, Lanczos, Area>;

template <class B>
concept Border = detail::one_of<B, Replicate, Reflect, Constant, Undefined>;

}  // namespace clops
