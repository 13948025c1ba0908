// Views: where a tensor's elements lie in a buffer.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>

#include "error.hpp"
#include "shape.hpp"

namespace clops {

/// Element `i, j, ...` is at `offset + i * strides[0] + j * strides[1] + ...`, counted in elements.
struct View {
  Shape shape;
  Strides strides;
  s64 offset = 0;

  /// The elements one after another, in storage order.
  CLOPS_OUTLINE static View dense(const Shape& shape) {
    View view{shape, shape};
    s64 stride = 1;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
      view.strides[axis] = stride;
      stride = detail::capped_product(stride, std::max<s64>(shape[axis], 1));
    }
    return view;
  }

  [[nodiscard]] bool is_dense() const {
    const View packed = dense(shape);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis] > 1 && strides[axis] != packed.strides[axis]) return false;
    }
    return true;
  }

  friend bool operator==(const View&, const View&) = default;
};

namespace detail {

/// The elements from `begin` up to `end`.
struct Interval {
  s64 begin = 0, end = 0;

  [[nodiscard]] s64 size() const { return end - begin; }
  [[nodiscard]] bool meets(Interval other) const { return begin < other.end && other.begin < end; }
  friend bool operator==(const Interval&, const Interval&) = default;
};

/// The part of its buffer that a view with elements reaches.
CLOPS_OUTLINE inline Interval reach(const View& view) {
  Interval interval{view.offset, view.offset + 1};
  for (int axis = 0; axis < max_rank; ++axis) {
    const s64 stride = view.strides.padded()[axis];
    const s64 span = capped_product(view.shape.padded()[axis] - 1, std::abs(stride));
    if (stride < 0) interval.begin -= span;
    if (stride > 0) interval.end += span;
  }
  return interval;
}

/// The elements of a view that follow one another in memory around the one at `offset`. No two of
/// its elements share an address.
CLOPS_COLD inline Interval solid_around(const View& view, s64 offset) {
  const auto stride = [&](int axis) {
    return view.shape.padded()[axis] > 1 ? std::abs(view.strides.padded()[axis]) : 0;
  };
  s64 length = 1;
  for (int pass = 0; pass < max_rank * max_rank; ++pass) {
    if (stride(pass % max_rank) == length) length *= view.shape.padded()[pass % max_rank];
  }
  s64 rest = offset - reach(view).begin;
  while (rest >= length) {
    s64 coarsest = length;
    for (int axis = 0; axis < max_rank; ++axis) {
      if (stride(axis) <= rest) coarsest = std::max(coarsest, stride(axis));
    }
    rest %= coarsest;
  }
  return {offset - rest, offset - rest + length};
}

/// How many indices of an axis there are from `begin` on, in steps, short of `end`.
CLOPS_COLD inline s64 slice_length(const Shape& shape, int axis, s64 begin, s64 end, s64 step,
                                   const char* blamed = "") {
  const bool fits = step > 0 ? begin >= 0 && begin <= end && end <= shape[axis]
                             : step < 0 && end >= -1 && end <= begin && begin < shape[axis];
  if (!fits) {
    fail("%% to % in steps of % is not a range of axis % of %",
         {blamed, begin, end, step, axis, shape});
  }
  return begin == end ? 0 : (end - begin - (step > 0 ? 1 : -1)) / step + 1;
}

/// Why no tensor can have this shape, or nothing.
CLOPS_COLD inline std::string shape_fault(const Shape& shape) {
  s64 product = 1;
  for (const s64 extent : shape) {
    if (extent < 0) return text("the shape % has a negative extent", {shape});
    product = capped_product(product, std::max<s64>(extent, 1));
  }
  if (product < max_elements) return {};
  return text("the size of % overflows: the limit is 2^56 elements", {shape});
}

/// Why a view with a sound shape does not fit a buffer of `capacity` elements, or nothing.
CLOPS_COLD inline std::string view_fault(const View& view, s64 capacity) {
  if (view.strides.rank() != view.shape.rank()) {
    return text("the shape % needs % strides, not %",
                {view.shape, view.shape.rank(), view.strides.rank()});
  }
  const auto absurd = [](s64 value) { return value <= -max_elements || value >= max_elements; };
  bool overflows = absurd(view.offset);
  for (const s64 stride : view.strides) overflows = overflows || absurd(stride);
  if (overflows) {
    return "a stride or the offset overflows: the limit is 2^56 elements";
  }
  if (view.shape.count() == 0) return {};
  const Interval used = reach(view);
  if (used.begin >= 0 && used.end <= capacity) return {};
  return text("the view % reaches elements % to %, outside its buffer of %",
              {view.shape, used.begin, used.end - 1, capacity});
}

/// False only if no two elements of the view share an address.
inline bool may_overlap_itself(const View& view) {
  const PerAxis<s64>& extents = view.shape.padded();
  const PerAxis<s64>& strides = view.strides.padded();
  for (int axis = 0; axis < max_rank; ++axis) {
    if (extents[axis] < 2) continue;
    s64 inner = 0;  // how far the finer axes reach
    for (int other = 0; other < max_rank; ++other) {
      if (other != axis && std::abs(strides[other]) <= std::abs(strides[axis])) {
        inner += (extents[other] - 1) * std::abs(strides[other]);
      }
    }
    if (inner >= std::abs(strides[axis])) return true;
  }
  return false;
}

}  // namespace detail
}  // namespace clops
