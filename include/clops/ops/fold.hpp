// Folds of a window into its sum, its least or its greatest, in one pass or in two.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "window.hpp"

namespace clops::detail {

/// The options that every fold has.
template <class In, class L, class Sum, class Made, std::size_t Capacity = 160>
inline constexpr auto fold_options = Options<Capacity>{}
                                         .template type<In>("T")
                                         .template type<Sum>("SUM")
                                         .template type<Made>("OUT")
                                         .flag(L::name);

/// What a fold learns at run time.
struct Fold {
  Window window;
  Ref<const Storage> weights{};  // none if they are options, or all 1
  Argument divisor{};            // none if it is an option
};

class FoldOperation : public WindowOperation {
 public:
  /// `weighted`: the options have weights.
  FoldOperation(Fold fold, bool separable, bool weighted)
      : WindowOperation(std::move(fold.window)),
        weights_(std::move(fold.weights)),
        divisor_(fold.divisor),
        uniform_(!weighted && !weights_),
        slides_(window.is_small() && (separable || uniform_ || window.area() <= 81)) {}

  [[nodiscard]] Tile tile(const Workload& work, const Node& node) const override {
    if (slides_) {
      return sliding_tile(work, node, window.height, window.width <= 5 && window.height <= 5);
    }
    // A block of a long row costs less for each lane if there are more.
    const int lanes = std::max(widest_lanes(work, node), blocked() && facts(lane).size < 8 ? 8 : 2);
    return reading_tile(work, lanes, batch(work.gpu, lanes, work.channels));
  }

  void emit(Lowering& kernel, const Item& item) const override {
    open_stage(kernel, item, slides_);
    Listing& listing = kernel.listing;
    listing.constant("SLIDES", slides_);
    listing.constant("BATCH", batch(kernel.target.gpu, kernel.tile.lanes, listing.channels));
    listing.constant("ALIKE", is_alike());
    // A GPU's paired lanes cannot be read again at any offset.
    listing.constant("COMBS", !kernel.target.gpu && uniform_ && !window.mask &&
                                  window.height == 1 && window.width >= 32 &&
                                  kernel.frame.step <= few_channels);
    if (weights_) listing.buffer("TABLE", weights_);
    // Dividing integers by a variable is slow. A divisor of 1 is compiled in, and so is a small
    // box's, which follows from its sides.
    const bool compiled = divisor_.name != nullptr && divisor_.kind != Argument::Kind::Float &&
                          (divisor_.bits == 1 || (uniform_ && slides_));
    listing.constant("KNOWN_DIVISOR", compiled || divisor_.name == nullptr);
    compiled ? listing.extent(divisor_, true) : listing.argument(divisor_);
  }

 private:
  /// Whether the window is a tall column of equal taps.
  [[nodiscard]] bool is_alike() const {
    return uniform_ && !window.mask && window.height > Window::short_side;
  }

  /// How many output rows share one reading of a window that does not slide.
  [[nodiscard]] int batch(bool gpu, int lanes, int channels) const {
    if (slides_ || window.height == 1) return 1;
    if (is_alike() && !gpu) return Window::short_side + 1;
    const int most = window.width > 1 ? 2 : 8;
    // The sums stay in registers: a GPU can spare 64 words, and a CPU 256 bytes.
    const int room =
        gpu ? 64 / words(lanes, channels) : 256 / (lanes * channels * facts(lane).size);
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(room, 1, most))));
  }

  Ref<const Storage> weights_;
  Argument divisor_;
  bool uniform_, slides_;
};

/// The node of Operator, a fold, in one pass.
template <class Operator, class L, class B>
NodePtr folded(NodePtr input, typename Operator::In border_value, Fold fold) {
  constexpr bool separable = Operator::options.contains("SEPARABLE");
  constexpr bool weighted = !Operator::options.value("WEIGHTS").empty();
  return windowed<Operator, FoldOperation, L, B>(std::move(input), border_value, std::move(fold),
                                                 separable, weighted);
}

/// The node of Whole, a separable fold, at a cost that is linear in the window's sides. A large
/// window takes two passes: Rows, which does not divide, and then Columns. `row_value` is what Rows
/// makes of a constant border.
template <class Whole, class Rows, class Columns, class L, class B>
NodePtr separated(NodePtr input, typename Whole::In border_value, typename Rows::Made row_value,
                  Fold fold) {
  const int width = fold.window.width;
  const int height = fold.window.height;
  if (fold.window.is_small() || width == 1 || height == 1) {
    return folded<Whole, L, B>(std::move(input), border_value, std::move(fold));
  }
  const auto weights = [&](int first, int count) {
    constexpr std::size_t size = sizeof(typename Whole::Lane);
    if (!fold.weights) return fold.weights;
    return table(fold.weights->content.data() + static_cast<std::size_t>(first) * size,
                 static_cast<std::size_t>(count) * size);
  };
  const auto across = weights(0, width);
  const auto down = weights(width, height);
  NodePtr rows = folded<Rows, L, B>(std::move(input), border_value, {{width, 1}, across});
  return folded<Columns, L, B>(std::move(rows), row_value, {{1, height}, down, fold.divisor});
}

}  // namespace clops::detail
