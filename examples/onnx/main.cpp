// clops-onnx: runs a network from an ONNX file. See docs/onnx.md.
#include <unistd.h>

#include <clops/interop/onnx.hpp>
#include <clops/runtime/profile.hpp>
#include <iomanip>
#include <sstream>

#include "../common/files.hpp"
#include "../common/formats.hpp"
#include "../common/program.hpp"
#include "inputs.hpp"
#include "photo.hpp"

namespace example {
namespace {

namespace fs = std::filesystem;

/// On a terminal, one line that is rewritten and then erased. In a log, a line every two seconds.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (terminal_) std::cerr << "\r\033[K";
  }

  void show(std::size_t done, std::size_t total) {
    if (!terminal_ && quiet_.milliseconds() < 2000) return;
    quiet_ = {};
    std::cerr << "compiling: " << done << " of " << total << " kernels"
              << (terminal_ ? '\r' : '\n');
  }

 private:
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  Stopwatch quiet_;
};

/// The network after one run, since some drivers finish compiling only at a kernel's first launch.
clops::Network ready_network(const clops::Context& context, const clops::OnnxModel& model,
                             const Inputs& inputs, bool half) {
  Progress progress;
  const auto show = [&](std::size_t done, std::size_t total) { progress.show(done, total); };
  clops::Network network(context, model, inputs, {.half = half, .progress = show});
  network.run();
  context.finish();
  return network;
}

/// The median of five batches of runs back to back, each of about 100 ms or of one run.
double milliseconds_a_run(const clops::Context& context, const clops::Network& network) {
  const auto batch = [&](int runs) {
    const Stopwatch watch;
    for (int run = 0; run < runs; ++run) network.run();
    context.finish();
    return watch.milliseconds() / runs;
  };
  const int runs = static_cast<int>(std::clamp(100 / batch(1), 1.0, 1000.0));
  std::array<double, 5> times{};
  for (double& time : times) time = batch(runs);
  std::sort(times.begin(), times.end());
  return times[2];
}

void print_bench(std::ostream& out, const clops::Context& context, const clops::Network& network,
                 double ready_ms) {
  const clops::Plan& plan = network.plan();
  out << std::fixed << std::setprecision(3) << "device:  " << context.device_name() << '\n'
      << "ready:   " << ready_ms / 1000 << " s\n"
      << "run:     " << milliseconds_a_run(context, network) << " ms\n"
      << "kernels: " << plan.kernels() << '\n'
      << "scratch: " << plan.scratch_bytes() << " bytes\n"
      << "live:    " << plan.live_bytes() << " bytes\n";
}

void print_tensor(std::ostream& out, const char* role, const std::string& name,
                  const clops::AnyTensor& tensor) {
  out << role << '"' << printable(name) << "\" " << clops::name_of(tensor.type()) << ' '
      << tensor.shape().str() << '\n';
}

/// The first image's score for each class, or nothing if the output is not a classifier's.
std::vector<float> scores_in(const clops::AnyTensor& output) {
  const clops::Shape& shape = output.shape();
  const bool half = output.type() == clops::ElementType::F16;
  const clops::s64 classes = shape.rank() == 0 ? 0 : shape[std::min(shape.rank() - 1, 1)];
  const clops::s64 images = shape.rank() < 2 ? 1 : shape[0];
  if ((!half && output.type() != clops::ElementType::F32) || shape.count() == 0 ||
      shape.count() != images * classes) {
    return {};
  }
  const auto first = [&](const auto& all) {
    return std::vector<float>(all.begin(), all.begin() + classes);
  };
  return half ? first(output.as<clops::f16>().download()) : first(output.as<float>().download());
}

/// Makes the folder if it is absent, and removes it again if the files cannot be written.
void write_results(const std::optional<std::string>& folder, const std::vector<File>& files) {
  std::error_code error;
  const bool made = folder && fs::create_directories(*folder, error);
  if (folder && error) throw std::runtime_error(*folder + ": cannot make it: " + error.message());
  try {
    write_files(files);
  } catch (...) {
    if (made) fs::remove(*folder, error);
    throw;
  }
}

void run(const Command& command) {
  const Stopwatch since_start;
  const std::string labels = command.labels ? read_file(*command.labels) : "";
  const auto model = clops::OnnxModel::load(command.model);
  const clops::Context context(command.device);
  const Inputs inputs = inputs_for(context, model.inputs(), command);
  const clops::Network network = ready_network(context, model, inputs, command.half);
  const double ready_ms = since_start.milliseconds();
  const std::vector<clops::AnyTensor>& outputs = network.outputs();

  // Nothing is printed or written until all has gone well.
  std::ostringstream report;
  std::vector<File> files;
  if (const auto scores = command.image ? scores_in(outputs.at(0)) : std::vector<float>{};
      !scores.empty()) {
    report << top_classes(scores, labels);
  } else if (command.image && !command.output_dir && !command.times()) {
    throw std::runtime_error(
        "--image: the first output is not a score for each class; use --output-dir");
  } else {
    for (const auto& [name, tensor] : inputs) print_tensor(report, "input:   ", name, tensor);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      print_tensor(report, "output:  ", model.outputs()[i].name, outputs[i]);
    }
  }
  for (std::size_t i = 0; command.output_dir && i < outputs.size(); ++i) {
    files.push_back({fs::path(*command.output_dir) / (std::to_string(i) + ".npy"),
                     encode_npy(download(outputs[i]))});
  }
  if (command.bench) print_bench(report, context, network, ready_ms);
  if (command.profile || command.trace) {
    const clops::Profile profile = clops::profile(network.plan());
    if (command.profile) report << profile.table();
    if (command.trace) files.push_back({*command.trace, profile.chrome_trace()});
  }
  write_results(command.output_dir, files);
  std::cout << report.str();
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  return example::status_of("clops-onnx", [&] {
    if (const auto command = example::parse_command_line(argc, argv)) example::run(*command);
  });
}
