// Corners: their scores, the suppression of all but the local maxima, and their list.
#pragma once

#include <limits>
#include <utility>

#include "points.hpp"
#include "window.hpp"

namespace clops {

/// A policy of `suppress_non_maxima`: a pixel that ties with a neighbour is not a maximum.
struct Strict {};

template <Element T, Layout L, class... Policies>
struct SuppressNonMaxima : detail::Comparing<T> {
  static constexpr std::string_view name = "suppress_non_maxima";
  static constexpr Kernel kernel = registry.at("suppress");
  static constexpr auto options = Options<32>{}.type<detail::Computed<T>>("T").flag(L::name).flag(
      "STRICT", detail::one_of<Strict, Policies...>);
};

template <ImageLayout L>
struct FastScore : detail::Comparing<u8> {
  static constexpr std::string_view name = "fast_score";
  static constexpr Kernel kernel = registry.at("fast");
  static constexpr auto options = Options<16>{}.flag(L::name);
};

namespace detail {

class SuppressOperation : public WindowOperation {
 public:
  explicit SuppressOperation(int zero) : WindowOperation({3, 3}), zero_(zero) {}

  [[nodiscard]] Tile tile(const Workload& work, const Node& node) const override {
    return sliding_tile(work, node, 4, true);
  }

  void emit(Lowering& kernel, const Item& item) const override {
    open_stage(kernel, item, true);
    kernel.listing.extent({"ZERO", zero_}, zero_ == 0);
  }

 private:
  int zero_;
};

class FastOperation : public WindowOperation {
 public:
  explicit FastOperation(int threshold) : WindowOperation({7, 7}), threshold_(threshold) {}

  void infer(Node& node) const override {
    WindowOperation::infer(node);
    refuses_channels(node, axes);
    if (threshold_ < 0 || threshold_ > 255) {
      node.refuse("the threshold is % but it must be from 0 to 255", {threshold_});
    }
  }

  /// The circle must fit in a GPU's registers.
  [[nodiscard]] Tile tile(const Workload& work, const Node& node) const override {
    Tile tile = sliding_tile(work, node, 16, false);
    if (work.gpu) tile.rows = 8;
    return tile;
  }

  void emit(Lowering& kernel, const Item& item) const override {
    open_stage(kernel, item, true);
    kernel.listing.argument({"THRESHOLD", threshold_});
  }

 private:
  int threshold_;
};

}  // namespace detail

/// Zeroes every pixel that is not the greatest of its 3x3 neighbourhood. Of two equal neighbours,
/// the later in reading order is zeroed; if `Strict`, both are.
template <class... Policies, class T, class L, class Q, Border B>
[[nodiscard]] auto suppress_non_maxima(const Expr<T, L, Q>& x, const B& border) {
  using namespace detail;
  static_assert((std::is_same_v<Policies, Strict> && ...),
                "clops: the one policy of suppress_non_maxima is Strict");
  const auto zero = static_cast<int>(border_element<T>(Constant{0}, x.quantization()));
  return compared(x, border, [&](NodePtr input, Computed<T> value) {
    return windowed<SuppressNonMaxima<T, L, Policies...>, SuppressOperation, L, B>(std::move(input),
                                                                                   value, zero);
  });
}

/// The same, with the lowest value beyond the edges. A replicated pixel would tie with itself.
template <class... Policies, class T, class L, class Q>
[[nodiscard]] auto suppress_non_maxima(const Expr<T, L, Q>& x) {
  return suppress_non_maxima<Policies...>(x, Constant{-std::numeric_limits<double>::infinity()});
}

/// The FAST-9 score of each pixel that is a corner at `threshold`: the highest threshold at which
/// it still is one. It is 0 for other pixels, and within 3 of an edge.
template <class T, class L, class Q>
[[nodiscard]] Expr<u8, L> fast_score(const Expr<T, L, Q>& x, int threshold) {
  using namespace detail;
  require_image<T, L, Q>();
  static_assert(std::is_same_v<T, u8> && !Quantized<Q>, "clops: fast_score needs unquantized u8");
  return Expr<u8, L>(windowed<FastScore<L>, FastOperation, L, Replicate>(x.node(), 0, threshold));
}

/// The FAST-9 corners whose scores are above those of all eight neighbours.
template <class T, class L, class Q>
[[nodiscard]] PointList fast_corners(const Expr<T, L, Q>& x, int threshold, s64 capacity) {
  // Scores at the edges are 0, so the border does not matter, and this one is the quickest.
  return list_points(suppress_non_maxima<Strict>(fast_score(x, threshold), Replicate{}), capacity);
}

}  // namespace clops
