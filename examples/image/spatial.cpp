// The steps that weigh a pixel's neighbours.
#include <algorithm>
#include <clops/ops/box.hpp>
#include <clops/ops/gaussian.hpp>
#include <clops/ops/warp.hpp>
#include <cmath>

#include "step.hpp"

namespace example {
namespace {

Step read_warp(const Given& given) {
  using Mode = std::variant<clops::Bilinear, clops::Nearest>;
  const Mode mode = given.text("--mode") == "nearest" ? Mode(clops::Nearest{}) : Mode();
  const auto size = given.has("--size") ? std::optional(given.size()) : std::nullopt;
  const auto numbers = numbers_in<double>(given.text("--matrix")).value_or(std::vector<double>{});
  if (numbers.size() != 6 && numbers.size() != 9) {
    given.expected("--matrix", "6 or 9 numbers with commas between");
  }
  const auto warp = [=]<class M>(const auto& x, M /*mode*/, const auto& border) {
    const auto filled = [&](auto matrix) {
      std::copy_n(numbers.begin(), matrix.size(), matrix.begin());
      return matrix;
    };
    const clops::Size to = size.value_or(x.size());
    return numbers.size() == 6
               ? clops::warp_affine<M>(x, filled(clops::Affine{}), to, border)
               : clops::warp_perspective<M>(x, filled(clops::Perspective{}), to, border);
  };
  return step(warp, mode, given.border("constant"));
}

Step read_gaussian(const Given& given) {
  const clops::Blur blur{given.number<int>("--size"), given.number<double>("--sigma")};
  return step([=](const auto& x, const auto& border) { return clops::gaussian(x, blur, border); },
              given.border("replicate"));
}

template <class W>
std::optional<clops::Weights<W>> weights_as(const Given& given) {
  const auto [width, height] = given.window();
  const auto values = numbers_in<W>(given.text("--weights"));
  const auto divisor = number_in<W>(given.text("--divisor", "1"));
  const auto finite = [](W weight) { return std::isfinite(weight); };
  if (!values || !divisor || !std::all_of(values->begin(), values->end(), finite)) return {};
  return {{static_cast<int>(width), static_cast<int>(height), *values, *divisor}};
}

Step read_filter(const Given& given) {
  const auto filter = [&](const auto& weights) {
    return step(
        [=](const auto& x, const auto& border) { return clops::filter(x, weights, border); },
        given.border("replicate"));
  };
  if (const auto whole = weights_as<int>(given)) return filter(*whole);
  if (const auto real = weights_as<float>(given)) return filter(*real);
  given.refuse("--weights takes finite numbers with commas between, and --divisor a number");
}

Step read_box(const Given& given) {
  const clops::Size size = given.window();
  return step([=](const auto& x, const auto& border) { return clops::box(x, size, border); },
              given.border("replicate"));
}

}  // namespace

std::vector<Recipe> spatial_steps() {
  return {
      {"warp", "Affine or perspective warp",
       with_border(
           {{"--matrix", "a,b,c,d,e,f[,g,h,i]", "Row by row, output to input", Option::Required},
            {"--size", "WxH", "Default: the input's"},
            {"--mode", "nearest|bilinear", "Default: bilinear"}},
           "constant"),
       read_warp},
      {"gaussian", "Gaussian blur",
       with_border({{"--size", "K", "The odd side of the window", Option::Required},
                    {"--sigma", "S", "Default: follows from the size"}}),
       read_gaussian},
      {"box", "The mean of a window", with_border({window_option()}), read_box},
      {"filter", "Correlate with any weights",
       with_border({window_option(),
                    {"--weights", "a,b,...", "Row by row; the sides are odd", Option::Required},
                    {"--divisor", "D", "Default: 1"}}),
       read_filter},
  };
}

}  // namespace example
