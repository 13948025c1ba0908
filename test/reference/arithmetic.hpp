// Arithmetic on two numbers.
#pragma once

#include "format.hpp"

namespace reference {

enum class Operation { Add, Sub, Mul, Div, FloorDiv, Max, Min, SquaredDifference, Pow };

/// The exact result in real numbers.
inline Value real_result(Operation operation, Value a, Value b) {
  const bool unordered = std::isnan(a) || std::isnan(b);
  switch (operation) {
    case Operation::Add: return a + b;
    case Operation::Sub: return a - b;
    case Operation::Mul: return a * b;
    case Operation::Div: return a / b;
    case Operation::FloorDiv: return std::floor(a / b);
    case Operation::Max: return unordered ? not_a_number : std::max(a, b);
    case Operation::Min: return unordered ? not_a_number : std::min(a, b);
    case Operation::SquaredDifference: return (a - b) * (a - b);
    case Operation::Pow: return std::pow(a, b);
  }
  return not_a_number;
}

/// The result in f32. Division and powers have the errors that OpenCL allows them, 2.5 and 16 ulp,
/// and a device may flush subnormal results to zero.
inline Range float_result(Operation operation, Value a, Value b) {
  const Value exact = real_result(operation, a, b);
  if (std::abs(exact) < 0x1p-126L) return around(exact, exact == 0 ? 0 : 0x1p-126L);
  Value roundings = 0;
  if (operation == Operation::SquaredDifference) roundings = 3;
  if (operation == Operation::Div) roundings = 5;
  if (operation == Operation::Pow) roundings = 32;
  return around(exact, roundings * roundoff * std::abs(exact));
}

__extension__ using Wide = __int128;

/// Brings a wide integer into a format, by saturating or by wrapping.
struct Narrow {
  Format format;
  bool wrap = false;

  Wide operator()(Wide x) const {
    const auto low = static_cast<Wide>(format.lowest);
    const auto high = static_cast<Wide>(format.highest);
    return wrap ? ((x - low) & (high - low)) + low : std::clamp(x, low, high);
  }
};

inline Wide integer_power(Wide base, Wide exponent, const Narrow& narrow) {
  if (base == 1 || exponent == 0) return 1;
  if (base == -1) return narrow(exponent % 2 == 0 ? 1 : -1);
  if (exponent < 0) return 0;
  if (!narrow.wrap) {
    const Value power = std::pow(static_cast<Value>(base), static_cast<Value>(exponent));
    return static_cast<Wide>(stored(power, narrow.format));
  }
  const Wide root = integer_power(base, exponent / 2, narrow);
  return narrow(narrow(root * root) * (exponent % 2 == 0 ? 1 : base));
}

inline Wide integer_result(Operation operation, Wide a, Wide b, const Narrow& narrow) {
  switch (operation) {
    case Operation::Add: return narrow(a + b);
    case Operation::Sub: return narrow(a - b);
    case Operation::Mul: return narrow(a * b);
    case Operation::Div: return b == 0 ? 0 : narrow(a / b);
    case Operation::FloorDiv: return b == 0 ? 0 : narrow((a - (a % b + b) % b) / b);
    case Operation::Max: return narrow(std::max(a, b));
    case Operation::Min: return narrow(std::min(a, b));
    case Operation::SquaredDifference:
      return narrow(narrow(a < b ? b - a : a - b) * narrow(a < b ? b - a : a - b));
    case Operation::Pow: return integer_power(a, b, narrow);
  }
  return 0;
}

/// The operation on two arrays that broadcast, where the result is of the given format.
inline Ranges arithmetic(Operation operation, const Array& a, const Array& b, const Format& format,
                         bool wrap = false) {
  const Narrow narrow{format, wrap};
  return zip(a, b, [&](Value x, Value y) {
    if (format.is_float()) return float_result(operation, x, y);
    return around(static_cast<Value>(
        integer_result(operation, static_cast<Wide>(x), static_cast<Wide>(y), narrow)));
  });
}

}  // namespace reference
