// The 16-bit float, as the host stores it.
#pragma once

#include <bit>
#include <cstdint>

namespace clops {

/// IEEE binary16. It converts to float implicitly, and from float, ties to even, explicitly.
struct f16 {
  std::uint16_t bits = 0;

  constexpr f16() = default;

  constexpr explicit f16(float value) {
    const auto all = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t size = all & 0x7fffffffU;
    std::uint32_t result = 0;
    if (size > 0x7f800000U) {
      result = 0x7e00U;  // NaN
    } else if (size >= 0x47800000U) {
      result = 0x7c00U;  // infinity
    } else if (size < 0x38800000U) {
      // Next to one half, a float's last place is a subnormal's, so the addition rounds.
      result = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) - 0x3f000000U;
    } else {
      result = (size - 0x38000000U + 0xfffU + (size >> 13U & 1U)) >> 13U;
    }
    bits = static_cast<std::uint16_t>(result | (all >> 16U & 0x8000U));
  }

  constexpr operator float() const {
    const std::uint32_t size = bits & 0x7fffU;
    float result = 0;
    if (size >= 0x7c00U) {
      result = std::bit_cast<float>(size << 13U | 0x7f800000U);
    } else if (size < 0x400U) {
      result = static_cast<float>(size) * 0x1p-24F;
    } else {
      result = std::bit_cast<float>((size << 13U) + 0x38000000U);
    }
    return (bits & 0x8000U) != 0 ? -result : result;
  }
};

}  // namespace clops
