// OpenCV as a peer: its native code, and its OpenCL path on the device that clops uses.
#pragma once

#include "report.hpp"

namespace bench {

/// Gives OpenCV the context's device, and returns a line that says what it will run on.
std::string start_opencv(const clops::Context& context);

/// OpenCV's best time for a job. "opencv-opencl" is absent if every route falls back to the host.
Peers time_opencv(const clops::Context& context, const Job& job, std::size_t sets,
                  std::size_t inputs);

}  // namespace bench
