#include "random.hpp"

#include <array>
#include <bit>

namespace clops::test {

using reference::Value;

double Random::real(double low, double high) {
  return low + (high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
}

// Sums overflow only if many neighbours are extreme, so two bands of the array hold little else.
Value Random::integer(const reference::Format& format, std::size_t band) {
  if (band == 3 && !one_in(32)) return format.highest;
  if (band == 5 || one_in(16)) return one_in(2) ? format.lowest : format.highest;
  if (one_in(8))
    return std::clamp(static_cast<Value>(engine_() % 9) - 3, format.lowest, format.highest);
  const auto mask = static_cast<std::uint64_t>(format.highest);
  const auto bits = static_cast<unsigned>(std::popcount(mask));
  // Shifting gives every magnitude a chance.
  const std::uint64_t shift = one_in(4) ? engine_() % 64 * bits / 64 : 0;
  const std::uint64_t size = (engine_() & mask) >> shift;
  return format.lowest < 0 && one_in(2) ? -1 - static_cast<Value>(size) : static_cast<Value>(size);
}

Value Random::special(const reference::Format& format) {
  if (one_in(8)) {
    const std::array<Value, 8> extremes{0,
                                        1,
                                        -1,
                                        format.lowest,
                                        format.highest,
                                        reference::infinity,
                                        -reference::infinity,
                                        reference::not_a_number};
    return extremes.at(engine_() % extremes.size());
  }
  if (one_in(4)) return std::floor(real(-600, 600)) / 2;
  const int exponent = static_cast<int>(one_in(2) ? engine_() % 8 : engine_() % 70) - 3;
  return std::ldexp(real(-1, 1), exponent);
}

reference::Array Random::elements(const reference::Format& format, const reference::Indices& shape,
                                  Data data) {
  reference::Array array = reference::constant(shape, 0);
  const std::size_t count = array.values.size();
  // The bands of two operands must not always coincide.
  const std::size_t first_band = engine_() % 8;
  for (std::size_t i = 0; i < count; ++i) {
    array.values[i] =
        format.is_float()
            ? reference::stored(data == Data::Special ? special(format) : real(-1000, 1000), format)
            : integer(format, count < 64 ? 0 : (first_band + 8 * i / count) % 8);
  }
  return array;
}

}  // namespace clops::test
