// Resize, by nearest or bilinear sampling.
#pragma once

#include <algorithm>
#include <utility>

#include "resample.hpp"
#include "weigh.hpp"

namespace clops {

/// Each image of `x` at a new size. The policies are `TopLeft` or `AlignCorners`, `Antialias`,
/// `Truncate`, and a preset such as `LikePillow`.
template <Sampling Mode, class... Policies, class T, class L, class Q, Border B = Replicate>
[[nodiscard]] auto resize(const Expr<T, L, Q>& x, Size size, const B& border = {}) {
  using namespace detail;
  check_resize<Mode, B, Policies...>();
  if constexpr (needs_tables<Mode, Policies...>) {
    return resize_by_tables<Mode, Policies...>(x, size, border);
  } else {
    using Grid = ResizeOperation::Grid;
    const Grid grid = one_of<TopLeft, Policies...>        ? Grid::TopLeft
                      : one_of<AlignCorners, Policies...> ? Grid::Corners
                                                          : Grid::Centres;
    return sampled<Mode>(x, border, [&]<class S, class... Extra>(NodePtr input, Computed<S> value) {
      return spatial(
          stage_of<Resize<S, L, Q, Mode, Policies..., Extra...>>,
          dtype<Sampled<S, Q, Mode, Extra...>>,
          make_spatial<ResizeOperation, L, B>(value, size, grid, std::is_same_v<Mode, Nearest>),
          {std::move(input)});
    });
  }
}

}  // namespace clops
