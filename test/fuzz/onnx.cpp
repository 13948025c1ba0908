// Any file is refused with a `clops::Error`, or is loaded, translated and planned, down to the
// source of its kernels. It needs PoCL for buffers, but compiles and launches nothing.
// Flags: -lonnx_proto -lprotobuf
#include <unistd.h>

#include <clops/interop/onnx.hpp>
#include <cstdlib>
#include <random>

// These take the place of the loader's.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_program clCreateProgramWithSource(cl_context, cl_uint, const char**, const size_t*,
                                     cl_int* code) {
  *code = CL_SUCCESS;
  return nullptr;
}
cl_int clBuildProgram(cl_program, cl_uint, const cl_device_id*, const char*,
                      void (*)(cl_program, void*), void*) {
  return CL_SUCCESS;
}
cl_kernel clCreateKernel(cl_program, const char*, cl_int* code) {
  *code = CL_SUCCESS;
  return nullptr;
}
cl_int clSetKernelArg(cl_kernel, cl_uint, size_t, const void*) { return CL_SUCCESS; }
cl_int clEnqueueNDRangeKernel(cl_command_queue, cl_kernel, cl_uint, const size_t*, const size_t*,
                              const size_t*, cl_uint, const cl_event*, cl_event*) {
  return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace {

using namespace clops;
namespace fs = std::filesystem;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

/// A temporary folder, with a file for external data.
struct Folder {
  Folder() {
    fs::create_directory(path);
    std::ofstream(path / "weights") << std::string(1024, '\1');
  }
  ~Folder() { fs::remove_all(path); }

  fs::path path = fs::temp_directory_path() / ("clops-fuzz-" + std::to_string(getpid()));
};

void prepare_network(const fs::path& file, DeviceClass as, bool half) {
  const OnnxModel model = OnnxModel::load(file);
  const Context context("cpu", as);  // a new one, since it keeps every program
  Network::Inputs inputs;
  for (const OnnxPort& port : model.inputs()) {
    std::vector<s64> extents;
    for (const OnnxExtent& extent : port.extents.value_or(std::vector<OnnxExtent>(4)))
      extents.push_back(extent.size < 0 ? 4 : extent.size);
    inputs.emplace(port.name, AnyTensor(context, port.type, Shape(extents)));
  }
  Network(context, model, inputs, {.half = half}).run();
}

/// Changes a model's fields. Few changes to its bytes leave a file that parses.
class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  void mutate(onnx::ModelProto& model) {
    onnx::GraphProto& graph = *model.mutable_graph();
    const int choice = below(8);
    if (choice == 0 && graph.node_size() > 0) {
      static const auto operators = OnnxModel::operators();
      any_of(*graph.mutable_node()).set_op_type(std::string(any_of(operators)));
    } else if (choice < 3 && graph.initializer_size() > 0) {
      change_element(any_of(*graph.mutable_initializer()));
    } else {
      collect(model);
      if (!fields_.empty()) change(any_of(fields_));
    }
  }

 private:
  /// An element of a repeated field, or a single field if the index is negative.
  struct Field {
    Message* message;
    const FieldDescriptor* descriptor;
    int index;
  };

  int below(std::ptrdiff_t count) { return static_cast<int>(random_() % unsigned(count)); }
  template <class List>
  auto any_of(List& list) -> decltype(*list.begin()) {
    return list.begin()[below(std::ssize(list))];
  }

  /// A small number, or one near a power of two of either sign.
  s64 integer() {
    if (below(4) > 0) return below(12) - 3;
    const std::uint64_t near = (std::uint64_t{1} << below(64)) + random_() % 3 - 1;
    return static_cast<s64>(below(4) > 0 ? near : -near);
  }

  f32 real() {
    static constexpr std::array special{NAN, INFINITY, -INFINITY, 1e-40F, 1e-9F, 3e38F};
    return below(4) == 0 ? any_of(special) : static_cast<f32>(integer()) / 4;
  }

  void change_element(onnx::TensorProto& tensor) {
    std::string& bytes = *tensor.mutable_raw_data();
    const auto put = [&](auto value) {
      const auto count = static_cast<int>(bytes.size() / sizeof value);
      if (count > 0)
        std::memcpy(&bytes[unsigned(below(count)) * sizeof value], &value, sizeof value);
    };
    tensor.data_type() == onnx::TensorProto::FLOAT ? put(real()) : put(integer());
  }

  void collect(Message& message) {
    const auto& access = *message.GetReflection();
    std::vector<const FieldDescriptor*> present;
    access.ListFields(message, &present);
    for (const FieldDescriptor* field : present) {
      const bool list = field->is_repeated();
      for (int i = list ? 0 : -1; i < (list ? access.FieldSize(message, field) : 0); ++i) {
        fields_.push_back({&message, field, i});
        if (field->message_type() == nullptr) continue;
        collect(list ? *access.MutableRepeatedMessage(&message, field, i)
                     : *access.MutableMessage(&message, field));
      }
    }
  }

  void change(const Field& field) {
    const auto [message, descriptor, index] = field;
    const auto& access = *message->GetReflection();
    if (index >= 0 && below(6) == 0) return access.RemoveLast(message, descriptor);
    using Access = google::protobuf::Reflection;
    const auto put = [&](auto set, auto set_at, auto add, auto value) {
      if (field.index < 0) return (access.*set)(field.message, field.descriptor, value);
      if (below(6) == 0) return (access.*add)(field.message, field.descriptor, value);
      (access.*set_at)(field.message, field.descriptor, field.index, value);
    };
    switch (descriptor->cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT64:
        return put(&Access::SetInt64, &Access::SetRepeatedInt64, &Access::AddInt64, integer());
      case FieldDescriptor::CPPTYPE_INT32:  // nearly always an element type
        return put(&Access::SetInt32, &Access::SetRepeatedInt32, &Access::AddInt32, below(13));
      case FieldDescriptor::CPPTYPE_FLOAT:
        return put(&Access::SetFloat, &Access::SetRepeatedFloat, &Access::AddFloat, real());
      case FieldDescriptor::CPPTYPE_STRING:
        return put(&Access::SetString, &Access::SetRepeatedString, &Access::AddString, name());
      default:
        if (index < 0) access.ClearField(message, descriptor);
    }
  }

  /// The name of a value that some node reads or writes, or none.
  std::string name() {
    std::vector<std::string> names{""};
    for (const auto& [message, descriptor, index] : fields_) {
      if (index >= 0 && descriptor->cpp_type() == FieldDescriptor::CPPTYPE_STRING)
        names.push_back(message->GetReflection()->GetRepeatedString(*message, descriptor, index));
    }
    return any_of(names);
  }

  std::mt19937 random_;
  std::vector<Field> fields_;
};

/// Makes the first output of `graph` the first input of `next`, whose outputs then replace it.
void chain(onnx::GraphProto& graph, onnx::GraphProto next) {
  if (graph.output().empty() || next.input().empty()) return;
  const std::string from = graph.output(0).name(), to = next.input(0).name();
  const auto rename = [&](std::string& name) {
    if (!name.empty()) name = name == to ? from : name + "/" + std::to_string(graph.node_size());
  };
  next.mutable_input()->DeleteSubrange(0, 1);
  for (auto& node : *next.mutable_node()) {
    for (std::string& name : *node.mutable_input()) rename(name);
    for (std::string& name : *node.mutable_output()) rename(name);
  }
  for (auto& tensor : *next.mutable_initializer()) rename(*tensor.mutable_name());
  for (auto& port : *next.mutable_input()) rename(*port.mutable_name());
  for (auto& port : *next.mutable_output()) rename(*port.mutable_name());
  graph.mutable_output()->DeleteSubrange(0, 1);
  graph.MergeFrom(next);
}

bool parse(onnx::ModelProto& model, const std::uint8_t* data, std::size_t size) {
  return model.ParseFromArray(data, static_cast<int>(size));
}

/// The bytes written, or 0 if they do not fit.
std::size_t write(const onnx::ModelProto& model, std::uint8_t* data, std::size_t room) {
  return model.SerializeToArray(data, static_cast<int>(room)) ? model.ByteSizeLong() : 0;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  // In GiB. It keeps each buffer under libFuzzer's limit for an allocation.
  setenv("POCL_MEMORY_LIMIT", "1", 1);
  setenv("CLOPS_CACHE", "off", 1);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Folder folder;
  const fs::path file = folder.path / "model.onnx";
  fs::remove(file);  // some file systems flush a file that is overwritten
  std::ofstream(file).write(reinterpret_cast<const char*>(data),
                            static_cast<std::streamsize>(size));
  try {
    prepare_network(file, size % 2 == 0 ? DeviceClass::Cpu : DeviceClass::Gpu, size % 3 == 0);
  } catch (const Error&) {
    // A refusal is a right answer.
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  onnx::ModelProto model;
  if (seed % 8 == 0 || !parse(model, data, size)) return LLVMFuzzerMutate(data, size, room);
  Mutator(seed).mutate(model);
  return write(model, data, room);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second,
                                                 std::size_t second_size, std::uint8_t* data,
                                                 std::size_t room, unsigned /*seed*/) {
  onnx::ModelProto model, next;
  if (!parse(model, first, first_size) || !parse(next, second, second_size)) return 0;
  chain(*model.mutable_graph(), next.graph());
  return write(model, data, room);
}
