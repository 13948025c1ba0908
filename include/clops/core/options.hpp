// Option sets: the compile-time macros that configure one stage's text.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include "types.hpp"

namespace clops {

/// One macro. A flag has the value "1" or "0".
struct Option {
  std::string_view name, value;
};

namespace detail {

/// Removes the first option from the text of a set, and returns it.
constexpr Option take_option(std::string_view& text) {
  // Not string_view::find, which g++ 12 cannot evaluate at compile time under -fsanitize=undefined.
  const auto position = [&](char c) {
    return static_cast<std::size_t>(std::find(text.begin(), text.end(), c) - text.begin());
  };
  const std::size_t equals = position('=');
  const std::size_t end = position(' ');
  const Option option{text.substr(0, equals), text.substr(equals + 1, end - equals - 1)};
  text.remove_prefix(end + 1);
  return option;
}

}  // namespace detail

/// A set of macros, built by chaining: `Options{}.set("T", "uchar").flag("WRAP")`.
template <std::size_t Capacity = 160>
class Options {
 public:
  [[nodiscard]] constexpr Options set(std::string_view name, std::string_view value) const {
    Options next = *this;
    for (const std::string_view part : {name, {"="}, value, {" "}}) next.put(part);
    return next;
  }

  /// Sets `name` to the numbers, with commas between them.
  template <std::size_t N>
  [[nodiscard]] constexpr Options set(std::string_view name, const std::array<int, N>& list) const {
    Options next = *this;
    next.put(name);
    for (std::size_t i = 0; i < N; ++i) {
      next.put(i == 0 ? "=" : ",");
      if (list[i] < 0) next.put("-");
      next.put_digits(std::max<s64>(list[i], -s64{list[i]}));
    }
    next.put(" ");
    return next;
  }

  [[nodiscard]] constexpr Options set(std::string_view name, int number) const {
    return set(name, std::array{number});
  }

  [[nodiscard]] constexpr Options flag(std::string_view name, bool on = true) const {
    return set(name, on ? "1" : "0");
  }

  /// Sets `name` to the OpenCL type that holds T.
  template <Element T>
  [[nodiscard]] constexpr Options type(std::string_view name) const {
    return set(name, detail::opencl_name<T>);
  }

  /// The value of `name`; empty if it is not set.
  [[nodiscard]] constexpr std::string_view value(std::string_view name) const {
    for (std::string_view rest = text(); !rest.empty();) {
      if (const Option option = detail::take_option(rest); option.name == name) return option.value;
    }
    return {};
  }

  /// Whether `name` is set, and is not a flag that is off.
  [[nodiscard]] constexpr bool contains(std::string_view name) const {
    return !value(name).empty() && value(name) != "0";
  }

  /// Every option as "NAME=VALUE", each followed by a space.
  [[nodiscard]] constexpr std::string_view text() const { return {text_.data(), size_}; }

 private:
  constexpr void put(std::string_view part) {
    for (const char c : part) text_.at(size_++) = c;
  }

  constexpr void put_digits(s64 number) {
    if (number >= 10) put_digits(number / 10);
    text_.at(size_++) = static_cast<char>('0' + number % 10);
  }

  std::array<char, Capacity> text_{};
  std::size_t size_ = 0;
};

}  // namespace clops
