// Reads the options of one step.
#pragma once

#include <clops/core/layout.hpp>
#include <clops/core/policies.hpp>
#include <limits>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "../common/program.hpp"
#include "../common/text.hpp"

namespace example {

using Border = std::variant<clops::Replicate, clops::Reflect, clops::Constant>;

/// The words that an option takes, with their meanings.
template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

/// "this|that", as the help shows them.
template <class T>
std::string words_of(const Choices<T>& choices) {
  std::string words;
  for (const auto& choice : choices) words += "|" + choice.first;
  return words.substr(1);
}

/// The options that were given to one step.
class Given {
 public:
  Given(std::string step, std::map<std::string, std::string> options)
      : step_(std::move(step)), options_(std::move(options)) {}

  [[nodiscard]] bool has(const std::string& name) const { return options_.contains(name); }

  [[nodiscard]] std::string text(const std::string& name, const std::string& otherwise = "") const {
    return has(name) ? options_.at(name) : otherwise;
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw UsageError(step_ + ": " + reason);
  }

  [[noreturn]] void expected(const std::string& name, const std::string& what) const {
    refuse(name + " takes " + what + ", not \"" + text(name) + "\"");
  }

  template <class T>
  [[nodiscard]] T number(const std::string& name, T otherwise = {}) const {
    if (!has(name)) return otherwise;
    if (const std::optional<T> value = number_in<T>(text(name))) return *value;
    using Limits = std::numeric_limits<T>;
    if (!Limits::is_integer) expected(name, "a number");
    expected(name, "a whole number from " + std::to_string(Limits::min()) + " to " +
                       std::to_string(Limits::max()));
  }

  template <class T>
  [[nodiscard]] std::vector<T> numbers(const std::string& name, const std::string& usual) const {
    if (const auto values = numbers_in<T>(text(name, usual))) return *values;
    expected(name,
             std::string(std::is_integral_v<T> ? "whole " : "") + "numbers with commas between");
  }

  template <class T>
  [[nodiscard]] T choice(const std::string& name, const Choices<T>& choices) const {
    for (const auto& [word, meaning] : choices) {
      if (word == text(name)) return meaning;
    }
    expected(name, words_of(choices));
  }

  /// The sides of `--size WxH`. One that is left out is absent.
  [[nodiscard]] std::pair<std::optional<clops::s64>, std::optional<clops::s64>> sides() const {
    const std::string size = text("--size");
    const std::size_t cross = size.find_first_of("xX");
    if (cross == std::string::npos || size.size() == 1) bad_size();
    const auto side = [&](const std::string& digits) -> std::optional<clops::s64> {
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

  /// `--size WxH`, or `--size K` for a square.
  [[nodiscard]] clops::Size window() const {
    if (text("--size").find_first_of("xX") != std::string::npos) return size();
    const int side = number_in<int>(text("--size")).value_or(0);
    if (side < 1) expected("--size", "K or WxH, each from 1 to 2^31 - 1");
    return {side, side};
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

  std::string step_;
  std::map<std::string, std::string> options_;
};

}  // namespace example
