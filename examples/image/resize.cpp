// The steps that scale an image.
#include <algorithm>
#include <clops/ops/preprocess.hpp>
#include <clops/ops/pyramid.hpp>
#include <clops/ops/resize.hpp>
#include <cmath>

#include "step.hpp"

namespace example {
namespace {

using namespace clops;

/// `side * to / from`, and at least 1.
s64 scaled(s64 side, s64 to, s64 from) {
  const double ratio = static_cast<double>(to) / static_cast<double>(std::max<s64>(from, 1));
  return std::llround(std::clamp(static_cast<double>(side) * ratio, 1.0, 0x1p62));
}

template <class Mode, class... Policies>
Step resizing(const Given& given) {
  return step([sides = given.sides()](const auto& x) {
    const auto [width, height] = sides;
    const Size old = x.size();
    return resize<Mode, Policies...>(
        x, {width.value_or(scaled(old.width, height.value_or(0), old.height)),
            height.value_or(scaled(old.height, width.value_or(0), old.width))});
  });
}

/// The ways in which a mode can resize, by the options that choose them.
template <class Mode>
auto ways_of() {
  std::map<std::string, Step (*)(const Given&)> ways{
      {"", resizing<Mode>},
      {" --like opencv", resizing<Mode, LikeOpenCV>},
      {" --like pillow", resizing<Mode, LikePillow>}};
  constexpr bool curve = !std::is_same_v<Mode, Nearest> && !std::is_same_v<Mode, Area>;
  if constexpr (!std::is_same_v<Mode, Area>) {
    ways[" --align-corners"] = resizing<Mode, AlignCorners>;
  }
  if constexpr (curve) {
    ways[" --antialias"] = resizing<Mode, Antialias>;
    ways[" --antialias --align-corners"] = resizing<Mode, Antialias, AlignCorners>;
    ways[" --like pillow --antialias"] = resizing<Mode, LikePillow>;
    ways[" --like pytorch --antialias"] = resizing<Mode, LikePyTorch, Antialias>;
  }
  if constexpr (!std::is_same_v<Mode, Lanczos>) {
    ways[" --like pytorch"] = resizing<Mode, LikePyTorch>;
    if constexpr (curve) {
      ways[" --like pytorch --align-corners"] = resizing<Mode, LikePyTorch, AlignCorners>;
    }
  }
  return ways;
}

Step read_resize(const Given& given) {
  const std::string mode = given.text("--mode", "bilinear");
  const auto ways = mode == "nearest"   ? ways_of<Nearest>()
                    : mode == "bicubic" ? ways_of<Bicubic>()
                    : mode == "lanczos" ? ways_of<Lanczos>()
                    : mode == "area"    ? ways_of<Area>()
                                        : ways_of<Bilinear>();
  std::string way = given.has("--like") ? " --like " + given.text("--like") : "";
  if (given.has("--antialias")) way += " --antialias";
  if (given.has("--align-corners")) way += " --align-corners";
  if (ways.contains(way)) return ways.at(way)(given);

  std::string others;
  for (const auto& other : ways) others += other.first.empty() ? "" : "," + other.first;
  given.refuse(mode + " does not go with" + way + "; it takes one of" + others.substr(1));
}

Step read_letterbox(const Given& given) {
  return step([size = given.size(), fill = given.number<double>("--value")](const auto& x) {
    return letterbox(x, size, fill);
  });
}

Step read_pyramid_down(const Given& /*given*/) {
  return step([](const auto& x) { return pyramid_down(x); });
}

Step read_pyramid_up(const Given& given) {
  const std::optional<Size> size = given.has("--size") ? std::optional(given.size()) : std::nullopt;
  return step([=](const auto& x) { return pyramid_up(x, size); });
}

}  // namespace

std::vector<Recipe> resize_steps() {
  return {{"resize",
           "Change the size",
           {{"--size", "WxH", "Wx or xH keeps the proportions", Option::Required},
            {"--mode", "nearest|bilinear|bicubic|lanczos|area", "Default: bilinear"},
            {"--antialias", "", "Widen the filter when shrinking"},
            {"--align-corners", "", "Line up the centres of the corner pixels"},
            {"--like", "opencv|pillow|pytorch", "Follow that library's rules"}},
           read_resize},
          {"letterbox",
           "Resize to fit, in proportion, and fill the rest",
           {{"--size", "WxH", "The result's size", Option::Required},
            {"--value", "V", "The background. Default: 0"}},
           read_letterbox},
          {"pyramid-down", "Blur, and halve the sides", {}, read_pyramid_down},
          {"pyramid-up",
           "Double the sides, and blur",
           {{"--size", "WxH", "To make a side 1 less than double"}},
           read_pyramid_up}};
}

}  // namespace example
