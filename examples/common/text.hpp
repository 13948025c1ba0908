// Strict parsing of numbers and lists, whatever the locale.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>
#include <vector>

namespace example {

/// The number that `text` is, with nothing but spaces around it, if T can hold it.
template <class T>
std::optional<T> number_in(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// The numbers between the commas of `text`, if every piece is one.
template <class T>
std::optional<std::vector<T>> numbers_in(std::string_view text) {
  std::vector<T> numbers;
  while (true) {
    const std::size_t comma = text.find(',');
    const std::optional<T> number = number_in<T>(text.substr(0, comma));
    if (!number) return std::nullopt;
    numbers.push_back(*number);
    if (comma == std::string_view::npos) return numbers;
    text.remove_prefix(comma + 1);
  }
}

}  // namespace example
