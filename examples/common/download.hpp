// From a tensor to an array or an image on the host.
#pragma once

#include <clops/runtime/tensor.hpp>

#include "image.hpp"

namespace example {

constexpr Type type_of(clops::u8 /*value*/) { return Type::U8; }
constexpr Type type_of(clops::u16 /*value*/) { return Type::U16; }
constexpr Type type_of(clops::s16 /*value*/) { return Type::S16; }
constexpr Type type_of(clops::s32 /*value*/) { return Type::S32; }
constexpr Type type_of(clops::s64 /*value*/) { return Type::S64; }
constexpr Type type_of(clops::f32 /*value*/) { return Type::F32; }

/// The tensor's elements, in a `shape` that has as many.
template <class T, class L>
Array download(const clops::Tensor<T, L>& tensor, const clops::Shape& shape) {
  const auto count = static_cast<std::size_t>(shape.count());
  Array array{type_of(T{}), shape, std::string(count * sizeof(T), '\0')};
  tensor.read({reinterpret_cast<T*>(array.bytes.data()), count});
  return array;
}

template <class T>
Image image_of(const clops::Tensor<T, clops::NHWC>& pixels, bool channel_axis = true) {
  Array array = download(pixels, pixels.shape());
  return {.type = array.type,
          .size = pixels.size(),
          .channels = pixels.channels(),
          .channel_axis = channel_axis,
          .bytes = std::move(array.bytes)};
}

}  // namespace example
