// Runs ONNX's node cases: folders that each have a model.onnx and some test_data_set_N.
#include <CLI/CLI.hpp>
#include <clops/interop/onnx.hpp>
#include <cstdlib>
#include <iostream>
#include <random>

namespace {

using namespace clops;
using detail::importer::Array;
namespace fs = std::filesystem;

constexpr int skipped = 77;  // as Meson knows it

template <class Message>
Message parsed(const fs::path& path) {
  Message message;
  std::ifstream file(path, std::ios::binary);
  if (!message.ParseFromIstream(&file)) throw Error("cannot read " + path.string());
  return message;
}

fs::path numbered(const fs::path& data, const char* role, std::size_t i) {
  return data / detail::text("%_%.pb", {role, i});
}

Array array_at(const fs::path& path) {
  auto tensor = parsed<onnx::TensorProto>(path);
  return detail::importer::array_from(tensor, path.parent_path());
}

/// Other ways to put a case, which reach other parts of the importer.
struct Variant {
  std::size_t first_constant = ~std::size_t{0};  // the inputs from this one on are initializers
  bool interleaved = false;                      // a first input of four axes arrives as NHWC
};

void add_transpose(onnx::GraphProto& graph, const std::string& from, const std::string& to,
                   std::initializer_list<int> order) {
  auto& node = *graph.add_node();
  node.set_op_type("Transpose");
  node.add_input(from);
  node.add_output(to);
  auto& perm = *node.add_attribute();
  perm.set_name("perm");
  perm.set_type(onnx::AttributeProto::INTS);
  for (const int axis : order) perm.add_ints(axis);
}

OnnxModel model_for(const fs::path& data, const Variant& variant) {
  auto model = parsed<onnx::ModelProto>(data.parent_path() / "model.onnx");
  onnx::GraphProto& graph = *model.mutable_graph();
  for (std::size_t i = 0; auto& input : *graph.mutable_input()) {
    if (i == 0 && variant.interleaved && input.type().tensor_type().shape().dim_size() == 4 &&
        model.opset_import(0).version() >= detail::importer::first_opset) {
      add_transpose(graph, "as given", "as NHWC", {0, 2, 3, 1});
      add_transpose(graph, "as NHWC", input.name(), {0, 3, 1, 2});
      input.set_name("as given");
    }
    if (i >= variant.first_constant) {
      *graph.add_initializer() = parsed<onnx::TensorProto>(numbered(data, "input", i));
      graph.mutable_initializer()->rbegin()->set_name(input.name());
    }
    ++i;
  }
  struct Temporary {
    fs::path path =
        fs::temp_directory_path() / ("clops-" + std::to_string(std::random_device()()) + ".onnx");
    ~Temporary() { std::remove(path.c_str()); }
  } const file;
  std::ofstream(file.path, std::ios::binary) << model.SerializeAsString();
  return OnnxModel::load(file.path);
}

/// How a result differs from the expected one by ONNX's tolerance, or nothing.
std::string difference(const AnyTensor& result, const Array& expected) {
  if (result.type() != expected.type || result.shape() != expected.shape) {
    return detail::text("% of % instead of % of %", {result.shape(), name_of(result.type()),
                                                     expected.shape, name_of(expected.type)});
  }
  const auto bytes = result.read();
  const Array found{
      expected.type, expected.shape, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
  if (!detail::importer::is_real(found.type) && found.bytes == expected.bytes) return {};
  const auto got = found.numbers<long double>();
  const auto wanted = expected.numbers<long double>();
  for (s64 i = 0; i < got.count(); ++i) {
    const bool close = detail::importer::is_real(found.type) && std::isfinite(wanted[i]) &&
                       std::abs(got[i] - wanted[i]) <= 1e-7L + 1e-3L * std::abs(wanted[i]);
    if (close || got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]))) continue;
    return detail::text("element % is % instead of %",
                        {i, static_cast<f32>(got[i]), static_cast<f32>(wanted[i])});
  }
  return {};
}

/// What is wrong with a case's results, or nothing. It throws if the case is refused.
std::string fault_of(const Context& context, const fs::path& folder, const Variant& variant) {
  for (const fs::path& data : fs::directory_iterator(folder)) {
    if (!data.filename().string().starts_with("test_data_set_")) continue;
    const OnnxModel model = model_for(data, variant);
    Network::Inputs inputs;
    for (const OnnxPort& port : model.inputs()) {
      const Array array = array_at(numbered(data, "input", inputs.size()));
      const AnyTensor tensor(context, array.type, array.shape);
      tensor.write(std::as_bytes(std::span(array.bytes)));
      inputs.emplace(port.name, tensor);
    }
    const Network network(context, model, inputs);
    network.run();
    for (std::size_t i = 0; i < network.outputs().size(); ++i) {
      const auto fault = difference(network.outputs()[i], array_at(numbered(data, "output", i)));
      if (!fault.empty()) return detail::text("output %: %", {i, fault});
    }
  }
  return {};
}

int run(int argc, char** argv) {
  CLI::App app("Runs ONNX's node cases. None may be wrong, and 95% must not be refused.");
  std::string folder, device, filter;
  std::size_t shard = 1, shards = 1;
  Variant variant;
  bool as_gpu = false;
  app.add_option("--cases", folder, "The folder of cases; without it, the test is skipped")
      ->envname("CLOPS_ONNX_CASES");
  app.add_option("--device", device, "cpu, gpu or a part of a name")->envname("CLOPS_TEST_DEVICE");
  app.add_option("--filter", filter, "Only the cases with this in their names");
  app.add_option("--shards", shards, "Cut the cases into so many parts")
      ->check(CLI::PositiveNumber);
  app.add_option("--shard", shard, "Run only this part, from 1")->check(CLI::PositiveNumber);
  app.add_option("--constants-from", variant.first_constant,
                 "Make the inputs from this one on, from 0, initializers");
  app.add_flag("--interleaved", variant.interleaved, "Give a first input of four axes as NHWC");
  app.add_flag("--as-gpu", as_gpu, "Use the kernels that a GPU gets");
  CLI11_PARSE(app, argc, argv);
  if (folder.empty()) {
    std::cout << "Skipped: no folder of cases was given\n";
    return skipped;
  }

  std::vector<fs::path> cases;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    if (fs::exists(path / "model.onnx") &&
        path.filename().string().find(filter) != std::string::npos)
      cases.push_back(path);
  }
  std::sort(cases.begin(), cases.end());
  const Context context(device, as_gpu ? std::optional(DeviceClass::Gpu) : std::nullopt);
  int passed = 0, refused = 0, wrong = 0;
  // Neighbours share kernels, so a shard is a run of them.
  const std::size_t end = std::min(shard, shards) * cases.size() / shards;
  for (std::size_t i = (shard - 1) * cases.size() / shards; i < end; ++i) {
    const std::string name = cases[i].filename().string();
    try {
      const std::string fault = fault_of(context, cases[i], variant);
      ++(fault.empty() ? passed : wrong);
      if (!fault.empty()) std::cout << "WRONG " << name << ": " << fault << std::endl;
    } catch (const Error& error) {
      ++refused;
      std::cout << "refused " << name << ": " << error.what() << std::endl;
    }
  }
  std::cout << passed << " passed, " << refused << " refused, " << wrong << " wrong\n";
  return wrong == 0 && passed > 0 && passed >= 19 * refused ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
