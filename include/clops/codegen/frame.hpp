// Lays the output's axes onto a kernel's loops. kernels/frame.cl explains the terms.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>

#include "fusion.hpp"

namespace clops::detail {

/// A work-item takes all the channels of a pixel if there are no more than this.
inline constexpr s64 few_channels = 4;

/// How one tensor lies in a frame. Strides are in elements.
struct Access {
  s64 x = 0, c = 0, y = 0;
  std::array<s64, 4> outer{};
  bool split = false, broadcast = false, dense = false, interleaved = false;
};

class Frame {
 public:
  Frame(const Fusion& fusion, const Rim& rim, bool gpu) : extents(fusion.output.domain) {
    const Item* lead = nullptr;
    for (const Item& item : fusion.items) {
      const Spatial* spatial = item.node->spatial.get();
      if (spatial != nullptr && (!lead || spatial->priority > lead->node->spatial->priority)) {
        lead = &item;
      }
    }
    if (lead != nullptr) {
      leader = lead->node;
      lay_image(fusion, moved(leader->spatial->axes, lead->axes),
                leader->spatial->by_pixel(*leader, gpu));
    } else if (rim) {
      lay_image(fusion, rim.axes, false);
    } else {
      lay_collapsed(fusion);
    }
    run = extent(x) * step;
    height = extent(y);
  }

  [[nodiscard]] s64 extent(int axis) const { return axis < 0 ? 1 : extents[axis]; }

  [[nodiscard]] s64 planes() const {
    s64 count = 1;
    for (std::size_t i = 0; i < outers; ++i) count *= extents[outer[i]];
    return count;
  }

  /// How `lanes` neighbours in the run lie in a leaf.
  [[nodiscard]] CLOPS_OUTLINE Access access(const Item& leaf, int lanes) const {
    const auto stride = [&](int axis) { return axis < 0 ? 0 : leaf.strides[axis]; };
    Access access{.x = stride(x), .c = stride(c), .y = stride(y)};
    for (std::size_t i = 0; i < outers; ++i) access.outer[i] = stride(outer[i]);
    access.split = step > 1 && access.x != access.c * step;
    if (step > 1 && !access.split) access.x = access.c;
    if (access.split) {
      const bool in_one_pixel = step % lanes == 0;
      access.dense = in_one_pixel && access.c == 1;
      access.broadcast = in_one_pixel && access.c == 0;
    } else {
      access.dense = access.x == 1;
      access.broadcast = access.x == 0;
      access.interleaved = channels > 1 && access.c == 1 && access.x == channels;
    }
    return access;
  }

  PerAxis<s64> extents;        // the output's, where an axis that absorbs others has their product
  int x = -1, y = -1, c = -1;  // axes, or -1 for none
  std::array<int, 4> outer{};
  std::size_t outers = 0;
  s64 run = 1, height = 1, step = 1;
  int channels = 1;
  const Node* leader = nullptr;  // the spatial operator that chooses the tile

 private:
  template <class Predicate>
  static bool any_tensor(const Fusion& fusion, Predicate holds) {
    for (const Item& item : fusion.items) {
      if (item.node->kind == Node::Kind::Leaf && holds(item.strides)) return true;
    }
    return holds(fusion.output.strides);
  }

  void lay_image(const Fusion& fusion, const ImageAxes& axes, bool by_pixel) {
    x = axes.w;
    y = axes.h;
    const s64 count = extents[axes.c];
    const auto interleaves = [&](const PerAxis<s64>& strides) {
      return std::abs(strides[axes.c]) < std::abs(strides[x]);
    };
    const bool interleaved = interleaves(fusion.output.strides);
    // One run serves only if every tensor keeps its channels where the output does.
    const bool mixed = any_tensor(fusion, [&](const PerAxis<s64>& strides) {
      return interleaved ? strides[x] != strides[axes.c] * count : interleaves(strides);
    });
    if (count > 1 && count <= few_channels && (by_pixel || mixed)) {
      c = axes.c;
      channels = static_cast<int>(count);
    } else if (count > 1 && interleaved) {
      c = axes.c;
      step = count;
    } else {
      outer[outers++] = axes.c;
    }
    outer[outers++] = axes.n;
    for (const int axis : {1, 0}) {
      if (extents[axis] > 1) outer[outers++] = axis;
    }
  }

  /// Orders the axes as the output stores them, and merges those that every tensor lets merge.
  void lay_collapsed(const Fusion& fusion) {
    const PerAxis<s64>& out = fusion.output.strides;
    PerAxis<bool> taken{};
    PerAxis<int> order{};
    int count = 0;
    for (;;) {
      int next = -1;
      for (int axis = 0; axis < max_rank; ++axis) {
        if (taken[axis] || extents[axis] == 1) continue;
        if (next < 0 || std::abs(out[axis]) < std::abs(out[next])) next = axis;
      }
      if (next < 0) break;
      taken[next] = true;
      const int last = count > 0 ? order[count - 1] : -1;
      const auto breaks = [&](const PerAxis<s64>& s) { return s[next] != s[last] * extents[last]; };
      if (last >= 0 && !any_tensor(fusion, breaks)) {
        extents[last] *= extents[next];
      } else {
        order[count++] = next;
      }
    }

    // A short axis that is some tensor's innermost makes a poor run and a good pixel.
    for (int i = 0; i < count && count > 1 && c < 0; ++i) {
      const auto innermost = [&](const PerAxis<s64>& strides) { return strides[order[i]] == 1; };
      if (extents[order[i]] <= few_channels && any_tensor(fusion, innermost)) c = order[i];
    }
    channels = static_cast<int>(extent(c));
    for (int i = 0; i < count; ++i) {
      if (order[i] != c) (x < 0 ? x : y < 0 ? y : outer[outers++]) = order[i];
    }
    if (x < 0) x = max_rank - 1;
  }
};

}  // namespace clops::detail
