// Integral images.
#pragma once

#include <limits>

#include "../codegen/pass.hpp"
#include "reduction.hpp"
#include "spatial.hpp"

namespace clops {

/// The driver's stage, for sums of s32, s64 or f32.
template <Element T, bool Across>
struct Scan {
  static constexpr std::string_view name = "integral";
  static constexpr Kernel kernel = registry.at("scan");
  static constexpr auto options =
      Options<48>{}.type<T>("T").set("SUM", Prefix<T>::sum).flag("ACROSS", Across);
};

namespace detail {

/// The rows that one work-group takes.
constexpr int band_of(DType type) { return facts(type).size == 8 ? 8 : 16; }

class ScanKernel : public Driver {
 public:
  ScanKernel(const Stage& driver, const Stage& prefix, bool across)
      : driver_(driver), prefix_(prefix), across_(across) {}

  void write(const Task& task) const override {
    DrivenKernel kernel(task);
    Listing& listing = kernel.listing;
    const Node& node = kernel.node;
    const s64 width = node.shape[-1], height = node.shape[-2];
    const int band = band_of(node.type);
    const int group = task.target.max_group < band ? 1 : group_for(task.target, 128);
    const int lanes = task.target.gpu ? lanes_of(facts(node.type).size) : 16;
    const s64 share = across_ ? width : task.target.gpu ? group * lanes : 4096;
    const s64 bands = ceil_div(height, band), strips = ceil_div(width, share);

    kernel.open(group);
    const auto read = [&](std::size_t i) {
      return kernel.port(kernel.input(i, storage_order, width), lanes);
    };
    const int reader = read(0), seeds = node.inputs[1] ? read(1) : Instance::none;
    const int writer = kernel.port(kernel.output(storage_order, width), lanes);
    const int prefix = emit_prefix(listing, prefix_, std::max(group / band, 1));
    listing.open(&driver_, lanes);
    listing.link("IN", reader);
    if (node.inputs[1]) listing.link("SEEDS", seeds);
    listing.link("OUT", writer);
    listing.link("PREFIX", prefix);
    listing.constant("BAND", band);
    kernel.index("LENGTH", width);
    kernel.index("LINES", height);
    kernel.index("BANDS", bands);
    kernel.index("STRIPS", strips, across_);
    kernel.index("SHARE", share);
    kernel.close(node.shape.count() / (width * height) * bands * strips);
  }

 private:
  const Stage &driver_, &prefix_;
  bool across_;
};

/// Running sums of T down the rows of `{N, C, H, W}` and, if `Across`, also along them.
template <class T, bool Across>
class Scanning : public Driving {
 public:
  static NodePtr of(const NodePtr& x) { return composite("integral", make_ref<Scanning>(), {x}); }

  void infer(Node& node) const override { refuses_rims(node); }

  NodePtr expand(Planner& planner, const Node& node) const override {
    if (node.shape.count() == 0) return planner.temporary(node.type, node.shape);
    const auto driver =
        make_ref<ScanKernel>(stage_of<Scan<T, Across>>, stage_of<Prefix<T>>, Across);
    const NodePtr x = streamable(planner, *node.inputs[0]);
    return driven(node.name, driver, node.type, node.shape, {x, seeds(planner, x)});
  }

 private:
  /// The sums of the columns above each band but the first, if there is more than one.
  static NodePtr seeds(Planner& planner, const NodePtr& x) {
    constexpr int band = band_of(dtype<T>), rows = max_rank - 2;
    const Shape& shape = x->shape;
    const s64 whole = (shape[2] - 1) / band;
    if (whole == 0) return {};
    const NodePtr bands =
        reshaped(along(x, rows, 0, whole * band), {shape[0], shape[1], whole, band, shape[3]});
    const NodePtr sums =
        reshaped(reduced<"SUM", T>(bands, 1U << rows), with_extent(shape, rows, whole));
    return streamable(planner, *Scanning<T, false>::of(sums));
  }
};

/// For recipes: the integral image of `{N, C, H, W}`.
template <class T>
Expr<T> integrated(const Expr<T>& x) {
  return Expr<T>(Scanning<T, true>::of(x.node()));
}

/// Fails unless a Sum holds every sum of `count` values of T.
template <class Sum, class T>
void require_room_for(s64 count) {
  const auto fits = [&](long double value, long double limit) {
    return value * static_cast<long double>(count) <= limit;
  };
  using Value = std::numeric_limits<T>;
  using Total = std::numeric_limits<Sum>;
  if (fits(Value::max(), Total::max()) &&
      fits(-static_cast<long double>(Value::min()), -static_cast<long double>(Total::min()))) {
    return;
  }
  fail("the sum of % values of % may not fit in %; use integral<s64>, or Wrap for differences",
       {count, facts(dtype<T>).name, facts(dtype<Sum>).name});
}

}  // namespace detail

/// At each pixel, the sum of the rectangle from the top left up to and including it. Integers give
/// u32, s32 or s64, exactly: by default u32, or s32 if they have a sign. An image that could
/// overflow that is refused, unless the policy is `Wrap`. Reals give f32.
template <class Given = void, class... Policies, class T, class L, class Q>
[[nodiscard]] auto integral(const Expr<T, L, Q>& x) {
  using namespace detail;
  require_image<std::conditional_t<std::is_same_v<T, bool>, u8, T>, L, Q>();
  using V = ValueOf<T, Q>;
  using Usual =
      std::conditional_t<Floating<V>, f32, std::conditional_t<std::is_signed_v<V>, s32, u32>>;
  using Sum = std::conditional_t<std::is_void_v<Given>, Usual, Given>;
  static_assert((Floating<V> ? std::is_same_v<Sum, f32>
                             : one_of<Sum, u32, s32, s64>)&&(std::is_same_v<Policies, Wrap> && ...),
                "clops: an integral of integers is u32, s32 or s64, and may Wrap; of reals, f32");
  using Working = std::conditional_t<std::is_same_v<Sum, u32>, s32, Sum>;
  const auto recipe = [](const NodePtr& values) {
    if constexpr (!Floating<V> && sizeof...(Policies) == 0)
      require_room_for<Sum, V>(values->shape[2] * values->shape[3]);
    if constexpr (Floating<V>) {
      return Scanning<f32, true>::of(values);
    } else {
      const NodePtr sums = Scanning<Working, true>::of(converted<Working, V, Wrap>(values));
      return converted<Sum, Working, Wrap>(sums);
    }
  };
  const NodePtr sums = derived("integral", recipe, operand<Computed<V>, NCHW>(x));
  return Expr<Sum, L>(laid_out<L, NCHW>(sums));
}

}  // namespace clops
