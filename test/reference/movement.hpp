// Data movement, as the index of the input that each index of the output reads.
#pragma once

#include <numeric>

#include "border.hpp"

namespace reference {

inline Value element(const Array& x, const Indices& index) {
  Index position = 0;
  for (std::size_t axis = 0; axis < index.size(); ++axis)
    position = position * x.shape[axis] + index[axis];
  return x.values.at(static_cast<std::size_t>(position));
}

inline Indices with(Indices list, std::size_t axis, Index value) {
  list[axis] = value;
  return list;
}

inline Array permute(const Array& x, const std::vector<int>& order) {
  Indices shape;
  for (const int axis : order) shape.push_back(x.shape[static_cast<std::size_t>(axis)]);
  return tabulate(shape, [&](const Indices& to) {
    Indices from = to;
    for (std::size_t i = 0; i < to.size(); ++i) from[static_cast<std::size_t>(order[i])] = to[i];
    return element(x, from);
  });
}

/// `x` at the listed indices of an axis, or `otherwise` where it has none.
inline Array take(const Array& x, std::size_t axis, const Indices& list, Value otherwise = 0) {
  return tabulate(with(x.shape, axis, std::ssize(list)), [&](const Indices& to) {
    const Index i = list[static_cast<std::size_t>(to[axis])];
    return i >= 0 && i < x.shape[axis] ? element(x, with(to, axis, i)) : otherwise;
  });
}

inline Array slice(const Array& x, std::size_t axis, Index begin, Index end, Index step = 1) {
  Indices list;
  for (Index i = begin; step > 0 ? i < end : i > end; i += step) list.push_back(i);
  return take(x, axis, list);
}

inline Array pad(const Array& x, std::size_t axis, Index before, Index after,
                 const Border& border) {
  Indices list;
  for (Index i = -before; i < x.shape[axis] + after; ++i)
    list.push_back(border.fold(i, x.shape[axis]));
  return take(x, axis, list, border.value);
}

inline Array concatenate(const Array& a, const Array& b, std::size_t axis) {
  const Index first = a.shape[axis];
  return tabulate(with(a.shape, axis, first + b.shape[axis]), [&](const Indices& to) {
    return to[axis] < first ? element(a, to) : element(b, with(to, axis, to[axis] - first));
  });
}

inline Array tile(const Array& x, const Indices& repeats) {
  Indices shape = x.shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] *= repeats[axis];
  return tabulate(shape, [&](Indices index) {
    for (std::size_t axis = 0; axis < index.size(); ++axis) index[axis] %= x.shape[axis];
    return element(x, index);
  });
}

inline Array space_to_depth(const Array& x, Index side, bool channel_major) {
  const Index area = side * side;
  const Indices shape{x.batch(), x.height() / side, x.width() / side, area * x.channels()};
  return tabulate(shape, [&](const Indices& i) {
    const Index k = channel_major ? i[3] % area : i[3] / x.channels();
    const Index c = channel_major ? i[3] / area : i[3] % x.channels();
    return x.at(i[0], i[1] * side + k / side, i[2] * side + k % side, c);
  });
}

inline Array space_to_batch(const Array& x, Index width, Index height) {
  const Indices shape{x.batch() * width * height, x.height() / height, x.width() / width,
                      x.channels()};
  return tabulate(shape, [&](const Indices& i) {
    const Index k = i[0] / x.batch();
    return x.at(i[0] % x.batch(), i[1] * height + k / width, i[2] * width + k % width, i[3]);
  });
}

}  // namespace reference
