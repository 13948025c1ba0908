// Lays the output's axes onto a kernel's loops. kernels/frame.cl explains the terms.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "fusion.hpp"

namespace clops::detail {

class Frame {
 public:
  Frame(const Fusion& fusion, const Rim& rim, bool gpu)
      : extents(fusion.output().domain), fusion_(fusion) {
    for (const Item& item : fusion.items) {
      const Spatial* spatial = item.node->spatial.get();
      if (spatial == nullptr || spatial->stateless) continue;
      if (leader == nullptr || spatial->priority > leader->node->spatial->priority) leader = &item;
    }
    if (fusion.image || rim) {
      lay_image(fusion.image.value_or(rim.axes),
                leader != nullptr && leader->node->spatial->by_pixel(*leader->node, gpu));
    } else {
      lay_collapsed(gpu);
    }
    run = extent(x) * step;
    height = extent(y) / fold;
  }

  /// For a driver, which sees a matrix: the positions, counted along `order` from its first axis,
  /// in rows that are as long as every tensor allows, up to `longest`.
  CLOPS_OUTLINE Frame(const Fusion& fusion, const AxisMap& order, s64 longest)
      : extents(fusion.output().domain), fusion_(fusion) {
    outer.fill(-1);
    outers = outer.size();
    int last = -1;
    for (std::size_t laid = 0; const int axis : order.values) {
      if (extents[axis] == 1) continue;
      const bool in_run = last == x && extent(x) * extents[axis] <= longest;
      if (last >= 0 && (in_run || last != x) && merges(last, axis)) {
        extents[last] *= extents[axis];
      } else {
        (last < 0 && in_run ? x : y < 0 ? y : outer.at(laid++)) = axis;
        last = axis;
      }
    }
    run = extent(x);
    height = extent(y);
  }

  [[nodiscard]] s64 extent(int axis) const { return axis < 0 ? 1 : extents[axis]; }

  [[nodiscard]] s64 planes() const {
    s64 count = 1;
    for (std::size_t i = 0; i < outers; ++i) count *= extent(outer[i]);
    return count;
  }

  /// The vectors in each of an item's values.
  [[nodiscard]] CLOPS_OUTLINE int channels_of(const Item& item) const {
    const auto own = [&](int axis) { return axis < 0 ? 1 : item.extents[axis]; };
    if (fusion_.channel_axis >= 0) return static_cast<int>(own(c));
    return own(c) == 1 && own(d) == 1 ? 1 : channels_;
  }

  PerAxis<s64> extents;  // the output's, where an axis that absorbs others has their product
  int x = -1, y = -1;    // axes, or -1 for none
  int c = -1, d = -1;    // the channels; if they are two axes, c is the inner
  std::array<int, 4> outer{};
  std::size_t outers = 0;
  s64 run = 1, height = 1, step = 1;
  int fold = 1;                  // if c or d is y: so many rows are the channels of one
  bool transposes = false;       // an input is contiguous along y, and far from it along x
  const Item* leader = nullptr;  // the spatial operator that chooses the tile

 private:
  struct Axes {
    PerAxis<int> list{};
    int count = 0;

    int take(int i) {
      const int axis = list[i];
      std::copy(list.values + i + 1, list.values + count--, list.values + i);
      return axis;
    }
  };

  template <class Predicate>
  [[nodiscard]] bool any_tensor(Predicate holds) const {
    for (const Item& item : fusion_.items) {
      if (item.is_tensor() && holds(item)) return true;
    }
    return false;
  }

  /// Whether, in every tensor, one axis goes on where another ends.
  [[nodiscard]] bool merges(int inner, int next) const {
    return !any_tensor([&](const Item& item) {
      return item.strides[next] != item.strides[inner] * extents[inner];
    });
  }

  void lay_image(const ImageAxes& axes, bool by_pixel) {
    x = axes.w;
    y = axes.h;
    const s64 count = extents[axes.c];
    const auto interleaves = [&](const Item& item) {
      return std::abs(item.strides[axes.c]) < std::abs(item.strides[x]);
    };
    const bool interleaved = interleaves(fusion_.output());
    // One run serves only if every tensor keeps its channels where the output does.
    const bool mixed = any_tensor([&](const Item& item) {
      return interleaved ? item.strides[x] != item.strides[axes.c] * count : interleaves(item);
    });
    if (fusion_.channel_axis >= 0 || (count > 1 && count <= few_channels && (by_pixel || mixed))) {
      c = axes.c;
      channels_ = static_cast<int>(count);
    } else if (count > 1 && interleaved) {
      c = axes.c;
      step = count;
    } else {
      outer[outers++] = axes.c;
    }
    outer[outers++] = axes.n;
    for (int axis = max_rank - 1; axis >= 0; --axis) {
      const bool laid = axis == x || axis == y || axis == axes.c || axis == axes.n;
      if (!laid && extents[axis] > 1) outer[outers++] = axis;
    }
  }

  void lay_collapsed(bool gpu) {
    c = fusion_.channel_axis;
    Axes axes = merged_axes();
    if (c < 0) choose_channels(axes);
    x = axes.count > 0 ? axes.take(0) : c == max_rank - 1 ? 0 : max_rank - 1;
    if (axes.count > 0) y = axes.take(choose_rows(axes));
    for (int i = axes.count; i-- > 0;) {
      if (repeats(axes.list[i])) outer[outers++] = axes.take(i);
    }
    while (axes.count > 0) outer[outers++] = axes.take(0);

    // Narrow elements are transposed in whole words. For pixels, only a CPU gains from that.
    const int rows = 4 / std::gcd(4, channels_ * facts(fusion_.output().node->type).size);
    const bool fits =
        c < 0 || (!gpu && d < 0 && fusion_.channel_axis < 0 && channels_ <= few_channels);
    if (transposes && fits && rows > 1 && extents[y] % rows == 0) {
      (c < 0 ? c : d) = y;
      channels_ *= fold = rows;
    }
  }

  /// Orders the axes as the output stores them, and merges those that every tensor lets merge.
  Axes merged_axes() {
    const PerAxis<s64>& out = fusion_.output().strides;
    PerAxis<bool> taken{};
    for (Axes axes;;) {
      int next = -1;
      for (int axis = 0; axis < max_rank; ++axis) {
        if (taken[axis] || extents[axis] == 1 || axis == c) continue;
        if (next < 0 || std::abs(out[axis]) < std::abs(out[next])) next = axis;
      }
      if (next < 0) return axes;
      taken[next] = true;
      const int last = axes.count > 0 ? axes.list[axes.count - 1] : -1;
      if (last >= 0 && merges(last, next)) {
        extents[last] *= extents[next];
      } else {
        axes.list[axes.count++] = next;
      }
    }
  }

  /// A short axis that is some tensor's innermost makes a poor run and a good pixel. Where an
  /// operator rearranges elements, its own numbers set such extents, so more of them are worth a
  /// program each.
  void choose_channels(Axes& axes) {
    const bool rearranges = any_tensor([](const Item& item) { return bool(item.node->whole); });
    const int size = facts(fusion_.output().node->type).size;
    for (int i = 0; i < axes.count && axes.count > 1 && d < 0 && (c < 0 || rearranges); ++i) {
      const s64 count = extents[axes.list[i]];
      const bool is_short = count <= few_channels || (rearranges && count * size % 16 != 0);
      const auto follows = [&](const Item& item) {
        return std::abs(item.strides[axes.list[i]]) == channels_;
      };
      if (!is_short || count * channels_ > most_channels || !any_tensor(follows)) continue;
      (c < 0 ? c : d) = axes.take(std::exchange(i, -1));
      channels_ *= static_cast<int>(count);
    }
  }

  /// Whether an axis repeats long rows of a large input, which should be read again while cached.
  [[nodiscard]] bool repeats(int axis) const {
    return extents[x] >= 1024 && any_tensor([&](const Item& item) {
             return item.strides[axis] == 0 && reach(*item.node).size() > s64{1} << 20;
           });
  }

  /// The axis along which an input is contiguous or repeats, or else the first that can fill a
  /// tile.
  int choose_rows(const Axes& axes) {
    int best = 0;
    for (int i = 0; i < axes.count; ++i) {
      transposes = any_tensor([&](const Item& item) {
        const s64 along = std::abs(item.strides[axes.list[i]]);
        return along > 0 && along <= channels_of(item) && std::abs(item.strides[x]) > few_channels;
      });
      if (transposes) return i;
      const bool fills = extents[axes.list[best]] < std::min<s64>(extents[axes.list[i]], 16);
      if (!repeats(axes.list[best]) && (fills || repeats(axes.list[i]))) best = i;
    }
    return best;
  }

  const Fusion& fusion_;
  int channels_ = 1;
};

}  // namespace clops::detail
