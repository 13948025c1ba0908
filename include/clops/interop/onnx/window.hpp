// The geometry that ONNX's convolutions and poolings share, on one, two or three axes.
#pragma once

#include "call.hpp"

namespace clops::detail::importer {

struct Window {
  /// Its padding is `pads`, whatever `auto_pad` says.
  Window(const Call& call, const Value& x, Integers taps) : kernel(std::move(taps)) {
    const s64 axes = x.rank() - 2;
    if (axes < 1 || axes > 3) fail("the input is %, but must have 3 to 5 axes", {x.shape()});
    const auto checked = [&](const char* name, Integers list, s64 count, s64 least) {
      const auto fits = [&](s64 number) { return number >= least && number < max_side; };
      if (list.count() != count || !std::all_of(list.begin(), list.end(), fits))
        fail("% must be % numbers from % to 2^29, for the input %",
             {name, count, least, x.shape()});
      return list;
    };
    const auto given = [&](const char* name, s64 count, s64 least) {
      return checked(name,
                     call.has(name) ? call.attribute<Integers>(name) : Integers::of(count, least),
                     count, least);
    };
    for (int axis = 2; axis < x.rank(); ++axis) input.push_back(x.extent(axis));
    checked("the extents of an image", input, axes, 0);
    checked("kernel_shape", kernel, axes, 1);
    strides = given("strides", axes, 1);
    dilations = given("dilations", axes, 1);
    extra = given("output_padding", axes, 0);
    const Integers pads = given("pads", 2 * axes, 0);
    before.assign(pads.begin(), pads.begin() + axes);
    after.assign(pads.begin() + axes, pads.end());
    automatic = call.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
  }

  [[nodiscard]] s64 span(s64 axis) const { return (kernel[axis] - 1) * dilations[axis] + 1; }

  /// The extent of a transposed convolution before it loses its padding.
  [[nodiscard]] s64 reach(s64 axis) const {
    return (input[axis] - 1) * strides[axis] + span(axis) + extra[axis];
  }

  /// Follows `auto_pad`, for a window that slides over the input.
  void fit() {
    for (s64 axis = 0; axis < input.count() && automatic != "NOTSET"; ++axis) {
      const s64 last = (ceil_div(input[axis], strides[axis]) - 1) * strides[axis];
      share(axis, automatic == "VALID" ? 0 : last + span(axis) - input[axis]);
    }
  }

  /// The same for a transposed convolution, which may be told its output's extents.
  void fit_transposed(const Integers& output) {
    if (!output.empty() && output.size() != input.size() && output.size() != input.size() + 2)
      fail("output_shape has % extents, for % axes", {output.size(), input.size()});
    for (s64 axis = 0; axis < input.count() && (automatic != "NOTSET" || !output.empty()); ++axis) {
      const s64 wanted = !output.empty()        ? output[output.count() - input.count() + axis]
                         : automatic == "VALID" ? reach(axis)
                                                : input[axis] * strides[axis];
      if (wanted < 0 || wanted >= max_side) fail("an extent of the output is %", {wanted});
      extra[axis] += std::max<s64>(wanted - reach(axis), 0);
      share(axis, reach(axis) - wanted);
    }
  }

  /// The numbers for the last two axes, or for a lone one as an image's width.
  static Size size_of(const Integers& list, s64 otherwise = 1) {
    return {list.back(), list.count() > 1 ? list[list.count() - 2] : otherwise};
  }

  [[nodiscard]] Margins margins() const {
    return {before.back(), size_of(before, 0).height, after.back(), size_of(after, 0).height};
  }

  Integers kernel, input, strides, dilations, extra, before, after;
  std::string_view automatic;

 private:
  void share(s64 axis, s64 padding) {
    const s64 total = std::max<s64>(padding, 0);
    before[axis] = automatic == "SAME_UPPER" ? total / 2 : total - total / 2;
    after[axis] = total - before[axis];
  }
};

/// `{N, C, L}` as images of one row, and `{N, C, D, H, W}` as `N D` images.
inline Value as_images(const Value& x) {
  if (x.rank() == 4) return x;
  if (x.rank() == 3) return reshaped(x, {x.extent(0), x.extent(1), 1, x.extent(2)});
  return reshaped(transposed(x, {0, 2, 1, 3, 4}),
                  {x.extent(0) * x.extent(2), x.extent(1), x.extent(3), x.extent(4)});
}

/// The way back, for a result of `as_images(x)`.
inline Value from_images(const Value& images, const Value& x) {
  if (x.rank() == 4) return images;
  const Shape shape = images.shape();
  if (x.rank() == 3) return reshaped(images, {shape[0], shape[1], shape[3]});
  return transposed(reshaped(images, {x.extent(0), x.extent(2), shape[1], shape[2], shape[3]}),
                    {0, 2, 1, 3, 4});
}

}  // namespace clops::detail::importer
