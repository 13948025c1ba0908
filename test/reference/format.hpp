// Number formats, and what each stores for a real value.
#pragma once

#include <string_view>

#include "array.hpp"

namespace reference {

struct Format {
  std::string_view name;
  Value lowest = 0, highest = 0;
  int digits = 0;        ///< of a float's significand; 0 for an integer
  int min_exponent = 0;  ///< of a float's smallest step
  Value scale = 1, zero_point = 0;

  [[nodiscard]] bool is_float() const { return digits > 0; }
  [[nodiscard]] Value real(Value stored) const {
    return is_float() ? stored : scale * (stored - zero_point);
  }
};

enum class Rounding { HalfEven, HalfUp, Truncate };

inline Value whole(Value x, Rounding rounding) {
  if (rounding == Rounding::HalfEven) return std::rint(x);
  return rounding == Rounding::HalfUp ? std::floor(x + 0.5L) : std::trunc(x);
}

/// The element that stands for `real`. Floats round to even and overflow; integers saturate.
inline Value stored(Value real, const Format& format, Rounding rounding = Rounding::HalfEven) {
  if (!format.is_float()) {
    if (std::isnan(real)) return format.zero_point;
    return std::clamp(whole(real / format.scale, rounding) + format.zero_point, format.lowest,
                      format.highest);
  }
  if (!std::isfinite(real) || real == 0) return real;
  const int step = std::max(std::ilogb(real) + 1 - format.digits, format.min_exponent);
  const Value rounded = std::ldexp(std::rint(std::ldexp(real, -step)), step);
  return std::abs(rounded) > format.highest ? std::copysign(infinity, real) : rounded;
}

/// The nearest real value that the format can hold.
inline Value held(Value real, const Format& format, Rounding rounding = Rounding::HalfEven) {
  return format.real(stored(real, format, rounding));
}

/// How real results become integers.
struct Accuracy {
  Rounding rounding = Rounding::HalfEven;
  Value slack = 0;  ///< the error, in steps, that they may have before they are rounded
};

/// The integer is less than one step from the real result.
inline constexpr Accuracy within_a_step{.slack = 0.49L};

/// The elements that may stand for each range of real values.
inline Ranges stored(const Ranges& reals, const Format& format, const Accuracy& accuracy) {
  const Value slack = format.is_float() ? 0 : accuracy.slack * format.scale;
  return map(reals, [&](const Range& real) {
    if (real.empty()) return real;
    return Range{stored(real.low - slack, format, accuracy.rounding),
                 stored(real.high + slack, format, accuracy.rounding)};
  });
}

/// What a step of integer type, whose results are exact, hands to the next step.
inline Array settled(const Ranges& reals, const Format& format) {
  return map(reals, [&](const Range& real) { return stored(real.low, format, Rounding::HalfUp); });
}

}  // namespace reference
