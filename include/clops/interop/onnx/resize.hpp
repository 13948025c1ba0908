// Resize. The usual cases are the library's; any other reads its taps from tables, axis by axis.
#pragma once

#include "../../ops/resize.hpp"
#include "call.hpp"

namespace clops::detail::importer::resizing {

/// What happens to one axis.
struct Stretch {
  s64 in = 0, out = 0;
  double length = 0;  // `out` before it is rounded
  double start = 0, end = 1;
  bool in_floats = false;  // it divides by its scale in f32
  Row<double> points{};    // where each output lies on the input

  [[nodiscard]] bool does_nothing() const {
    return in == out && follows([](double i, double, double) { return i; });
  }

  /// Whether each point is `grid(i, in, out)`, or rounds to that.
  [[nodiscard]] bool follows(double (*grid)(double, double, double)) const {
    for (s64 i = 0; i < points.count(); ++i) {
      if (std::abs(points[i] - grid(static_cast<double>(i), static_cast<double>(in),
                                    static_cast<double>(out))) > 1e-6)
        return false;
    }
    return true;
  }
};

/// The extents that the scales or the sizes ask for.
inline Row<Stretch> stretches_of(const Call& call, bool nearest) {
  const Value& x = call[0];
  Row<Stretch> all;
  for (const s64 extent : x.shape()) all.push_back({extent, extent, static_cast<double>(extent)});
  const auto given = [&](s64 input) { return call.has(input) ? call.reals(input) : Row<double>{}; };
  const Integers axes =
      call.has("axes") ? call.attribute<Integers>("axes") : axes_from(0, x.rank());
  const Row<double> scales = given(2), sizes = given(3);
  if (scales.empty() == sizes.empty() || scales.size() + sizes.size() != axes.size())
    fail("it needs either scales or sizes, one for each of % axes", {axes.size()});
  const auto policy =
      call.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  Row<double> ratios;
  for (s64 i = 0; i < sizes.count(); ++i)
    ratios.push_back(sizes[i] / static_cast<double>(x.extent(x.axis(axes[i]))));
  const auto [least, most] = std::minmax_element(ratios.begin(), ratios.end());
  for (s64 i = 0; i < axes.count(); ++i) {
    Stretch& axis = all[x.axis(axes[i])];
    const auto in = static_cast<double>(axis.in);
    axis.length = sizes.empty()         ? in * scales[i]
                  : policy == "stretch" ? sizes[i]
                                        : in * (policy == "not_larger" ? *least : *most);
    if (!(axis.length >= 0 && axis.length < 0x1p24) || (axis.in == 0 && axis.length > 0))
      fail("axis % of % cannot have an extent of %",
           {axes[i], x.shape(), static_cast<f32>(axis.length)});
    // A scale is a float, so 10 * 0.7 is 7.
    axis.out = static_cast<s64>(sizes.empty() ? static_cast<f32>(axis.length) : axis.length + 0.5);
    // Likewise 1 / 0.33333334 is 3, where a little less would pick another pixel.
    axis.in_floats = sizes.empty() && nearest;
  }
  if (call.has("coordinate_transformation_mode") &&
      call.attribute<std::string>("coordinate_transformation_mode") == "tf_crop_and_resize") {
    const Row<double> roi = given(1);
    if (roi.size() != 2 * axes.size())
      fail("the roi has % numbers for % axes", {roi.size(), axes.size()});
    for (s64 i = 0; i < axes.count(); ++i) {
      Stretch& axis = all[x.axis(axes[i])];
      axis.start = roi[i], axis.end = roi[axes.count() + i];
      if (!std::isfinite(axis.end - axis.start)) fail("the roi is not finite");
    }
  }
  return all;
}

inline double point_of(const Stretch& axis, std::string_view grid, double i) {
  const auto in = static_cast<double>(axis.in);
  const auto unscaled = [&](double at) {
    const double exact = at * in / axis.length;
    return axis.in_floats ? static_cast<f32>(exact) : exact;
  };
  const double centre = unscaled(i + 0.5) - 0.5;
  if (grid == "half_pixel") return centre;
  if (grid == "half_pixel_symmetric")
    return centre + in / 2 * (1 - static_cast<double>(axis.out) / axis.length);
  if (grid == "pytorch_half_pixel") return axis.out > 1 ? centre : 0;
  if (grid == "tf_half_pixel_for_nn") return centre + 0.5;
  if (grid == "asymmetric") return unscaled(i);
  if (axis.out == 1) return grid == "align_corners" ? 0 : (axis.start + axis.end) * (in - 1) / 2;
  return axis.start * (in - 1) + i * (axis.end - axis.start) * (in - 1) / (axis.length - 1);
}

inline double nearest_to(double point, std::string_view rounding) {
  constexpr double tie = 0.5 + 1e-6;  // with room for the error of a scale
  if (rounding == "round_prefer_floor") return std::ceil(point - tie);
  if (rounding == "round_prefer_ceil") return std::floor(point + tie);
  return rounding == "floor" ? std::floor(point) : std::ceil(point);
}

/// The library's resize, if only the height and the width of real images change, on one of its
/// grids.
inline std::optional<Value> on_grid(const Call& call, const Value& x, const Row<Stretch>& axes,
                                    bool nearest) {
  if (x.rank() != 4 || !is_real(x.type) || x.count() == 0 || !axes[0].does_nothing() ||
      !axes[1].does_nothing())
    return {};
  const auto follow = [&](double (*grid)(double, double, double)) {
    return axes[2].follows(grid) && axes[3].follows(grid);
  };
  const Expr<f16, NHWC> images(kept(x).interleaved());  // its node may be f32
  const Size size{axes[3].out, axes[2].out};
  const auto result = [&](const auto& resized) {
    return call.result(x.type, resized.node(), true);
  };
  if (nearest) {
    if (follow([](double i, double in, double out) { return std::floor(i * in / out); }))
      return result(clops::resize<Nearest, TopLeft>(images, size));
    if (follow([](double i, double in, double out) { return std::floor((i + 0.5) * in / out); }))
      return result(clops::resize<Nearest>(images, size));
  } else {
    if (follow([](double i, double in, double out) { return (i + 0.5) * in / out - 0.5; }))
      return result(clops::resize<Bilinear>(images, size));
    if (follow(
            [](double i, double in, double out) { return out > 1 ? i * (in - 1) / (out - 1) : 0; }))
      return result(clops::resize<Bilinear, AlignCorners>(images, size));
  }
  return {};
}

/// Linear or cubic interpolation along one axis of floats.
inline Value interpolated(const Call& call, const Value& x, int axis, const Stretch& stretch,
                          bool cubic) {
  const double a = call.real("cubic_coeff_a", -0.75F);
  const auto filter = [&](double t) {
    if (!cubic) return std::max(1 - t, 0.0);
    return t <= 1  ? ((a + 2) * t - (a + 3)) * t * t + 1
           : t < 2 ? a * (((t - 5) * t + 8) * t - 4)
                   : 0;
  };
  const double width =
      call.flag("antialias") ? std::max(static_cast<double>(stretch.in) / stretch.length, 1.0) : 1;
  const auto radius = static_cast<s64>(std::ceil((cubic ? 2 : 1) * width));
  const s64 taps = 2 * radius;
  const auto tap = [&](s64 i) {
    return static_cast<s64>(std::floor(stretch.points[i / taps])) - radius + 1 + i % taps;
  };
  const Value indices = index_table(capped_product(stretch.out, taps), [&](s64 i) {
    return std::clamp<s64>(tap(i), 0, stretch.in - 1);
  });
  const bool inside_only = call.flag("exclude_outside");
  Row<double> weights, totals = Row<double>::of(stretch.out);
  for (s64 i = 0; i < indices.count(); ++i) {
    const bool counts = !inside_only || (tap(i) >= 0 && tap(i) < stretch.in);
    weights.push_back(
        counts ? filter(std::abs(static_cast<double>(tap(i)) - stretch.points[i / taps]) / width)
               : 0);
    totals[i / taps] += weights[i];
  }
  for (s64 i = 0; i < weights.count(); ++i) weights[i] /= totals[i / taps];

  const Value read = picked(x, axis, indices, number(0));
  const Value terms = read * lined(vector_of(weights, DType::F32), read, axis, "weights");
  const Shape split = spliced(terms.node->shape, terms.place(axis), 1, {stretch.out, taps});
  const AxisSet set = 1U << split.padded_axis(terms.place(axis) + 1);
  return {DType::F32,
          dropped(summed(reshaped(terms.node, split), set), set),
          terms.channels_last,
          {call.position, call.halves(call[0].type)}};
}

inline Values resize(const Call& call) {
  const auto mode = call.choice("mode", {"nearest", "linear", "cubic"});
  const auto rounding =
      call.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  const auto grid =
      call.choice("coordinate_transformation_mode",
                  {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                   "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"});
  const bool nearest = mode == "nearest";
  Value x = call[0];
  Row<Stretch> axes = stretches_of(call, nearest);
  Shape shape = x.shape();
  for (int i = 0; i < x.rank(); ++i) shape[i] = axes[i].out;
  call.workshop.require_room(shape, x.type);
  if (shape.count() == 0) return {expanded(like(x, 0), shape)};

  Values outside;  // bools that line up with the result
  bool widens = false;
  for (int i = 0; Stretch & axis : axes) {
    if (axis.out >= s64{1} << 24) fail("% has an axis of 2^24 or more", {shape});
    const auto last = static_cast<double>(axis.in - 1);
    Row<double> beyond;
    for (s64 at = 0; at < axis.out; ++at) {
      const double point = point_of(axis, grid, static_cast<double>(at));
      beyond.push_back(grid == "tf_crop_and_resize" && (point < 0 || point > last) ? 1 : 0);
      axis.points.push_back(nearest || beyond.back() > 0
                                ? std::clamp(nearest_to(point, rounding), 0.0, last)
                                : point);
    }
    Shape line = ones(x.rank());
    line[i] = axis.out;
    if (std::count(beyond.begin(), beyond.end(), 1) > 0)
      outside.emplace_back(Array::of(DType::Bool, line, beyond));
    widens = widens || (!nearest && axis.length < last + 1 && call.flag("antialias"));
    ++i;
  }
  if (mode != "cubic" && !widens && outside.empty()) {
    if (auto resized = on_grid(call, x, axes, nearest)) return {*resized};
  }

  if (!nearest && facts(x.type).digits > 24) fail("it does not interpolate %", {name_of(x.type)});
  if (!nearest) x = cast(x, DType::F32);
  for (int i = 0; i < x.rank(); ++i) {
    if (axes[i].does_nothing()) continue;
    x = nearest ? picked(x, i, vector_of(axes[i].points, DType::S32), like(x, 0))
                : interpolated(call, x, i, axes[i], mode == "cubic");
  }
  for (const Value& mask : outside)
    x = where(mask, cast(number(call.real("extrapolation_value", 0)), x.type), x);
  if (!nearest && !is_real(call[0].type)) {
    const auto [least, most] = limits_of(call[0].type);
    x = clipped(applied(rounded_to_even, {x}), number(least), number(most));
  }
  return {cast(x, call[0].type)};
}

inline constexpr Operator operators[] = {
    {"Resize", resize, 4,
     "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside "
     "extrapolation_value keep_aspect_ratio_policy mode nearest_mode"},
};

}  // namespace clops::detail::importer::resizing
