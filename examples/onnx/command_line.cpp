#include <CLI/CLI.hpp>
#include <cmath>

#include "../common/options.hpp"
#include "../common/text.hpp"
#include "command.hpp"

namespace example {
namespace {

[[noreturn]] void expected(const CLI::Option& option, const std::string& what,
                           const std::string& text) {
  throw UsageError(option.get_name() + ": expected " + what + ", not \"" + text + "\"");
}

/// The values of an option that is given once for each name, as NAME=VALUE.
std::map<std::string, std::string> named_values(const CLI::Option& option) {
  std::map<std::string, std::string> values;
  for (const std::string& text : option.results()) {
    const std::size_t sign = text.find('=');
    if (sign == std::string::npos) expected(option, option.get_type_name(), text);
    if (!values.emplace(text.substr(0, sign), text.substr(sign + 1)).second) {
      throw UsageError(option.get_name() + ": " + text.substr(0, sign) + " is given twice");
    }
  }
  return values;
}

void read_colour(const CLI::Option& option, std::vector<float>& colour) {
  for (const std::string& text : option.results()) {
    colour = numbers_in<float>(text).value_or(std::vector<float>{});
    const bool finite =
        std::all_of(colour.begin(), colour.end(), [](float x) { return std::isfinite(x); });
    if (!finite || (colour.size() != 1 && colour.size() != 3)) {
      expected(option, "one number or three", text);
    }
  }
}

}  // namespace

std::optional<Command> parse_command_line(int argc, const char* const* argv) {
  Command command;
  CLI::App app("Runs a network from an ONNX file, as fused OpenCL kernels.", "clops-onnx");
  const auto option = [&](const char* name, const char* value, const char* help) {
    return app.add_option(name)->type_name(value)->description(help);
  };
  const auto path = [&](const char* name, const char* value, const char* help,
                        std::optional<std::string>& to) {
    return option(name, value, help)->each([&to](const std::string& text) { to = text; });
  };
  app.add_option("MODEL", command.model, "An ONNX file")->required();
  auto* inputs = option("--input", "NAME=FILE.npy", "Once for each input")->take_all();
  path("--output-dir", "DIR", "Write the outputs there: 0.npy, 1.npy, ...", command.output_dir);
  app.add_flag("--half", command.half, "Run an f32 model in f16");
  app.add_option("--device", command.device, "Default: a GPU if there is one")
      ->type_name("cpu|gpu|NAME");
  auto* extents =
      option("--extent", "SYMBOL=N", "A symbolic extent of an input that has no file")->take_all();

  app.option_defaults()->group("Classifying a photo");
  auto* image = path("--image", "PHOTO", "PNG or JPEG. Print its top five classes", command.image);
  path("--labels", "FILE", "A line for each class", command.labels)->needs(image);
  auto* crop = option("--crop", "SHARE", "How much of the shorter side to keep. Default: 0.875");
  auto* mode = option("--mode", "bilinear|bicubic", "How to resize. Default: bilinear");
  auto* mean = option("--mean", "R,G,B", "Of pixels from 0 to 1. Default: 0.485,0.456,0.406");
  auto* deviation = option("--deviation", "R,G,B", "Default: 0.229,0.224,0.225");
  for (CLI::Option* each : {crop, mode, mean, deviation}) each->needs(image);

  app.option_defaults()->group("Timing (an input that has no file is random)");
  app.add_flag("--bench", command.bench, "Print the times to get ready and to run, and the memory");
  app.add_flag("--profile", command.profile, "Print each kernel's time");
  path("--trace", "FILE.json", "Write each kernel's time as a Chrome trace", command.trace);
  app.footer(
      "Examples: clops-onnx resnet50.onnx --image cat.jpg --labels labels.txt\n"
      "          clops-onnx resnet50.onnx --half --bench --extent batch=32");

  if (!parse(app, argc, argv)) return std::nullopt;

  command.inputs = named_values(*inputs);
  for (const auto& [symbol, text] : named_values(*extents)) {
    const clops::s64 extent = command.extents[symbol] = number_in<clops::s64>(text).value_or(0);
    if (extent < 1) expected(*extents, "a whole number above 0", text);
  }
  Preparation& preparation = command.preparation;
  for (const std::string& text : crop->results()) {
    preparation.crop = number_in<double>(text).value_or(0);
    if (!(preparation.crop >= 0.1 && preparation.crop <= 1)) expected(*crop, "0.1 to 1", text);
  }
  for (const std::string& text : mode->results()) {
    preparation.bicubic = text == "bicubic";
    if (!preparation.bicubic && text != "bilinear") expected(*mode, mode->get_type_name(), text);
  }
  read_colour(*mean, preparation.mean);
  read_colour(*deviation, preparation.deviation);
  return command;
}

}  // namespace example
