// Constants, shapes, and operators that only move elements.
#pragma once

#include <numeric>

#include "../../ops/blocks.hpp"
#include "../../ops/range.hpp"
#include "call.hpp"

namespace clops::detail::importer::movement {

inline Values identity(const Call& call) { return {call[0]}; }

inline Values dropout(const Call& call) {
  if (call.has(2) && call.integers(2) != Integers{0} &&
      !(call.has(1) && call.reals(1) == Row<double>{0}))
    fail("training_mode is not supported");
  return {call[0], expanded(number(1, DType::Bool), call[0].shape())};
}

inline Values constant(const Call& call) {
  if (call.has("value_float")) return {number(call.attribute<f32>("value_float"))};
  if (call.has("value_floats")) return {vector_of(call.attribute<Row<f32>>("value_floats"))};
  if (call.has("value_int"))
    return {reshaped(vector_of(Integers{call.attribute<s64>("value_int")}), {})};
  if (call.has("value_ints")) return {vector_of(call.attribute<Integers>("value_ints"))};
  return {call.workshop.constant(call.attribute<ArrayPtr>("value"))};
}

inline Values constant_of_shape(const Call& call) {
  const Value one = call.has("value") ? Value(*call.attribute<ArrayPtr>("value")) : number(0);
  return {expanded(reshaped(one, {}), shape_from(call.integers(0)))};
}

/// 0, 1, 2, ... in storage order.
inline Value counting(const Shape& shape) {
  if (shape.count() > most_folded) return {DType::S64, positions<s64>(sound(shape)).node()};
  return Value(Array::of(DType::S64, shape, offsets_of(View::dense(shape))));
}

inline Values range(const Call& call) {
  const Value start = call.single(0), limit = call.single(1), delta = call.single(2);
  require_same_type(start, limit);
  const auto wide = [&](s64 i) {
    return is_real(start.type) ? call.reals(i)[0] : static_cast<long double>(call.integers(i)[0]);
  };
  const long double length =
      std::ceil(is_real(start.type) ? static_cast<double>((wide(1) - wide(0)) / wide(2))
                                    : (wide(1) - wide(0)) / wide(2));
  if (wide(2) == 0 || !(length < max_elements))
    fail("the step is 0, or it does not reach the limit in 2^56 steps");
  return {cast(counting({static_cast<s64>(std::max(length, 0.0L))}), start.type) * delta + start};
}

/// A bound that counts from the end if it is negative, brought within limits.
inline s64 bounded(s64 index, s64 extent, s64 least, s64 most) {
  return std::max(least, std::min(index < 0 ? index + extent : index, most));
}

inline Values shape(const Call& call) {
  const Shape extents = call[0].shape();
  const int rank = extents.rank();
  const s64 start = bounded(call.integer("start", 0), rank, 0, rank);
  const s64 end = bounded(call.integer("end", rank), rank, start, rank);
  return {vector_of(Integers(extents.begin() + start, extents.begin() + end))};
}

inline Values size(const Call& call) {
  return {reshaped(vector_of(Integers{call[0].count()}), {})};
}

inline Values reshape(const Call& call) {
  const Value& x = call[0];
  Integers extents = call.integers(1);
  for (s64 i = 0; i < extents.count(); ++i) {
    if (extents[i] == 0 && !call.flag("allowzero")) extents[i] = x.extent(x.axis(i));
  }
  if (const auto open = std::find(extents.begin(), extents.end(), -1); open != extents.end()) {
    *open = 1;
    const s64 rest = shape_from(extents).count();
    if (rest == 0 || x.count() % rest != 0)
      fail("no extent in place of -1 gives the elements of %", {x.shape()});
    *open = x.count() / rest;
  }
  return {reshaped(x, shape_from(extents))};
}

inline Values flatten(const Call& call) {
  const Value& x = call[0];
  const s64 given = call.integer("axis", 1);
  if (given == x.rank()) return {reshaped(x, {x.count(), 1})};
  const auto [before, extent, after] = around(x.shape(), x.shape().padded_axis(x.axis(given)));
  return {reshaped(x, {before, extent * after})};
}

inline Values squeeze(const Call& call) {
  const Value& x = call[0];
  const auto given = call.listed("axes", 1);
  std::set<int> axes;
  for (const s64 axis : given.value_or(Integers{})) {
    if (x.extent(x.axis(axis)) != 1) fail("axis % of % is not 1", {axis, x.shape()});
    axes.insert(x.axis(axis));
  }
  Integers extents;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (given ? !axes.contains(axis) : x.extent(axis) != 1) extents.push_back(x.extent(axis));
  }
  return {reshaped(x, shape_from(extents))};
}

inline Values unsqueeze(const Call& call) {
  const Value& x = call[0];
  const Integers axes = call.has("axes") ? call.attribute<Integers>("axes") : call.integers(1);
  Integers extents = Integers::of(x.rank() + axes.count(), -1);
  for (const s64 axis : axes) {
    const s64 at = axis < 0 ? axis + extents.count() : axis;
    if (at < 0 || at >= extents.count() || std::exchange(extents[at], 1) == 1)
      fail("axis % is out of range, or is given twice", {axis});
  }
  for (int next = 0; s64 & extent : extents) {
    if (extent < 0) extent = x.extent(next++);
  }
  return {reshaped(x, shape_from(extents))};
}

inline Values transpose(const Call& call) {
  Integers backwards = Integers::of(call[0].rank());
  std::iota(backwards.rbegin(), backwards.rend(), 0);
  return {transposed(call[0], call.has("perm") ? call.attribute<Integers>("perm") : backwards)};
}

inline Values expand(const Call& call) {
  return {expanded(call[0], broadcast(call[0].shape(), shape_from(call.integers(1))))};
}

inline Values tile(const Call& call) {
  // It moves elements of any type, whatever the expression calls them.
  return {
      Value(call[0].type,
            clops::tile(Expr<f32>(kept(call[0]).planar()), shape_from(call.integers(1))).node())};
}

inline Values concat(const Call& call) {
  return {joined(call.all(), call[0].axis(call.attribute<s64>("axis")))};
}

inline Values split(const Call& call) {
  const Value& x = call[0];
  const int axis = x.axis(call.integer("axis", 0));
  const s64 count = call.step.outputs.count();
  if (count == 0 || call.integer("num_outputs", count) != count)
    fail("num_outputs is not the number of its outputs");
  const s64 share = ceil_div(x.extent(axis), count);
  Integers lengths = Integers::of(count, share);
  if (call.has("num_outputs")) lengths.back() = x.extent(axis) - share * (count - 1);
  Values parts;
  s64 start = 0;
  for (const s64 length : call.listed("split", 1).value_or(lengths)) {
    if (length < 0 || length > x.extent(axis) - start) break;
    parts.push_back(sliced(x, axis, start, length));
    start += length;
  }
  if (parts.count() != count || start != x.extent(axis))
    fail("the % parts do not add up to axis % of %", {count, axis, x.shape()});
  return parts;
}

inline Values slice(const Call& call) {
  Value x = call[0];
  const Integers starts = call.integers(1), ends = call.integers(2);
  const Integers axes = call.has(3) ? call.integers(3) : axes_from(0, starts.count());
  const Integers steps = call.has(4) ? call.integers(4) : Integers::of(starts.count(), 1);
  if (ends.size() != starts.size() || axes.size() != starts.size() || steps.size() != starts.size())
    fail("its starts, ends, axes and steps differ in length");
  for (s64 i = 0; i < starts.count(); ++i) {
    const int axis = x.axis(axes[i]);
    const s64 extent = x.extent(axis);
    const s64 step = std::clamp(steps[i], -max_elements, max_elements);
    if (step == 0) fail("a step is 0");
    if (extent == 0) continue;
    const s64 start = bounded(starts[i], extent, 0, step > 0 ? extent : extent - 1);
    const s64 end =
        step > 0 ? bounded(ends[i], extent, start, extent) : bounded(ends[i], extent, -1, start);
    x = sliced(x, axis, start, slice_length(x.shape(), axis, start, end, step), step);
  }
  return {x};
}

/// The indices from the start of an axis, if the host has them; none may be out of range.
inline std::optional<Integers> known_indices(const Value& indices, s64 extent) {
  if (!indices.folds() || is_real(indices.type)) return {};
  Integers all = indices.host->numbers<s64>();
  for (s64& index : all) {
    if (index < -extent || index >= extent)
      fail("the index % is outside an axis of %", {index, extent});
    if (index < 0) index += extent;
  }
  return all;
}

inline Values gather(const Call& call) {
  const Value &x = call[0], &indices = call[1];
  const int axis = x.axis(call.integer("axis", 0));
  const Shape shape = sound(spliced(x.shape(), axis, 1, indices.shape()));
  const auto known = known_indices(indices, x.extent(axis));
  const bool folds = x.folds() && shape.count() > 0 && shape.count() <= most_folded;
  if (!known || (known->count() != 1 && !folds))
    return {reshaped(picked(x, axis, indices, like(x, 0)), shape)};
  Values parts;
  for (const s64 index : *known) parts.push_back(sliced(x, axis, index, 1));
  return {reshaped(joined(parts, axis), shape)};
}

inline Values gather_elements(const Call& call) {
  Value x = call[0];
  const Value& indices = call[1];
  const int axis = x.axis(call.integer("axis", 0));
  known_indices(indices, x.extent(axis));
  for (int other = 0; other < x.rank(); ++other) {
    if (indices.rank() != x.rank() || (other != axis && indices.extent(other) > x.extent(other)))
      fail("the indices % do not fit the data %", {indices.shape(), call[0].shape()});
    if (other != axis) x = sliced(x, other, 0, indices.extent(other));
  }
  return {taken(x, axis, indices, like(x, 0))};
}

inline Values trilu(const Call& call) {
  const Value& x = call[0];
  const Value above = counting({x.extent(-1)}) - counting({x.extent(-2), 1});
  const Value k = call.has(1) ? call.single(1) : like(above, 0);
  return {where(call.flag("upper", true) ? above < k : k < above, like(x, 0), x)};
}

inline Values pad(const Call& call) {
  Value x = call[0];
  const auto mode = call.choice("mode", {"constant", "reflect", "edge", "wrap"});
  const Integers pads = call.integers(1);
  const Integers axes = call.has(3) ? call.integers(3) : axes_from(0, x.rank());
  const Value fill = call.has(2) && call[2].count() > 0 ? call.single(2) : like(x, 0);
  require_same_type(x, fill);
  if (pads.count() != 2 * axes.count())
    fail("it has % pads for % axes", {pads.size(), axes.size()});
  const auto margin = [&](s64 i) { return std::clamp(pads[i], -max_elements, max_elements); };
  Shape shape = x.shape();
  for (s64 i = 0; i < axes.count(); ++i) {
    const int axis = x.axis(axes[i]);
    shape[axis] = std::max<s64>(x.extent(axis) + margin(i) + margin(i + axes.count()), 0);
  }
  call.workshop.require_room(shape, x.type);

  for (s64 i = 0; i < axes.count(); ++i) {
    const int axis = x.axis(axes[i]);
    const s64 before = margin(i), after = margin(i + axes.count());
    // A negative margin crops, and the border then extends what is left.
    const s64 extent =
        std::max<s64>(x.extent(axis) + std::min<s64>(before, 0) + std::min<s64>(after, 0), 0);
    const s64 total = x.extent(axis) + before + after;
    if (total < 0 || (extent == 0 && total > 0 && mode != "constant"))
      fail("the pads % and % leave nothing of axis % of %", {before, after, axis, x.shape()});
    x = sliced(x, axis, std::max<s64>(-before, 0), extent);
    if (total == extent) continue;
    const auto source = [&](s64 to) {
      const s64 at = to - std::max<s64>(before, 0);
      if (mode == "constant") return at >= 0 && at < extent ? at : nowhere;
      if (mode == "edge") return std::clamp<s64>(at, 0, extent - 1);
      const s64 period = mode == "wrap" ? extent : std::max<s64>(2 * extent - 2, 1);
      const s64 phase = (at % period + period) % period;
      return phase < extent ? phase : period - phase;
    };
    x = picked(x, axis, index_table(total, source), fill);
  }
  return {x};
}

/// `move(image)` is one of the library's operators, which take elements of any type.
Values moved_blocks(const Value& x, const auto& move) {
  if (x.rank() != 4) fail("the input is %, but must have 4 axes", {x.shape()});
  return {Value(x.type, move(Expr<f32, NHWC>(kept(x).interleaved())).node(), true)};
}

inline Values depth_to_space(const Call& call) {
  const s64 side = call.attribute<s64>("blocksize");
  const bool by_channel = call.choice("mode", {"DCR", "CRD"}) == "CRD";
  return moved_blocks(call[0], [&](const Expr<f32, NHWC>& x) {
    return by_channel ? clops::depth_to_space<ChannelMajor>(x, side)
                      : clops::depth_to_space(x, side);
  });
}

inline Values space_to_depth(const Call& call) {
  const s64 side = call.attribute<s64>("blocksize");
  return moved_blocks(call[0],
                      [&](const Expr<f32, NHWC>& x) { return clops::space_to_depth(x, side); });
}

inline constexpr Operator operators[] = {
    {"Concat", concat, any_number, "axis"},
    {"Constant", constant, 0, "value value_float value_floats value_int value_ints"},
    {"ConstantOfShape", constant_of_shape, 1, "value"},
    {"DepthToSpace", depth_to_space, 1, "blocksize mode", Habit::Moves},
    {"Dropout", dropout, 3, "ratio seed"},
    {"Expand", expand, 2},
    {"Flatten", flatten, 1, "axis", Habit::Moves},
    {"Gather", gather, 2, "axis"},
    {"GatherElements", gather_elements, 2, "axis"},
    {"Identity", identity, 1},
    {"Pad", pad, 4, "mode"},
    {"Range", range, 3},
    {"Reshape", reshape, 2, "allowzero", Habit::Moves},
    {"Shape", shape, 1, "start end"},
    {"Size", size, 1},
    {"Slice", slice, 5, "", Habit::Moves},
    {"SpaceToDepth", space_to_depth, 1, "blocksize", Habit::Moves},
    {"Split", split, 2, "axis num_outputs split"},
    {"Squeeze", squeeze, 2, "axes", Habit::Moves},
    {"Tile", tile, 2},
    {"Transpose", transpose, 1, "perm", Habit::Moves},
    {"Trilu", trilu, 2, "upper"},
    {"Unsqueeze", unsqueeze, 2, "axes", Habit::Moves},
};

}  // namespace clops::detail::importer::movement
