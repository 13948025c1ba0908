#include <numeric>
#include <stdexcept>

#include "../reference/features.hpp"
#include "../reference/statistics.hpp"
#include "check.hpp"
#include "picture.hpp"

namespace bench {
namespace {

using reference::Array;
using reference::Indices;
using reference::Value;

struct Checker {
  const Job& job;
  const Pixels &input, &output;
  s64 width = job.size.width, height = job.size.height;

  void require(bool holds) const {
    if (!holds) throw std::runtime_error(job.op + " gave a wrong result");
  }

  [[nodiscard]] Value out(s64 x, s64 y) const { return output.at(0, y, x, 0); }

  [[nodiscard]] Array part(clops::Region region) const {
    return reference::tabulate({1, region.height, region.width, 1}, [&](const Indices& i) {
      return Value{input.at(0, region.y + i[1], region.x + i[2], 0)};
    });
  }

  /// Requires `right(x, y, the output there)` of a part of it, but for a margin.
  void compare(clops::Region region, s64 margin, const auto& right) const {
    for (s64 y = margin; y < region.height - margin; ++y) {
      for (s64 x = margin; x < region.width - margin; ++x)
        require(right(x, y, out(region.x + x, region.y + y)));
    }
  }

  void statistics() const {
    const Array image = part({0, 0, width, height});
    const std::vector<Value>& all = image.values;
    if (job.op == "extremes") {
      for (const s64 row : {0, 1}) {
        const auto found = row == 0 ? std::min_element(all.begin(), all.end())
                                    : std::max_element(all.begin(), all.end());
        require(out(1, row) * width + out(0, row) == found - all.begin() && out(2, row) == *found);
      }
    } else if (job.op == "deviation") {
      const Value average = std::accumulate(all.begin(), all.end(), Value{0}) / all.size();
      const Value squares = std::inner_product(all.begin(), all.end(), all.begin(), Value{0});
      require(std::abs(out(0, 0) - average) < 1e-4L &&
              std::abs(out(1, 0) - std::sqrt(squares / all.size() - average * average)) < 1e-4L);
    } else {
      const Array right = job.op == "histogram"  ? reference::histogram(image)
                          : job.op == "equalize" ? reference::equalized(image)
                                                 : reference::integral(image);
      const s64 row = output.shape[2];
      for (s64 i = std::ssize(right.values) - 1; i >= 0; i -= row > 256 ? 997 : 1)
        require(out(i % row, i / row) ==
                std::fmod(right.values[static_cast<std::size_t>(i)], 0x1p32L));
    }
  }

  /// The bottom right of the image.
  void pyramid() const {
    constexpr s64 side = 200;
    const bool up = job.op == "pyramid_up";
    const Array corner = part({width - side, height - side, side, side});
    const auto right =
        up ? reference::pyramid_up(corner, 2 * side, 2 * side) : reference::pyramid_down(corner);
    const s64 made = right.width();
    compare({job.to.width - made, job.to.height - made, made, made}, 0,
            [&](s64 x, s64 y, Value found) {
              return x < 2 || y < 2 || found == std::floor(right.at(0, y, x, 0).low + 0.5L);
            });
  }

  /// In the middle of the image. An edge there may be kept by a strong pixel further out.
  void edges() const {
    const clops::Region middle{width / 2 - 200, height / 2 - 200, 400, 400};
    const Array image = part(middle);
    const Array sure = reference::canny(image, job.values[0], job.values[1]);
    const Array possible = reference::canny(image, job.values[0], job.values[0]);
    compare(middle, 100, [&](s64 x, s64 y, Value found) {
      return sure.at(0, y, x, 0) <= found && found <= possible.at(0, y, x, 0);
    });
  }

  void corners() const {
    for (s64 i = 0; i < job.side(); ++i) {
      const auto x = static_cast<s64>(out(0, i)), y = static_cast<s64>(out(1, i));
      require(out(2, i) > 0);
      if (x < 2 || y < 2 || x >= width - 2 || y >= height - 2) continue;
      require(reference::harris_score(part({x - 2, y - 2, 5, 5}), 3, 0.04F)
                  .at(0, 2, 2, 0)
                  .contains(out(2, i)));
    }
  }

  /// A few of the points lie where there is nothing to follow.
  void tracks() const {
    const std::vector<float> points = scattered_points(job.size, job.side());
    s64 right = 0;
    for (s64 i = 0; i < job.side(); ++i) {
      const float* start = &points[static_cast<std::size_t>(2 * i)];
      right += std::hypot(start[0] - out(0, i) - motion.width,
                          start[1] - out(1, i) - motion.height) < 0.1L
                   ? 1
                   : 0;
    }
    require(100 * right >= 99 * job.side());
  }
};

}  // namespace

void check_vision(const Job& job, const Pixels& input, const Pixels& output) {
  const Checker checker{job, input, output};
  if (job.op.starts_with("pyramid")) return checker.pyramid();
  if (job.op == "canny") return checker.edges();
  if (job.op == "harris") return checker.corners();
  job.op == "track" ? checker.tracks() : checker.statistics();
}

}  // namespace bench
