// What a benchmark case is: a description that peers can follow, and clops' way to run it.
#pragma once

#include <clops/runtime/plan.hpp>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace bench {

using clops::s64;

/// The rest of a job that multiplies its images by weights. The rows of a matrix are pixels.
struct Product {
  s64 outputs = 1;  ///< channels of the result, or its columns
  s64 side = 1, stride = 1, margin = 0, groups = 1;
  bool planar = false;      ///< images and weights are NCHW
  bool transposed = false;  ///< a matmul's second operand is stored as {N, K}
  bool bias = false;
  std::string activation{};  ///< "relu", "relu6" or none
};

/// The work of a case, on NHWC images. peers/job.py reads these fields by name.
struct Job {
  std::string op;
  /// "u8", "f16", "f32"; "q8", which is quantized u8; or "nv12", with chroma in the rows under luma
  std::string type = "u8";
  clops::Size size;
  s64 channels = 1;
  s64 batch = 1;
  clops::Size to = size;         ///< the size that a resize or a warp makes
  s64 padding = 0;               ///< elements between one row and the next, in and out
  std::vector<double> values{};  ///< a matrix, weights, a bias for each channel, or a window's side
  std::optional<Product> product{};
  std::string picture{};  ///< what its inputs show, as `draw` has it; noise if it is empty

  /// The size of an input's tensor.
  [[nodiscard]] clops::Size stored() const {
    return {size.width, type == "nv12" ? size.height * 3 / 2 : size.height};
  }
  [[nodiscard]] int side() const { return static_cast<int>(values.at(0)); }

  /// The multiplications and additions of a product; 0 for any other job.
  [[nodiscard]] double operations() const {
    if (!product) return 0;
    const clops::Size steps = op == "convolve_transposed" ? size : to;
    const s64 depth = product->side * product->side * channels / product->groups;
    return static_cast<double>(2 * batch * steps.width * steps.height * product->outputs * depth);
  }
};

inline Job with_values(Job job, std::vector<double> values) {
  job.values = std::move(values);
  return job;
}

/// The real values of NHWC images, copied to the host.
struct Pixels {
  clops::Shape shape;
  std::function<double(s64 n, s64 y, s64 x, s64 c)> at;
};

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

// In each list, the sizes that kernels were tuned on come before odd, pitched and small ones.
std::vector<Case> pointwise_cases();
std::vector<Case> movement_cases();
std::vector<Case> sampling_cases();
std::vector<Case> window_cases();
std::vector<Case> pool_cases();
std::vector<Case> camera_cases();
std::vector<Case> product_cases();
std::vector<Case> reduction_cases();
std::vector<Case> vision_cases();

inline constexpr bool quick = true;
inline constexpr clops::Size k8{7680, 4320}, odd{7677, 4319}, k4{3840, 2160}, k3{2880, 1620};
inline constexpr clops::Size hd{1920, 1080}, small{224, 224};

/// Entry i of a table with `count` entries, for the cases that read one.
constexpr s64 scrambled(s64 i, s64 count) { return (i * 7919 + 13) % count; }

/// Edge k of box n in a 1080p frame: x0, y0, x1, y1.
constexpr float box_edge(s64 n, s64 k) {
  const s64 corner = scrambled(n, k % 2 == 0 ? 1500 : 660);
  return 0.25F + static_cast<float>(corner + (k < 2 ? 0 : 100 + scrambled(n + k, 300)));
}

/// The scale and the bias of channel c in a normalisation.
constexpr float channel_gain(s64 c) { return static_cast<float>(c % 7 + 1) / 8; }

// What networks' inputs are normalised by.
inline const std::vector<float> mean{123.675F, 116.28F, 103.53F};
inline const std::vector<float> deviation{58.395F, 57.12F, 57.375F};
inline constexpr clops::Asymmetric network_quantization{0.02F, -14};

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
