// Reductions and normalisations, one set of values at a time.
#pragma once

#include <numeric>

#include "array.hpp"

namespace reference {

using Set = std::vector<Value>;

/// The positions of the elements that differ only along `axes`, for each index of the other axes.
inline Grid<std::vector<std::size_t>> sets_of(const Indices& shape, const std::vector<int>& axes) {
  Grid<std::vector<std::size_t>> sets{shape, {}};
  for (const int axis : axes) sets.shape[static_cast<std::size_t>(axis)] = 1;
  sets.values.resize(count(sets.shape));
  std::size_t position = 0;
  tabulate(shape, [&](const Indices& index) {
    Index set = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      set = set * sets.shape[axis] + index[axis] % sets.shape[axis];
    return sets.values[static_cast<std::size_t>(set)].emplace_back(position++);
  });
  return sets;
}

inline Set values_at(const Array& x, const std::vector<std::size_t>& positions) {
  Set set;
  for (const std::size_t position : positions) set.push_back(x.values[position]);
  return set;
}

/// The range that `function` gives for each set. The axes stay.
template <class Function>
Ranges reduce(const Array& x, const std::vector<int>& axes, Function function) {
  return map(sets_of(x.shape, axes), [&](const auto& set) { return function(values_at(x, set)); });
}

/// `function` gives a range for each element of a set.
template <class Function>
Ranges normalise(const Array& x, const std::vector<int>& axes, Function function) {
  Ranges all{x.shape, std::vector<Range>(x.values.size())};
  for (const auto& set : sets_of(x.shape, axes).values) {
    const std::vector<Range> ranges = function(values_at(x, set));
    for (std::size_t i = 0; i < set.size(); ++i) all.values[set[i]] = ranges[i];
  }
  return all;
}

/// What a sum of floats may lose, as a share of the sum of its terms' magnitudes.
inline constexpr Value sum_error = 32 * roundoff;

template <class Term>
Value sum_of(const Set& set, Term term) {
  return std::accumulate(set.begin(), set.end(), Value{0},
                         [&](Value sum, Value x) { return sum + term(x); });
}

inline Value sum(const Set& set) { return std::accumulate(set.begin(), set.end(), Value{0}); }
inline Value mean(const Set& set) { return sum(set) / Value(set.size()); }

inline Range rounded_mean(const Set& set) {
  const Value size = sum_of(set, [](Value x) { return std::abs(x); });
  return around(mean(set), sum_error * size / Value(set.size()));
}

inline Value variance(const Set& set) {
  const Value centre = mean(set);
  return sum_of(set, [&](Value x) { return (x - centre) * (x - centre); }) / Value(set.size());
}

/// The index of the first or the last of the greatest values times `sign`. NaN is greatest.
inline std::size_t winner(const Set& set, int sign, bool last = false) {
  const auto beats = [&](Value a, Value b) {
    return std::isnan(a) ? !std::isnan(b) : sign * a > sign * b;
  };
  std::size_t best = 0;
  for (std::size_t i = 1; i < set.size(); ++i) {
    if (last ? !beats(set[best], set[i]) : beats(set[i], set[best])) best = i;
  }
  return best;
}

inline std::vector<Range> log_softmax(const Set& set) {
  const Value top = set[winner(set, 1)];
  const Value total = std::log(sum_of(set, [&](Value x) { return std::exp(x - top); }));
  std::vector<Range> ranges;
  for (const Value x : set)
    ranges.push_back(around(x - top - total, sum_error + 3 * roundoff * (top - x + total)));
  return ranges;
}

inline std::vector<Range> softmax(const Set& set) {
  std::vector<Range> ranges = log_softmax(set);
  for (Range& range : ranges) {
    const bool vanishes = range.low < -87;
    range = {vanishes ? 0 : std::exp(range.low), std::exp(range.high) + (vanishes ? 0x1p-149L : 0)};
  }
  return ranges;
}

/// The error does not grow with the mean.
inline std::vector<Range> standardised(const Set& set, Value epsilon) {
  const Value centre = mean(set), gain = 1 / std::sqrt(variance(set) + epsilon);
  const Value spread = set[winner(set, 1)] - set[winner(set, -1)];
  std::vector<Range> ranges;
  for (const Value x : set)
    ranges.push_back(around((x - centre) * gain, sum_error * spread * gain));
  return ranges;
}

inline std::vector<Range> unit_length(const Set& set, Value epsilon) {
  const Value length = std::max(std::sqrt(sum_of(set, [](Value x) { return x * x; })), epsilon);
  std::vector<Range> ranges;
  for (const Value x : set) ranges.push_back(around(x / length, sum_error * std::abs(x) / length));
  return ranges;
}

/// `x scale + bias`, where the shapes broadcast.
inline Ranges rescaled(const Ranges& x, const Array& scale, const Array& bias) {
  const Ranges scaled = zip(x, scale, [](const Range& range, Value by) {
    return Range{std::min(range.low * by, range.high * by),
                 std::max(range.low * by, range.high * by)};
  });
  return zip(scaled, bias, [](const Range& range, Value plus) {
    const Value error = roundoff * std::abs(range.low + plus);
    return Range{range.low + plus - error, range.high + plus + error};
  });
}

}  // namespace reference
