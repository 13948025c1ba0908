// From an image of scores to a list of its points.
#pragma once

#include <algorithm>
#include <bit>

#include "reshape.hpp"
#include "spatial.hpp"

namespace clops {

/// A list for each of N images. Assign both in one call, so that they are found once.
struct PointList {
  Expr<s32> points;  ///< `{N, capacity, 3}`: x, y and the score, in reading order; then rows of 0
  Expr<s32> totals;  ///< `{N}`: how many there are, with those for which there was no room
};

/// The kernels of kernels/drivers/compact.cl.
template <int Pass>
struct Compact {
  static constexpr std::string_view name = "list_points";
  static constexpr Kernel kernel = registry.at("compact");
  static constexpr auto options =
      Options<32>{}.flag("COUNT", Pass == 0).flag("SCAN", Pass == 1).flag("WRITE", Pass == 2);
};

namespace detail {

/// Gives `{N, capacity + 1, 3}`, where each image's last row begins with its total.
class Compaction : public Procedure {
 public:
  Compaction(const ImageAxes& axes, s64 capacity) : axes_(axes), capacity_(capacity) {}

  void infer(Node& node) const override {
    const Shape images = node.shape;
    const auto [width, height] = size_of(images, axes_);
    if (refuses_rims(node) || refuses_channels(node, axes_)) return;
    if (capped_product(width, height) >= s64{1} << 31)
      return node.refuse("the images % must each have under 2^31 pixels", {images});
    if (capacity_ < 0 || capacity_ >= max_side)
      return node.refuse("the capacity is % but it must be from 0 to 2^29", {capacity_});
    node.type = DType::S32;
    node.shape = {images[0], capacity_ + 1, 3};
  }

  NodePtr expand(Planner& planner, const Node& node) const override {
    const NodePtr& scores = node.inputs[0];
    if (scores->shape.count() == 0) return spread(scalar(0), node.shape);
    const s64 images = node.shape[0];
    const Size size = size_of(scores->shape, axes_);
    const s64 vectors = ceil_div(size.width * size.height, 16);
    const Target& target = planner.target;
    const int most = target.gpu ? std::min(target.max_group, 256) : 1;
    const auto group = static_cast<int>(std::bit_floor(static_cast<unsigned>(most)));
    const s64 chunks =
        std::min<s64>(ceil_div(vectors, target.gpu ? 512 : 8192), target.gpu ? 1023 : 63);

    const NodePtr map = planner.temporary(DType::U8, {images, 16 * vectors});
    const NodePtr counts = planner.temporary(DType::S32, {images, 256, chunks + 1});
    NodePtr list = planner.temporary(DType::S32, node.shape);
    View padded = View::dense(scores->shape);
    padded.strides[0] = 16 * vectors;
    planner.write({leaf(DType::U8, padded, map->storage), scores});

    const auto pass = [&](const Stage& stage, s64 groups) {
      Listing& listing = planner.add_kernel(stage, group);
      listing.buffer("MAP", map->storage);
      listing.buffer("COUNTS", counts->storage, Setting::Kind::Output);
      listing.buffer("LIST", list->storage, Setting::Kind::Output);
      listing.offset("MAP_AT", *map);
      listing.offset("COUNTS_AT", *counts);
      listing.offset("LIST_AT", *list);
      listing.argument({"WIDTH", static_cast<int>(size.width)});
      listing.argument({"AREA", static_cast<int>(size.width * size.height)});
      listing.argument({"VECTORS", static_cast<int>(vectors)});
      listing.argument({"CHUNKS", static_cast<int>(chunks)});
      listing.argument({"SHARE", static_cast<int>(ceil_div(vectors, chunks))});
      listing.argument({"CAPACITY", static_cast<int>(capacity_)});
      listing.finish(images * groups, group);
    };
    pass(stage_of<Compact<0>>, chunks);
    pass(stage_of<Compact<1>>, 256);
    pass(stage_of<Compact<2>>, chunks);
    return list;
  }

 private:
  ImageAxes axes_;
  s64 capacity_;
};

}  // namespace detail

/// The pixels that are not 0. If there are over `capacity`, the greatest stay, and of equal ones
/// the first.
template <class T, class L, class Q>
[[nodiscard]] PointList list_points(const Expr<T, L, Q>& scores, s64 capacity) {
  using namespace detail;
  require_image<T, L, Q>();
  static_assert(std::is_same_v<T, u8> && !Quantized<Q>, "clops: list_points needs unquantized u8");
  constexpr std::string_view name = "list_points";
  const NodePtr list = composite(name, make_ref<Compaction>(L::axes, capacity), {scores.node()});
  const auto points = [=](const NodePtr& all) { return along(all, max_rank - 2, 0, capacity); };
  const auto totals = [=](const NodePtr& all) {
    const NodePtr last = along(all, max_rank - 2, capacity, 1);
    return reshaped(along(last, max_rank - 1, 0, 1), {all->shape[0]});
  };
  return {Expr<s32>(derived(name, points, list)), Expr<s32>(derived(name, totals, list))};
}

}  // namespace clops
