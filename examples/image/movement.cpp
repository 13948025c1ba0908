// The steps that move pixels without changing them.
#include <clops/ops/blocks.hpp>
#include <clops/ops/pad.hpp>

#include "step.hpp"

namespace example {
namespace {

Step read_crop(const Given& given) {
  const std::vector<int> corner = given.numbers<int>("--at", "0,0");
  if (corner.size() != 2) given.expected("--at", "X,Y");
  const clops::Size size = given.size();
  const clops::Region region{corner[0], corner[1], size.width, size.height};
  return step([=](const auto& x) { return clops::crop(x, region); });
}

Step read_pad(const Given& given) {
  std::vector<int> sides = given.numbers<int>("--margins", "");
  if (sides.size() == 1) sides.resize(4, sides[0]);
  if (sides.size() != 4) given.expected("--margins", "1 or 4 numbers");
  const clops::Margins margins{sides[0], sides[1], sides[2], sides[3]};
  return step([=](const auto& x, const auto& border) { return clops::pad(x, margins, border); },
              given.border("constant"));
}

Step read_flip(const Given& given) {
  const int axis = given.text("--direction") == "vertical" ? 1 : 2;  // of NHWC
  return step([=](const auto& x) { return clops::reverse(x, axis); });
}

Step read_transpose(const Given& /*given*/) {
  return step([](const auto& x) { return clops::transpose(x); });
}

Step read_space_to_depth(const Given& given) {
  const int side = given.number<int>("--size");
  return step([=](const auto& x) { return clops::space_to_depth(x, side); });
}

Step read_depth_to_space(const Given& given) {
  const int side = given.number<int>("--size");
  return step([=](const auto& x) { return clops::depth_to_space(x, side); });
}

}  // namespace

std::vector<Recipe> movement_steps() {
  const Option block{"--size", "K", "The side of a block", Option::Required};
  return {
      {"crop",
       "Keep a rectangle",
       {{"--size", "WxH", "Its size", Option::Required},
        {"--at", "X,Y", "Its top left pixel. Default: 0,0"}},
       read_crop},
      {"pad", "Add margins",
       with_border(
           {{"--margins", "M or L,T,R,B", "All, or left, top, right, bottom", Option::Required}},
           "constant"),
       read_pad},
      {"flip",
       "Mirror",
       {{"--direction", "horizontal|vertical", "Default: horizontal, which swaps left and right"}},
       read_flip},
      {"transpose", "Swap rows and columns", {}, read_transpose},
      {"space-to-depth",
       "Move each block of pixels to the channels of one",
       {block},
       read_space_to_depth},
      {"depth-to-space", "Undo space-to-depth", {block}, read_depth_to_space},
  };
}

}  // namespace example
