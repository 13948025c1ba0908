// Choices that a tuner may make in place of the built-in rules.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "../core/containers.hpp"

namespace clops::detail {

class Advice : public Counted {
 public:
  /// One of the ways to do a problem. All give right results; the built-in rule's comes first.
  [[nodiscard]] virtual std::size_t choose(const std::string& problem,
                                           std::span<const std::string> ways) const = 0;
};

}  // namespace clops::detail
