// The one way in which everything is timed.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <functional>

namespace bench {

inline double batch_us = 15'000;

class Stopwatch {
 public:
  [[nodiscard]] double us() const {
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start_)
        .count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

template <std::size_t N>
double median(std::array<double, N> times) {
  std::sort(times.begin(), times.end());
  return times[N / 2];
}

/// Microseconds for one `launch(set)`: the median of five batches, each of back-to-back launches
/// that take the sets in turn and end with one `finish`.
inline double time_us(std::size_t sets, const std::function<void(std::size_t)>& launch,
                      const std::function<void()>& finish) {
  std::size_t next = 0;
  const auto batch = [&](std::size_t launches) {
    const Stopwatch watch;
    for (std::size_t i = 0; i < launches; ++i) launch(next++ % sets);
    finish();
    return watch.us() / static_cast<double>(launches);
  };
  batch(sets);  // compiles, and touches every buffer
  const auto launches = static_cast<std::size_t>(std::clamp(batch_us / batch(2), 1.0, 1000.0));
  std::array<double, 5> times{};
  for (double& time : times) time = batch(launches);
  return median(times);
}

}  // namespace bench
