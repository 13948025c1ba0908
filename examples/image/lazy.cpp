#include "lazy.hpp"

#include <stdexcept>

#include "../common/upload.hpp"

namespace example {
namespace {

/// `make(T{})`, for the T that `type` names.
template <class Make>
Lazy with_type(Type type, Make make) {
  if (type == Type::U8) return make(clops::u8{});
  if (type == Type::U16) return make(clops::u16{});
  if (type == Type::S16) return make(clops::s16{});
  return make(float{});
}

}  // namespace

Lazy upload(const clops::Context& context, const Image& image) {
  return with_type(image.type, [&]<class T>(T /*zero*/) { return upright<T>(context, image); });
}

Lazy cast(const Lazy& x, Type type) {
  return with_type(type, [&]<class T>(T /*zero*/) {
    return std::visit([](const auto& pixels) { return clops::cast<T>(pixels); }, x);
  });
}

Pixels<float> as_reals(const Lazy& x) { return std::get<Pixels<float>>(cast(x, Type::F32)); }

Pixels<clops::u8> require_bytes(const Lazy& x, const std::string& step) {
  if (const auto* bytes = std::get_if<Pixels<clops::u8>>(&x)) return *bytes;
  throw std::runtime_error(step + ": the image is " + types.at(x.index()).name +
                           " but it must be u8; scale it to 0..255 and cast --type u8 first");
}

}  // namespace example
