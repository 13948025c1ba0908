// A model's inputs: from files, from a photo, or random.
#pragma once

#include <clops/interop/onnx/any_tensor.hpp>
#include <clops/interop/onnx/graph.hpp>
#include <map>
#include <string>

#include "../common/array.hpp"
#include "command.hpp"

namespace example {

using Ports = std::vector<clops::OnnxPort>;
using Inputs = std::map<std::string, clops::AnyTensor>;

/// `clops::Network` checks that they fit the model.
Inputs inputs_for(const clops::Context& context, const Ports& ports, const Command& command);

Array download(const clops::AnyTensor& tensor);

}  // namespace example
