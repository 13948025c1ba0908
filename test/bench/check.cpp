#include "check.hpp"

#include <random>
#include <stdexcept>

#include "../reference/filter.hpp"
#include "../reference/sample.hpp"

namespace bench {
namespace {

using reference::Border;

/// The right value of one element, before it is rounded to the output's type.
class Probe {
 public:
  Probe(const Job& job, const std::vector<Pixels>& inputs, s64 n, s64 y, s64 x, s64 c)
      : job_(job), inputs_(inputs), n_(n), y_(y), x_(x), c_(c) {}

  [[nodiscard]] double value() const {
    const std::string& op = job_.op;
    const auto channel = static_cast<std::size_t>(c_);
    const reference::Stretch across{job_.size.width, job_.to.width, reference::Alignment::Centres};
    const reference::Stretch down{job_.size.height, job_.to.height, reference::Alignment::Centres};
    const auto resized = [&] { return sampled(across.position(x_), down.position(y_), {}); };
    if (op == "add") return own(0) + own(1);
    if (op == "bias") return own(0) + job_.values[channel];
    if (op == "scale") return own(0) / 255;
    if (op == "gelu") return own(0) * std::erfc(-own(0) / std::sqrt(2.0)) / 2;
    if (op == "motion") return std::abs(own(0) - own(1)) > 25 ? 255 : 0;
    if (op == "split") return own(0);
    if (op == "nearest") return inputs_[0](n_, down.nearest(y_), across.nearest(x_), c_);
    if (op == "bilinear") return resized();
    if (op == "preprocess") return (resized() - mean[channel]) / deviation[channel];
    if (op == "gaussian3") return filtered(reference::gaussian3());
    if (op == "gaussian5") return filtered(reference::gaussian5());
    if (op == "filter") return filtered({5, 5, {job_.values.begin(), job_.values.end()}});
    if (op == "sharpen") return own(0) + std::max(own(0) - filtered(reference::gaussian5()), 0.0);
    const auto row = [&](std::size_t i) {
      const double* m = &job_.values.at(i);
      return m[0] * static_cast<double>(x_) + m[1] * static_cast<double>(y_) + m[2];
    };
    const double w = op == "perspective" ? row(6) : 1;
    return sampled(row(0) / w, row(3) / w, {Border::Mode::Constant});
  }

 private:
  static constexpr s64 radius = 2;

  [[nodiscard]] double own(std::size_t input) const { return inputs_[input](n_, y_, x_, c_); }

  /// The input around a pixel. It is all that the references need to see of a large image.
  [[nodiscard]] reference::Array around(s64 x, s64 y, const Border& border) const {
    return reference::tabulate(
        {1, 2 * radius + 1, 2 * radius + 1, 1}, [&](const reference::Indices& i) {
          const s64 row = border.fold(y + i[1] - radius, job_.size.height);
          const s64 column = border.fold(x + i[2] - radius, job_.size.width);
          return row < 0 || column < 0 ? border.value : inputs_[0](n_, row, column, c_);
        });
  }

  [[nodiscard]] double sampled(double u, double v, const Border& border) const {
    const double x = std::floor(u);
    const double y = std::floor(v);
    const reference::Array near = around(static_cast<s64>(x), static_cast<s64>(y), border);
    return static_cast<double>(
        reference::bilinear({&near, 0, 0, {}}, radius + u - x, radius + v - y).low);
  }

  [[nodiscard]] double filtered(const reference::Window& window) const {
    return static_cast<double>(
        reference::filter(around(x_, y_, {}), window, {}, 0).at(0, radius, radius, 0).low);
  }

  const Job& job_;
  const std::vector<Pixels>& inputs_;
  s64 n_, y_, x_, c_;
};

/// The values that the job's output can hold, and how far from the right one it may be.
struct Output {
  double low = -HUGE_VAL, high = HUGE_VAL, error = 1e-5;
};

Output output_of(const Job& job, std::size_t inputs) {
  if (job.op == "preprocess") return {.error = 0x1p-9};  // a step of f16 from 2 to 4
  if (job.type == "f32" || job.op == "scale") return {};
  if (job.type == "u8")
    return {0, 255, job.op == "perspective" || job.op == "bilinear" ? 1 : 0.501};
  const auto [scale, zero_point] = quantization_of(inputs);
  return {double{scale} * -zero_point, double{scale} * (255 - zero_point), 0.501 * scale};
}

}  // namespace

void check(const Job& job, const std::vector<Pixels>& inputs, const Pixels& output) {
  const Output limits = output_of(job, inputs.size());
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same probes on every run
  const auto pick = [&](s64 extent) {
    const s64 margin = extent / 16;
    return std::clamp<s64>(std::uniform_int_distribution<s64>(-margin, extent - 1 + margin)(random),
                           0, extent - 1);
  };
  for (int probe = 0; probe < 4000; ++probe) {
    const s64 n = pick(job.batch);
    const s64 y = pick(job.to.height);
    const s64 x = pick(job.to.width);
    const s64 c = pick(job.channels);
    const double right =
        std::clamp(Probe(job, inputs, n, y, x, c).value(), limits.low, limits.high);
    const double found = output(n, y, x, c);
    if (!(std::abs(found - right) <= limits.error)) {
      throw std::runtime_error(job.op + " gave " + std::to_string(found) + " instead of " +
                               std::to_string(right) + " at " + std::to_string(x) + "," +
                               std::to_string(y));
    }
  }
}

}  // namespace bench
