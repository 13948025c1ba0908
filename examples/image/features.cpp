// The steps that find edges and corners.
#include <clops/ops/canny.hpp>
#include <clops/ops/corners.hpp>
#include <clops/ops/gradient.hpp>
#include <clops/ops/harris.hpp>
#include <clops/ops/math.hpp>

#include "../common/colour.hpp"
#include "step.hpp"

namespace example {
namespace {

using namespace clops;

enum class Stencil { Sobel3, Sobel5, Sobel7, Scharr };

Choices<Stencil> sobels() {
  return {{"3", Stencil::Sobel3}, {"5", Stencil::Sobel5}, {"7", Stencil::Sobel7}};
}

/// The derivatives along x and y. Only one that is used is ever computed.
auto derivatives(Stencil stencil, const auto& x, const auto& border) {
  switch (stencil) {
    using enum Stencil;
    case Sobel3: return std::pair(sobel_x<3>(x, border), sobel_y<3>(x, border));
    case Sobel5: return std::pair(sobel_x<5>(x, border), sobel_y<5>(x, border));
    case Sobel7: return std::pair(sobel_x<7>(x, border), sobel_y<7>(x, border));
    case Scharr: break;
  }
  return std::pair(scharr_x(x, border), scharr_y(x, border));
}

Step read_gradient(const Given& given, Stencil stencil) {
  const std::string part = given.text("--gradient", "magnitude");
  return [=, border = given.border("replicate")](const Lazy& x, Pipeline& /*pipeline*/) {
    const auto of = [&](const auto& pixels) {
      const auto [dx, dy] =
          std::visit([&](const auto& held) { return derivatives(stencil, pixels, held); }, border);
      return part == "x" ? Lazy(dx) : part == "y" ? Lazy(dy) : Lazy(magnitude(dx, dy));
    };
    // Bytes give s16, which can saturate. That must not pass unseen into a magnitude.
    const auto* bytes = std::get_if<Pixels<u8>>(&x);
    return bytes != nullptr && part != "magnitude" ? of(*bytes) : of(as_reals(x));
  };
}

Step read_sobel(const Given& given) {
  return read_gradient(given,
                       given.has("--size") ? given.choice("--size", sobels()) : Stencil::Sobel3);
}

Pixels<u8> grey_bytes(const Lazy& x, const std::string& step) {
  return in_format(require_bytes(x, step), PixelFormat::Grey, step);
}

Step read_canny(const Given& given) {
  const f32 low = given.number<f32>("--low");
  const f32 high = given.number<f32>("--high");
  const bool euclidean = given.has("--euclidean");
  return [=](const Lazy& x, Pipeline& /*pipeline*/) -> Lazy {
    const Pixels<u8> grey = grey_bytes(x, "canny");
    return euclidean ? canny<Euclidean>(grey, low, high) : canny(grey, low, high);
  };
}

Step read_fast(const Given& given) {
  const u8 threshold = given.number<u8>("--threshold");
  const bool all = given.has("--no-suppression");
  return [=](const Lazy& x, Pipeline& /*pipeline*/) -> Lazy {
    const Pixels<u8> scores = fast_score(grey_bytes(x, "fast"), threshold);
    return all ? scores : suppress_non_maxima<Strict>(scores);
  };
}

Harris harris_of(const Given& given) {
  const Harris usual;
  return {given.number("--window", usual.window), given.number("--k", usual.k),
          given.number("--quality", usual.quality), given.number("--spacing", usual.spacing)};
}

Step read_harris(const Given& given) {
  return [how = harris_of(given)](const Lazy& x, Pipeline& /*pipeline*/) -> Lazy {
    return harris_score(grey_bytes(x, "harris"), how);
  };
}

Step read_corners(const Given& given) {
  const s64 count = given.number("--count", 500);
  return [=, how = harris_of(given)](const Lazy& x, Pipeline& pipeline) {
    const Points<f32> found = harris_corners(grey_bytes(x, "corners"), count, how);
    const Tensor<f32> points(pipeline.context, found.points.shape());
    const Tensor<s32> total(pipeline.context, {1});
    pipeline.passes.emplace_back([=] { assign({{points, found.points}, {total, found.totals}}); });
    pipeline.table = [=] {
      const s64 rows = std::min<s64>(total.download()[0], count);
      return download(points.slice(1, 0, rows), {rows, 3});
    };
    return x;
  };
}

}  // namespace

std::vector<Recipe> feature_steps() {
  const Option gradient{"--gradient", "x|y|magnitude", "Default: magnitude"};
  const Option window{"--window", "K", "The side of the square that is summed. Default: 3"};
  const Option k{"--k", "K", "The more, the less an edge scores. Default: 0.04"};
  return {
      {"sobel", "Sobel's derivatives",
       with_border({gradient, {"--size", words_of(sobels()), "The side. Default: 3"}}), read_sobel},
      {"scharr", "Scharr's derivatives", with_border({gradient}),
       [](const Given& given) { return read_gradient(given, Stencil::Scharr); }},
      {"canny",
       "255 on Canny's edges, and 0 elsewhere",
       {{"--low", "L", "An edge is stronger than this all along", Option::Required},
        {"--high", "H", "And stronger than this somewhere", Option::Required},
        {"--euclidean", "", "The strength is the gradient's length, not |dx| + |dy|"}},
       read_canny},
      {"fast",
       "The score of each FAST-9 corner, and 0 elsewhere",
       {{"--threshold", "T", "From 0 to 255", Option::Required},
        {"--no-suppression", "", "Keep corners that are not the strongest of their neighbours"}},
       read_fast},
      {"harris", "Harris's score of each pixel", {window, k}, read_harris},
      {"corners",
       "A table of the strongest Harris corners: x, y and the score",
       {{"--count", "N", "The most corners. Default: 500"},
        {"--quality", "Q", "The least share of the highest score. Default: 0.01"},
        {"--spacing", "D", "No higher score is within D pixels. Default: 1"},
        window,
        k},
       read_corners,
       Recipe::Table},
  };
}

}  // namespace example
