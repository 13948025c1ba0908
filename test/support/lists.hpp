// Checks a list of points.
#pragma once

#include "../reference/neighbourhood.hpp"
#include "rig.hpp"

namespace clops::test {

/// Fails the test unless the list is that of these scores.
template <class T>
void expect_list(const Rig& rig, const Points<T>& list, const Array& scores, s64 capacity) {
  CAPTURE(scores.shape, capacity);
  const auto points = rig.output(Kind<T>{}, {scores.batch(), capacity, 3});
  const auto totals = rig.output(Kind<s32>{}, {scores.batch()});
  assign({{points, list.points}, {totals, list.totals}});
  const auto [rows, counts] = reference::strongest(scores, capacity);
  expect_values(points, exactly(rows));
  expect_values(totals, exactly(counts));
}

}  // namespace clops::test
