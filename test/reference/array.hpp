// The data of the references: arrays of exact values, and of the values that a result may take.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace reference {

using Value = long double;
static_assert(std::numeric_limits<Value>::digits >= 64, "a Value must hold every 64-bit integer");

using Index = std::int64_t;
using Indices = std::vector<Index>;

inline constexpr Value infinity = std::numeric_limits<Value>::infinity();
inline constexpr Value not_a_number = std::numeric_limits<Value>::quiet_NaN();

/// The relative error of one rounding to f32.
inline constexpr Value roundoff = 0x1p-24L;

/// The values that an element may have. If `low` is NaN, it must be NaN.
struct Range {
  Value low = infinity, high = -infinity;

  /// An element with no right value must not be written.
  [[nodiscard]] bool empty() const { return low > high; }
  [[nodiscard]] bool contains(Value x) const {
    return std::isnan(low) ? std::isnan(x) : x >= low && x <= high;
  }
  void include(const Range& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

inline Range around(Value x, Value error = 0) {
  return std::isfinite(x) ? Range{x - error, x + error} : Range{x, x};
}

/// Elements in row-major order. An image is always `{N, H, W, C}`.
template <class E>
struct Grid {
  Indices shape;
  std::vector<E> values;

  [[nodiscard]] Index batch() const { return shape[0]; }
  [[nodiscard]] Index height() const { return shape[1]; }
  [[nodiscard]] Index width() const { return shape[2]; }
  [[nodiscard]] Index channels() const { return shape[3]; }
  [[nodiscard]] const E& at(Index n, Index y, Index x, Index c) const {
    return values[static_cast<std::size_t>(((n * height() + y) * width() + x) * channels() + c)];
  }
};

using Array = Grid<Value>;
using Ranges = Grid<Range>;

inline std::size_t count(const Indices& shape) {
  Index product = 1;
  for (const Index extent : shape) product *= extent;
  return static_cast<std::size_t>(product);
}

/// The grid whose element at each index is `element(index)`.
template <class Function>
auto tabulate(const Indices& shape, Function element) {
  Grid<decltype(element(shape))> grid{shape, {}};
  grid.values.reserve(count(shape));
  Indices index(shape.size());
  for (std::size_t left = count(shape); left > 0; --left) {
    grid.values.push_back(element(index));
    for (std::size_t axis = shape.size(); axis-- > 0 && ++index[axis] == shape[axis];) {
      index[axis] = 0;
    }
  }
  return grid;
}

template <class E, class Function>
auto map(const Grid<E>& grid, Function function) {
  Grid<decltype(function(E{}))> mapped{grid.shape, {}};
  mapped.values.reserve(grid.values.size());
  for (const E& element : grid.values) mapped.values.push_back(function(element));
  return mapped;
}

/// The element that NumPy's broadcasting puts at `index`.
template <class E>
const E& broadcast_at(const Grid<E>& grid, const Indices& index) {
  Index position = 0;
  const std::size_t skipped = index.size() - grid.shape.size();
  for (std::size_t axis = 0; axis < grid.shape.size(); ++axis) {
    position = position * grid.shape[axis] + (grid.shape[axis] == 1 ? 0 : index[skipped + axis]);
  }
  return grid.values[static_cast<std::size_t>(position)];
}

/// `function` of each pair of elements, where the shapes broadcast.
template <class A, class B, class Function>
auto zip(const Grid<A>& a, const Grid<B>& b, Function function) {
  const bool a_longer = a.shape.size() >= b.shape.size();
  Indices shape = a_longer ? a.shape : b.shape;
  const Indices& other = a_longer ? b.shape : a.shape;
  std::transform(other.rbegin(), other.rend(), shape.rbegin(), shape.rbegin(),
                 [](Index x, Index y) { return x == 1 ? y : x; });
  return tabulate(shape, [&](const Indices& index) {
    return function(broadcast_at(a, index), broadcast_at(b, index));
  });
}

inline Array constant(const Indices& shape, Value value) {
  return {shape, std::vector<Value>(count(shape), value)};
}

inline Ranges exactly(const Array& array) {
  return map(array, [](Value x) { return around(x); });
}

}  // namespace reference
