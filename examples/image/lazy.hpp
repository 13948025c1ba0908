// Images as expressions. Nothing runs until the last one is assigned, so the steps all fuse.
#pragma once

#include <clops/ops/convert.hpp>
#include <variant>

#include "../common/image.hpp"

namespace example {

template <class T>
using Pixels = clops::Expr<T, clops::NHWC>;

/// An expression whose element type is known only at run time. The order is that of `Type`.
using Lazy = std::variant<Pixels<clops::u8>, Pixels<clops::u16>, Pixels<clops::s16>, Pixels<float>>;

/// The image the right way up.
Lazy upload(const clops::Context& context, const Image& image);

Lazy cast(const Lazy& x, Type type);

Pixels<float> as_reals(const Lazy& x);

/// For a step that takes only u8. Throws if x has another type.
Pixels<clops::u8> require_bytes(const Lazy& x, const std::string& step);

}  // namespace example
