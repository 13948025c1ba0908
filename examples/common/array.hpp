// An array in host memory, whose element type is known only at run time.
#pragma once

#include <algorithm>
#include <array>
#include <clops/core/shape.hpp>
#include <cstddef>
#include <string>

namespace example {

enum class Type { U8, U16, S16, F32, Bool, S8, U32, S32, S64, F16 };

struct TypeFacts {
  Type type;
  const char* name;
  const char* numpy;  ///< NumPy's code, without the byte order
  std::size_t size;
};

inline constexpr std::array<TypeFacts, 10> types{{
    {Type::U8, "u8", "u1", 1},
    {Type::U16, "u16", "u2", 2},
    {Type::S16, "s16", "i2", 2},
    {Type::F32, "f32", "f4", 4},
    {Type::Bool, "bool", "b1", 1},
    {Type::S8, "s8", "i1", 1},
    {Type::U32, "u32", "u4", 4},
    {Type::S32, "s32", "i4", 4},
    {Type::S64, "s64", "i8", 8},
    {Type::F16, "f16", "f2", 2},
}};

constexpr const TypeFacts& facts(Type type) { return types.at(static_cast<std::size_t>(type)); }

struct Array {
  Type type = Type::U8;
  clops::Shape shape;
  std::string bytes{};  ///< the elements: dense, in C order, in the host's byte order
};

inline void swap_byte_order(std::string& bytes, Type type) {
  const auto size = static_cast<std::ptrdiff_t>(facts(type).size);
  for (auto at = bytes.begin(); at != bytes.end(); at += size) std::reverse(at, at + size);
}

}  // namespace example
