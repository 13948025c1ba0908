// Seeded data that is the same with every standard library.
#pragma once

#include <cstdint>
#include <random>

#include "../reference/format.hpp"

namespace clops::test {

/// Integers always include their type's extremes. Floats do only if they are `Special`.
enum class Data {
  Finite,   ///< floats of either sign, up to 1000
  Special,  ///< floats of many magnitudes, the largest, infinities and NaN
};

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// From `low` up to `high`.
  double real(double low, double high);

  /// Elements as the format stores them.
  reference::Array elements(const reference::Format& format, const reference::Indices& shape,
                            Data data = Data::Finite);

 private:
  reference::Value integer(const reference::Format& format, std::size_t band);
  reference::Value special(const reference::Format& format);
  bool one_in(std::uint64_t n) { return engine_() % n == 0; }

  std::mt19937_64 engine_;
};

}  // namespace clops::test
