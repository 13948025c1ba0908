// Canny's edges.
#pragma once

#include <algorithm>
#include <cmath>

#include "logic.hpp"
#include "marks.hpp"
#include "window.hpp"

namespace clops {

/// A policy of `canny`: a gradient's strength is its length, instead of `|dx| + |dy|`.
struct Euclidean {};

template <ImageLayout L, class... Policies>
struct Canny {
  using In = u8;
  using Lane = s16;
  using Made = u8;

  static constexpr std::string_view name = "canny";
  static constexpr Kernel kernel = registry.at("canny");
  static constexpr auto options =
      Options<32>{}.flag(L::name).flag("EUCLIDEAN", detail::one_of<Euclidean, Policies...>);
};

/// A kernel of kernels/drivers/hysteresis.cl.
template <detail::Literal Step>
struct Hysteresis {
  static constexpr std::string_view name = "canny";
  static constexpr Kernel kernel = registry.at("hysteresis");
  static constexpr auto options = Options<16>{}.flag(Step.view());
};

namespace detail {

class CannyOperation : public WindowOperation {
 public:
  CannyOperation(int low, int high) : WindowOperation({5, 5}), low_(low), high_(high) {
    can_pair = false;
  }

  [[nodiscard]] Tile tile(const Workload& work, const Node& node) const override {
    return sliding_tile(work, node, 20, false);
  }

  void emit(Lowering& kernel, const Item& item) const override {
    open_stage(kernel, item, true);
    kernel.listing.argument({"LOW", low_});
    kernel.listing.argument({"HIGH", high_});
  }

 private:
  int low_, high_;
};

/// Makes a 2 of each 1 that other 1s join to a 2.
class Linking : public Procedure {
 public:
  explicit Linking(const ImageAxes& axes) : axes_(axes) {}

  void infer(Node& node) const override { refuses_marks(node, axes_); }

  NodePtr expand(Planner& planner, const Node& node) const override {
    if (node.shape.count() == 0) return planner.temporary(node.type, node.shape);
    const int group = group_for(planner.target, 256);
    const Marks marks(planner, node.inputs[0], axes_, planner.target.gpu ? group : 4096,
                      max_elements);
    const NodePtr parents = planner.temporary(DType::S32, {marks.images, 16 * marks.vectors});
    for (const Stage* stage : {&stage_of<Hysteresis<"PLANT">>, &stage_of<Hysteresis<"MERGE">>,
                               &stage_of<Hysteresis<"REAP">>}) {
      Pass pass(planner, *stage, group);
      pass.writes<"MAP">(*marks.map);
      pass.writes<"PARENTS">(*parents);
      marks.describe(pass);
      pass.close(marks.images * marks.chunks, node.shape);
    }
    return marks.map;
  }

 private:
  ImageAxes axes_;
};

}  // namespace detail

/// 255 on the edges of a grey image, and 0 elsewhere. An edge is a chain of pixels where the 3x3
/// Sobel gradient peaks, with a strength over `low` all along and over `high` somewhere.
template <class... Policies, class T, class L, class Q>
[[nodiscard]] Expr<u8, L> canny(const Expr<T, L, Q>& x, f32 low, f32 high) {
  using namespace detail;
  require_image<T, L, Q>();
  static_assert(std::is_same_v<T, u8> && !Quantized<Q>, "clops: canny needs unquantized u8");
  static_assert((std::is_same_v<Policies, Euclidean> && ...),
                "clops: the one policy of canny is Euclidean");
  const auto recipe = [=](const NodePtr& grey) {
    if (!(low >= 0 && low <= high))
      fail("the thresholds are % and %, but must have 0 <= low <= high", {low, high});
    const auto whole = [](f32 threshold) {
      const double strength = std::min(threshold, 4096.0F);  // which no gradient reaches
      return static_cast<int>(sizeof...(Policies) > 0 ? strength * strength : strength);
    };
    const NodePtr peaks = windowed<Canny<L, Policies...>, CannyOperation, L, Replicate>(
        grey, 0, whole(low), whole(high));
    const Expr<u8, L> linked(composite("canny", make_ref<Linking>(L::axes), {peaks}));
    return threshold(linked, 1, 255).node();
  };
  return Expr<u8, L>(derived("canny", recipe, x.node()));
}

}  // namespace clops
