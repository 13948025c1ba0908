// The text of a user's stage, fitted to a number of lanes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "../core/error.hpp"

namespace clops::detail {

/// `body`, with `lanes` for each N that ends the name of a type, as in `floatN` and `as_uintN`.
CLOPS_COLD inline std::string with_lanes(std::string_view body, int lanes) {
  std::string out;
  for (std::size_t i = 0; i < body.size(); ++i) {
    const char next = i + 1 < body.size() ? body[i + 1] : ' ';
    const bool continues = (next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z');
    bool follows_type = false;
    for (const std::string_view type : {"char", "short", "int", "long", "float"}) {
      follows_type = follows_type || body.substr(0, i).ends_with(type);
    }
    if (body[i] == 'N' && follows_type && !continues) {
      append_number(out, lanes);
    } else {
      out += body[i];
    }
  }
  return out;
}

}  // namespace clops::detail
