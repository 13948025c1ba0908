// What a benchmark case is: a description that peers can follow, and clops' way to run it.
#pragma once

#include <clops/runtime/plan.hpp>
#include <functional>
#include <string>
#include <vector>

namespace bench {

using clops::s64;

/// The work of a case, on NHWC images. peers/job.py reads these fields by name.
struct Job {
  std::string op;
  std::string type = "u8";  ///< "u8", "f32" or "q8", which is quantized u8
  clops::Size size;
  s64 channels = 1;
  s64 batch = 1;
  clops::Size to = size;         ///< the output's size
  s64 padding = 0;               ///< elements between one row and the next, in and out
  std::vector<double> values{};  ///< a matrix, a square of weights, or a bias for each channel
};

/// The real values of NHWC images, copied to the host.
using Pixels = std::function<double(s64 n, s64 y, s64 x, s64 c)>;

/// A case with its tensors on a device, in several sets so that no launch finds them in a cache.
struct Trial {
  std::size_t sets = 0;
  s64 bytes = 0;  ///< the fewest that one run must move
  std::function<clops::Plan(std::size_t set)> prepare;
  std::function<void(std::size_t set)> assign;
  std::function<std::vector<Pixels>()> inputs;  ///< of the first set
  std::function<Pixels()> take_output;          ///< of the first set, which it then clears
};

struct Case {
  std::string name;
  Job job;
  std::function<Trial(const clops::Context&, const Job&)> make;
  bool quick = false;  ///< part of --quick
};

std::vector<Case> all_cases();

// What the case "preprocess" normalises by.
inline const std::vector<float> mean{123.675F, 116.28F, 103.53F};
inline const std::vector<float> deviation{58.395F, 57.12F, 57.375F};

/// Of a job's tensors: first its inputs, then its output.
inline clops::Asymmetric quantization_of(std::size_t tensor) {
  return {0.05F + 0.02F * static_cast<float>(tensor), 120 + static_cast<int>(tensor)};
}

/// How many sets of `bytes` it takes to flush any device's cache, up to a number that is quick to
/// make.
inline std::size_t sets_for(s64 bytes) {
  constexpr s64 flushed = 256 << 20;
  return static_cast<std::size_t>(std::clamp<s64>((flushed + bytes - 1) / bytes, 2, 64));
}

}  // namespace bench
