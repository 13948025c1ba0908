// Operators that move the pixels of each block to and from images of their own.
#pragma once

#include "blocks.hpp"
#include "gather.hpp"
#include "logic.hpp"
#include "pad.hpp"
#include "range.hpp"

namespace clops {

namespace detail {

using Ints = Expr<s32>;

/// A block and the margins before it, as numbers on the device.
struct Blocking {
  Ints height, width, top, left;

  Blocking(Size block, const Margins& margins)
      : height(number(block.height)),
        width(number(block.width)),
        top(number(margins.top)),
        left(number(margins.left)) {}

  Blocking(const NodePtr& block, const NodePtr& margins)
      : height(element(block, 0)),
        width(element(block, 1)),
        top(element(margins, 0)),
        left(element(margins, 2)) {
    if (block->shape != Shape{2} || margins->shape != Shape{2, 2})
      fail("the block is % and the margins are %, but they must be 2 and 2x2",
           {block->shape, margins->shape});
  }

  static Ints number(s64 value) { return Ints(scalar(nearest<s32>(static_cast<double>(value)))); }
  static Ints element(const NodePtr& list, s64 i) {
    return Ints(reshaped(along(reshaped(list, {list->shape.count()}), max_rank - 1, i, 1), {}));
  }
};

/// Computed once, however far it is broadcast.
inline Ints computed(const Ints& x) {
  struct Computing : Procedure {
    NodePtr expand(Planner& planner, const Node& node) const override {
      return planner.cut(*node.inputs[0]);
    }
  };
  return Ints(composite("index", make_ref<Computing>(), {x.node()}));
}

/// Where an output pixel is in the input. Neither the image nor the row may depend on the column.
struct Source {
  Ints image, row, column;
  Ints further;  // more images, which may depend on the column
};

/// Images of the shape `to`, whose pixels `find(n, y, x)` finds in `input`. Those that are not in
/// it are `zero`. Each output row, and each column, is found once.
template <class L, class Find>
NodePtr looked_up(const NodePtr& input, const Shape& to, const NodePtr& zero, Find find) {
  constexpr bool planar = std::is_same_v<L, NCHW>;
  const Shape& from = input->shape;
  const auto [width, height] = size_of(from, L::axes);
  const Size size = size_of(to, L::axes);
  const s64 channels = from.padded()[L::axes.c];
  const s64 planes = planar ? channels : 1;
  const s64 area = planes * height * width;
  if (from[0] * area >= max_side || !shape_fault(to).empty())
    fail("% or % is negative or too large: the limit is 2^29 pixels in a batch", {from, to});
  if (to.rank() != 4 || to.padded()[L::axes.c] != channels) fail("% cannot become %", {from, to});

  const auto [image, row, column, further] =
      find(positions<s32>({to[0], 1, 1, 1}), positions<s32>({size.height, 1}),
           positions<s32>({size.width}));
  const auto within = [](const Ints& i, s64 extent) { return (i >= 0) & (i < extent); };
  const s64 far = 2 * max_side;
  const Ints rows =
      where(within(row, height) & within(image, from[0]),
            image * area + positions<s32>({planes, 1, 1}) * (height * width) + row * width, far);
  const Ints columns =
      where(within(column, width) & within(further, from[0]), further * area + column, far);
  const NodePtr index = (computed(rows) + computed(columns)).node();
  // Whole pixels are rows of a matrix; the elements of planes are rows of one element.
  const Shape matrix{from[0] * area, planar ? 1 : channels};
  const NodePtr found = taken(reshaped(input, matrix), max_rank - 2,
                              reshaped(index, spliced(shape_of(index), 4, 0, {1})), zero);
  return reshaped(found, to);
}

template <class L>
NodePtr to_batch(const NodePtr& x, const Shape& to, const Blocking& block, const NodePtr& zero) {
  return looked_up<L>(x, to, zero, [&](const Ints& n, const Ints& row, const Ints& column) {
    const Ints place = n / x->shape[0];
    const Ints down = place / block.width;
    return Source{n - place * x->shape[0], row * block.height + down - block.top,
                  column * block.width + (place - down * block.width) - block.left,
                  Blocking::number(0)};
  });
}

template <class L>
NodePtr to_space(const NodePtr& x, const Shape& to, const Blocking& block, const NodePtr& zero) {
  return looked_up<L>(x, to, zero, [&](const Ints& n, const Ints& row, const Ints& column) {
    const Ints v = row + block.top, down = div<Floor>(v, block.height);
    const Ints u = column + block.left, across = div<Floor>(u, block.width);
    return Source{(v - down * block.height) * block.width * to[0] + n, down, across,
                  (u - across * block.width) * to[0]};
  });
}

}  // namespace detail

/// Pads the images with zeros, and gives each place in a block its own: output image `k N + n` has
/// the pixels of image `n` at row `k / block.width` and column `k % block.width` of each block.
template <class T, ImageLayout L, class Q>
[[nodiscard]] Expr<T, L, Q> space_to_batch(const Expr<T, L, Q>& x, Size block,
                                           const Margins& padding = {}) {
  using namespace detail;
  return on_pixels(
      "space_to_batch", x, [=, scheme = x.quantization()](const NodePtr& input, const Images& in) {
        const Size padded = with_margins({in.w, in.h}, padding, 1);
        const auto [w, h] = blocks_in(padded.width, padded.height, block);
        const s64 n = capped_product(in.n, area_of(block));
        if (padding == Margins{}) {
          return shuffled(input, {in.n, h, block.height, w, block.width, in.c}, {2, 4, 0, 1, 3, 5},
                          {n, h, w, in.c});
        }
        return laid_out<NHWC, L>(to_batch<L>(laid_out<L, NHWC>(input),
                                             image_shape<L>({w, h}, in.c, n), {block, padding},
                                             zero_of(input->type, scheme)));
      });
}

/// Undoes `space_to_batch`, whose padding it crops.
template <class T, ImageLayout L, class Q>
[[nodiscard]] Expr<T, L, Q> batch_to_space(const Expr<T, L, Q>& x, Size block,
                                           const Margins& crops = {}) {
  using namespace detail;
  return on_pixels(
      "batch_to_space", x, [=, scheme = x.quantization()](const NodePtr& input, const Images& in) {
        const s64 n = share_of(in.n, "images", block);
        const Size size = with_margins(
            {capped_product(in.w, block.width), capped_product(in.h, block.height)}, crops, -1);
        if (crops == Margins{}) {
          return shuffled(input, {block.height, block.width, n, in.h, in.w, in.c},
                          {2, 3, 0, 4, 1, 5}, image_shape<NHWC>(size, in.c, n));
        }
        return laid_out<NHWC, L>(to_space<L>(laid_out<L, NHWC>(input),
                                             image_shape<L>(size, in.c, n), {block, crops},
                                             zero_of(input->type, scheme)));
      });
}

/// The same two, with `{height, width}` and `{{top, bottom}, {left, right}}` read from integer
/// tensors on each run. The host cannot see them, so it is told the result's shape. Where they
/// disagree with it, a pixel that is not in the input is 0.
template <class T, ImageLayout L, class Q>
[[nodiscard]] Expr<T, L, Q> space_to_batch(const Expr<T, L, Q>& x, const Expression auto& block,
                                           const Expression auto& padding, const Shape& result) {
  using namespace detail;
  const auto build = [=, scheme = x.quantization()](const NodePtr& input, const NodePtr& sides,
                                                    const NodePtr& margins) {
    return to_batch<L>(input, result, {sides, margins}, zero_of(input->type, scheme));
  };
  return rearranged<L>("space_to_batch", x, build, index_node(block), index_node(padding));
}

template <class T, ImageLayout L, class Q>
[[nodiscard]] Expr<T, L, Q> batch_to_space(const Expr<T, L, Q>& x, const Expression auto& block,
                                           const Expression auto& crops, const Shape& result) {
  using namespace detail;
  const auto build = [=, scheme = x.quantization()](const NodePtr& input, const NodePtr& sides,
                                                    const NodePtr& margins) {
    return to_space<L>(input, result, {sides, margins}, zero_of(input->type, scheme));
  };
  return rearranged<L>("batch_to_space", x, build, index_node(block), index_node(crops));
}

}  // namespace clops
