// Activations and other elementwise functions, each straight from its definition.
#pragma once

#include <numbers>

#include "array.hpp"

namespace reference {

/// An f32 result with a relative error of some roundings. One below `tiny` may be flushed to zero.
inline Range within(Value exact, Value roundings, Value tiny = 0x1p-126L) {
  if (exact != 0 && std::abs(exact) < tiny) return around(exact, tiny);
  return around(exact, roundings * roundoff * std::abs(exact));
}

/// A product in which 0 outweighs an infinity, as it does in the limit of each activation.
inline Value gated(Value x, Value gate) { return gate == 0 && std::isinf(x) ? 0 : x * gate; }

inline Value clip(Value x, Value low, Value high) {
  if (std::isnan(x) || std::isnan(low) || std::isnan(high)) return not_a_number;
  return std::min(std::max(x, low), high);
}

inline Value relu(Value x) { return clip(x, 0, infinity); }
inline Value leaky_relu(Value x, Value slope) { return x < 0 ? gated(x, slope) : x; }
inline Value elu(Value x, Value alpha) { return x < 0 ? alpha * std::expm1(x) : x; }
inline Value logistic(Value x) { return 1 / (1 + std::exp(-x)); }
inline Value softplus(Value x) { return x > 1000 ? x : std::log1p(std::exp(x)); }
inline Value swish(Value x) { return gated(x, logistic(x)); }
inline Value hard_sigmoid(Value x) { return clip((x + 3) / 6, 0, 1); }
inline Value hard_swish(Value x) { return gated(x, hard_sigmoid(x)); }
inline Value gelu(Value x) { return gated(x, std::erfc(-x / std::numbers::sqrt2_v<Value>) / 2); }

inline Value phase(Value x, Value y) {
  const Value angle = std::atan2(y == 0 ? 0 : y, x == 0 ? 0 : x);
  return y < 0 ? angle + 2 * std::numbers::pi_v<Value> : angle;
}

/// `function` of each three elements of arrays that have one shape.
template <class Function>
auto zip(const Array& a, const Array& b, const Array& c, Function function) {
  return tabulate(a.shape, [&](const Indices& i) {
    return function(broadcast_at(a, i), broadcast_at(b, i), broadcast_at(c, i));
  });
}

}  // namespace reference
