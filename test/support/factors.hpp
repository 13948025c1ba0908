// The operands of matrix products and convolutions, and what their results may be.
#pragma once

#include "../reference/product.hpp"
#include "refusal.hpp"

namespace clops::test {

using reference::Sums;

/// Of floats. Sums of `Whole` ones are exact in any order, so one wrong term shows in a long sum.
enum class Numbers { Real, Whole };

/// What a tensor brings to a sum of products.
struct Terms {
  Array steps;                ///< its elements, less any zero point
  std::vector<Value> scales;  ///< none, one, or one for each channel of the result
  bool exact = true;          ///< whether sums of them are
  bool floats = false;
};

template <class T, class L, class Q>
struct Factor : Terms {
  Tensor<T, L, Q> tensor;
};

/// Any integers, or floats that are too small for their sums to overflow f16.
Array factor_elements(Random& random, const Format& format, const Indices& shape, Numbers numbers);

/// A random operand. A `PerChannel` kind gives only its axis.
template <class T, class L, class Q>
Factor<T, L, Q> factor(Rig& rig, Kind<T, L, Q> kind, const Indices& shape,
                       Numbers numbers = Numbers::Real) {
  const Format format = kind.format();
  const Array elements = factor_elements(rig.random, format, shape, numbers);
  Terms terms{reference::map(elements, [&](Value q) { return q - format.zero_point; }),
              {},
              !Floating<T> || numbers == Numbers::Whole,
              Floating<T>};
  if constexpr (std::is_same_v<Q, PerChannel>) {
    const Shape stored =
        std::is_same_v<L, NCHW> ? Shape{shape[0], shape[3], shape[1], shape[2]} : Shape(shape);
    std::vector<float>& scales = kind.quantization.scales;
    scales.resize(static_cast<std::size_t>(stored[kind.quantization.axis]));
    for (float& scale : scales) scale = static_cast<float>(rig.random.real(0.002, 0.02));
    terms.scales.assign(scales.begin(), scales.end());
  } else if constexpr (Quantized<Q>) {
    terms.scales = {format.scale};
  }
  return {std::move(terms), rig.given(kind, elements).tensor};
}

/// A bias. If it is s32, it is of the size of a sum of bytes.
template <class T>
Factor<T, Plain, Unquantized> bias_of(Rig& rig, s64 count, Numbers numbers = Numbers::Real) {
  if constexpr (Floating<T>) {
    return factor(rig, Kind<T>{}, {count}, numbers);
  } else {
    const Array elements = rig.random.elements(format_of<s16>(), {count});
    return {{elements, {}}, rig.given(Kind<T>{}, elements).tensor};
  }
}

/// The real results of `sums` of the steps of `a` and `b`, with a bias along the last axis.
Ranges results(const Sums& sums, const Terms& a, const Terms& b, const Terms* bias = nullptr);

/// `relu(x + residual)` in f32. `x` may or may not have been rounded to its format.
Ranges rectified(const Ranges& x, const Format& format, const Array& residual);

/// `Rig::expect`, with an output of the expression's own type.
template <class T, class L>
s64 expect_result(const Rig& rig, const Expr<T, L>& x, const Ranges& reals) {
  return rig.expect(Kind<T, L>{}, x, reals);
}

/// Fails the test unless `x` is refused with a message that has each of these parts.
template <Expression E>
void expect_refusal(const Rig& rig, const E& x, std::initializer_list<const char*> parts) {
  for (const char* part : parts) refused(rig, x, part);
}

/// A multiple of `unit`, up to `most`. Small ones are as likely as large ones.
s64 random_extent(Random& random, s64 most, s64 unit = 1);

}  // namespace clops::test
