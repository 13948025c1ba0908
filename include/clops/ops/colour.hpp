// Operators on the channels of a pixel: selection, matrices, and RGB, BGR, alpha and grey.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "pixelwise.hpp"
#include "reshape.hpp"
#include "spatial.hpp"

namespace clops {

enum class PixelFormat { Grey, RGB, BGR, RGBA, BGRA };

namespace detail {

struct PixelFacts {
  const char* name;
  std::size_t channels;
  std::array<int, 4> places;  // of red, green, blue and alpha, and also the reverse
};

inline const PixelFacts& facts(PixelFormat format) {
  static constexpr std::array<PixelFacts, 5> all{{{"grey", 1, {0, 0, 0, 0}},
                                                  {"RGB", 3, {0, 1, 2, 3}},
                                                  {"BGR", 3, {2, 1, 0, 3}},
                                                  {"RGBA", 4, {0, 1, 2, 3}},
                                                  {"BGRA", 4, {2, 1, 0, 3}}}};
  return all.at(static_cast<std::size_t>(format));
}

/// Weights for red, green and blue, and an offset.
using Blend = std::array<double, 4>;

inline constexpr Blend bt601_luma{0.299, 0.587, 0.114, 0};

/// For recipes: a channel for each blend of the f32 pixels `x`.
inline NodePtr blended(const NodePtr& x, int axis, PixelFormat from,
                       std::span<const Blend> blends) {
  ChannelMatrix matrix;
  for (const Blend& blend : blends) {
    auto& row = matrix.rows[matrix.count++];
    for (std::size_t i = 0; i < 3; ++i)
      row[static_cast<std::size_t>(facts(from).places[i])] += blend[i];
    row[4] = blend[3];
  }
  return mixed(x, axis, matrix);
}

inline void require_channels(const Shape& shape, int axis, PixelFormat format) {
  if (std::cmp_not_equal(shape.padded()[axis], facts(format).channels)) {
    fail("% has % channels but % has %",
         {shape, shape.padded()[axis], facts(format).name, facts(format).channels});
  }
}

/// For recipes: pixels of T in another format.
template <class T>
NodePtr reformatted(const NodePtr& x, int axis, PixelFormat from, PixelFormat to) {
  using C = Computed<T>;
  require_channels(shape_of(x), axis, from);
  if (from == to) return x;
  if (to == PixelFormat::Grey)
    return converted<C, f32>(blended(converted<f32, T>(x), axis, from, std::span(&bt601_luma, 1)));
  const PixelFacts& source = facts(from);
  const std::size_t kept = source.channels == 4 ? facts(to).channels : 3;
  std::array<int, 4> picks{};
  for (std::size_t k = 0; k < kept; ++k)
    picks[k] = source.places[static_cast<std::size_t>(facts(to).places[k])];
  NodePtr colours = picked(x, axis, std::span(picks).first(kept));
  if (kept == facts(to).channels) return colours;
  const C opaque = Floating<T> ? C{1} : std::numeric_limits<C>::max();
  return joined(converted<C, T>(colours), scalar(opaque), axis);
}

}  // namespace detail

/// The pixels in another format. Grey is `0.299 R + 0.587 G + 0.114 B`. A new alpha is opaque: an
/// integer's highest value, or 1.
template <class T, class L, class Q>
[[nodiscard]] Expr<T, L> convert_colour(const Expr<T, L, Q>& x, PixelFormat from, PixelFormat to) {
  detail::require_image<T, L, Q>();
  static_assert(!Quantized<Q> && !detail::one_of<T, u32, s32, s64>,
                "clops: colours are floats, or integers of 8 or 16 bits; cast first");
  return detail::rearranged<L>("convert_colour", x, [=](const detail::NodePtr& input) {
    return detail::reformatted<T>(input, L::axes.c, from, to);
  });
}

/// Channel k of the result is channel `Channel[k]` of `x`, which has up to 16.
template <int... Channel, class T, ImageLayout L, class Q>
[[nodiscard]] Expr<T, L, Q> select_channels(const Expr<T, L, Q>& x) {
  static_assert(sizeof...(Channel) >= 1 && sizeof...(Channel) <= detail::most_channels &&
                    std::min({0, Channel...}) == 0,
                "clops: select_channels takes 1 to 16 channel numbers");
  return detail::rearranged<L>("select_channels", x, [](const detail::NodePtr& input) {
    const s64 channels = input->shape.padded()[L::axes.c];
    constexpr int highest = std::max({Channel...});
    if (highest >= channels) detail::fail("% has no channel %", {input->shape, highest});
    if (channels > detail::most_channels)
      detail::fail("% has over 16 channels; use gather", {input->shape});
    return detail::picked(input, L::axes.c, std::array{Channel...});
  });
}

/// One channel of each image.
template <class T, ImageLayout L, class Q>
[[nodiscard]] Expr<T, L, Q> extract_channel(const Expr<T, L, Q>& x, int channel) {
  using namespace detail;
  return rearranged<L>("extract_channel", x, [=](const NodePtr& input) {
    const s64 channels = input->shape.padded()[L::axes.c];
    if (channel < 0 || channel >= channels) fail("% has no channel %", {input->shape, channel});
    if (channels > few_channels) return along(input, L::axes.c, channel, 1);
    return picked(input, L::axes.c, std::array{channel});
  });
}

/// Channel k of the result, in f32, is row k of the matrix times the pixel. A row has a weight for
/// each of up to 4 channels, and may end with an offset.
template <class T, class L, class Q>
[[nodiscard]] Expr<f32, L> mix_channels(const Expr<T, L, Q>& x,
                                        const std::vector<std::vector<double>>& rows) {
  using namespace detail;
  require_image<T, L, Q>();
  return rearranged<L>("mix_channels", cast<f32>(x), [=](const NodePtr& input) {
    const auto channels = static_cast<std::size_t>(input->shape.padded()[L::axes.c]);
    if (channels < 1 || channels > 4 || rows.empty() || rows.size() > 4)
      fail("it takes 1 to 4 channels and rows, not % and %", {channels, rows.size()});
    ChannelMatrix matrix;
    for (const std::vector<double>& row : rows) {
      if (row.size() != channels && row.size() != channels + 1)
        fail("a row has % numbers for % channels", {row.size(), channels});
      std::copy_n(row.begin(), channels, matrix.rows[matrix.count].begin());
      matrix.rows[matrix.count++][4] = row.size() > channels ? row.back() : 0;
    }
    return mixed(input, L::axes.c, matrix);
  });
}

}  // namespace clops
