// Random data for the inputs.
#pragma once

#include <clops/runtime/tensor.hpp>
#include <random>
#include <vector>

#include "case.hpp"

namespace bench {

/// Any bytes, or floats from -1 to 1.
template <class T>
std::vector<T> random_elements(s64 count, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<T> elements(static_cast<std::size_t>(count));
  for (T& element : elements) {
    const auto bits = random() >> 7U;
    element = clops::Floating<T> ? static_cast<T>(static_cast<float>(bits) * 0x1p-23F - 1)
                                 : static_cast<T>(bits);
  }
  return elements;
}

/// Random elements that repeat, so that the host neither makes nor reads back a large tensor. The
/// period is a prime, so no two rows that are near each other are alike.
template <class T>
class Noise {
 public:
  Noise(const clops::Context& context, s64 count, unsigned seed)
      : count_(count),
        period_(random_elements<T>(std::min<s64>(count, 65'521), seed)),
        whole_(context, {count}) {
    whole_.slice(0, 0, std::ssize(period_)).write(period_);
    for (s64 done = std::ssize(period_); done < count; done *= 2)
      copy(whole_.buffer(), done, std::min(done, count - done));
  }

  [[nodiscard]] double operator[](s64 index) const {
    return period_[static_cast<std::size_t>(index) % period_.size()];
  }

  /// A new dense tensor of the elements.
  template <class L = clops::Plain, class Q = clops::Unquantized>
  [[nodiscard]] clops::Tensor<T, L, Q> tensor(const clops::Shape& shape,
                                              const Q& quantization = {}) const {
    clops::Tensor<T, L, Q> made(whole_.context(), shape, quantization);
    copy(made.buffer(), 0, count_);
    return made;
  }

 private:
  void copy(const cl::Buffer& to, s64 start, s64 count) const {
    const auto bytes = [](s64 elements) { return static_cast<std::size_t>(elements) * sizeof(T); };
    clops::detail::check(whole_.context().queue().enqueueCopyBuffer(whole_.buffer(), to, 0,
                                                                    bytes(start), bytes(count)),
                         "copy an input");
  }

  s64 count_;
  std::vector<T> period_;
  clops::Tensor<T> whole_;
};

}  // namespace bench
