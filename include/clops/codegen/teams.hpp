// How the reduction driver walks its input. kernels/drivers/reduce.cl explains the terms.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "schedule.hpp"

namespace clops::detail {

/// A set of padded axes, a bit for each.
using AxisSet = unsigned;

constexpr bool has_axis(AxisSet axes, int axis) { return (axes >> axis & 1U) != 0; }

/// The shape with an extent of 1 on each of the axes.
inline Shape without(const Shape& shape, AxisSet axes) {
  PerAxis<s64> extents = shape.padded();
  for (int axis = 0; axis < max_rank; ++axis) {
    if (has_axis(axes, axis)) extents[axis] = 1;
  }
  return Shape::from_padded(extents, shape.rank());
}

/// How many elements the axes span.
inline s64 count_along(const Shape& shape, AxisSet axes) { return without(shape, ~axes).count(); }

/// Where the lanes lie. It follows the tensor that has the most bytes to read.
class Course {
 public:
  /// `longest` is the longest run that the output allows.
  CLOPS_OUTLINE Course(const Fusion& input, AxisSet axes, bool normalises, bool gpu,
                       s64 longest = max_elements)
      : count(count_along(input.output().node->shape, axes)),
        sets(input.output().node->shape.count() / count),
        input_(input),
        axes_(axes) {
    find_largest();
    const int bytes = facts(largest_->node->type).size;
    const s64 along = Frame(input, ordered(1), count).run;
    const s64 across = Frame(input, ordered(sets), sets).run;
    adjacent = count > 1 && has_axis(axes, by_stride_[0]);
    // A very short run gives way to a longer one, although that must be gathered.
    const s64 shortest = gpu ? 8 / bytes : 12;
    lengthwise =
        adjacent ? along >= std::min(shortest, across) : across < std::min(shortest, along);
    adjacent = lengthwise;
    run = std::min(lengthwise ? along : across, longest);
    order = ordered(lengthwise ? 1 : run);
    if (gpu) choose_lanes(bytes, normalises);
  }

  [[nodiscard]] s64 vectors() const { return ceil_div(run, lanes); }
  [[nodiscard]] s64 depth() const { return lengthwise ? count / run : count; }
  [[nodiscard]] s64 steps() const { return lengthwise ? depth() * vectors() : count; }
  /// Whether all the lanes of a vector are in the same set.
  [[nodiscard]] bool one_set() const { return lengthwise || run == 1; }

  /// A port that has no run cannot number the rows of six axes.
  [[nodiscard]] bool has_spare_axis() const { return input_.output().extents[by_stride_[5]] == 1; }

  s64 count, sets;  // the values in a set, and how many sets there are
  AxisMap order{};
  s64 run = 1;
  int lanes = 16;
  bool lengthwise = false;
  bool adjacent = false;  // neighbouring work-items take the same set

 private:
  void find_largest() {
    largest_ = &input_.output();
    for (s64 most = 0; const Item& item : input_.items) {
      s64 bytes = item.node->storage ? facts(item.node->type).size : 0;
      for (int axis = 0; axis < max_rank; ++axis)
        bytes *= item.strides[axis] != 0 ? item.domain[axis] : 1;
      if (bytes <= most) continue;
      most = bytes;
      largest_ = &item;
    }
    const auto distance = [&](int axis) {
      const s64 stride = std::abs(largest_->strides[axis]);
      return largest_->domain[axis] == 1 ? max_elements + 1 : stride == 0 ? max_elements : stride;
    };
    for (int axis = 0; axis < max_rank; ++axis) {
      int place = 0;
      for (int other = 0; other < max_rank; ++other)
        place += std::pair(distance(other), axis) < std::pair(distance(axis), other) ? 1 : 0;
      by_stride_[place] = axis;
    }
  }

  /// The kept axes that make up `first` positions, then the folded ones, and then the rest.
  [[nodiscard]] AxisMap ordered(s64 first) const {
    AxisMap axes{};
    int laid = 0;
    AxisSet left = ~0U;
    const auto lay = [&](AxisSet wanted, s64 positions) {
      for (const int axis : by_stride_.values) {
        if (!has_axis(wanted & left, axis) || positions == 1) continue;
        positions /= largest_->domain[axis];
        left &= ~(1U << (axes[laid++] = axis));
      }
    };
    lay(~axes_, first);
    lay(axes_, 0);
    lay(~axes_, 0);
    return axes;
  }

  /// The widest aligned vectors. Failing those, work-items read single values side by side, unless
  /// that would leave too few bytes in flight.
  void choose_lanes(int bytes, bool normalises) {
    const Frame frame(input_, order, run);
    const int most = std::min(lanes_of(bytes), 64 / facts(input_.output().node->type).size);
    for (lanes = std::min<int>(most, 16); lanes >= 2; lanes /= 2) {
      if (run % lanes == 0 && Access(frame, *largest_, lanes).aligned_words(lanes) > 0) return;
    }
    const bool narrow = bytes < 4 && !normalises && run >= 64;
    if (narrow || !has_spare_axis() || (lengthwise && run < count && run >= 16)) {
      lanes = std::max(std::abs(largest_->strides[frame.x]) == 1 ? most : 4 / bytes, 2);
      return;
    }
    lanes = 2;
    lengthwise = false;
    order = ordered(run = 1);
  }

  const Fusion& input_;
  AxisSet axes_;
  const Item* largest_ = nullptr;
  AxisMap by_stride_{};
};

/// How the work is shared out. Sizes decide only between a few forms of the kernel.
struct Teams {
  CLOPS_OUTLINE Teams(const Course& course, DType type, bool normalises, const Target& target)
      : unroll(target.gpu && course.run == 1 ? 8 : 4) {
    const s64 lines = course.lengthwise ? course.sets : course.sets / course.run;
    const s64 steps = course.steps();
    const s64 enough = s64{target.compute_units} * (target.gpu ? 1024 : 4);
    if (!target.gpu && !course.lengthwise && !normalises) {
      columns = 128;
      tile = std::clamp<s64>(ceil_div(lines * course.vectors(), target.compute_units), 16, columns);
    }
    if (!course.lengthwise) tiles = ceil_div(course.vectors(), tile);
    tasks = lines * tiles;
    const s64 values = course.run == 1 ? 1 : course.lanes;
    if (normalises) held = static_cast<int>(target.gpu ? 32 / values : 256);
    if (target.gpu) {
      form_teams(course, facts(type).size * (course.one_set() ? 1 : values), enough, target);
    } else {
      batch = ceil_div(1024, steps * (course.lengthwise ? 1 : std::min(tile, course.vectors())));
    }
    rounds = ceil_div(steps, team);
    if (rounds > held) held = 0;

    // A second pass pays if the device would idle for long. It also keeps sums of floats short.
    const s64 worth = target.gpu ? 8 * unroll : 16384 / std::min(tile, course.vectors());
    if (tasks * team * 2 <= enough && rounds > worth * (normalises ? 4 : 1))
      parts = std::min(enough * 2 / (tasks * team), ceil_div(rounds, target.gpu ? unroll : worth));
    parts = std::max(parts, ceil_div(rounds, normalises ? 4096 : 1024));
    parts = std::min(parts, most_scratch / (course.sets * facts(type).size));
    if (parts < 1 || !course.has_spare_axis()) parts = 1;
  }

  static constexpr s64 most_scratch = 8 << 20;

  int unroll;
  int group = 1, team = 1;
  int columns = 1, held = 0;  // what a work-item has room for
  s64 tile = 1, tiles = 1;    // the columns of a task, and the tasks of a row
  s64 tasks = 1, batch = 1, rounds = 1;
  s64 parts = 1;  // how many it would be best to split each task into

 private:
  /// Teams grow until they hold their sets and fill the device, or have one round of loads each.
  void form_teams(const Course& course, s64 handed_bytes, s64 enough, const Target& target) {
    const auto floor = [](s64 n) { return static_cast<int>(std::bit_floor(static_cast<u32>(n))); };
    const s64 steps = course.steps();
    // Elsewhere, a kernel that needs many registers may not be allowed the largest group.
    const int largest = std::min({target.max_group, target.nvidia_arch > 0 ? 1024 : 256,
                                  floor((target.local_bytes - 1024) / handed_bytes)});
    // Teams that lie side by side share sectors of memory.
    const int abreast = course.adjacent ? 1 : floor(std::min<s64>(tasks, course.run == 1 ? 16 : 4));
    if (course.adjacent) team = floor(std::min<s64>(steps, 4));
    const bool holds = held > 0 && steps <= s64{held} * (largest / abreast);
    while (team * abreast < largest && steps > team * unroll &&
           (tasks * team < enough || (course.adjacent && team < 32) ||
            (held > 0 && (!holds || steps > s64{team} * held)))) {
      team *= 2;
    }
    while (holds && steps > s64{team} * held) team *= 2;
    group = std::min(largest, std::max<int>(team * abreast, 256));
  }
};

}  // namespace clops::detail
