// Histograms, and equalisation.
#pragma once

#include <cmath>

#include "gather.hpp"
#include "integral.hpp"
#include "reduce.hpp"

namespace clops {

/// So many equal parts of the values from `low` up to, but without, `high`.
struct Bins {
  int count = 256;
  f32 low = 0, high = 256;
};

/// The driver's stage, for bins that are numbered by u8 or s32.
template <Element T>
struct Histogram {
  static constexpr std::string_view name = "histogram";
  static constexpr Kernel kernel = registry.at("histogram");
  static constexpr auto options = Options<16>{}.type<T>("T");
};

/// A step of kernels/stages/levels.cl.
template <detail::Literal Step>
struct Levels {
  static constexpr std::string_view name{};
  static constexpr Kernel kernel = registry.at("levels");
  static constexpr auto options = Options<16>{}.flag(Step.view());
};

namespace detail {

/// Gives `{N, C, parts, bins}` for `{N, C, H, W}`.
class HistogramKernel : public Driver {
 public:
  void write(const Task& task) const override {
    DrivenKernel kernel(task);
    Listing& listing = kernel.listing;
    const Node& x = *kernel.node.inputs[0];
    const s64 parts = kernel.node.shape[2], bins = kernel.node.shape[3];
    const s64 area = x.shape[2] * x.shape[3];
    const auto in = kernel.input(0, storage_order, area);
    const int lanes = task.target.gpu ? lanes_of(std::max(in.widest(), 1)) : 16;
    const s64 lines = area / in.frame.run;
    const auto slots =
        static_cast<s64>(std::bit_ceil(static_cast<unsigned>(std::max<s64>(bins, 256))));
    const s64 room = std::min<s64>(task.target.local_bytes, task.target.gpu ? 16384 : 8192);

    kernel.open(group_for(task.target, 256));
    const int reader = kernel.port(in, lanes);
    const int writer = kernel.port(kernel.output(storage_order, bins), 4);
    listing.open(x.type == DType::U8 ? &stage_of<Histogram<u8>> : &stage_of<Histogram<s32>>, lanes);
    listing.link("IN", reader);
    listing.link("OUT", writer);
    listing.constant("SLOTS", slots);
    listing.constant("COPIES", std::max<s64>(room / (4 * slots), 1));
    listing.extent({"BINS", static_cast<int>(bins)}, x.type == DType::U8);
    kernel.index("LENGTH", in.frame.run);
    kernel.index("LINES", lines);
    kernel.index("PARTS", parts);
    kernel.index("SHARE", ceil_div(lines * ceil_div(in.frame.run, lanes), parts));
    kernel.close(kernel.node.shape.count() / bins);
  }
};

/// How many elements of each plane of `{N, C, H, W}` are 0, 1, 2, ...: `{N, C, 1, bins}`.
class Counting : public Driving {
 public:
  static constexpr int most_bins = 4096;

  explicit Counting(int bins) : bins_(bins) {}

  void infer(Node& node) const override {
    if (capped_product(node.shape[2], node.shape[3]) >= s64{1} << 31)
      return node.refuse("each image must have under 2^31 pixels");
    node.type = DType::S32;
    node.shape = {node.shape[0], node.shape[1], 1, bins_};
  }

  NodePtr expand(Planner& planner, const Node& node) const override {
    const Shape& shape = node.inputs[0]->shape;
    if (shape.count() == 0) return spread(scalar(0), node.shape);
    const s64 planes = shape[0] * shape[1];
    const s64 parts = std::min(ceil_div(4 * s64{planner.target.compute_units}, planes),
                               ceil_div(shape[2] * shape[3], 64 * std::max<s64>(bins_, 256)));
    constexpr int axis = max_rank - 2;
    return summed(
        driven(node.name, make_ref<HistogramKernel>(), DType::S32,
               with_extent(node.shape, axis, parts), {streamable(planner, *node.inputs[0])}),
        1U << axis);
  }

 private:
  int bins_;
};

/// For recipes: of a node of u8, in 256 bins, or of s32.
inline Expr<s32> counted(const NodePtr& numbers, int bins) {
  return Expr<s32>(composite("histogram", make_ref<Counting>(bins), {numbers}));
}

/// The expression `{N, C, bins}` that counts what `number(node)` makes of NCHW values.
Expr<s32> histogram_of(const NodePtr& values, int bins, const auto& number) {
  const auto recipe = [=](const NodePtr& x) {
    return dropped(counted(number(x), bins).node(), 1U << (max_rank - 2));
  };
  return Expr<s32>(derived("histogram", recipe, values));
}

}  // namespace detail

/// How many pixels of each channel of each image have each value of u8, as stored: `{N, C, 256}`.
template <class T, class L, class Q>
[[nodiscard]] Expr<s32> histogram(const Expr<T, L, Q>& x) {
  using namespace detail;
  require_image<T, L, Q>();
  static_assert(std::is_same_v<T, u8>, "clops: a histogram of anything but u8 needs its Bins");
  return histogram_of(laid_out<NCHW, L>(x.node()), 256, [](const NodePtr& bytes) { return bytes; });
}

/// The same for any real values: `{N, C, bins.count}`. One that is in no bin is not counted.
template <class T, class L, class Q>
[[nodiscard]] Expr<s32> histogram(const Expr<T, L, Q>& x, const Bins& bins) {
  using namespace detail;
  require_image<T, L, Q>();
  static_assert(!one_of<T, u32, s32, s64>,
                "clops: a histogram of 32- and 64-bit integers would lose bits; cast to f32 first");
  return histogram_of(operand<f32, NCHW>(x), bins.count, [=](const NodePtr& values) {
    if (bins.count < 1 || bins.count > Counting::most_bins)
      fail("there are % bins, but there must be from 1 to %", {bins.count, Counting::most_bins});
    if (const f32 range = bins.high - bins.low; !(range >= 1e-30F && range <= 1e30F))
      fail("the bins run from % to %, but must rise, by 1e-30 to 1e30", {bins.low, bins.high});
    return pointwise_on({values, scalar(bins.low), scalar(bins.high)}, stage_of<Levels<"BIN">>,
                        DType::S32, {"BINS", bins.count});
  });
}

/// Spreads the levels of each channel of each image, so that their histogram is as flat as it can
/// be. The lowest becomes 0 and the highest 255, unless they are one.
template <class T, class L, class Q>
[[nodiscard]] Expr<u8, L> equalize(const Expr<T, L, Q>& x) {
  using namespace detail;
  require_image<T, L, Q>();
  static_assert(std::is_same_v<T, u8> && !Quantized<Q>, "clops: equalize needs unquantized u8");
  const auto recipe = [](const NodePtr& given) {
    if (given->shape.count() == 0) return given;
    constexpr int levels = max_rank - 1;
    const NodePtr bytes = computed_once(given);
    const Expr<s32> below = integrated(counted(laid_out<NCHW, L>(bytes), 256));
    const auto [width, height] = size_of(given->shape, L::axes);
    const auto area = static_cast<int>(width * height);
    const Expr<s32> lowest = fold_of<"LEAST">(where(below > 0, below, area), 1U << levels);
    const NodePtr table = pointwise_on({below.node(), lowest.node(), positions<s32>({256}).node()},
                                       stage_of<Levels<"EQUALISE">>, DType::U8, {"AREA", area});
    const NodePtr lined = laid_out<L, NCHW>(table);
    return taken(lined, L::axes.w, converted<s32, u8>(bytes), scalar(u8{0}), true);
  };
  return Expr<u8, L>(derived("equalize", recipe, x.node()));
}

}  // namespace clops
