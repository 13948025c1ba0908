// From a photo to a classifier's input, and from its output to the top classes.
#pragma once

#include <clops/runtime/tensor.hpp>
#include <string>
#include <vector>

#include "../common/image.hpp"
#include "command.hpp"

namespace example {

/// The centre of the photo at that size, as normalised RGB. The device does all the work.
clops::Expr<float, clops::NHWC> prepared(const clops::Context& context, const Image& photo,
                                         clops::Size size, const Preparation& preparation);

/// The five likeliest classes, a line each. `scores` are logits, unless they already sum to 1.
/// `labels` has a line for each class, or is empty.
std::string top_classes(std::vector<float> scores, const std::string& labels);

}  // namespace example
