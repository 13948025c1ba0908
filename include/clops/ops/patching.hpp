// How an operand of a matrix product lies in memory, and how it would best lie.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "../codegen/port.hpp"
#include "sliding.hpp"

namespace clops::detail {

/// An axis of an operand.
struct Axis {
  s64 extent = 1, stride = 0;

  /// Whether this goes on where `inner` ends.
  [[nodiscard]] bool continues(const Axis& inner) const {
    return extent == 1 || inner.extent == 1 || stride == inner.stride * inner.extent;
  }
  /// Takes in an axis that continues it.
  void absorb(Axis& outer) {
    if (extent == 1) stride = outer.stride;
    extent *= std::exchange(outer, {}).extent;
  }
};

/// Where the patches of a convolution are.
struct Windows {
  Sliding sliding{{1, 1}};  // its margins may be negative, and only the near ones count
  Size positions{1, 1};
};

/// A batch of matrices whose rows are patches of images, as kernels/stages/patches.cl describes.
struct Patching : Windows {
  /// Of a leaf `{..., rows, k}`, or if it has `taps`, `{..., images, height, width, channels}`.
  /// Each image is one patch, unless there are windows.
  Patching(NodePtr leaf, bool taps, const std::optional<Windows>& windows)
      : tensor(std::move(leaf)), row_axis_(taps ? 2 : 4), windows_(windows) {
    auto next = [&, axis = max_rank]() mutable {
      const s64 extent = --axis < 0 ? 1 : tensor->shape.padded()[axis];
      return Axis{extent, extent == 1 ? 0 : tensor->view.strides.padded()[axis]};
    };
    channel = next();
    if (taps) x = next(), y = next();
    image = next();
    for (Axis& axis : batch) axis = next();
    static_cast<Windows&>(*this) = windows.value_or(Windows{{{x.extent, y.extent}}});
    flatten();
  }

  [[nodiscard]] s64 rows() const { return image.extent * positions.width * positions.height; }
  [[nodiscard]] s64 run() const { return channel.extent * (merged ? sliding.window.width : 1); }
  [[nodiscard]] s64 taps_x() const { return merged ? 1 : sliding.window.width; }
  [[nodiscard]] s64 taps() const { return taps_x() * sliding.window.height; }
  [[nodiscard]] s64 run_stride() const { return channel.extent == 1 ? x.stride : channel.stride; }
  [[nodiscard]] s64 row_stride() const { return positions.width > 1 ? x.stride : image.stride; }

  /// Whether the elements of each run lie evenly, as they must.
  [[nodiscard]] bool has_runs() const { return !merged || x.continues(channel); }

  [[nodiscard]] bool is_padded() const {
    const auto& [window, stride, dilation, padding, ceil] = sliding;
    return padding.left > 0 || padding.top > 0 ||
           (positions.width - 1) * stride.width + sliding.span().width > x.extent + padding.left ||
           (positions.height - 1) * stride.height + sliding.span().height > y.extent + padding.top;
  }

  [[nodiscard]] bool is_contiguous() const {
    return across ? image.extent == 1 || image.stride == 1 : run() == 1 || run_stride() == 1;
  }

  /// Whether each chunk is contiguous, and starts at a multiple of its size.
  [[nodiscard]] bool is_aligned(int chunk) const {
    s64 bits = tensor->view.offset | y.stride | (across ? channel.stride : image.stride);
    for (const Axis& axis : batch) bits |= axis.stride;
    if (!merged || across) return is_contiguous() && (bits | x.stride) % chunk == 0;
    // Merged taps start anywhere in a line, unless they are all of it.
    const bool whole_lines = positions.width == 1 && sliding.padding.left == 0 && !is_padded();
    return is_contiguous() && whole_lines && bits % chunk == 0;
  }

  [[nodiscard]] bool is_frozen() const { return tensor->storage && tensor->storage->frozen; }

  /// A view of a new tensor, in which every chunk would be aligned.
  [[nodiscard]] View packed_view(int chunk) const {
    AxisMap order = storage_order;
    int* const rows_place = &order[max_rank - 1 - row_axis_];
    if (across) std::rotate(order.values, rows_place, rows_place + 1);
    PerAxis<s64> strides{};
    for (s64 stride = 1; const int axis : order.values) {
      strides[axis] = stride;
      stride *= tensor->shape.padded()[axis];
      if (axis == order[merged && !across ? 1 : 0]) stride = ceil_div(stride, chunk) * chunk;
    }
    return {tensor->shape, Shape::from_padded(strides, tensor->shape.rank())};
  }

  /// The same operand, read from a copy of its tensor.
  [[nodiscard]] Patching over(NodePtr copy) const {
    Patching moved(std::move(copy), row_axis_ == 2, windows_);
    moved.zero = zero, moved.merged = merged, moved.across = across;
    return moved;
  }

  NodePtr tensor;
  std::array<Axis, 4> batch{};  // the innermost first
  Axis image, y, x, channel;
  int zero = 0;
  bool merged = false, across = false;

 private:
  /// Makes one axis of all the pixels, if each is a row and they lie evenly.
  void flatten() {
    Axis pixels = x, lines = y, images = image;
    if (sliding.window != Size{1, 1} || positions != Size{x.extent, y.extent} ||
        sliding.stride != Size{1, 1} || sliding.padding != Margins{} || !lines.continues(pixels)) {
      return;
    }
    pixels.absorb(lines);
    if (!images.continues(pixels)) return;
    pixels.absorb(images);
    image = pixels, y = x = {}, positions = {1, 1};
  }

  int row_axis_;
  std::optional<Windows> windows_;
};

}  // namespace clops::detail
