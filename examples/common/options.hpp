// How an example program reads its command line.
#pragma once

#include <CLI/CLI.hpp>
#include <iostream>

#include "program.hpp"

namespace example {

/// False if the command line asks for help, which only a `speaker` prints.
inline bool parse(CLI::App& app, int argc, const char* const* argv, bool speaker = true) {
  try {
    app.parse(argc, argv);
    return true;
  } catch (const CLI::CallForHelp&) {
    if (speaker) std::cout << app.help();
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
}

}  // namespace example
