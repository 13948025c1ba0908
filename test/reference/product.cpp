#include "product.hpp"

#include <utility>

namespace reference {

Sums matmul(Array a, Array b) {
  const bool has_rows = a.shape.size() > 1;
  const bool has_columns = b.shape.size() > 1;
  if (!has_rows) a.shape.insert(a.shape.begin(), 1);
  if (!has_columns) b.shape.push_back(1);
  const Index rows = a.shape.rbegin()[1];
  const Index depth = a.shape.back();
  const Index columns = b.shape.back();

  const auto starts = [](const Array& x) {
    const Index size = x.shape.rbegin()[1] * x.shape.back();
    Index next = 0;
    return tabulate({x.shape.begin(), x.shape.end() - 2},
                    [&](const Indices&) { return size * next++; });
  };
  const auto pairs = zip(starts(a), starts(b), [](Index i, Index j) { return std::pair(i, j); });

  Sums sums{pairs.shape, {}};
  if (has_rows) sums.shape.push_back(rows);
  if (has_columns) sums.shape.push_back(columns);
  const std::vector<double> left(a.values.begin(), a.values.end());
  const std::vector<double> right(b.values.begin(), b.values.end());
  sums.values.resize(count(sums.shape));
  Sum* row = sums.values.data();
  for (const auto& [i, j] : pairs.values) {
    for (Index m = 0; m < rows; ++m, row += columns) {
      for (Index k = 0; k < depth; ++k) {
        const double factor = left.data()[i + m * depth + k];
        const double* line = right.data() + j + k * columns;
        for (Index n = 0; n < columns; ++n) row[n].add(factor * line[n]);
      }
    }
  }
  return sums;
}

Sums convolve(const Array& image, const Array& weights, const Geometry& geometry) {
  return tabulate({image.batch(), geometry.down.steps(image.height(), weights.height()),
                   geometry.across.steps(image.width(), weights.width()), weights.batch()},
                  [&](const Indices& i) {
                    return convolved(image, weights, geometry, i[0], i[1], i[2], i[3]);
                  });
}

Sums convolve_transposed(const Array& image, const Array& weights, const Geometry& geometry) {
  return tabulate({image.batch(), geometry.down.spread(image.height(), weights.height()),
                   geometry.across.spread(image.width(), weights.width()),
                   weights.channels() * geometry.groups},
                  [&](const Indices& i) {
                    return convolved_transposed(image, weights, geometry, i[0], i[1], i[2], i[3]);
                  });
}

}  // namespace reference
