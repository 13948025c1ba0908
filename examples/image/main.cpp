// clops-image: runs a chain of steps on an image file. See docs/clops-image.md.
#include <algorithm>
#include <iomanip>
#include <iostream>

#include "../common/formats.hpp"
#include "command.hpp"

namespace example {
namespace {

Lazy chain(Pipeline& pipeline, const Image& input, const Command& command) {
  Lazy result = upload(pipeline.context, input);
  for (const Step& step : command.steps) result = step(result, pipeline);

  // PNG and JPEG hold no floats, so a real result goes back to the input's type.
  if (command.format != Format::Npy && std::holds_alternative<Pixels<float>>(result)) {
    return cast(result, input.type);
  }
  return result;
}

/// Calls `assign` twice. Only the first call compiles, so the second is the kernels' own time.
void print_times(const clops::Context& context, const auto& assign) {
  const auto milliseconds = [&] {
    const Stopwatch watch;
    assign();
    context.finish();
    return watch.milliseconds();
  };
  const double first = milliseconds();
  const clops::s64 launches = context.counters().launches;
  const double second = milliseconds();
  std::cout << std::fixed << "device:  " << context.device_name() << '\n'
            << "compile: " << std::setprecision(0) << std::max(first - second, 0.0) << " ms\n"
            << "kernels: " << std::setprecision(3) << second << " ms in " << launches
            << (launches == 1 ? " launch\n" : " launches\n");
}

void run(const Command& command) {
  const Image input = load(command.input);
  const clops::Context context(command.device);
  Pipeline pipeline{context};
  const Lazy result = chain(pipeline, input, command);

  const auto run_passes = [&] {
    const auto all = [&] {
      for (const auto& pass : pipeline.passes) pass();
    };
    command.time ? print_times(context, all) : all();
  };
  if (pipeline.table) {
    run_passes();
    const File file{command.output, encode_npy(pipeline.table())};
    return write_files({&file, 1});
  }

  const auto compute = [&]<class T>(const Pixels<T>& x) {
    const clops::Tensor<T, clops::NHWC> out(context, x.shape());
    pipeline.passes.emplace_back([&] { out.assign(x); });
    run_passes();
    return image_of(out, x.channels() != 1 || (input.channels == 1 && input.channel_axis));
  };
  const Image output = std::visit(compute, result);
  if (command.format == Format::Png && has_alpha_of(output, 0) && !has_alpha_of(input, 0)) {
    throw std::runtime_error(
        "the result is wholly transparent, since the steps work on alpha too; start with "
        "colour --to rgb");
  }
  save(command.output, command.format, output);
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  return example::status_of("clops-image", [&] {
    if (const auto command = example::parse_command_line(argc, argv)) example::run(*command);
  });
}
