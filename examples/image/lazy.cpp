#include "lazy.hpp"

#include <stdexcept>
#include <utility>

namespace image {
namespace {

/// `make(T{})`, for the T that `type` names.
template <class Make>
Lazy with_type(Type type, Make make) {
  if (type == Type::U8) return make(clops::u8{});
  if (type == Type::U16) return make(clops::u16{});
  if (type == Type::S16) return make(clops::s16{});
  return make(float{});
}

/// An EXIF orientation only changes the strides: 5 to 8 transpose, and then some flip.
template <class T>
Pixels<T> upright(const clops::Tensor<T, clops::NHWC>& pixels, int orientation) {
  constexpr int down = 1;
  constexpr int across = 2;
  const auto is = [&](auto... numbers) { return ((orientation == numbers) || ...); };
  clops::View view = pixels.view();
  if (is(5, 6, 7, 8)) {
    std::swap(view.shape[down], view.shape[across]);
    std::swap(view.strides[down], view.strides[across]);
  }
  const auto turned = pixels.with_view(view);
  const auto mirrored = is(2, 3, 6, 7) ? turned.flip(across) : turned;
  return is(3, 4, 7, 8) ? mirrored.flip(down) : mirrored;
}

}  // namespace

Lazy upload(const clops::Context& context, const Image& image) {
  return with_type(image.type, [&]<class T>(T /*zero*/) {
    const auto* elements = reinterpret_cast<const T*>(image.bytes.data());
    const clops::Shape shape = clops::image_shape<clops::NHWC>(image.size, image.channels);
    return upright(context.upload<T, clops::NHWC>(elements, shape), image.orientation);
  });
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

}  // namespace image
