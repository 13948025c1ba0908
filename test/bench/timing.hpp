// The one way in which everything is timed.
#pragma once

#include <sys/file.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <functional>
#include <system_error>

namespace bench {

/// What the command line says about timing.
struct Method {
  double batch_us = 15'000;
  int lock = -1;  ///< the descriptor of a file that processes lock to take turns on the device
};

inline Method method;

/// While it lives, no other process with the same lock times anything.
class Turn {
 public:
  Turn() {
    if (method.lock >= 0 && flock(method.lock, LOCK_EX) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot take the lock");
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (method.lock >= 0) flock(method.lock, LOCK_UN);
  }
};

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
  batch(1);  // compiles
  const Turn turn;
  batch(sets);  // touches every buffer
  const auto launches =
      static_cast<std::size_t>(std::clamp(method.batch_us / batch(2), 1.0, 1000.0));
  std::array<double, 5> times{};
  for (double& time : times) time = batch(launches);
  return median(times);
}

}  // namespace bench
