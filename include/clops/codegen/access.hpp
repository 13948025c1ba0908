// How one tensor lies in a frame, and so how its vectors can be moved.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>

#include "frame.hpp"

namespace clops::detail {

/// Strides are in elements.
struct Access {
  /// For reading or writing `lanes` neighbours in the run at a time.
  CLOPS_OUTLINE Access(const Frame& frame, const Item& leaf, int lanes)
      : channels(frame.channels_of(leaf)),
        side(frame.d >= 0 && channels > 1 ? static_cast<int>(frame.extent(frame.c)) : channels),
        bytes(facts(leaf.node->type).size) {
    const auto stride = [&](int axis) { return axis < 0 ? 0 : leaf.strides[axis]; };
    x = stride(frame.x);
    y = stride(frame.y) * frame.fold;
    c = channels > 1 || frame.step > 1 ? stride(frame.c) : 0;
    d = channels > 1 ? stride(frame.d) : 0;
    for (std::size_t i = 0; i < frame.outers; ++i) outer[i] = stride(frame.outer[i]);
    split = frame.step > 1 && x != c * frame.step;
    if (frame.step > 1 && !split) x = std::exchange(c, 0);
    if (split) {
      const bool in_one_pixel = frame.step % lanes == 0;
      spread = in_one_pixel && c == 1 ? 1 : 0;
      broadcast = in_one_pixel && c == 0;
    } else {
      broadcast = x == 0;
      if (!broadcast && std::abs(x) <= most_channels) find_span(leaf);
    }

    if (frame.y >= 0 && leaf.domain[frame.y] > frame.fold) rows_ |= y;
    for (std::size_t i = 0; i < frame.outers; ++i) {
      if (frame.outer[i] >= 0 && leaf.domain[frame.outer[i]] > 1) rows_ |= outer[i];
    }
    offset_ = leaf.node->view.offset;
  }

  /// The words in each access to a span that starts at a multiple of `lanes`, if they are aligned
  /// and at least a vector; otherwise 0. Its start may also be any multiple of `shift` further on.
  [[nodiscard]] int aligned_words(int lanes, s64 shift = 0) const {
    const s64 start = offset_ - lead + (x < 0 && !split ? x * (lanes - 1) : 0);
    const s64 bits =
        start | rows_ | shift | lanes * spread | (split ? x : c - near_c) | (d - near_d);
    if (lanes * bytes < 4 || spread == 0 || bits % lanes != 0) return 0;
    return static_cast<int>(std::min<s64>((bits & -bits) * bytes / 4, 4));
  }

  /// Whether each pixel's narrow channels are aligned words, or an aligned half of one.
  [[nodiscard]] bool has_aligned_pixels() const {
    const int unit = channels * bytes == 2 ? 2 : 4;
    return c == 1 && (side == channels || d == side) && channels > 1 && bytes < 4 &&
           (offset_ | rows_ | x | channels) * bytes % unit == 0;
  }

  int channels, side;  // side: how many of them lie along c
  int bytes;           // of an element
  s64 x = 0, y = 0, c = 0, d = 0;
  std::array<s64, 4> outer{};
  bool split = false, broadcast = false;

  // The lanes are picked from a span of `spread` vectors, or if that is 0, moved one by one. Each
  // has a cell of `spread` elements, with the first channel `lead` into it.
  int spread = 0;
  s64 lead = 0;
  s64 near_c = 0, near_d = 0;  // c and d, where they stay within the cell

 private:
  void find_span(const Item& leaf) {
    const s64 cell = std::abs(x);
    near_c = std::abs(c) < cell ? c : 0;
    near_d = std::abs(d) < cell ? d : 0;
    const s64 along_c = near_c * (side - 1);
    const s64 along_d = near_d * (channels / side - 1);
    const s64 length = std::abs(along_c) + std::abs(along_d) + 1;
    const s64 below = -std::min<s64>(along_c, 0) - std::min<s64>(along_d, 0);
    const s64 filled = (near_c != 0 ? side : 1) * (near_d != 0 ? channels / side : 1);
    const bool full = length == cell && filled == cell &&
                      (filled == 1 || std::abs(near_c) == 1 || std::abs(near_d) == 1);
    const s64 gap = full ? 0 : length > cell ? -1 : gap_before(leaf, cell, length, below);
    if (gap < 0 || (leaf.written && (!full || x < 0 || below > 0))) {
      near_c = near_d = 0;
      return;
    }
    spread = static_cast<int>(cell);
    lead = gap + below;
  }

  /// A cell with gaps may be read only if they are part of the tensor that the leaf is a view of.
  /// Returns how much of such a cell comes before its `length` elements, or -1.
  CLOPS_COLD static s64 gap_before(const Item& leaf, s64 cell, s64 length, s64 below) {
    const Node& node = *leaf.node;
    if (!node.whole || node.rule || may_overlap_itself(node.whole->view)) return -1;
    View part = node.view;
    const Interval solid = solid_around(node.whole->view, part.offset);
    for (int axis = 0; axis < part.shape.rank(); ++axis) {
      if (std::abs(part.strides[axis]) >= solid.size()) part.strides[axis] = 0;
    }
    const s64 gap = std::min((part.offset - below - solid.begin) % cell, cell - length);
    const Interval used = reach(part);
    const bool fits = cell < solid.size() && used.begin - gap >= solid.begin &&
                      used.end + (cell - length - gap) <= solid.end;
    return fits ? gap : -1;
  }

  s64 offset_ = 0;
  s64 rows_ = 0;  // the bits of every stride between rows
};

}  // namespace clops::detail
