// Reads an ONNX file, and trusts nothing in it. This is the only part that knows protobuf.
#pragma once

// As ONNX is built by default.
#ifndef ONNX_NAMESPACE
#define ONNX_NAMESPACE onnx
#define ONNX_ML 1
#endif
#include <onnx/onnx_pb.h>

#include <bit>
#include <charconv>
#include <filesystem>
#include <fstream>

#include "graph.hpp"

namespace clops::detail::importer {

static_assert(std::endian::native == std::endian::little, "clops: ONNX's data is little-endian");

/// The regular file at `location`, which must be inside the folder.
inline std::filesystem::path file_within(const std::filesystem::path& folder,
                                         const std::string& location) {
  namespace fs = std::filesystem;
  const fs::path relative(location);
  const auto refuse = [&](const char* cause) {
    fail("its external data % %", {in_quotes(location), cause});
  };
  if (relative.has_root_path() || std::count(relative.begin(), relative.end(), "..") > 0 ||
      location.find('\0') != std::string::npos)
    refuse("is outside the model's folder");
  std::error_code error;
  const fs::path home = fs::canonical(folder, error);
  fs::path file = error ? home : fs::canonical(home / relative, error);
  if (error) refuse("cannot be found");
  if (std::mismatch(home.begin(), home.end(), file.begin(), file.end()).first != home.end())
    refuse("is a link to outside the model's folder");
  if (!fs::is_regular_file(file, error)) refuse("is not a file");
  return file;
}

/// A clone that is made without Git LFS has a few lines of text in place of each large file.
inline void refuse_pointer(const std::filesystem::path& path, const std::string& what) {
  constexpr std::string_view signature = "version https://git-lfs";
  std::string start(signature.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start == signature) fail("% is a Git LFS pointer; fetch it with `git lfs pull`", {what});
}

inline void require_size(const Array& array, s64 given, s64 needed, const char* units) {
  if (given == needed) return;
  fail("it has % %, but its shape, % of %, needs %",
       {given, units, array.shape, name_of(array.type), needed});
}

inline void read_external(Array& array, s64 bytes, const ::onnx::TensorProto& tensor,
                          const std::filesystem::path& folder) {
  std::string location;
  s64 offset = 0;
  s64 length = bytes;
  for (const auto& entry : tensor.external_data()) {
    const std::string& value = entry.value();
    if (entry.key() == "location") location = value;
    if (entry.key() != "offset" && entry.key() != "length") continue;
    s64& number = entry.key() == "offset" ? offset : length;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
    if (error != std::errc{} || end != value.data() + value.size() || number < 0)
      fail("the % of its external data is %", {entry.key(), in_quotes(value)});
  }
  const std::filesystem::path path = file_within(folder, location);
  refuse_pointer(path, "its external data " + in_quotes(location));
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  require_size(array, length, bytes, "bytes");
  const s64 size = file.tellg();
  if (file && length > size - offset) {
    fail("its external data % is truncated: it has % bytes, but % are needed from offset %",
         {in_quotes(location), size, length, offset});
  }
  if (file) array.bytes.resize(static_cast<std::size_t>(length));
  if (!file || !file.seekg(offset).read(array.bytes.data(), length))
    fail("its external data % cannot be read", {in_quotes(location)});
}

/// It takes the tensor's raw data away.
inline Array array_from(::onnx::TensorProto& tensor, const std::filesystem::path& folder) {
  Array array{
      type_from(tensor.data_type()), shape_from({tensor.dims().begin(), tensor.dims().end()}), {}};
  const s64 bytes = array.shape.count() * facts(array.type).size;
  // Each number's low bytes are the element.
  const auto take = [&](const auto& numbers) {
    require_size(array, numbers.size(), array.shape.count(), "elements");
    for (const auto& number : numbers)
      array.bytes.append(reinterpret_cast<const char*>(&number),
                         static_cast<std::size_t>(facts(array.type).size));
  };
  if (tensor.data_location() == ::onnx::TensorProto::EXTERNAL) {
    read_external(array, bytes, tensor, folder);
  } else if (tensor.has_raw_data()) {
    require_size(array, std::ssize(tensor.raw_data()), bytes, "bytes");
    array.bytes = std::move(*tensor.mutable_raw_data());
  } else if (array.type == DType::F32) {
    take(tensor.float_data());
  } else if (array.type == DType::S64) {
    take(tensor.int64_data());
  } else if (array.type == DType::U32) {
    take(tensor.uint64_data());
  } else {
    take(tensor.int32_data());
  }
  if (array.type == DType::Bool) {
    for (char& truth : array.bytes) truth = truth != 0 ? 1 : 0;
  }
  return array;
}

inline OnnxPort port_from(const ::onnx::ValueInfoProto& given, const char* role) {
  return blaming(text("% %", {role, in_quotes(given.name())}), [&] {
    if (!given.type().has_tensor_type()) fail("only tensors are supported");
    const auto& tensor = given.type().tensor_type();
    OnnxPort port{given.name(), type_from(tensor.elem_type()), {}};
    if (!tensor.has_shape()) return port;
    port.extents.emplace();
    Integers least;
    for (const auto& extent : tensor.shape().dim()) {
      // Some exporters write -1 for an open extent.
      const s64 size = extent.has_dim_value() ? extent.dim_value() : -1;
      port.extents->push_back({size, extent.dim_param()});
      least.push_back(size == -1 ? 1 : size);
    }
    shape_from(least);
    return port;
  });
}

inline Attribute attribute_from(::onnx::AttributeProto& given,
                                const std::filesystem::path& folder) {
  switch (given.type()) {
    case ::onnx::AttributeProto::INT: return s64{given.i()};
    case ::onnx::AttributeProto::FLOAT: return given.f();
    case ::onnx::AttributeProto::STRING: return given.s();
    case ::onnx::AttributeProto::INTS: return Integers(given.ints().begin(), given.ints().end());
    case ::onnx::AttributeProto::FLOATS:
      return Row<f32>(given.floats().begin(), given.floats().end());
    case ::onnx::AttributeProto::TENSOR:
      return std::make_shared<const Array>(array_from(*given.mutable_t(), folder));
    default: return {};
  }
}

inline bool is_standard(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

/// A model is read in two stages, so that its operators can be checked before its weights are read.
class File {
 public:
  explicit File(const std::filesystem::path& path)
      : folder_(path.has_parent_path() ? path.parent_path() : ".") {
    std::error_code error;
    std::ifstream stream;
    if (std::filesystem::is_regular_file(path, error)) stream.open(path, std::ios::binary);
    if (!stream.is_open()) fail("the file cannot be opened");
    refuse_pointer(path, "the file");
    const bool parsed = model_.ParseFromIstream(&stream);
    if (!parsed || !model_.has_graph() || model_.opset_import().empty())
      fail("the file is truncated, or is not an ONNX model");
  }

  /// The opset and the steps, whose attributes have only names.
  [[nodiscard]] Graph outline() const {
    Graph graph;
    for (const auto& set : model_.opset_import()) {
      if (is_standard(set.domain())) graph.opset = set.version();
    }
    for (const auto& node : model_.graph().node()) {
      Step step{is_standard(node.domain()) ? node.op_type() : node.domain() + "." + node.op_type(),
                node.name().empty() ? std::to_string(graph.steps.size()) : in_quotes(node.name()),
                {node.input().begin(), node.input().end()},
                {node.output().begin(), node.output().end()},
                {}};
      for (const auto& attribute : node.attribute()) step.attributes[attribute.name()];
      graph.steps.push_back(std::move(step));
    }
    return graph;
  }

  /// Adds the rest to the outline.
  void complete(Graph& graph) {
    ::onnx::GraphProto& given = *model_.mutable_graph();
    if (given.sparse_initializer_size() > 0) fail("sparse initializers are not supported");
    if (given.output().empty()) fail("the model has no outputs");
    for (int i = 0; Step & step : graph.steps) {
      for (auto& attribute : *given.mutable_node(i++)->mutable_attribute())
        step.attributes[attribute.name()] =
            blaming(step.str(), [&] { return attribute_from(attribute, folder_); });
    }
    for (auto& tensor : *given.mutable_initializer()) {
      blaming("initializer " + in_quotes(tensor.name()), [&] {
        if (graph.initializers.contains(tensor.name())) fail("it is defined twice");
        graph.initializers[tensor.name()] =
            std::make_shared<const Array>(array_from(tensor, folder_));
      });
    }
    for (const auto& input : given.input()) {
      if (!graph.initializers.contains(input.name()))
        graph.inputs.push_back(port_from(input, "input"));
    }
    for (const auto& output : given.output()) graph.outputs.push_back(port_from(output, "output"));
  }

 private:
  std::filesystem::path folder_;
  ::onnx::ModelProto model_;
};

}  // namespace clops::detail::importer
