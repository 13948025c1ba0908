// The steps that pick one of a pixel's neighbours.
#include <clops/ops/morphology.hpp>
#include <clops/ops/rank.hpp>

#include "step.hpp"

namespace example {
namespace {

enum class Pick { Least, Greatest, Middle };

std::variant<clops::Size, clops::Mask> read_window(const Given& given) {
  if (given.text("--shape") == "cross") return clops::Mask::cross(given.window());
  if (given.text("--shape") == "ellipse") return clops::Mask::ellipse(given.window());
  return given.window();
}

Step read_pick(const Given& given, Pick pick) {
  const auto apply = [=](const auto& x, const auto& window, const auto& border) {
    if (pick == Pick::Least) return clops::erode(x, window, border);
    if (pick == Pick::Greatest) return clops::dilate(x, window, border);
    return clops::median(x, window, border);
  };
  return step(apply, read_window(given), given.border("replicate"));
}

template <Pick Which>
Recipe picking(const char* name, const char* help) {
  return {
      name, help,
      with_border({window_option(), {"--shape", "rectangle|cross|ellipse", "Default: rectangle"}}),
      [](const Given& given) { return read_pick(given, Which); }};
}

}  // namespace

std::vector<Recipe> morphology_steps() {
  return {
      picking<Pick::Least>("erode", "The least value in a window"),
      picking<Pick::Greatest>("dilate", "The greatest value in a window"),
      picking<Pick::Middle>("median", "The middle value in a window"),
  };
}

}  // namespace example
