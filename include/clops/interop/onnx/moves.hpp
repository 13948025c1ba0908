// Data movement on values. The host does it for small constants.
#pragma once

#include "../../ops/concatenate.hpp"
#include "../../ops/gather.hpp"
#include "value.hpp"

namespace clops::detail::importer {

inline Shape ones(int rank) { return Shape::from_padded(Shape{}.padded(), rank); }

/// The axes from `first` up to `end`.
inline Integers axes_from(s64 first, s64 end) {
  Integers axes;
  for (s64 axis = first; axis < end; ++axis) axes.push_back(axis);
  return axes;
}

/// NumPy's rule.
inline Shape broadcast(const Shape& a, const Shape& b) {
  PerAxis<s64> extents = a.padded();
  for (int axis = 0; axis < max_rank; ++axis) {
    const s64 other = b.padded()[axis];
    if (extents[axis] == 1) extents[axis] = other;
    if (other != 1 && other != extents[axis]) fail("the shapes % and % do not broadcast", {a, b});
  }
  return sound(Shape::from_padded(extents, std::max(a.rank(), b.rank())));
}

/// The permutation that is a reshape, if that only adds and drops axes of 1.
inline std::optional<AxisMap> renumbering(const Shape& from, const Shape& to) {
  AxisMap moves{};
  int next[2] = {0, 0};  // where to look for an axis that is not 1, and for one that is
  for (int axis = 0; axis < max_rank; ++axis) {
    const s64 extent = from.padded()[axis];
    int& at = next[extent == 1 ? 1 : 0];
    while (at < max_rank && (to.padded()[at] == 1) != (extent == 1)) ++at;
    if (at == max_rank || to.padded()[at] != extent) return {};
    moves[axis] = at++;
  }
  return moves;
}

inline Value reshaped(const Value& x, const Shape& shape) {
  if (shape == x.shape()) return x;
  if (sound(shape).count() != x.count())
    fail("% has not as many elements as %", {shape, x.shape()});
  if (x.folds()) return Value(Array{x.type, shape, x.host->bytes});
  if (const auto moves = renumbering(x.shape(), shape))
    return {x.type, permuted(x.planar(), *moves, shape.rank()), false, x.origin};
  const auto whole = x.whole ? x.whole : std::make_shared<const Value>(kept(x));
  Value result(x.type, reshaped(whole->planar(), shape));
  result.whole = whole;
  return result;
}

/// A vector as it lines up with an axis of `x`.
inline Value lined(const Value& vector, const Value& x, s64 axis, const char* role) {
  Shape shape = ones(x.rank());
  shape[x.axis(axis)] = x.extent(x.axis(axis));
  if (vector.shape() != Shape{shape.count()})
    fail("the % is % but axis % of % needs a vector of %",
         {role, vector.shape(), axis, x.shape(), shape.count()});
  return reshaped(vector, shape);
}

/// Axis i of the result is axis `order[i]` of `x`.
inline Value transposed(const Value& x, const Integers& order) {
  Row<int> places;
  for (const s64 axis : order) places.push_back(x.place(axis));
  if (places.count() != x.rank() ||
      !std::is_permutation(places.begin(), places.end(), same_axes.values))
    fail("the order must name each axis of % once", {x.shape()});
  const View dense = View::dense(x.node->shape);
  View view = dense;
  for (int i = 0; i < x.rank(); ++i)
    view.shape[i] = dense.shape[places[i]], view.strides[i] = dense.strides[places[i]];
  if (x.folds()) return Value(x.host->seen(view));
  // Attention merges its batch and its heads to turn its matrices, and then parts them again. The
  // merged ones may have no strides, so the turn goes first.
  if (x.whole && x.rank() == 3 && x.whole->rank() == 4 && places == Row<int>{0, 2, 1} &&
      x.whole->extent(2) == x.extent(1) && x.whole->extent(3) == x.extent(2))
    return reshaped(transposed(*x.whole, {0, 1, 3, 2}), view.shape);
  const bool nhwc = places == Row<int>{0, 3, 1, 2};
  const bool stays = nhwc || std::is_sorted(places.begin(), places.end());
  return {x.type, stays ? x.node : reordered(x.node, places), nhwc, x.origin};
}

/// `count` indices of an axis, which the caller knows that it has.
inline Value sliced(const Value& x, int axis, s64 start, s64 count, s64 step = 1) {
  if (count == x.extent(axis) && (step == 1 || count < 2)) return x;
  const Lens lens = Lens::along(x.node->shape, x.padded(axis), count > 0 ? start : 0, count, step);
  if (x.folds()) return Value(x.host->seen(*lens(View::dense(x.shape()))));
  const Value whole = kept(x);
  return whole.with(viewed(whole.node, lens));
}

/// `x` broadcast to a shape.
inline Value expanded(const Value& x, const Shape& shape) {
  if (broadcast(x.shape(), shape) != shape) fail("% does not broadcast to %", {x.shape(), shape});
  if (shape == x.shape()) return x;
  if (!x.folds() || shape.count() > most_folded) return {x.type, spread(kept(x).planar(), shape)};
  View view = View::dense(Shape::from_padded(x.shape().padded(), shape.rank()));
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (std::exchange(view.shape[axis], shape[axis]) == 1) view.strides[axis] = 0;
  }
  return Value(x.host->seen(view));
}

inline void require_same_type(const Value& a, const Value& b) {
  if (a.type != b.type)
    fail("its inputs are % and %, but need one type", {facts(a.type).name, facts(b.type).name});
}

inline Value joined(const Value& a, const Value& b, int axis) {
  require_same_type(a, b);
  Shape shape = a.shape();
  if (b.rank() == a.rank()) shape[axis] = b.extent(axis);
  if (shape != b.shape())
    fail("% and % differ on other axes than axis %", {a.shape(), b.shape(), axis});
  shape[axis] += a.extent(axis);
  if (a.folds() && b.folds()) {
    Array both{a.type, sound(shape), {}};
    const auto runs =
        static_cast<std::size_t>(shape.count() > 0 ? around(shape, shape.padded_axis(axis))[0] : 0);
    for (std::size_t i = 0; i < runs; ++i) {
      for (const std::string* bytes : {&a.host->bytes, &b.host->bytes})
        both.bytes.append(*bytes, i * (bytes->size() / runs), bytes->size() / runs);
    }
    return Value(std::move(both));
  }
  const bool nhwc = a.channels_last || b.channels_last;
  const int padded = (a.channels_last ? a : b).padded(axis);
  return {a.type, concatenated(a.ordered(nhwc), b.ordered(nhwc), padded, nhwc && axis == 1), nhwc,
          a.origin.step > b.origin.step ? a.origin : b.origin};
}

/// The parts one after another, joined in pairs so that the tree stays shallow.
inline Value joined(std::span<const Value> parts, int axis) {
  if (parts.size() == 1) return parts[0];
  const std::size_t half = parts.size() / 2;
  return joined(joined(parts.first(half), axis), joined(parts.subspan(half), axis), axis);
}

/// `x` at indices along an axis, with which it broadcasts on the others. A negative index counts
/// from the end, and one out of range gives the scalar `otherwise`.
inline Value taken(const Value& x, int axis, const Value& indices, const Value& otherwise) {
  if (indices.type != DType::S32 && indices.type != DType::S64)
    fail("the indices are %, but must be s32 or s64", {facts(indices.type).name});
  const Value from = kept(x);
  // An index that saturates stays out of range.
  const NodePtr index = converted<s32, s64>(indices.ordered(x.channels_last));
  return from.with(
      taken(from.node, x.padded(axis), index, as_type(otherwise.node, from.node->type)));
}

/// The same for a list of indices.
inline Value picked(const Value& x, int axis, const Value& list, const Value& otherwise) {
  Shape shape = ones(x.rank());
  shape[axis] = list.count();
  return taken(x, axis, reshaped(list, shape), otherwise);
}

/// The indices `index(0)`, `index(1)`, ... for `picked`.
Value index_table(s64 count, const auto& index) {
  if (count > s64{1} << 24)
    fail("the result needs % indices on an axis, but the limit is 2^24", {count});
  Row<s32> indices;
  for (s64 i = 0; i < count; ++i) indices.push_back(static_cast<s32>(index(i)));
  return vector_of(indices);
}

/// An index that is out of range on any axis.
inline constexpr s64 nowhere = std::numeric_limits<s32>::max();

}  // namespace clops::detail::importer
