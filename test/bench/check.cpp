#include "check.hpp"

#include <clops/ops/preprocess.hpp>
#include <optional>
#include <random>
#include <stdexcept>

#include "../reference/colour.hpp"
#include "../reference/filter.hpp"
#include "../reference/functions.hpp"
#include "../reference/neighbourhood.hpp"
#include "../reference/pool.hpp"
#include "../reference/product.hpp"
#include "../reference/reduce.hpp"
#include "../reference/resample.hpp"

namespace bench {
namespace {

using reference::Array;
using reference::Border;
using reference::Range;
using reference::Value;
using Answer = std::optional<Value>;

const reference::Yuv bt601 = reference::Yuv::bt601(false);

/// The right value of one element, before it is rounded to the output's type.
struct Probe {
  const Job& job;
  const std::vector<Pixels>& inputs;
  const Pixels& output;
  s64 n, y, x, c;
  const std::string& op = job.op;

  [[nodiscard]] Value value() const {
    for (const auto family : {&Probe::pointwise, &Probe::moved, &Probe::sampled, &Probe::windowed,
                              &Probe::pooled, &Probe::camera}) {
      if (const Answer answer = (this->*family)()) return *answer;
    }
    throw std::logic_error("there is no reference for " + op);
  }

  [[nodiscard]] Answer pointwise() const {
    if (output.shape != inputs[0].shape) return {};
    const Value a = inputs[0].at(n, y, x, c);
    const Value b = inputs.back().at(n, y, x, c);
    if (op == "add") return a + b;
    if (op == "bias") return a + job.values[static_cast<std::size_t>(c)];
    if (op == "scale") return a / 255;
    if (op == "motion") return std::abs(a - b) > 25 ? 255 : 0;
    if (op == "weighted") return 0.95L * a + 0.05L * b;
    if (op == "look_up") return scrambled(static_cast<s64>(a), 256);
    if (op == "relu") return reference::relu(a);
    if (op == "hard_swish") return reference::hard_swish(a);
    if (op == "elu") return reference::elu(a, 1);
    if (op == "logistic") return reference::logistic(a);
    if (op == "tanh") return std::tanh(a);
    if (op == "softplus") return reference::softplus(a);
    if (op == "swish") return reference::swish(a);
    if (op == "gelu") return reference::gelu(a);
    if (op == "exp") return std::exp(a);
    if (op == "log") return std::log(a + 2);
    if (op == "sin") return std::sin(a);
    if (op == "erf") return std::erf(a);
    if (op == "magnitude") return std::hypot(a, b);
    if (op == "phase") return reference::phase(a, b);
    return {};
  }

  [[nodiscard]] Answer moved() const {
    const auto& in = inputs[0].at;
    const auto [width, height] = job.size;
    const s64 all = job.channels;
    if (op == "split") return in(n, y, x, c);
    if (op == "merge") return in(c, y, x, 0);
    if (op == "transpose") return in(n, x, y, c);
    if (op == "mirror") return in(n, y, width - 1 - x, c);
    if (op == "pad") return pixel(x - 7, y - 7);
    if (op == "concatenate") return inputs[c < all ? 0 : 1].at(n, y, x, c % all);
    if (op == "tile") return in(n, y % height, x % width, c);
    if (op == "gather") return in(n, scrambled(y, height), x, c);
    if (op == "to_depth") return in(n, 2 * y + c / all / 2, 2 * x + c / all % 2, c % all);
    if (op == "to_space") return in(n, y / 2, x / 2, (y % 2 * 2 + x % 2) * all / 4 + c);
    if (op == "shuffle") return in(n, y, x, c % 2 * all / 2 + c / 2);
    const s64 place = n / job.batch;
    if (op == "to_batch")
      return pixel(2 * x + place % 2 - 2, 2 * y + place / 2 - 2, {Border::Mode::Constant});
    return {};
  }

  [[nodiscard]] Answer sampled() const {
    using enum reference::Curve;
    const auto nearest = [](s64 i, s64 in, s64 out) {
      return reference::Stretch{in, out, reference::Alignment::Centres}.nearest(i);
    };
    if (op == "nearest")
      return pixel(nearest(x, job.size.width, job.to.width),
                   nearest(y, job.size.height, job.to.height));
    if (op == "bilinear") return resized({Triangle}, x, y, job.to);
    if (op == "bicubic") return resized({Cubic}, x, y, job.to);
    if (op == "area") return resized({Area}, x, y, job.to);
    if (op == "antialias") return resized({Triangle, true}, x, y, job.to);
    if (op != "affine" && op != "perspective") return {};
    const auto row = [&](std::size_t i) {
      const double* m = &job.values.at(i);
      return m[0] * static_cast<double>(x) + m[1] * static_cast<double>(y) + m[2];
    };
    const double w = op == "perspective" ? row(6) : 1;
    return bilinear(row(0) / w, row(3) / w, {Border::Mode::Constant});
  }

  [[nodiscard]] Answer windowed() const {
    using reference::outer_product;
    if (op == "gaussian3") return filtered(reference::gaussian3());
    if (op == "gaussian5") return filtered(reference::gaussian5());
    if (op == "gaussian")
      return filtered(reference::gaussian(job.side(), 0.15L * job.side() + 0.35L));
    if (op == "box") return filtered(reference::box(job.side(), job.side()));
    if (op == "filter") return filtered({5, 5, {job.values.begin(), job.values.end()}});
    if (op == "sharpen")
      return pixel(x, y) + reference::relu(pixel(x, y) - filtered(reference::gaussian5()));
    if (op == "sobel" && n == 0) return filtered(outer_product({-1, 0, 1}, {1, 2, 1}));
    if (op == "sobel") return filtered(outer_product({1, 2, 1}, {-1, 0, 1}));
    if (op == "erode" || op == "median") {
      std::vector<Value> taps = around(x, y, job.side()).values;
      const auto rank = taps.begin() + (op == "erode" ? 0 : std::ssize(taps) / 2);
      std::nth_element(taps.begin(), rank, taps.end());
      return *rank;
    }
    if (op != "fast") return {};
    // A row of the list is right if it names a corner, with its score.
    const auto field = [&](s64 k) { return static_cast<s64>(output.at(0, y, k, 0)); };
    const Array scores = reference::map(reference::fast_scores(around(field(0), field(1), 9), 20),
                                        [](const reference::Range& score) { return score.low; });
    return x < 2 ? field(x) : std::max<Value>(scores.at(0, 4, 4, 0), 20);
  }

  [[nodiscard]] Answer pooled() const {
    if (op == "local_response") {
      const Array channels =
          reference::tabulate({1, 1, 1, job.channels},
                              [&](const auto& i) -> Value { return inputs[0].at(n, y, x, i[3]); });
      return reference::local_response(channels, job.side(), 1, 0.75L, 1).at(0, 0, 0, c).low;
    }
    if (!op.ends_with("_pool")) return {};
    const auto centre = [&](s64 i) {
      return i * static_cast<s64>(job.values[1]) - static_cast<s64>(job.values[2]) + job.side() / 2;
    };
    const Border absent{Border::Mode::Constant, reference::infinity};
    reference::Pool pool;
    pool.values = around(centre(x), centre(y), job.side(), absent).values;
    std::erase(pool.values, absent.value);
    return (op == "max_pool" ? pool_max(pool) : pool_mean(pool, false)).low;
  }

  [[nodiscard]] Answer camera() const {
    const auto k = static_cast<std::size_t>(c);
    const auto normalized = [&](Value value) { return (value - mean[k]) / deviation[k]; };
    const auto rgb = [&](s64 u, s64 v) {
      const auto& in = inputs[0].at;
      return reference::Triple{in(n, v, u, 0), in(n, v, u, 1), in(n, v, u, 2)};
    };
    if (op == "bgr") return rgb(x, y)[2 - k];
    if (op == "rgba") return c == 3 ? 255 : rgb(x, y)[k];
    if (op == "grey") return reference::Yuv::bt601(true).encoded(rgb(x, y))[0];
    if (op == "decode") return pixel(x, y);
    if (op == "encode" && y < job.size.height) return bt601.encoded(rgb(x, y))[0];
    if (op == "encode") {
      Value sum = 0;
      for (s64 i = 0; i < 4; ++i)
        sum += bt601.encoded(
            rgb(x / 2 * 2 + i % 2, (y - job.size.height) * 2 + i / 2))[x % 2 == 0 ? 1 : 2];
      return sum / 4;
    }
    if (op == "preprocess") return normalized(resized({}, x, y, job.to));
    if (op == "crop") {
      const auto point = [&](s64 axis, s64 i, s64 side) {
        const double low = box_edge(n, axis);
        return low +
               (static_cast<double>(i) + 0.5) * (box_edge(n, axis + 2) - low) /
                   static_cast<double>(side) -
               0.5;
      };
      return normalized(bilinear(point(0, x, job.to.width), point(1, y, job.to.height), {}));
    }
    if (!op.starts_with("camera")) return {};
    const auto [left, top, width, height] = clops::letterbox_region(job.size, job.to);
    const bool shown = x >= left && x < left + width && y >= top && y < top + height;
    return normalized(shown ? resized({}, x - left, y - top, {width, height}) : 114);
  }

  /// This image and channel of the first input; of a frame, in RGB.
  [[nodiscard]] Value pixel(s64 u, s64 v, const Border& border = {}) const {
    u = border.fold(u, job.size.width);
    v = border.fold(v, job.size.height);
    if (u < 0 || v < 0) return border.value;
    const auto in = [&](s64 column, s64 row, s64 k = 0) {
      return inputs[0].at(n % job.batch, row, column, k);
    };
    if (job.type != "nv12") return in(u, v, c);
    const s64 row = job.size.height + v / 2;
    const reference::Triple rgb =
        bt601.decoded({in(u, v), in(u / 2 * 2, row), in(u / 2 * 2 + 1, row)});
    return reference::clip(rgb[static_cast<std::size_t>(c)], 0, 255);
  }

  /// A square of the input about a pixel. It is all that the references need to see of a large
  /// image.
  [[nodiscard]] Array around(s64 u, s64 v, s64 side, const Border& border = {}) const {
    return reference::tabulate({1, side, side, 1}, [&](const reference::Indices& i) {
      return pixel(u + i[2] - side / 2, v + i[1] - side / 2, border);
    });
  }

  [[nodiscard]] Value bilinear(double u, double v, const Border& border) const {
    const Array near =
        around(static_cast<s64>(std::floor(u)), static_cast<s64>(std::floor(v)), 3, border);
    return reference::bilinear({&near, 0, 0, {}}, 1 + u - std::floor(u), 1 + v - std::floor(v)).low;
  }

  [[nodiscard]] Value resized(const reference::Resampler& how, s64 u, s64 v, clops::Size to) const {
    Value sum = 0;
    Value total = 0;
    for (const auto& [row, down] : how.taps(v, job.size.height, to.height)) {
      for (const auto& [column, across] : how.taps(u, job.size.width, to.width)) {
        sum += down * across * pixel(column, row);
        total += down * across;
      }
    }
    return sum / total;
  }

  [[nodiscard]] Value filtered(const reference::Window& window) const {
    const std::vector<Value> taps = around(x, y, window.width).values;
    return std::inner_product(taps.begin(), taps.end(), window.weights.begin(), Value{0}) /
           window.divisor;
  }
};

/// The values that the job's output can hold, and how far from the right one it may be.
struct Output {
  Value low = -reference::infinity, high = reference::infinity, error = 1e-5;
};

Output output_of(const Job& job, std::size_t inputs) {
  constexpr Value half_step = 0x1p-9;  // a step of f16 from 2 to 4
  // A frame's pixels are rounded to bytes, and so is their blend, to within a step.
  const Value two_bytes = 1.5L / deviation[1];
  if (job.op == "camera_q8") return {.error = two_bytes + network_quantization.scale / 2};
  if (job.op == "camera" || job.op == "crop") return {.error = two_bytes + half_step};
  if (job.op == "preprocess" || job.type == "f16") return {.error = half_step};
  if (job.type == "f32" || job.op == "scale" || job.op == "sobel" || job.op == "fast") return {};
  if (job.type != "q8")
    return {0, 255, job.op == "perspective" || job.op == "bilinear" ? 1 : 0.501};
  const auto [scale, zero_point] = quantization_of(inputs);
  return {Value{scale} * -zero_point, Value{scale} * (255 - zero_point), 0.501 * scale};
}

/// The values that one element of a product may have. Its inputs are images, weights and any bias.
Range product_range(const Probe& probe, const Product& product, const Output& limits) {
  const auto& [job, inputs, output, n, y, x, c, op] = probe;
  const reference::Stepping axis{product.stride, 1, product.margin, product.margin};
  const auto element = op == "convolve_transposed" ? reference::convolved_transposed<Pixels>
                                                   : reference::convolved<Pixels>;
  reference::Sum sum = element(inputs[0], inputs[1], {axis, axis, product.groups}, n, y, x, c);
  if (job.type == "s8") return reference::around(sum.value);
  if (job.type == "q8")
    return reference::around(std::clamp<Value>(sum.value, limits.low, limits.high), limits.error);

  // Both the sum and its total with the bias may be rounded to f16.
  const double before = sum.value;
  if (product.bias) sum.add(inputs[2].at(0, 0, 0, c));
  const Value halves = 0x1p-11L * (std::abs(before) + std::abs(sum.value)) + 0x1p-24L;
  const Value error = sum.in_floats().high - sum.value + (job.type == "f16" ? halves : 0);
  const Value low = product.activation.empty() ? -reference::infinity : 0;
  const Value high = product.activation == "relu6" ? 6 : reference::infinity;
  return {std::clamp(sum.value - error, low, high), std::clamp(sum.value + error, low, high)};
}

bool reduces(const Job& job) {
  return job.op == "mean" || job.op.ends_with("max") || job.op.ends_with("_norm");
}

/// The values that one element of a reduction or a normalisation may have.
Range reduction_range(const Probe& probe) {
  const auto& [job, inputs, output, n, y, x, c, op] = probe;
  const reference::Indices own{n, y, x, c};
  reference::Indices extents(4, 1);
  s64 place = 0;
  for (const double given : job.values) {
    const auto axis = static_cast<std::size_t>(given);
    extents[axis] = inputs[0].shape[static_cast<int>(given)];
    place = place * extents[axis] + own[axis];
  }
  const auto element = [&](const reference::Indices& i) {
    const auto at = [&](std::size_t k) { return extents[k] > 1 ? i[k] : own[k]; };
    return Value{probe.inputs[0].at(at(0), at(1), at(2), at(3))};
  };
  const reference::Set set = reference::tabulate(extents, element).values;
  if (op == "arg_max") return reference::around(Value(reference::winner(set, 1)));
  if (op == "max") return reference::around(set[reference::winner(set, 1)]);
  const auto k = static_cast<std::size_t>(place);
  Range right = op == "mean"      ? reference::rounded_mean(set)
                : op == "softmax" ? reference::softmax(set)[k]
                                  : reference::standardised(set, 1e-5L)[k];
  if (op.ends_with("_norm"))
    right = {(right.low + 1) * channel_gain(c), (right.high + 1) * channel_gain(c)};
  const Value rounding = job.type == "f16" ? 0x1p-11L * std::abs(right.low) + 0x1p-24L : 0;
  return {right.low - rounding, right.high + rounding};
}

/// Fewer if each reads a great many elements.
s64 probes_for(const Job& job, const Pixels& output) {
  if (reduces(job)) return std::min<s64>(output.shape.count(), 50);
  if (job.values.size() == 1 && job.side() > 100) return 100;
  const s64 cost = static_cast<s64>(job.operations()) / output.shape.count();
  return std::clamp<s64>(2'000'000 / (cost + 1), 200, 4000);
}

}  // namespace

void check(const Job& job, const std::vector<Pixels>& inputs, const Pixels& output) {
  if (!job.picture.empty()) return check_vision(job, inputs[0], output);
  const Output limits = output_of(job, inputs.size());
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same probes on every run
  const auto pick = [&](int axis) {
    const s64 extent = output.shape[axis];
    const s64 margin = extent / 16;
    return std::clamp<s64>(std::uniform_int_distribution<s64>(-margin, extent - 1 + margin)(random),
                           0, extent - 1);
  };
  for (s64 left = probes_for(job, output); left > 0; --left) {
    const Probe probe{job, inputs, output, pick(0), pick(1), pick(2), pick(3)};
    const Range right =
        job.product ? product_range(probe, *job.product, limits)
        : reduces(job)
            ? reduction_range(probe)
            : reference::around(std::clamp(probe.value(), limits.low, limits.high), limits.error);
    const Value found = output.at(probe.n, probe.y, probe.x, probe.c);
    if (!right.contains(found)) {
      throw std::runtime_error(job.op + " gave " + std::to_string(found) + " instead of " +
                               std::to_string(right.low) + " to " + std::to_string(right.high) +
                               " at " + std::to_string(probe.x) + "," + std::to_string(probe.y) +
                               " in channel " + std::to_string(probe.c));
    }
  }
}

}  // namespace bench
