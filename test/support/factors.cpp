#include "factors.hpp"

namespace clops::test {

using reference::roundoff;

Array factor_elements(Random& random, const Format& format, const Indices& shape, Numbers numbers) {
  if (!format.is_float()) return random.elements(format, shape);
  return reference::tabulate(shape, [&](const Indices&) -> Value {
    if (numbers == Numbers::Whole) return std::floor(random.real(-4, 5));
    return reference::stored(random.real(-2, 2), format);
  });
}

Ranges results(const Sums& sums, const Terms& a, const Terms& b, const Terms* bias) {
  std::size_t position = 0;
  return reference::map(sums, [&](reference::Sum sum) {
    const auto along = [i = position++](const std::vector<Value>& all) {
      return all[i % all.size()];
    };
    const Value offset = bias != nullptr ? along(bias->steps.values) : 0;
    if (a.scales.empty()) {
      if (bias != nullptr) sum.add(static_cast<double>(offset));
      const bool exact = a.exact && b.exact && (bias == nullptr || bias->exact);
      return exact ? reference::around(sum.value) : sum.in_floats();
    }
    // The accumulator is exact. It is rounded to f32, and so is each product by a scale.
    const bool real_bias = bias != nullptr && bias->floats;
    const Value scaled = (sum.value + (real_bias ? 0 : offset)) * a.scales[0] * along(b.scales);
    const Value total = scaled + (real_bias ? offset : 0);
    return reference::around(total, roundoff * (3 * std::abs(scaled) + std::abs(total)));
  });
}

Ranges rectified(const Ranges& x, const Format& format, const Array& residual) {
  return reference::zip(x, residual, [&](Range range, Value other) {
    range.include({reference::stored(range.low, format), reference::stored(range.high, format)});
    const auto finished = [&](Value value) {
      return std::max<Value>(reference::stored(value + other, format_of<f32>()), 0);
    };
    return Range{finished(range.low), finished(range.high)};
  });
}

s64 random_extent(Random& random, s64 most, s64 unit) {
  const s64 choices = most / unit;
  return unit * static_cast<s64>(std::pow(static_cast<double>(choices + 1), random.real(0, 1)));
}

}  // namespace clops::test
