// Draws the motion of points on an image.
#pragma once

#include <span>

#include "../common/image.hpp"

namespace example {

/// Where a point was, and where it is now unless it is lost. It is a row of the saved table.
struct Motion {
  float x0, y0, x1, y1, found;
};

/// On RGB bytes: a yellow line to a green dot for each point, or a red cross if it is lost.
void draw(Image& picture, std::span<const Motion> motions);

}  // namespace example
