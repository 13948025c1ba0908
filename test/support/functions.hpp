// Checks of elementwise functions over all of an element type.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "../reference/functions.hpp"
#include "rig.hpp"

namespace clops::test {

/// A function of one operand, with its reference and its relative error in roundings.
template <class T>
struct Function {
  std::string_view name;
  Expr<T> (*apply)(const Expr<T>&);
  Value (*exact)(Value);
  Value roundings = 0;
  Value tiny = 0x1p-126L;  ///< the results that may be flushed to zero
};

/// Floats of every normal magnitude, special ones, and many from where exp neither vanishes nor
/// overflows.
inline Array real_line(Random& random, const Format& format) {
  Array line = random.elements(format, {simulated() ? 301 : 30011}, Data::Special);
  for (std::size_t i = 0; i + 4 < line.values.size(); i += 4) {
    const int exponent = static_cast<int>(random.real(-125, 127));
    const Value any = std::ldexp(random.real(1, 2), exponent) * (i % 8 == 0 ? 1 : -1);
    line.values[i] = reference::stored(any, format);
    line.values[i + 1] = reference::stored(random.real(-110, 110), format);
    line.values[i + 2] = reference::stored(random.real(-15, 15), format);
  }
  const std::array ends{reference::infinity, -reference::infinity, reference::not_a_number,
                        format.lowest,       format.highest,       Value{0}};
  std::copy(ends.begin(), ends.end(), line.values.begin());
  return line;
}

/// A quick run takes every `period`th function, in the two device classes by turns.
template <class T>
void check_functions(const std::vector<Function<T>>& functions, std::size_t period = 1) {
  const Kind<T> kind;
  for (std::size_t i = 0; i < functions.size(); i += full_run() ? 1 : period) {
    const Function<T>& function = functions[i];
    CAPTURE(function.name, kind.format().name);
    for (Rig& rig :
         rigs((i / period + sizeof(T) / 2) % 2 == 0 ? On::Cpu : On::Gpu, Placement::Dense)) {
      const auto x = Floating<T> ? rig.given(kind, real_line(rig.random, kind.format()))
                                 : rig.input(kind, {simulated() ? 301 : 4099});
      rig.expect(kind, function.apply(x.tensor), reference::map(x.values, [&](Value value) {
                   return reference::within(function.exact(value), function.roundings,
                                            function.tiny);
                 }));
    }
  }
}

/// Calls `check(Kind<T>{}, classes)` for each T. A quick run takes only the first `quick` of them.
template <class... T, class Check>
void for_types(int quick, Check check) {
  int i = 0;
  ((i < quick || full_run() ? check(Kind<T>{}, i % 2 == 0 ? On::Cpu : On::Gpu) : void(), ++i), ...);
}

}  // namespace clops::test
