// The median, and other filters that pick a neighbour by its rank.
#pragma once

#include <algorithm>
#include <utility>

#include "mask.hpp"

namespace clops {

/// A rank filter: by a sorting `Network`, or else bit by bit.
template <class T, class L, bool Network>
struct RankFilter : detail::Comparing<T> {
  static constexpr std::string_view name = "rank_filter";
  static constexpr Kernel kernel = Network ? registry.at("network") : registry.at("radix");
  static constexpr auto options = Options<32>{}.type<detail::Computed<T>>("T").flag(L::name);
};

template <class T, class L, bool Network>
struct Median : RankFilter<T, L, Network> {
  static constexpr std::string_view name = "median";
};

namespace detail {

class RankOperation : public WindowOperation {
 public:
  static constexpr s64 max_count = 65535;  // kernels count in 16 bits

  RankOperation(const Neighbourhood& taps, s64 rank)
      : WindowOperation(taps.window),
        count_(static_cast<int>(taps.count)),
        rank_(static_cast<int>(rank)) {}

  /// Whether a work-item can hold the whole window.
  static bool sorts(const Window& taps) { return taps.is_small() && taps.area() <= 49; }

  [[nodiscard]] Tile tile(const Workload& work, const Node& node) const override {
    if (!sorts(window)) return reading_tile(work, std::min(widest_lanes(work, node), 8), 1);
    return sliding_tile(work, node, window.width * (window.height - 1), window.area() <= 9);
  }

  void emit(Lowering& kernel, const Item& item) const override {
    open_stage(kernel, item, sorts(window));
    kernel.listing.extent({"RANK", rank_}, sorts(window));
    kernel.listing.extent({"COUNT", count_}, sorts(window));
  }

 private:
  int count_, rank_;
};

/// Why a neighbourhood has no tap of this rank, or nothing.
inline std::string rank_fault(const Neighbourhood& taps, s64 rank) {
  if (!taps.fault.empty()) return taps.fault;
  if (taps.count > RankOperation::max_count) {
    return text("the window has % pixels but it may have at most %",
                {taps.count, RankOperation::max_count});
  }
  if (rank >= 0 && rank < taps.count) return {};
  return text("the rank is % but it must be from 0 to %, since the window has % pixels",
              {rank, taps.count - 1, taps.count});
}

template <template <class, class, bool> class Operator, class T, class L, class Q, class B>
auto ranked(const Expr<T, L, Q>& x, const Neighbourhood& taps, s64 rank, const B& border) {
  return compared(x, border, [&](NodePtr input, Computed<T> value) {
    using Small = Operator<T, L, true>;
    using Large = Operator<T, L, false>;
    const std::string fault = rank_fault(taps, rank);
    if (!fault.empty()) return failure(Small::name, "%", {fault});
    return RankOperation::sorts(taps.window)
               ? windowed<Small, RankOperation, L, B>(std::move(input), value, taps, rank)
               : windowed<Large, RankOperation, L, B>(std::move(input), value, taps, rank);
  });
}

}  // namespace detail

/// The element of each channel that has `rank` in a rectangle, from 0 for the least. NaN
/// propagates.
template <class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto rank_filter(const Expr<T, L, Q>& x, Size size, s64 rank, const B& border = {}) {
  return detail::ranked<RankFilter>(x, detail::Neighbourhood(size), rank, border);
}

/// The same under a mask.
template <class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto rank_filter(const Expr<T, L, Q>& x, const Mask& mask, s64 rank,
                               const B& border = {}) {
  return detail::ranked<RankFilter>(x, detail::Neighbourhood(mask), rank, border);
}

/// The middle element of each channel in a rectangle: of two, the greater. NaN propagates.
template <class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto median(const Expr<T, L, Q>& x, Size size, const B& border = {}) {
  const detail::Neighbourhood taps(size);
  return detail::ranked<Median>(x, taps, taps.count / 2, border);
}

/// The same under a mask.
template <class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto median(const Expr<T, L, Q>& x, const Mask& mask, const B& border = {}) {
  const detail::Neighbourhood taps(mask);
  return detail::ranked<Median>(x, taps, taps.count / 2, border);
}

}  // namespace clops
