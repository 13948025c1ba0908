// Writes a model with ONNX's own library, and reads it back with clops.
#include <clops/interop/onnx.hpp>
#include <fstream>
#include <iostream>

int main() {
  onnx::ModelProto model;
  model.add_opset_import()->set_version(13);
  onnx::GraphProto& graph = *model.mutable_graph();
  for (onnx::ValueInfoProto* value : {graph.add_input(), graph.add_output()}) {
    value->set_name("x");
    value->mutable_type()->mutable_tensor_type()->set_elem_type(onnx::TensorProto::FLOAT);
    value->mutable_type()->mutable_tensor_type()->mutable_shape();
  }
  std::ofstream("model.onnx", std::ios::binary) << model.SerializeAsString();
  std::cout << clops::OnnxModel::load("model.onnx").inputs().at(0).name << '\n';
}
