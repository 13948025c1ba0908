// Images of bytes that are mostly 0, for kernels that visit the others.
#pragma once

#include "../codegen/pass.hpp"
#include "../codegen/rearrangement.hpp"
#include "spatial.hpp"

namespace clops::detail {

/// Refuses a node unless its images are whole, and have one channel and pixels that an int counts.
inline bool refuses_marks(Node& node, const ImageAxes& axes) {
  if (refuses_rims(node) || refuses_channels(node, axes)) return true;
  const auto [width, height] = size_of(node.shape, axes);
  if (capped_product(width, height) >= s64{1} << 31)
    node.refuse("the images % must each have under 2^31 pixels", {node.shape});
  return !node.error.empty();
}

/// The images in a temporary, each padded to whole vectors of 16, and cut into chunks of those.
struct Marks {
  /// A chunk has at least `share` vectors, unless there would be over `most` of them.
  Marks(Planner& planner, const NodePtr& bytes, const ImageAxes& axes, s64 share, s64 most)
      : size(size_of(bytes->shape, axes)),
        images(bytes->shape[0]),
        vectors(ceil_div(size.width * size.height, 16)),
        chunks(std::min(ceil_div(vectors, share), most)) {
    View padded = View::dense(bytes->shape);
    padded.strides[0] = 16 * vectors;
    map = leaf(DType::U8, padded, planner.temporary(DType::U8, {images, 16 * vectors})->storage);
    planner.write({map, bytes});
  }

  void describe(Pass& pass) const {
    pass.number("WIDTH", size.width);
    pass.number("AREA", size.width * size.height);
    pass.number("VECTORS", vectors);
    pass.number("CHUNKS", chunks);
    pass.number("SHARE", ceil_div(vectors, chunks));
  }

  Size size;
  s64 images, vectors, chunks;
  NodePtr map;
};

}  // namespace clops::detail
