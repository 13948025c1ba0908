// The taps and weights that resize one axis, worked out on the host in doubles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <string>
#include <vector>

#include "../core/shape.hpp"
#include "../core/types.hpp"

namespace clops::detail {

/// How an output pixel weighs the input pixels along one axis.
enum class Profile {
  // Curves about the pixel's position.
  Triangle,
  Cubic,       // Keys' with a = -0.5
  SharpCubic,  // and with a = -0.75
  Lanczos3,
  Lanczos4,
  // Means of the pixels that it covers.
  Coverage,       // each by how much of it is covered
  Touched,        // all alike
  CentresInside,  // those whose centres are covered
  FirstTwo,       // OpenCV's: the first by its coverage, and the second for the rest
  // One pixel. The libraries round differently, so each has its own arithmetic.
  NearestOfOpenCV,
  NearestOfPillow,
  NearestOfPyTorch,
};

/// A recipe for the table of one axis, as kernels/stages/weigh.cl reads it.
struct Taps {
  enum class Grid { Centres, TopLeft, Corners };
  enum class Reach { Fixed, Antialiased };

  /// Sums of more taps than this are compensated.
  static constexpr s64 many = 64;

  Profile profile{};
  Grid grid{};
  Reach reach{};
  int in = 1, out = 1;
  int step = 1;  // the table has an entry for each of this many channels of a pixel

  [[nodiscard]] constexpr bool is_curve() const { return profile < Profile::Coverage; }
  [[nodiscard]] bool changes() const { return in != out; }

  /// Whether the number of taps grows with the ratio.
  [[nodiscard]] bool widens() const {
    return in > out && (reach == Reach::Antialiased || (is_mean() && profile != Profile::FirstTwo));
  }

  /// The input pixels from one output pixel to the next.
  [[nodiscard]] double pitch() const {
    if (grid != Grid::Corners) return static_cast<double>(in) / out;
    return out > 1 ? (in - 1.0) / (out - 1) : 0;
  }

  [[nodiscard]] s64 count() const {
    if (is_curve() && !widens()) return 2 * radius();
    if (is_curve()) return std::min<s64>(static_cast<s64>(std::ceil(2 * radius() * stretch())), in);
    if (!is_mean()) return 1;
    return widens() ? ceil_div(s64{in} + out - std::gcd(in, out), out) : 2;
  }

  /// The entries in a line of the table: whole vectors, so the last entry repeats.
  [[nodiscard]] s64 line() const { return ceil_div(s64{out} * step, 16) * 16; }
  [[nodiscard]] s64 bytes() const { return (1 + count()) * line() * 4; }

  [[nodiscard]] CLOPS_COLD std::string make() const {
    std::string table(static_cast<std::size_t>(bytes()), '\0');
    std::vector<double> weights(static_cast<std::size_t>(count()));
    double walked = pitch() / 2;
    for (s64 i = 0; i < out; ++i, walked += pitch()) {
      s64 first = first_tap(i, walked);
      if (confined()) first = std::max<s64>(std::min(first, in - count()), 0);
      weigh(i, first, weights);
      for (s64 entry = i * step; entry < (i + 1 < out ? (i + 1) * step : line()); ++entry) {
        const auto put = [&](s64 row, auto value) {
          std::memcpy(table.data() + (row * line() + entry) * 4, &value, 4);
        };
        put(0, static_cast<s32>(first * step + std::min<s64>(entry - i * step, step - 1)));
        for (s64 row = 1; const double weight : weights) put(row++, static_cast<f32>(weight));
      }
    }
    return table;
  }

 private:
  [[nodiscard]] bool is_mean() const { return !is_curve() && profile < Profile::NearestOfOpenCV; }

  /// Whether taps outside the image have no weight, rather than take the border's values.
  [[nodiscard]] bool confined() const { return !is_curve() || reach == Reach::Antialiased; }

  [[nodiscard]] int radius() const {
    using enum Profile;
    return profile == Triangle ? 1 : profile == Lanczos3 ? 3 : profile == Lanczos4 ? 4 : 2;
  }

  [[nodiscard]] double stretch() const { return widens() ? std::max(pitch(), 1.0) : 1; }

  [[nodiscard]] double position(s64 i) const {
    const double offset = grid == Grid::Centres ? 0.5 : 0;
    return (static_cast<double>(i) + offset) * pitch() - offset;
  }

  /// `walked` is the centre of pixel i, found by adding up pitches.
  [[nodiscard]] s64 first_tap(s64 i, double walked) const {
    switch (profile) {
      case Profile::FirstTwo:
      case Profile::NearestOfOpenCV:
        return static_cast<s64>(static_cast<double>(i) * (1 / (static_cast<double>(out) / in)));
      case Profile::NearestOfPillow: return static_cast<s64>(walked);
      case Profile::NearestOfPyTorch:
        return static_cast<s64>(static_cast<f32>(i) * static_cast<f32>(pitch()));
      default:
        if (is_mean()) return i * in / out;
        return static_cast<s64>(std::floor(position(i) - radius() * stretch())) + 1;
    }
  }

  [[nodiscard]] double curve(double x) const {
    if (x >= radius()) return 0;
    if (profile == Profile::Triangle) return 1 - x;
    if (radius() > 2) {
      const auto sinc = [](double angle) { return angle == 0 ? 1 : std::sin(angle) / angle; };
      return sinc(std::numbers::pi * x) * sinc(std::numbers::pi * x / radius());
    }
    const double a = profile == Profile::Cubic ? -0.5 : -0.75;
    return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : a * (x - 1) * (x - 2) * (x - 2);
  }

  /// The weight of input pixel j in output pixel i, before the weights are scaled to sum to 1.
  [[nodiscard]] double weight(s64 i, s64 j) const {
    const auto pixel = static_cast<double>(j);
    if (is_curve()) return curve(std::abs(pixel - position(i)) / stretch());
    if (!is_mean()) return 1;
    if (profile == Profile::FirstTwo) {
      const s64 first = first_tap(i, 0);
      const double end = static_cast<double>(first + 1) * (static_cast<double>(out) / in);
      const f32 rest =
          std::fmod(std::max(static_cast<f32>(static_cast<double>(i + 1) - end), 0.0F), 1.0F);
      return j == first ? 1 - rest : j > first ? rest : 0;
    }
    // In these units, an input pixel is `out` long and an output pixel `in`.
    const s64 covered = std::min((j + 1) * out, (i + 1) * in) - std::max(j * out, i * in);
    if (covered <= 0) return 0;
    if (profile == Profile::Coverage) return static_cast<double>(covered);
    if (profile == Profile::Touched) return 1;
    // Pillow's two tests, whose rounding decides a centre that is on the boundary.
    const double centre = (static_cast<double>(i) + 0.5) * pitch();
    const double offset = (pixel - centre + 0.5) * (1 / stretch());
    const bool listed = pixel >= std::floor(centre - stretch() / 2 + 0.5) &&
                        pixel < std::floor(centre + stretch() / 2 + 0.5);
    return listed && offset > -0.5 && offset <= 0.5 ? 1 : 0;
  }

  /// Weights that are floats and sum to 1: each takes over the rounding error of the one before.
  /// Where they are not `many`, they are multiples of 2^-23, so that a plain sum of them is exact.
  void weigh(s64 i, s64 j, std::vector<double>& weights) const {
    double total = 0;
    for (double& share : weights) {
      share = confined() && j >= in ? 0 : weight(i, j);
      total += share;
      ++j;
    }
    double owed = 0;
    for (double& share : weights) {
      if (share == 0) continue;
      owed += share / total;
      share = std::ssize(weights) > many ? static_cast<f32>(owed)
                                         : std::nearbyint(owed * 0x1p23) * 0x1p-23;
      owed -= share;
    }
  }
};

}  // namespace clops::detail
