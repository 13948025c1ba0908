// The steps that find edges and corners.
#include <clops/ops/corners.hpp>
#include <clops/ops/gradient.hpp>
#include <clops/ops/math.hpp>

#include "colour.hpp"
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

Step read_fast(const Given& given) {
  const u8 threshold = given.number<u8>("--threshold");
  const bool all = given.has("--no-suppression");
  return [=](const Lazy& x, Pipeline& /*pipeline*/) -> Lazy {
    const Pixels<u8> grey = in_format(require_bytes(x, "fast"), PixelFormat::Grey, "fast");
    const Pixels<u8> scores = fast_score(grey, threshold);
    return all ? scores : suppress_non_maxima<Strict>(scores);
  };
}

}  // namespace

std::vector<Recipe> feature_steps() {
  const Option gradient{"--gradient", "x|y|magnitude", "Default: magnitude"};
  return {
      {"sobel", "Sobel's derivatives",
       with_border({gradient, {"--size", words_of(sobels()), "The side. Default: 3"}}), read_sobel},
      {"scharr", "Scharr's derivatives", with_border({gradient}),
       [](const Given& given) { return read_gradient(given, Stencil::Scharr); }},
      {"fast",
       "The score of each FAST-9 corner, and 0 elsewhere",
       {{"--threshold", "T", "From 0 to 255", Option::Required},
        {"--no-suppression", "", "Keep corners that are not the strongest of their neighbours"}},
       read_fast},
  };
}

}  // namespace example
