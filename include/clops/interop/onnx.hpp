// Trained networks from ONNX files. Unlike the rest of clops, this needs protobuf and ONNX's
// schema.
#pragma once

#include "onnx/network.hpp"
