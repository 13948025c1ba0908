// Pooling and local response normalisation, by ONNX's definitions.
#pragma once

#include "product.hpp"

namespace reference {

struct Pooling {
  Index width = 1, height = 1;
  Stepping across{}, down{};
  bool ceil = false;

  [[nodiscard]] Index steps(const Stepping& axis, Index extent, Index taps) const {
    const Value room = static_cast<Value>(extent + axis.after - axis.position(0, taps - 1) - 1);
    const Value ratio = room / static_cast<Value>(axis.stride);
    const auto last = static_cast<Index>(ceil ? std::ceil(ratio) : std::floor(ratio));
    return ceil && axis.position(last, 0) >= extent ? last : last + 1;
  }
};

/// The pixels of one window, row by row.
struct Pool {
  std::vector<Value> values;
  Indices places;     ///< of each, among the elements of NCHW images
  Index padding = 0;  ///< the taps that lie in the padding, and not beyond it

  /// The first NaN, or else the first of the greatest.
  [[nodiscard]] std::size_t winner() const {
    auto found = std::find_if(values.begin(), values.end(), [](Value x) { return std::isnan(x); });
    if (found == values.end()) found = std::max_element(values.begin(), values.end());
    return static_cast<std::size_t>(found - values.begin());
  }
};

inline Grid<Pool> pools(const Array& image, const Pooling& pooling) {
  const Index height = image.height();
  const Index width = image.width();
  const auto pool = [&](const Indices& at) {
    Pool found;
    for (Index j = 0; j < pooling.height; ++j) {
      for (Index i = 0; i < pooling.width; ++i) {
        const Index y = pooling.down.position(at[1], j);
        const Index x = pooling.across.position(at[2], i);
        if (x >= 0 && x < width && y >= 0 && y < height) {
          found.values.push_back(image.at(at[0], y, x, at[3]));
          found.places.push_back(((at[0] * image.channels() + at[3]) * height + y) * width + x);
        } else if (x < width + pooling.across.after && y < height + pooling.down.after) {
          ++found.padding;
        }
      }
    }
    return found;
  };
  return tabulate({image.batch(), pooling.steps(pooling.down, height, pooling.height),
                   pooling.steps(pooling.across, width, pooling.width), image.channels()},
                  pool);
}

inline Range pool_max(const Pool& pool) {
  return around(pool.values.empty() ? -infinity : pool.values[pool.winner()]);
}

inline Range pool_index(const Pool& pool) {
  return around(pool.values.empty() ? -1 : static_cast<Value>(pool.places[pool.winner()]));
}

/// Each addition rounds, and so do the division and the scale.
inline Range pool_mean(const Pool& pool, bool counts_padding) {
  const auto terms = static_cast<Value>(pool.values.size());
  const Value divisor = std::max<Value>(terms + (counts_padding ? Value(pool.padding) : 0), 1);
  Value sum = 0;
  Value magnitude = 0;
  for (const Value x : pool.values) {
    sum += x;
    magnitude += std::abs(x);
  }
  return around(sum / divisor, (terms + 6) * roundoff * magnitude / divisor);
}

inline Range pool_l2(const Pool& pool) {
  Value sum = 0;
  for (const Value x : pool.values) sum += x * x;
  const auto terms = static_cast<Value>(pool.values.size());
  return around(std::sqrt(sum), (terms / 2 + 8) * roundoff * std::sqrt(sum));
}

inline Ranges local_response(const Array& image, Index size, Value alpha, Value beta, Value bias) {
  return tabulate(image.shape, [&](const Indices& at) {
    Value sum = 0;
    for (Index c = at[3] - (size - 1) / 2; c <= at[3] + size / 2; ++c) {
      if (c >= 0 && c < image.channels()) sum += std::pow(image.at(at[0], at[1], at[2], c), 2);
    }
    const auto count = static_cast<Value>(size);
    const Value base = bias + alpha / count * sum;
    const Value result = broadcast_at(image, at) / std::pow(base, beta);
    // The power is the exponential of a logarithm, each of which may be 6 roundings off.
    const Value roundings = beta * (count + 5 + 7 * std::abs(std::log(base))) + 8;
    return around(result, roundings * roundoff * std::abs(result));
  });
}

}  // namespace reference
