// Pooling and local response normalisation.
#pragma once

#include "../../ops/pool.hpp"
#include "window.hpp"

namespace clops::detail::importer::pooling {

/// `fold(images, pooling)` of each window. One of three axes is folded plane by plane, and then
/// through the planes.
Value pooled(const Call& call, const Value& x, DType type, const auto& fold) {
  Window window(call, x, call.attribute<Integers>("kernel_shape"));
  window.fit();
  const bool ceil = call.flag("ceil_mode") && window.automatic == "NOTSET";
  const auto pass = [&](const Value& images, const Pooling& how) {
    return call.result(type, fold(kept(images).interleaved(), how), true);
  };
  Value planes = from_images(
      pass(as_images(x), {Window::size_of(window.kernel), Window::size_of(window.strides),
                          Window::size_of(window.dilations), window.margins(), ceil}),
      x);
  if (x.rank() < 5) return planes;
  Shape shape = planes.shape();
  const Value deep = pass(reshaped(planes, {shape[0], shape[1], shape[2], shape[3] * shape[4]}),
                          {{1, window.kernel[0]},
                           {1, window.strides[0]},
                           {1, window.dilations[0]},
                           {0, window.before[0], 0, window.after[0]},
                           ceil});
  shape[2] = deep.extent(2);
  return reshaped(deep, shape);
}

/// An expression of f16 may have a node of f32, so this takes either.
inline Expr<f16, NHWC> reals(const NodePtr& images) {
  if (!is_real(images->type)) fail("it does not take %", {name_of(images->type)});
  return Expr<f16, NHWC>(images);
}

inline Values max_pool(const Call& call) {
  const Value x = kept(call[0]);
  const Value greatest = pooled(call, x, x.type, [](const NodePtr& images, const Pooling& how) {
    if (images->type == DType::U8) return clops::max_pool(Expr<u8, NHWC>(images), how).node();
    if (images->type == DType::S8) return clops::max_pool(Expr<s8, NHWC>(images), how).node();
    if (images->type == DType::F32) return clops::max_pool(Expr<f32, NHWC>(images), how).node();
    return clops::max_pool(reals(images), how).node();
  });
  if (!call.wants(1)) return {greatest};
  if (x.rank() > 4) fail("the indices of a window of three axes are not supported");
  const Value places = pooled(call, x, DType::S64, [](const NodePtr& images, const Pooling& how) {
    return max_pool_indices(Expr<f32, NHWC>(as_type(images, DType::F32)), how).node();
  });
  if (!call.flag("storage_order") || x.rank() == 3) return {greatest, places};
  const Value height = like(places, static_cast<double>(x.extent(2)));
  const Value width = like(places, static_cast<double>(x.extent(3)));
  const Value line = places / width;
  const Value plane = line / height;
  return {greatest, (plane * width + (places - line * width)) * height + (line - plane * height)};
}

inline Values average_pool(const Call& call) {
  return {pooled(call, call[0], call[0].type, [&](const NodePtr& images, const Pooling& how) {
    return call.flag("count_include_pad")
               ? clops::average_pool<CountPadding>(reals(images), how).node()
               : clops::average_pool(reals(images), how).node();
  })};
}

inline Values lrn(const Call& call) {
  const Value x = kept(call[0]);
  const auto [batch, channels, rest] = around(x.shape(), x.shape().padded_axis(x.axis(1)));
  const Value images = x.rank() == 4 ? x : reshaped(x, {batch, channels, 1, rest});
  const LocalResponse response{call.attribute<s64>("size"), call.real("alpha", 1e-4F),
                               call.real("beta", 0.75F), call.real("bias", 1)};
  return {reshaped(
      call.result(x.type, local_response_norm(reals(images.interleaved()), response).node(), true),
      x.shape())};
}

inline constexpr Operator operators[] = {
    {"AveragePool", average_pool, 1,
     "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides"},
    {"LRN", lrn, 1, "alpha beta bias size"},
    {"MaxPool", max_pool, 1, "auto_pad ceil_mode dilations kernel_shape pads storage_order strides",
     Habit::Moves},
};

}  // namespace clops::detail::importer::pooling
