// Gaussian and Laplacian pyramids.
#pragma once

#include <optional>
#include <vector>

#include "../codegen/rearrangement.hpp"
#include "arithmetic.hpp"
#include "spatial.hpp"

namespace clops {

/// One step of a pyramid of T, down or `Up`.
template <Element T, bool Up>
struct PyramidStep {
  using Sum = std::conditional_t<
      Floating<T>, f32,
      std::conditional_t<sizeof(T) == 2, s32, std::conditional_t<std::is_signed_v<T>, s16, u16>>>;

  static constexpr std::string_view name = Up ? "pyramid_up" : "pyramid_down";
  static constexpr Kernel kernel = registry.at("pyramid");
  static constexpr auto options =
      Options<32>{}.type<T>("T").template type<Sum>("SUM").flag("UP", Up);
};

/// Images from the full size down, each with half the sides of the last, rounded up.
template <Element T, Layout L>
using Pyramid = std::vector<Expr<T, L>>;

namespace detail {

constexpr Size halved(Size size) { return {ceil_div(size.width, 2), ceil_div(size.height, 2)}; }

class PyramidOperation : public Spatial {
 public:
  PyramidOperation(bool up, std::optional<Size> size) : up_(up), size_(size) { priority = 1; }

  void infer(Node& node) const override {
    const Size from = size_of(node.shape, axes);
    const Size to = size_.value_or(up_ ? Size{2 * from.width, 2 * from.height} : halved(from));
    infer_sampled(node, to);
    if (node.error.empty() && up_ && halved(to) != from)
      node.refuse("%x% does not halve to %x%", {to.width, to.height, from.width, from.height});
  }

  [[nodiscard]] bool by_pixel(const Node& /*node*/, bool /*gpu*/) const override { return true; }

  [[nodiscard]] Tile tile(const Workload& work, const Node& /*node*/) const override {
    if (!work.gpu) return {.columns = 256 / work.channels, .rows = 32, .fewest_rows = 8};
    return {.lanes = std::min(lanes_of(work.widest), work.channels > 1 ? 4 : 8),
            .rows = 8,
            .group = 128,
            .unroll = true};
  }

  void emit(Lowering& kernel, const Item& item) const override {
    const int input = kernel.bordered_input(item, kernel.tile.lanes, !up_ && kernel.target.gpu);
    kernel.listing.open(item.node->stage, kernel.tile.lanes, Instance::Role::Spatial,
                        item.node->type);
    kernel.listing.link("IN", input);
    kernel.listing.constant("STEP_OF_ONE", kernel.frame.step == 1);
  }

 private:
  bool up_;
  std::optional<Size> size_;
};

template <bool Up, class T, class L, class Q, class V = ValueOf<T, Q>>
Expr<V, L> pyramid_step(const Expr<T, L, Q>& x, std::optional<Size> size) {
  require_image<T, L, Q>();
  static_assert(!one_of<T, u32, s32, s64>,
                "clops: a pyramid of 32- and 64-bit integers would lose bits; cast to f32 first");
  using C = Computed<V>;
  using B = std::conditional_t<Up, Replicate, Reflect>;
  return Expr<V, L>(spatial(stage_of<PyramidStep<C, Up>>, dtype<C>,
                            make_spatial<PyramidOperation, L, B>(C{}, Up, size),
                            {operand<C, L>(x)}));
}

/// The type of the difference of two T.
template <class T>
using Difference = std::conditional_t<Floating<T>, T, s16>;

}  // namespace detail

/// Blurs with `1 4 6 4 1` and keeps the even pixels.
[[nodiscard]] auto pyramid_down(const Expression auto& x) {
  return detail::pyramid_step<false>(x, {});
}

/// Doubles the sides, and fills in with the same weights. A `size` may have sides that are 1 less.
[[nodiscard]] auto pyramid_up(const Expression auto& x, std::optional<Size> size = {}) {
  return detail::pyramid_step<true>(x, size);
}

/// `x`, and each `pyramid_down` of the last: from 1 to 32 levels.
template <class T, class L, class Q>
[[nodiscard]] auto gaussian_pyramid(const Expr<T, L, Q>& x, int levels) {
  using V = detail::ValueOf<T, Q>;
  if (levels < 1 || levels > 32) {
    return Pyramid<V, L>{Expr<V, L>(detail::failure(
        "pyramid", "there are % levels, but there must be from 1 to 32", {levels}))};
  }
  Pyramid<V, L> all{Expr<V, L>(detail::operand<detail::Computed<V>, L>(x))};
  while (std::ssize(all) < levels) all.push_back(pyramid_down(all.back()));
  return all;
}

namespace detail {

/// `combine(fine, coarse at the size of fine)`, whatever size that has when a plan runs.
template <class Out, class Fine, class Coarse, class L>
Expr<Out, L> across_levels(const Expr<Fine, L>& fine, const Expr<Coarse, L>& coarse, auto combine) {
  const auto recipe = [=](const NodePtr& a, const NodePtr& b) {
    const Expr<Fine, L> detail(a);
    return combine(cast<Out>(detail), cast<Out>(pyramid_up(Expr<Coarse, L>(b), detail.size())))
        .node();
  };
  return Expr<Out, L>(derived("pyramid", recipe, fine.node(), coarse.node()));
}

}  // namespace detail

/// Each Gaussian level less the `pyramid_up` of the next, and then the last one. Bytes give s16.
template <class T, class L, class Q>
[[nodiscard]] auto laplacian_pyramid(const Expr<T, L, Q>& x, int levels) {
  using V = detail::ValueOf<T, Q>;
  using D = detail::Difference<V>;
  static_assert(Floating<V> || sizeof(V) == 1,
                "clops: a Laplacian pyramid needs bytes or reals; cast to f32");
  Pyramid<V, L> blurred = gaussian_pyramid(x, levels);
  for (auto& level : blurred) level = Expr<V, L>(detail::computed_once(level.node()));
  Pyramid<D, L> all;
  for (std::size_t i = 0; i + 1 < blurred.size(); ++i) {
    all.push_back(detail::across_levels<D>(blurred[i], blurred[i + 1],
                                           [](const auto& a, const auto& b) { return a - b; }));
  }
  all.push_back(cast<D>(blurred.back()));
  return all;
}

/// The image that a Laplacian pyramid came from. Its levels may be expressions or tensors.
template <Expression E>
[[nodiscard]] auto reconstruct(const std::vector<E>& levels) {
  using T = typename E::element_type;
  static_assert(!Quantized<typename E::quantization_type> && detail::one_of<T, s16, f16, f32>,
                "clops: the levels of a Laplacian pyramid are unquantized s16 or floats");
  using Image = Expr<T, typename E::layout_type>;
  if (levels.empty()) return Image(detail::failure("reconstruct", "the pyramid has no levels"));
  Image image = levels.back();
  for (std::size_t i = levels.size() - 1; i-- > 0;) {
    image = detail::across_levels<T>(Image(levels[i]), image,
                                     [](const auto& a, const auto& b) { return a + b; });
  }
  return image;
}

}  // namespace clops
