// The steps as lazy expressions. Nothing runs until the last one is assigned, so they all fuse.
#pragma once

#include <clops/clops.hpp>
#include <variant>

#include "command.hpp"

namespace image {

template <class T>
using Pixels = clops::Expr<T, clops::NHWC>;

/// An expression whose element type is known only at run time. The order is that of `Type`.
using Lazy = std::variant<Pixels<clops::u8>, Pixels<clops::u16>, Pixels<clops::s16>, Pixels<float>>;

/// `make(T{})`, for the T that `type` names.
template <class Make>
Lazy with_type(Type type, Make make) {
  if (type == Type::U8) return make(clops::u8{});
  if (type == Type::U16) return make(clops::u16{});
  if (type == Type::S16) return make(clops::s16{});
  return make(float{});
}

inline Lazy upload(const clops::Context& context, const Image& image) {
  return with_type(image.type, [&]<class T>(T /*zero*/) -> Pixels<T> {
    return context.upload<T, clops::NHWC>(
        reinterpret_cast<const T*>(image.bytes.data()),
        clops::image_shape<clops::NHWC>(image.size, image.channels));
  });
}

Lazy then(const Lazy& input, const Resize& step);
Lazy then(const Lazy& input, const Warp& step);
Lazy then(const Lazy& input, const Gaussian& step);
Lazy then(const Lazy& input, const Filter& step);
Lazy then(const Lazy& input, const Cast& step);
Lazy then(const Lazy& input, const Arithmetic& step, const clops::Context& context);

}  // namespace image
