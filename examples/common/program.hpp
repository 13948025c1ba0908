// How an example program fails, and how it times its work.
#pragma once

#include <algorithm>
#include <chrono>
#include <iostream>
#include <new>
#include <stdexcept>
#include <string>

namespace example {

/// A fault in the command line.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Text from a file, made fit for one line of a terminal.
inline std::string printable(std::string text) {
  const auto control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
  std::replace_if(text.begin(), text.end(), control, '?');
  return text;
}

/// Calls `work`, and gives the exit status. A fault is printed as one line.
int status_of(const char* program, const auto& work) {
  const auto report = [&](const char* cause, int status) {
    std::cerr << program << ": " << printable(cause) << (status == 2 ? " (see --help)\n" : "\n");
    return status;
  };
  try {
    work();
    return 0;
  } catch (const UsageError& error) {
    return report(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return report("the host is out of memory", 1);
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
}

class Stopwatch {
 public:
  [[nodiscard]] double milliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace example
