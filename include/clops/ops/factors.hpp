// The types of a product of two tensors: what is multiplied, and how sums become the result.
#pragma once

#include <string_view>
#include <utility>

#include "contraction.hpp"

namespace clops::detail {

/// The elements of an expression as a kernel reads them: from memory, and as T.
template <class T>
class Storing : public Driving {
  void infer(Node& node) const override { node.type = dtype<T>; }

  NodePtr expand(Planner& planner, const Node& node) const override {
    const NodePtr& x = node.inputs[0];
    if (x->type == node.type) return in_memory(planner, *x);
    // Halves that are computed as floats. Whatever else needs them then reads them too.
    const Node& widened = planner.expanded(*x);
    if (widened.stage == &stage_of<Convert<f16, f32>>)
      return in_memory(planner, *widened.inputs[0]);
    NodePtr halves = planner.cut(*converted<f16, f16>(x));
    planner.replace(*x, converted<f32, f16>(halves));
    return halves;
  }
};

/// Integer sums times the real size of their step. By its name, quantizing takes a shorter way.
using Rescale = Operation<"arithmetic", "rescale", "times">;

template <class A, class B>
class Multiplying {
  using AT = typename A::element_type;
  using BT = typename B::element_type;
  using AQ = typename A::quantization_type;
  using BQ = typename B::quantization_type;

  /// Whether the sums are exact integers. If not, each operand is f16 or becomes f32.
  static constexpr bool integers = one_of<AT, u8, s8> && one_of<BT, u8, s8> &&
                                   Quantized<AQ> == Quantized<BQ> &&
                                   !std::is_same_v<AQ, PerChannel>;
  template <class T>
  using Factor = std::conditional_t<integers || std::is_same_v<T, f16>, T, f32>;
  using Sum = std::conditional_t<integers, s32, f32>;

  static_assert(integers || Floating<ValueOf<AT, AQ>> || Floating<ValueOf<BT, BQ>>,
                "clops: a product of integers needs u8 or s8 operands; cast to f32");
  static_assert(!one_of<AT, u32, s32, s64> && !one_of<BT, u32, s32, s64>,
                "clops: a product of 32- and 64-bit integers would lose bits; cast<f32>");

 public:
  using Result = std::conditional_t<std::is_same_v<AT, f16> && std::is_same_v<BT, f16>, f16,
                                    std::conditional_t<Quantized<AQ>, f32, Sum>>;

  /// `build(factors, a, b)` gives the sums, in the layout L. Their channels, or last axis, are
  /// `channel_axis` of b, once or several times over. A bias has a value for each.
  template <class L, class Build, class... Bias>
  static Expr<Result, L> of(std::string_view name, const A& a, const B& b, int channel_axis,
                            Build build, const Bias&... bias) {
    const auto recipe = [=, aq = a.quantization(), bq = b.quantization(),
                         ... schemes = bias.quantization()](const NodePtr& x, const NodePtr& y,
                                                            const auto&... nodes) {
      Factors factors{&product_stages<Factor<AT>, Factor<BT>>};
      if constexpr (integers && Quantized<AQ>) {
        factors.a_zero = aq.zero_point;
        factors.b_zero = bq.zero_point;
      }
      const NodePtr sums = build(factors, factor<AT>(x, aq), factor<BT>(y, bq));
      const Finishing<L> finishing{shape_of(sums), y->shape, channel_axis};
      Expr<Sum, L> total(sums);
      (finishing.template add<s32>(total, Bias(nodes, schemes)), ...);
      auto real = finishing.scaled(total, aq, bq);
      (finishing.template add<f32>(real, Bias(nodes, schemes)), ...);
      return real.node();
    };
    return Expr<Result, L>(derived(name, recipe, a.node(), b.node(), bias.node()...));
  }

 private:
  template <class T, class Q>
  static NodePtr factor(const NodePtr& x, const Q& quantization) {
    const bool as_it_is = std::is_same_v<Factor<T>, T>;
    NodePtr stored = as_it_is ? x : values<f32, T>(x, quantization);
    if (stored->kind == Node::Kind::Leaf && !stored->rule) return stored;
    return composite(x->name, make_ref<Storing<Factor<T>>>(), {stored});
  }

  template <class L>
  struct Finishing {
    const Shape &result, &weights;
    int channel_axis;

    [[nodiscard]] s64 channels() const {
      return result.padded()[std::is_same_v<L, NCHW> ? NCHW::axes.c : max_rank - 1];
    }

    /// A depthwise transposed convolution has an output for each index of axis 0.
    [[nodiscard]] bool counts_outputs(int axis) const {
      if (channel_axis < -weights.rank()) return false;
      const int padded = weights.padded_axis(axis);
      return padded == weights.padded_axis(channel_axis) ||
             (padded == weights.padded_axis(0) && ImageLayout<L> && weights[channel_axis] == 1 &&
              weights[0] == channels());
    }

    static NodePtr lined(NodePtr vector) { return laid_out<L, Channels>(std::move(vector)); }

    /// Adds a bias, if it is of this kind: integers, or reals.
    template <class Kind, class T, class BiasT, class Q>
    void add(Expr<T, L>& total, const Expr<BiasT, Plain, Q>& bias) const {
      constexpr bool is_real = Floating<ValueOf<BiasT, Q>>;
      static_assert(is_real ? Floating<Result> : integers && std::is_same_v<BiasT, s32>,
                    "clops: a bias is real for a real result, or s32 for 8-bit operands");
      if constexpr (is_real == Floating<Kind>) {
        if (bias.shape() != Shape{channels()})
          fail("the bias is % but the weights % give % outputs; it must be a vector of so many",
               {bias.shape(), weights, channels()});
        total = Expr<T, L>((total + Expr<Kind>(lined(cast<Kind>(bias).node()))).node());
      }
    }

    [[nodiscard]] auto scaled(const Expr<Sum, L>& total, const AQ& aq, const BQ& bq) const {
      if constexpr (!integers || !Quantized<AQ>) {
        return total;
      } else if constexpr (std::is_same_v<BQ, PerChannel>) {
        if (!counts_outputs(bq.axis)) {
          fail(
              "the scales are along axis % of the weights %, which does not count outputs; axis % "
              "does",
              {bq.axis, weights, channel_axis < 0 ? channel_axis + weights.rank() : channel_axis});
        }
        std::vector<float> scales;
        for (std::size_t i = 0; std::cmp_less(i, channels()); ++i)
          scales.push_back(aq.scale * bq.scales[i % bq.scales.size()]);
        return on_numbers<Rescale>(cast<f32>(total), Expr<f32>(lined(per_channel(scales).node())));
      } else {
        return on_numbers<Rescale>(cast<f32>(total), aq.scale * bq.scale);
      }
    }
  };
};

/// The `Expr` that an expression is.
template <Expression E>
using ExprOf =
    Expr<typename E::element_type, typename E::layout_type, typename E::quantization_type>;

template <class L, class A, class B, class Build, class... Bias>
auto multiplied(std::string_view name, const A& a, const B& b, int channel_axis, Build build,
                const Bias&... bias) {
  return Multiplying<A, B>::template of<L>(name, a, b, channel_axis, build, ExprOf<Bias>(bias)...);
}

}  // namespace clops::detail
