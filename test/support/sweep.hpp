// Sweeps of image sizes that need only one kernel, since building kernels is most of a test's time.
#pragma once

#include <functional>

#include "rig.hpp"

namespace clops::test {

/// The choices, besides the operator, that select a kernel. A full run also varies the last two.
struct Trial {
  On classes = On::Both;
  s64 channels = 1;
  Placement placement = Placement::Odd;
  Call call = Call::OneOff;
};

/// The output of one step of a sweep.
struct Images {
  Size size;
  s64 channels = 1, batch = 1;

  [[nodiscard]] Indices shape() const { return shape(size); }
  /// As many images and channels, at another size.
  [[nodiscard]] Indices shape(Size other) const {
    return {batch, other.height, other.width, channels};
  }
};

/// Calls `check` for sizes from under one vector to several tiles each way. Rows are whole vectors
/// if the placement is aligned, and ragged otherwise. A plan gets one size.
void sweep(const Trial& trial, const std::function<void(Rig&, const Images&)>& check);

}  // namespace clops::test
