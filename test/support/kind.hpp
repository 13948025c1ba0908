// The library's types and policies, in the terms of the references.
#pragma once

#include <clops/clops.hpp>
#include <cstring>
#include <limits>
#include <type_traits>

#include "../reference/arithmetic.hpp"
#include "../reference/filter.hpp"
#include "../reference/format.hpp"
#include "../reference/sample.hpp"

namespace clops::test {

using reference::Accuracy;
using reference::Array;
using reference::exactly;
using reference::Format;
using reference::Indices;
using reference::Operation;
using reference::Range;
using reference::Ranges;
using reference::Rounding;
using reference::Value;
using reference::within_a_step;

template <class T>
constexpr Format format_of() {
  constexpr std::string_view name = detail::facts(detail::dtype<T>).name;
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_same_v<T, f16>) {
    return {name, -65504, 65504, 11, -24};
  } else if constexpr (std::is_same_v<T, f32>) {
    return {name, Limits::lowest(), Limits::max(), 24, -149};
  } else {
    return {name, Limits::lowest(), Limits::max()};
  }
}

/// A tensor's type as a value, so that most of the checking is compiled once.
struct Storage {
  Format format;
  s64 bytes;
  bool interleaved, planar;
  void (*encode)(Value, u8*);
  Value (*decode)(const u8*);
};

template <class T>
void encode(Value value, u8* to) {
  const auto element = T(static_cast<std::conditional_t<Floating<T>, f32, T>>(value));
  std::memcpy(to, &element, sizeof element);
}

template <class T>
Value decode(const u8* from) {
  // A bool is read as its byte, so that anything but 0 and 1 shows.
  std::conditional_t<std::is_same_v<T, bool>, u8, T> element{};
  std::memcpy(static_cast<void*>(&element), from, sizeof element);
  return element;
}

/// The type of a tensor, with its scale and zero point.
template <class T, class L = Plain, class Q = Unquantized>
struct Kind {
  Q quantization{};

  [[nodiscard]] Format format() const {
    Format format = format_of<T>();
    if constexpr (std::is_same_v<Q, Asymmetric> || std::is_same_v<Q, Symmetric>) {
      format.scale = quantization.scale;
      format.zero_point = quantization.zero_point;
    }
    return format;
  }

  [[nodiscard]] Storage storage() const {
    return {format(),  sizeof(T), std::is_same_v<L, NHWC>, std::is_same_v<L, NCHW>,
            encode<T>, decode<T>};
  }
};

inline constexpr Kind<u8, NHWC> pixels;
inline constexpr Kind<u8, NCHW> planes;

template <class Wanted, class... Policies>
inline constexpr bool has = (std::is_same_v<Wanted, Policies> || ...);

/// The border of an input of the given format.
template <Border B>
reference::Border border_of(const B& border, const Format& format) {
  using Mode = reference::Border::Mode;
  if constexpr (std::is_same_v<B, Constant>) {
    return {Mode::Constant, reference::held(border.value, format)};
  } else {
    return {has<B, Reflect>     ? Mode::Reflect
            : has<B, Undefined> ? Mode::Undefined
                                : Mode::Replicate};
  }
}

template <Sampling Mode>
inline constexpr auto sampling_of =
    has<Mode, Nearest> ? reference::Sampling::Nearest : reference::Sampling::Bilinear;

/// The accuracy of a real result that is stored in integers.
template <class... Policies>
inline constexpr Accuracy accuracy_of{
    has<Truncate, Policies...> ? Rounding::Truncate : Rounding::HalfEven, within_a_step.slack};

}  // namespace clops::test
