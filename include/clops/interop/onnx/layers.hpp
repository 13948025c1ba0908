// The sums of products of a convolution or a matrix product, whatever the operands' types.
#pragma once

#include "../../ops/convolution.hpp"
#include "../../ops/product.hpp"
#include "window.hpp"

namespace clops::detail::importer {

/// It multiplies input 0 of a step, `a`, with its weights, `b`.
class Layer {
 public:
  Layer(const Call& step, s64 weights) : call(step), a(step[0]), b(step[weights]) {}
  Layer(const Layer&) = delete;
  virtual ~Layer() = default;

  /// The sums, as f32 or s32, for any operands in the shapes of `a` and `b`.
  [[nodiscard]] virtual Value sums(const Factors& factors, const Value& x,
                                   const Value& w) const = 0;

  /// A scalar, or a vector with an element for each output, as it lines up with the sums.
  [[nodiscard]] Value by_output(const Value& given, const Value& result, const char* role) const {
    if (given.count() == 1) return reshaped(given, {});
    return given.rank() > 1 && result_axis < 0 ? given : lined(given, result, result_axis, role);
  }

  const Call& call;
  const Value &a, &b;
  int weights_axis = -1;  // that of `b` which counts the outputs, if one does
  int result_axis = 1;

 protected:
  /// A node that stands for an operand, in memory of a type. A constant is made now.
  [[nodiscard]] NodePtr stored(const Value& operand, const NodePtr& node, DType type) const {
    return operand.sources.empty() ? call.workshop.frozen(as_type(node, type))
                                   : through_memory(node, type);
  }

  [[nodiscard]] Value result(const Factors& factors, const NodePtr& node,
                             bool channels_last) const {
    return {factors.sum_type(), node, channels_last, {call.position, call.halves(a.type)}};
  }
};

class MatrixLayer : public Layer {
 public:
  explicit MatrixLayer(const Call& step, s64 weights = 1) : Layer(step, weights) {
    if (b.rank() > 1) weights_axis = b.axis(call.flag("transB") ? -2 : -1);
    result_axis = -1;
  }

  [[nodiscard]] Value sums(const Factors& factors, const Value& x, const Value& w) const override {
    // Constant weights are kept with a row for each output.
    const bool turns = b.sources.empty() && w.rank() > 1 && !call.flag("transB");
    const NodePtr rows = stored(a, x.planar(), factors.stages->a_type);
    const NodePtr columns =
        stored(b, turns ? swapped(w.planar()) : w.planar(), factors.stages->b_type);
    return result(
        factors,
        matrix_product(factors, rows, columns, call.flag("transA"), turns || call.flag("transB")),
        false);
  }
};

class ConvolutionLayer : public Layer {
 public:
  explicit ConvolutionLayer(const Call& step, s64 weights = 1, bool scatters = false)
      : Layer(step, weights),
        window_(step, a, taps()),
        groups_(step.integer("group", 1)),
        scatters_(scatters) {
    // Here a message can give the shapes as the model has them.
    const s64 inputs =
        scatters ? b.extent(0) : capped_product(b.extent(1), std::max<s64>(groups_, 0));
    check_groups(a.shape(), a.extent(1), b.shape(),
                 scatters ? "{C, O / groups, ...}" : "{O, C / groups, ...}", inputs, groups_);
    weights_axis = !scatters ? 0 : groups_ == 1 ? 1 : -1;
    if (scatters) {
      window_.fit_transposed(call.has("output_shape") ? call.attribute<Integers>("output_shape")
                                                      : Integers{});
    } else {
      window_.fit();
    }
  }

  [[nodiscard]] Value sums(const Factors& factors, const Value& x, const Value& w) const override {
    if (x.rank() < 5) return plane_by_plane(factors, x, as_images(w));
    Value total = layer_of_taps(factors, x, w, 0);
    for (s64 tap = 1; tap < window_.kernel[0]; ++tap)
      total = total + layer_of_taps(factors, x, w, tap);
    return total;
  }

 private:
  [[nodiscard]] Integers taps() const {
    const Shape shape = b.shape();
    if (b.rank() != a.rank() || b.rank() < 2)
      fail("the weights % do not fit the input %", {shape, a.shape()});
    Integers extents(shape.begin() + 2, shape.end());
    if (call.has("kernel_shape") && call.attribute<Integers>("kernel_shape") != extents)
      fail("kernel_shape disagrees with the weights %", {shape});
    return extents;
  }

  [[nodiscard]] Value plane_by_plane(const Factors& factors, const Value& x,
                                     const Value& filters) const {
    const Convolution how{Window::size_of(window_.strides), Window::size_of(window_.dilations),
                          window_.margins(), groups_};
    const NodePtr images = stored(a, as_images(x).interleaved(), factors.stages->a_type);
    const NodePtr weights = stored(b, filters.interleaved(), factors.stages->b_type);
    const NodePtr node = scatters_ ? scattered_sums<NHWC, NHWC>(factors, images, weights, how,
                                                                Window::size_of(window_.extra, 0))
                                   : convolution_sums<NHWC, NHWC>(factors, images, weights, how);
    return from_images(result(factors, node, true), x);
  }

  /// The share of the sums that the taps at one depth of a volume's filters give.
  [[nodiscard]] Value layer_of_taps(const Factors& factors, const Value& x, const Value& w,
                                    s64 tap) const {
    const Value filters = as_images(sliced(w, 2, tap, 1));
    const s64 depth = window_.input[0], stride = window_.strides[0];
    const s64 shift = tap * window_.dilations[0] - window_.before[0];
    const s64 padding = window_.before[0] + window_.after[0];
    const auto inside = [&](s64 at) { return at >= 0 && at < depth ? at : nowhere; };
    const s64 room = scatters_ ? window_.reach(0) - padding : depth + padding - window_.span(0);
    if (room < 0) fail("the weights % do not fit the input %", {b.shape(), a.shape()});
    if (!scatters_) {
      const Value planes =
          index_table(room / stride + 1, [&](s64 i) { return inside(i * stride + shift); });
      return plane_by_plane(factors, picked(x, 2, planes, like(x, factors.a_zero)), filters);
    }
    const Value planes = index_table(room, [&](s64 i) {
      return (i - shift) % stride == 0 ? inside((i - shift) / stride) : nowhere;
    });
    const Value all = plane_by_plane(factors, x, filters);
    return picked(all, 2, planes, like(all, 0));
  }

  Window window_;
  s64 groups_;
  bool scatters_;
};

}  // namespace clops::detail::importer
