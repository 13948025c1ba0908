// Element types, and the type that two of them give together.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "half.hpp"

namespace clops {

using u8 = std::uint8_t;
using s8 = std::int8_t;
using u16 = std::uint16_t;
using s16 = std::int16_t;
using u32 = std::uint32_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
using f32 = float;

namespace detail {

template <class T, class... Candidates>
inline constexpr bool one_of = (std::is_same_v<T, Candidates> || ...);

/// The element types, in the order in which promotion tries them.
using Elements = std::tuple<bool, u8, s8, u16, s16, u32, s32, s64, f16, f32>;
enum class DType : u8 { Bool, U8, S8, U16, S16, U32, S32, S64, F16, F32 };

struct TypeFacts {
  std::string_view name;
  std::string_view opencl;  // the type that holds it in a kernel
  int size;
  int digits;  // every integer of this many bits is exact
  bool has_sign;
  bool is_float;
};

inline constexpr std::array<TypeFacts, std::tuple_size_v<Elements>> type_facts{{
    {"bool", "uchar", 1, 1, false, false},
    {"u8", "uchar", 1, 8, false, false},
    {"s8", "char", 1, 7, true, false},
    {"u16", "ushort", 2, 16, false, false},
    {"s16", "short", 2, 15, true, false},
    {"u32", "uint", 4, 32, false, false},
    {"s32", "int", 4, 31, true, false},
    {"s64", "long", 8, 63, true, false},
    {"f16", "ushort", 2, 11, true, true},
    {"f32", "float", 4, 24, true, true},
}};

constexpr const TypeFacts& facts(DType type) { return type_facts[static_cast<std::size_t>(type)]; }

template <class T, class... All>
constexpr std::size_t position_in(std::tuple<All...>* /*list*/) {
  std::size_t position = 0;
  static_cast<void>(((std::is_same_v<T, All> || (++position, false)) || ...));
  return position;
}

template <class T>
inline constexpr auto dtype = static_cast<DType>(position_in<T>(static_cast<Elements*>(nullptr)));

template <DType Type>
using TypeOf = std::tuple_element_t<static_cast<std::size_t>(Type), Elements>;

template <class T>
inline constexpr std::string_view opencl_name = facts(dtype<T>).opencl;

/// The first type that holds every value of both, or f32: NumPy's rule without f64.
constexpr DType promote(DType a, DType b) {
  const auto holds = [](const TypeFacts& wide, const TypeFacts& narrow) {
    return wide.digits >= narrow.digits && wide.has_sign >= narrow.has_sign &&
           wide.is_float >= narrow.is_float;
  };
  for (std::size_t i = 0; i < type_facts.size(); ++i) {
    if (holds(type_facts[i], facts(a)) && holds(type_facts[i], facts(b))) {
      return static_cast<DType>(i);
    }
  }
  return DType::F32;
}

}  // namespace detail

template <class T>
concept Element = static_cast<std::size_t>(detail::dtype<T>) < detail::type_facts.size();

template <class T>
concept Floating = detail::one_of<T, f16, f32>;

/// A C++ number that may stand beside a tensor.
template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_same_v<T, f16>;

template <Element A, Element B>
using Promoted = detail::TypeOf<detail::promote(detail::dtype<A>, detail::dtype<B>)>;

}  // namespace clops
