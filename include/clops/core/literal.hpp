// String literals as template arguments.
#pragma once

#include <cstddef>
#include <string_view>

namespace clops::detail {

template <std::size_t N>
struct Literal {
  constexpr Literal(const char (&literal)[N]) {
    for (std::size_t i = 0; i < N; ++i) characters[i] = literal[i];
  }

  [[nodiscard]] constexpr std::string_view view() const { return {characters, N - 1}; }

  char characters[N]{};
};

}  // namespace clops::detail
