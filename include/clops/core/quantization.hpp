// Quantization schemes. The scheme is part of a tensor's type; its values travel with the tensor.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "error.hpp"
#include "shape.hpp"
#include "types.hpp"

namespace clops {

struct Unquantized {
  friend bool operator==(const Unquantized&, const Unquantized&) = default;
};

/// `real = scale * (q - zero_point)`, for u8 and s8.
struct Asymmetric {
  float scale = 0;
  int zero_point = 0;
  friend bool operator==(const Asymmetric&, const Asymmetric&) = default;
};

/// `real = scale * q`, for s8 and s16.
struct Symmetric {
  float scale = 0;
  static constexpr int zero_point = 0;
  friend bool operator==(const Symmetric&, const Symmetric&) = default;
};

/// `real = scales[i] * q` at index i of `axis`, for s8 weights.
struct PerChannel {
  std::vector<float> scales;
  int axis = 0;
  static constexpr int zero_point = 0;
  friend bool operator==(const PerChannel&, const PerChannel&) = default;
};

template <class Q>
concept Quantized = detail::one_of<Q, Asymmetric, Symmetric, PerChannel>;

template <class Q>
concept Quantization = Quantized<Q> || std::is_same_v<Q, Unquantized>;

namespace detail {

template <class T, class Q>
inline constexpr bool scheme_suits = std::is_same_v<Q, Unquantized> ||
                                     (std::is_same_v<Q, Asymmetric> && one_of<T, u8, s8>) ||
                                     (std::is_same_v<Q, Symmetric> && one_of<T, s8, s16>) ||
                                     (std::is_same_v<Q, PerChannel> && std::is_same_v<T, s8>);

inline std::string scale_fault(float scale) {
  // Within these bounds a scale's reciprocal, and its product with any q, are normal floats.
  if (scale >= 1e-30F && scale <= 1e30F) return {};
  return text("the scale is % but it must be positive, from 1e-30 to 1e30", {scale});
}

/// Why these values cannot describe a tensor of T with this shape, or nothing.
template <class T, class Q>
std::string quantization_fault(const Q& values, const Shape& shape) {
  if constexpr (std::is_same_v<Q, PerChannel>) {
    if (values.axis < -shape.rank() || values.axis >= shape.rank() ||
        shape[values.axis] != std::ssize(values.scales)) {
      return text("% scales do not fit axis % of %", {values.scales.size(), values.axis, shape});
    }
    for (const float scale : values.scales) {
      if (std::string fault = scale_fault(scale); !fault.empty()) return fault;
    }
  } else if constexpr (Quantized<Q>) {
    if (values.zero_point < std::numeric_limits<T>::min() ||
        values.zero_point > std::numeric_limits<T>::max()) {
      return text("the zero point % does not fit %", {values.zero_point, facts(dtype<T>).name});
    }
    return scale_fault(values.scale);
  }
  return {};
}

}  // namespace detail
}  // namespace clops
