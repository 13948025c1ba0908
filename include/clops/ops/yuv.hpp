// Conversions between YUV frames and pixels.
#pragma once

#include <array>
#include <utility>

#include "../runtime/yuv_frame.hpp"
#include "arithmetic.hpp"
#include "colour.hpp"

namespace clops {

/// Repeats chroma over the pixels that share it: two rows of them, if `Tall`.
template <bool Tall>
struct RepeatChroma {
  static constexpr std::string_view name = "to_rgb";
  static constexpr Kernel kernel = registry.at("chroma");
  static constexpr auto options = Options<32>{}.type<u8>("T").flag("TALL", Tall);
};

namespace detail {

inline constexpr int yuv_channels = NHWC::axes.c;

class ChromaOperation : public Spatial {
 public:
  explicit ChromaOperation(s64 rows) : rows_(rows) {
    axes = NHWC::axes;
    stateless = true;
  }

  void infer(Node& node) const override {
    const auto [width, height] = size_of(node.shape, axes);
    infer_sampled(node, {2 * width, rows_ * height});
  }

  // It leaves the frame and the tile to others.
  [[nodiscard]] Tile tile(const Workload& /*work*/, const Node& /*node*/) const override {
    return {};
  }
  [[nodiscard]] bool by_pixel(const Node& /*node*/, bool /*gpu*/) const override { return true; }

  void emit(Lowering& kernel, const Item& item) const override {
    const int lanes = kernel.scope.lanes;
    const auto full = kernel.input(item, lanes, false);
    const auto half = lanes > 2 ? kernel.input(item, lanes / 2, kernel.scope.aligned) : full;
    kernel.scope.margin = std::max(kernel.scope.margin, 2 * half.margin);
    Listing& listing = kernel.listing;
    listing.open(item.node->stage, lanes, Instance::Role::Load, item.node->type);
    listing.link("IN", full.instance);
    listing.link("HALF", half.instance);
    listing.constant("HALF_LANES", half.lanes);
  }

 private:
  s64 rows_;
};

template <bool Tall>
NodePtr repeated(const NodePtr& chroma) {
  return spatial(stage_of<RepeatChroma<Tall>>, DType::U8, make_ref<ChromaOperation>(Tall ? 2 : 1),
                 {chroma});
}

/// Y, U and V as blends of red, green and blue, all from 0 to 255.
inline std::array<Blend, 3> encoder(const YuvEncoding& encoding) {
  const bool old = encoding.standard == YuvStandard::BT601;
  const auto [r, g, b, none] = old ? bt601_luma : Blend{0.2126, 0.7152, 0.0722, 0};
  const double y = encoding.full_range ? 1 : 219.0 / 255;
  const double c = encoding.full_range ? 0.5 : 112.0 / 255;
  const double u = c / (1 - b);
  const double v = c / (1 - r);
  return {{{y * r, y * g, y * b, encoding.full_range ? 0.0 : 16.0},
           {-u * r, -u * g, c, 128},
           {c, -v * g, -v * b, 128}}};
}

/// The reverse: a row for each channel of a format, but alpha, with weights for Y, U and V.
inline ChannelMatrix decoder(const YuvEncoding& encoding, PixelFormat format) {
  const auto [y, u, v] = encoder(encoding);
  const double gain = 1 / (y[0] + y[1] + y[2]);
  const double from_u = (1 - y[2] * gain) / u[2];
  const double from_v = (1 - y[0] * gain) / v[0];
  const std::array<std::array<double, 2>, 3> chroma{
      {{0, from_v}, {-from_u * y[2] / y[1], -from_v * y[0] / y[1]}, {from_u, 0}}};
  if (format == PixelFormat::Grey) return {{{{gain, 0, 0, 0, -gain * y[3]}}}, 1};
  ChannelMatrix matrix{.count = 3};
  for (std::size_t k = 0; k < 3; ++k) {
    const auto [of_u, of_v] = chroma[static_cast<std::size_t>(facts(format).places[k])];
    matrix.rows[k] = {gain, of_u, of_v, 0, -gain * y[3] - 128 * (of_u + of_v)};
  }
  return matrix;
}

/// The bytes of each two pixels in a row as the channels of one.
inline NodePtr in_pairs(const NodePtr& plane) {
  const Shape& shape = shape_of(plane);
  return reshaped(plane, {shape[0], shape[1], shape[2] / 2, 2 * shape[3]});
}

/// For recipes: the pixels of a frame with these planes.
inline NodePtr decoded(const YuvEncoding& encoding, PixelFormat format, const NodePtr& first,
                       const NodePtr& second = {}, const NodePtr& third = {}) {
  constexpr int c = yuv_channels;
  const s64 luma_place = encoding.format == YuvFormat::UYVY ? 1 : 0;
  NodePtr yuv = encoding.is_packed() ? along(first, c, luma_place, 1) : first;
  ChannelMatrix matrix = decoder(encoding, format);
  if (format != PixelFormat::Grey) {
    const NodePtr chroma = encoding.is_packed()
                               ? repeated<false>(along(in_pairs(first), c, 1 - luma_place, 2, 2))
                           : third ? joined(repeated<true>(second), repeated<true>(third), c)
                                   : repeated<true>(second);
    yuv = joined(yuv, chroma, c);
  }
  for (auto& row : matrix.rows) {
    if (encoding.format == YuvFormat::NV21) std::swap(row[1], row[2]);
  }
  NodePtr pixels = converted<u8, f32>(mixed(converted<f32, u8>(yuv), c, matrix));
  if (facts(format).channels == 4) return joined(pixels, scalar(u8{255}), c);
  return pixels;
}

/// The jobs that write NHWC pixels to a frame. They walk the chroma, so each pixel is read once.
template <class T>
List<Job> encoding_jobs(const YuvFrame& frame, const NodePtr& image, PixelFormat format) {
  constexpr int c = yuv_channels;
  const YuvEncoding& encoding = frame.encoding();
  const s64 rows = encoding.is_packed() ? 1 : 2;
  const NodePtr& first = frame.planes()[0].node();
  const NodePtr pixels = derived(
      "assign",
      [=](const NodePtr& x, const NodePtr& plane) {
        require_channels(x->shape, c, format);
        if (with_extent(x->shape, c, 1) != with_extent(plane->shape, c, 1))
          fail("the frames are % but the pixels are %",
               {with_extent(plane->shape, c, x->shape[3]), x->shape});
        return x;
      },
      image, first);
  const auto every = [](const NodePtr& x, int axis, s64 start, s64 step) {
    return derived(
        "assign",
        [=](const NodePtr& all) {
          return along(all, axis, start, all->shape.padded()[axis] / step, step);
        },
        x);
  };
  const auto blend = [&](const NodePtr& x, std::span<const Blend> blends) {
    return converted<u8, f32>(blended(x, c, format, blends));
  };
  const auto paired = [](const NodePtr& plane) { return derived("assign", in_pairs, plane); };

  std::array<Blend, 3> blends = encoder(encoding);
  if (encoding.format == YuvFormat::NV21) std::swap(blends[1], blends[2]);
  for (std::size_t i = 0; i < 6; ++i) blends[1 + i / 3][i % 3] /= static_cast<double>(2 * rows);
  std::array<NodePtr, 4> luma;
  NodePtr sum;
  for (s64 i = 0; i < 2 * rows; ++i) {
    const NodePtr pixel =
        converted<f32, T>(every(every(pixels, NHWC::axes.h, i / 2, rows), NHWC::axes.w, i % 2, 2));
    luma[static_cast<std::size_t>(i)] = blend(pixel, std::span(blends).first(1));
    sum = sum ? (Expr<f32>(sum) + Expr<f32>(pixel)).node() : pixel;
  }
  const NodePtr u = blend(sum, std::span(blends).subspan(1, 1));
  const NodePtr v = blend(sum, std::span(blends).subspan(2, 1));

  List<Job> jobs;
  if (encoding.is_packed()) {
    const bool luma_first = encoding.format == YuvFormat::YUYV;
    const auto pair = [&](const NodePtr& y, const NodePtr& chroma) {
      return joined(luma_first ? y : chroma, luma_first ? chroma : y, c);
    };
    jobs.add({paired(first), joined(pair(luma[0], u), pair(luma[1], v), c)});
    return jobs;
  }
  jobs.add({paired(every(first, NHWC::axes.h, 0, 2)), joined(luma[0], luma[1], c)});
  jobs.add({paired(every(first, NHWC::axes.h, 1, 2)), joined(luma[2], luma[3], c), true});
  const bool apart = frame.planes().size() == 3;
  jobs.add({frame.planes()[1].node(), apart ? u : joined(u, v, c), true});
  if (apart) jobs.add({frame.planes()[2].node(), v, true});
  return jobs;
}

template <class T, class L, class Q>
List<Job> encoding_jobs(const YuvFrame& frame, const Expr<T, L, Q>& x, PixelFormat format) {
  require_image<T, L, Q>();
  static_assert(!Quantized<Q>, "clops: dequantize the pixels first");
  return encoding_jobs<T>(frame, laid_out<NHWC, L>(x.node()), format);
}

}  // namespace detail

/// The pixels of a frame. Each takes the chroma of its block as it is.
[[nodiscard]] inline Expr<u8, NHWC> convert_colour(const YuvFrame& frame, PixelFormat to) {
  using namespace detail;
  const auto build = [=, encoding = frame.encoding()](const auto&... planes) {
    return decoded(encoding, to, planes...);
  };
  const auto& planes = frame.planes();
  const auto plane = [&](std::size_t i) { return planes[i].node(); };
  constexpr std::string_view name = "convert_colour";
  if (planes.size() == 1) return Expr<u8, NHWC>(derived(name, build, plane(0)));
  if (planes.size() == 2) return Expr<u8, NHWC>(derived(name, build, plane(0), plane(1)));
  return Expr<u8, NHWC>(derived(name, build, plane(0), plane(1), plane(2)));
}

[[nodiscard]] inline Expr<u8, NHWC> to_rgb(const YuvFrame& frame) {
  return convert_colour(frame, PixelFormat::RGB);
}

/// Writes pixels, from 0 to 255, to a frame of their size. Each block's chroma is that of its mean.
inline void assign(const YuvFrame& frame, const Expression auto& x,
                   PixelFormat from = PixelFormat::RGB) {
  detail::engine_of(*frame.planes()[0].node())
      .run(detail::encoding_jobs(frame, x, from), Extents::Arguments);
}

[[nodiscard]] Plan prepare(const YuvFrame& frame, const Expression auto& x,
                           PixelFormat from = PixelFormat::RGB,
                           Extents extents = Extents::Constant) {
  return {detail::encoding_jobs(frame, x, from), extents};
}

}  // namespace clops
