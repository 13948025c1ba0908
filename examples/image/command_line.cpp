// The command line. Each step is a subcommand, which is read as soon as its options end.
#include <CLI/CLI.hpp>
#include <cmath>
#include <functional>
#include <iostream>

#include "command.hpp"
#include "text.hpp"

namespace image {
namespace {

using clops::s64;

/// The options that were given to one step.
class Given {
 public:
  explicit Given(const CLI::App& step) : step_(step) {}

  [[nodiscard]] bool has(const std::string& name) const { return step_.count(name) > 0; }

  [[nodiscard]] std::string text(const std::string& name, const std::string& otherwise = "") const {
    return has(name) ? step_.get_option(name)->results().back() : otherwise;
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw UsageError(step_.get_name() + ": " + reason);
  }

  [[noreturn]] void expected(const std::string& name, const std::string& what) const {
    refuse(name + " takes " + what + ", not \"" + text(name) + "\"");
  }

  template <class T>
  [[nodiscard]] T number(const std::string& name, T otherwise = {}) const {
    if (!has(name)) return otherwise;
    const std::optional<T> value = number_in<T>(text(name));
    if (!value) expected(name, std::is_integral_v<T> ? "a whole number under 2^31" : "a number");
    return *value;
  }

  /// The sides of `--size WxH`. One that is left out is absent.
  [[nodiscard]] std::pair<std::optional<s64>, std::optional<s64>> sides() const {
    const std::string size = text("--size");
    const std::size_t cross = size.find_first_of("xX");
    if (cross == std::string::npos || size.size() == 1) bad_size();
    const auto side = [&](const std::string& digits) -> std::optional<s64> {
      if (digits.empty()) return std::nullopt;
      const int pixels = number_in<int>(digits).value_or(0);
      if (pixels < 1) bad_size();
      return pixels;
    };
    return {side(size.substr(0, cross)), side(size.substr(cross + 1))};
  }

  [[nodiscard]] clops::Size size() const {
    const auto [width, height] = sides();
    if (!width || !height) bad_size();
    return {*width, *height};
  }

  [[nodiscard]] Mode mode() const {
    if (text("--mode") == "nearest") return clops::Nearest{};
    return clops::Bilinear{};
  }

  [[nodiscard]] Border border(const std::string& usual) const {
    const std::string name = text("--border", usual);
    if (name == "constant") return clops::Constant{number<double>("--value")};
    if (has("--value")) refuse("--value needs --border constant");
    if (name == "reflect") return clops::Reflect{};
    return clops::Replicate{};
  }

 private:
  [[noreturn]] void bad_size() const { expected("--size", "WxH, each from 1 to 2^31 - 1"); }

  const CLI::App& step_;
};

Step read_resize(const Given& given) {
  const auto [width, height] = given.sides();
  return Resize{width, height, given.mode(), given.has("--align-corners")};
}

Step read_warp(const Given& given) {
  Warp warp{.matrix{}, .size{}, .mode = given.mode(), .border = given.border("constant")};
  if (given.has("--size")) warp.size = given.size();
  const auto numbers = numbers_in<double>(given.text("--matrix"));
  if (!numbers || (numbers->size() != 6 && numbers->size() != 9)) {
    given.expected("--matrix", "6 or 9 numbers with commas between");
  }
  if (numbers->size() == 9) warp.matrix = clops::Perspective{};
  std::visit([&](auto& matrix) { std::copy_n(numbers->begin(), matrix.size(), matrix.begin()); },
             warp.matrix);
  return warp;
}

Step read_gaussian(const Given& given) {
  return Gaussian{given.number<int>("--size"), given.number<double>("--sigma"),
                  given.border("replicate")};
}

template <class W>
std::optional<clops::Weights<W>> weights_as(const Given& given) {
  const auto [width, height] = given.size();
  const auto values = numbers_in<W>(given.text("--weights"));
  const auto divisor = number_in<W>(given.text("--divisor", "1"));
  const auto finite = [](W weight) { return std::isfinite(weight); };
  if (!values || !divisor || !std::all_of(values->begin(), values->end(), finite)) return {};
  return {{static_cast<int>(width), static_cast<int>(height), *values, *divisor}};
}

Step read_filter(const Given& given) {
  const Border border = given.border("replicate");
  if (const auto whole = weights_as<int>(given)) return Filter{*whole, border};
  if (const auto real = weights_as<float>(given)) return Filter{*real, border};
  given.refuse("--weights takes finite numbers with commas between, and --divisor a number");
}

Step read_arithmetic(const Given& given, Arithmetic::Operation operation) {
  if (given.has("--with") == given.has("--value")) given.refuse("give either --with or --value");
  if (given.has("--with")) return Arithmetic{operation, given.text("--with")};
  if (const auto whole = number_in<s64>(given.text("--value"))) {
    return Arithmetic{operation, *whole};
  }
  return Arithmetic{operation, given.number<float>("--value")};
}

Step read_cast(const Given& given) {
  for (const TypeFacts& type : types) {
    if (given.text("--type") == type.name) return Cast{type.type};
  }
  given.expected("--type", "u8, u16, s16 or f32");
}

CLI::Option* option(CLI::App* step, const char* name, const char* value, const std::string& help) {
  return step->add_option(name)->type_name(value)->description(help);
}

void add_mode(CLI::App* step) {
  option(step, "--mode", "MODE", "Default: bilinear")
      ->check(CLI::IsMember({"nearest", "bilinear"}));
}

void add_border(CLI::App* step, const std::string& usual) {
  option(step, "--border", "BORDER", "Default: " + usual)
      ->check(CLI::IsMember({"replicate", "reflect", "constant"}));
  option(step, "--value", "V", "The constant border's value. Default: 0");
}

void add_steps(CLI::App& app, std::vector<Step>& steps) {
  const auto add = [&](const char* name, const char* help, std::function<Step(const Given&)> read) {
    CLI::App* step = app.add_subcommand(name, help)->group("Steps")->immediate_callback();
    return step->callback(
        [&steps, step, read = std::move(read)] { steps.push_back(read(Given(*step))); });
  };

  CLI::App* resize = add("resize", "Change the size", read_resize);
  option(resize, "--size", "WxH", "Wx or xH keeps the proportions")->required();
  add_mode(resize);
  resize->add_flag("--align-corners")
      ->description("Line up the centres of the corner pixels")
      ->disable_flag_override();

  CLI::App* warp = add("warp", "Affine or perspective warp", read_warp);
  option(warp, "--matrix", "a,b,c,d,e,f[,g,h,i]", "Row by row, output to input")->required();
  option(warp, "--size", "WxH", "Default: the input's");
  add_mode(warp);
  add_border(warp, "constant");

  CLI::App* gaussian = add("gaussian", "Gaussian blur", read_gaussian);
  option(gaussian, "--size", "K", "The odd side of the window")->required();
  option(gaussian, "--sigma", "S", "Default: follows from the size");
  add_border(gaussian, "replicate");

  CLI::App* filter = add("filter", "Correlate with any weights", read_filter);
  option(filter, "--size", "WxH", "The odd sides of the window")->required();
  option(filter, "--weights", "a,b,...", "Row by row")->required();
  option(filter, "--divisor", "D", "Default: 1");
  add_border(filter, "replicate");

  const auto arithmetic = [&](const char* name, const char* help, Arithmetic::Operation operation) {
    CLI::App* step =
        add(name, help, [=](const Given& given) { return read_arithmetic(given, operation); });
    option(step, "--with", "FILE", "An image; sides and channels of 1 broadcast");
    option(step, "--value", "V", "A number; one with a point or an exponent gives f32");
  };
  using enum Arithmetic::Operation;
  arithmetic("add", "Add an image or a number", Add);
  arithmetic("sub", "Subtract an image or a number", Sub);
  arithmetic("mul", "Multiply by an image or a number", Mul);
  arithmetic("div", "Divide by an image or a number", Div);
  arithmetic("max", "The larger of the two", Max);
  arithmetic("min", "The smaller of the two", Min);
  arithmetic("squared-diff", "The square of the difference", SquaredDiff);
  arithmetic("pow", "Raise to a power", Pow);

  CLI::App* cast = add("cast", "Change the element type, rounding and saturating", read_cast);
  option(cast, "--type", "TYPE", "u8, u16, s16 or f32")->required();
}

}  // namespace

std::optional<Command> parse_command_line(int argc, const char* const* argv) {
  Command command;
  CLI::App app("Runs steps on an image, in the order given, as fused OpenCL kernels.",
               "clops-image");
  app.fallthrough();  // so that --device may follow the steps
  app.get_formatter()->label("SUBCOMMAND", "STEP [OPTIONS]...");
  app.add_option("IN", command.input, "PNG, JPEG, or .npy (HW or HWC; u8, u16, s16, f32)")
      ->required();
  app.add_option("OUT", command.output, "Ends in .png, .jpg, .jpeg or .npy")->required();
  app.add_option("--device", command.device, "Default: a GPU if there is one")
      ->type_name("cpu|gpu|NAME");
  app.add_flag("--time", command.time, "Print the device, and the compile and kernel times");
  add_steps(app, command.steps);
  app.footer(
      "A step's options: clops-image STEP --help\n"
      "Example: clops-image in.jpg out.png gaussian --size 5 resize --size 640x360");

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    // In `clops-image STEP --help`, the step's name stands where IN would.
    const auto named =
        app.get_subcommands([&](const CLI::App* step) { return step->get_name() == argv[1]; });
    std::cout << (named.empty() ? app.help() : named[0]->help("clops-image IN OUT"));
    return std::nullopt;
  } catch (const CLI::ExtrasError&) {
    std::string steps;
    for (const CLI::App* step : app.get_subcommands({})) steps += " " + step->get_name();
    throw UsageError(
        "\"" + app.remaining(true).at(0) +
        "\" was not expected; after IN and OUT come steps with their options:" + steps);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  const std::optional<Format> format = format_of(command.output);
  if (!format) throw UsageError(command.output + ": OUT must end in .png, .jpg, .jpeg or .npy");
  command.format = *format;
  return command;
}

}  // namespace image
