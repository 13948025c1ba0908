// Histograms, equalisation and integral images.
#pragma once

#include "border.hpp"

namespace reference {

/// `{N, C, bins}`
inline Array histogram(const Array& image, Index bins = 256, Value low = 0, Value high = 256) {
  Array counts = constant({image.batch(), image.channels(), bins}, 0);
  tabulate(image.shape, [&](const Indices& i) {
    const Value v = image.at(i[0], i[1], i[2], i[3]);
    if (!(v >= low && v < high)) return 0;
    const auto bin = static_cast<Index>((v - low) * bins / (high - low));
    return int(
        ++counts.values[static_cast<std::size_t>((i[0] * image.channels() + i[3]) * bins + bin)]);
  });
  return counts;
}

inline Array equalized(const Array& image) {
  Array below = histogram(image);
  for (std::size_t i = 0; i < below.values.size(); ++i)
    below.values[i] += i % 256 > 0 ? below.values[i - 1] : 0;
  return tabulate(image.shape, [&](const Indices& i) {
    const Value* sums =
        &below.values[static_cast<std::size_t>((i[0] * image.channels() + i[3]) * 256)];
    const Value lowest = *std::upper_bound(sums, sums + 256, 0),
                level = image.at(i[0], i[1], i[2], i[3]);
    if (lowest == sums[255]) return level;
    const float scale = 255 / static_cast<float>(sums[255] - lowest);
    return Value(std::rint(static_cast<float>(sums[static_cast<int>(level)] - lowest) * scale));
  });
}

inline Array integral(Array image) {
  const auto row = static_cast<std::size_t>(image.width() * image.channels());
  const auto pixel = static_cast<std::size_t>(image.channels());
  const std::size_t plane = row * static_cast<std::size_t>(image.height());
  std::vector<Value>& sums = image.values;
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += i % row >= pixel ? sums[i - pixel] : 0;
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += i % plane >= row ? sums[i - row] : 0;
  return image;
}

}  // namespace reference
