// The command line. Each step is a subcommand, which is read as soon as its options end.
#include <CLI/CLI.hpp>
#include <iostream>
#include <sstream>

#include "command.hpp"

namespace example {
namespace {

/// Whether `text` is one of the words between bars in `value`, if there are any.
bool allows(const std::string& value, const std::string& text) {
  std::istringstream words(value);
  for (std::string word; std::getline(words, word, '|');) {
    if (word == text) return true;
  }
  return value.find('|') == std::string::npos;
}

void add_step(CLI::App& app, const Recipe& recipe, Command& command) {
  CLI::App* step = app.add_subcommand(recipe.name, recipe.help);
  for (const auto& [name, value, help, need] : recipe.options) {
    CLI::Option* option = value.empty() ? step->add_flag(name)->disable_flag_override()
                                        : step->add_option(name)->type_name(value);
    option->description(help)->required(need == Option::Required);
  }
  step->group("Steps")->immediate_callback()->callback([&command, step, recipe] {
    if (!command.table.empty())
      throw UsageError(command.table + ": it gives a table, so it must be the last step");
    std::map<std::string, std::string> texts;
    for (const Option& option : recipe.options) {
      const CLI::results_t& results = step->get_option(option.name)->results();
      if (!results.empty()) texts[option.name] = results.back();
    }
    const Given given(recipe.name, texts);
    for (const Option& option : recipe.options) {
      if (given.has(option.name) && !allows(option.value, given.text(option.name))) {
        given.expected(option.name, option.value);
      }
    }
    command.steps.push_back(recipe.read(given));
    if (recipe.result == Recipe::Table) command.table = recipe.name;
  });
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
  for (const auto& family :
       {resize_steps(), movement_steps(), spatial_steps(), morphology_steps(), feature_steps(),
        statistic_steps(), colour_steps(), arithmetic_steps(), function_steps()}) {
    for (const Recipe& recipe : family) add_step(app, recipe, command);
  }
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
  command.format = output_format(command.output);
  if (!command.table.empty() && command.format != Format::Npy)
    throw UsageError(command.table + ": it gives a table, so OUT must end in .npy");
  return command;
}

}  // namespace example
