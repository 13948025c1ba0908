// How the reduction driver walks its input. kernels/drivers/reduce.cl explains the terms.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <iterator>
#include <utility>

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
    short_across_ = !adjacent && across * bytes < 64;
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

  /// The axis along which short runs of sets repeat, as a pixel's channels do; or -1.
  [[nodiscard]] int interleaving_axis() const {
    const auto* next = std::find_if(by_stride_.values, std::end(by_stride_.values) - 1,
                                    [&](int axis) { return has_axis(axes_, axis); });
    return short_across_ && has_axis(axes_, *next) ? *next : -1;
  }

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
    for (lanes = most; lanes >= 2; lanes /= 2) {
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
  bool short_across_ = false;
};

/// How the work is shared out. Sizes choose between only a few forms of the kernel.
class Teams {
 public:
  /// `split`: the parts of each set, if that is settled.
  CLOPS_OUTLINE Teams(const Course& course, DType type, bool normalises, const Target& target,
                      s64 split = 1)
      : course_(course), target_(target), normalises_(normalises) {
    const s64 lines = course.lengthwise ? course.sets : course.sets / course.run;
    if (!target.gpu && !course.lengthwise && !normalises) {
      columns = 128;
      tile = std::clamp<s64>(ceil_div(lines * course.vectors(), target.compute_units), 16, columns);
      tile = std::min(tile, course.vectors());
    }
    tiles = course.lengthwise ? 1 : ceil_div(course.vectors(), tile);
    tasks = lines * tiles * split;
    steps = ceil_div(course.steps(), split);
    if (target.gpu) {
      form_teams(facts(type).size * (course.one_set() ? 1 : course.lanes), split > 1);
    } else {
      batch = ceil_div(1024, steps * tile);
      room_ = normalises ? 256 : 0;
    }
    rounds = ceil_div(steps, team);
  }

  /// The vectors that a work-item keeps; 0 if its share is too long. On a GPU each has code of its
  /// own, so there are as few as the rounds need: `exactly`, or as a power of two.
  [[nodiscard]] s64 held(bool exactly) const {
    if (rounds > room_) return 0;
    if (!target_.gpu) return room_;
    return exactly ? rounds : std::min(room_, 2 * power_below(std::max<s64>(rounds - 1, 2)));
  }

  /// The parts into which each set is best split. Another pass pays if the device would idle for
  /// long, and it keeps a work-item's sums of floats short.
  [[nodiscard]] s64 best_split() const {
    constexpr s64 most_partial_results = 1 << 20;
    const s64 worth = target_.gpu ? 16 : 16384 / tile;  // in rounds
    s64 parts = ceil_div(rounds, normalises_ ? 4096 : 1024);
    if (2 * tasks * team <= enough() && rounds > worth) {
      const s64 usual_team = !target_.gpu ? 1 : course_.adjacent ? 256 : 32;
      const s64 least_share = target_.gpu ? usual_team * unroll : worth;
      const s64 filling = enough() / (tasks * usual_team);
      parts = std::max(parts, std::min(filling, ceil_div(steps, least_share)));
    }
    parts = std::min(parts, most_partial_results / course_.sets);
    return course_.has_spare_axis() ? std::max<s64>(parts, 1) : 1;
  }

  int group = 1, team = 1;
  int unroll = 4;           // the loads that a work-item has in flight
  int columns = 1;          // the totals that it has room for
  s64 tile = 1, tiles = 1;  // the columns of a task, and the tasks of a row
  s64 tasks = 1, batch = 1;
  s64 steps = 1, rounds = 1;  // of a task, and of each work-item in its team

 private:
  static int power_below(s64 n) {
    return static_cast<int>(std::bit_floor(static_cast<u32>(std::clamp<s64>(n, 1, 1024))));
  }

  /// The work-items that occupy the device.
  [[nodiscard]] s64 enough() const { return s64{target_.compute_units} * (target_.gpu ? 1024 : 4); }

  /// Teams grow until they hold their sets and fill the device, or need just one round of loads.
  void form_teams(s64 handed_bytes, bool is_split) {
    const bool single = course_.run == 1;
    unroll = single ? 8 : 4;
    if (normalises_) room_ = single ? 32 : 32 / course_.lanes;
    // Elsewhere, a kernel that needs many registers may not be allowed the largest group.
    const int largest =
        std::min({target_.max_group, target_.nvidia_arch > 0 && !is_split ? 1024 : 256,
                  power_below((target_.local_bytes - 1024) / handed_bytes)});
    // Teams that lie side by side share lines of memory, but leave fewer work-groups.
    int abreast =
        std::clamp(power_below(tasks * 4 / 3 / target_.compute_units), 2, normalises_ ? 2 : 8);
    abreast = course_.adjacent ? 1 : std::min(single ? 16 : abreast, power_below(tasks));
    if (course_.adjacent) team = power_below(std::min<s64>(steps, 4));
    const auto wants_more = [&] {
      if (normalises_ && steps > s64{team} * room_) return true;
      return steps > team * unroll &&
             (tasks * team * 9 / 8 < enough() || (course_.adjacent && team < 32));
    };
    while (team * abreast < largest && wants_more()) team *= 2;
    group = std::min(largest, std::max<int>(team * abreast, 256));
  }

  const Course& course_;
  const Target& target_;
  bool normalises_;
  int room_ = 0;  // for vectors, in a work-item that normalises
};

}  // namespace clops::detail
