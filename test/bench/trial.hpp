// Puts a case's tensors on the device.
#pragma once

#include <clops/clops.hpp>
#include <vector>

#include "case.hpp"
#include "noise.hpp"
#include "picture.hpp"

namespace bench {

/// Images whose rows are `padding` apart.
template <class T, class L, class Q>
clops::Tensor<T, L, Q> images(const clops::Context& context, const clops::Shape& shape, s64 padding,
                              const Q& quantization) {
  clops::View view = clops::View::dense(shape);
  view.strides[1] += padding;
  view.strides[0] = view.strides[1] * shape[1];
  const clops::Tensor<T, clops::Plain, Q> memory(context, {shape[0] * view.strides[0]},
                                                 quantization);
  return memory.template with_view<L>(view);
}

template <class T, class L, class Q>
Pixels pixels_of(const clops::Tensor<T, L, Q>& tensor) {
  const auto strides = clops::View::dense(tensor.shape()).strides.padded();
  return {clops::image_shape<clops::NHWC>(tensor.size(), tensor.channels(), tensor.batch()),
          [strides, elements = tensor.download(), scheme = tensor.quantization()](s64 n, s64 y,
                                                                                  s64 x, s64 c) {
            const s64 index = n * strides[L::axes.n] + y * strides[L::axes.h] +
                              x * strides[L::axes.w] + c * strides[L::axes.c];
            const auto element = static_cast<double>(elements[static_cast<std::size_t>(index)]);
            if constexpr (clops::Quantized<Q>)
              return scheme.scale * (element - scheme.zero_point);
            else
              return element;
          }};
}

/// A trial in which `write(set, out, call)` calls `call` with the arguments of `prepare`.
template <class Set, class Out>
Trial trial_of(const std::vector<Set>& sets, const std::vector<Out>& outputs, s64 bytes,
               const std::function<std::vector<Pixels>()>& inputs, auto write) {
  const auto prepare = [](const auto&... all) { return clops::prepare(all...); };
  const auto assign = [](const auto& out, const auto&... rest) {
    if constexpr (requires { out.assign(rest...); })
      out.assign(rest...);
    else
      clops::assign(out, rest...);
  };
  return {.sets = sets.size(),
          .bytes = bytes,
          .prepare = [=](std::size_t i) { return write(sets[i], outputs[i], prepare); },
          .assign = [=](std::size_t i) { write(sets[i], outputs[i], assign); },
          .inputs = inputs,
          .take_output =
              [out = outputs[0]] {
                Pixels pixels = pixels_of(out);
                out.fill(0);
                return pixels;
              }};
}

/// A job's random inputs, in the order in which it takes them.
template <class T, class Q = clops::Unquantized>
class Inputs {
 public:
  using Set = std::vector<clops::Tensor<T, clops::NHWC, Q>>;

  /// `share`: how much of them must be read.
  Inputs(const clops::Context& context, const Job& job, unsigned count = 1, double share = 1)
      : context_(context), job_(job), count_(count), first_(made()) {
    const s64 elements = first_[0].shape().count();
    for (unsigned i = 0; i < count; ++i) {
      if constexpr (std::is_same_v<T, clops::u8>) {
        first_[i].write(job.picture.empty() ? random_elements<T>(elements, i + 1) : draw(job, i));
      } else {
        first_[i].write(random_elements<T>(elements, i + 1));
      }
    }
    bytes_ = static_cast<s64>(share * count * sizeof(T) * static_cast<double>(elements));
  }

  /// A trial that assigns `build(set)` to an output of Out.
  template <class Out = T, class L = clops::NHWC, class OutQ = Q>
  [[nodiscard]] Trial trial(auto build) const {
    const auto x = build(first_);
    return writing<Out, L, OutQ>(
        clops::image_shape<L>(x.size(), x.channels(), x.batch()),
        [=](const Set& set, const auto& out, auto call) { return call(out, build(set)); });
  }

  /// `trial_of`, for outputs of this shape.
  template <class Out, class L = clops::NHWC, class OutQ = Q>
  [[nodiscard]] Trial writing(const clops::Shape& shape, auto write) const {
    const s64 bytes = bytes_ + shape.count() * s64{sizeof(Out)};
    std::vector<Set> sets{first_};
    while (sets.size() < sets_for(bytes)) {
      sets.push_back(made());
      for (unsigned i = 0; i < count_; ++i) sets.back()[i].assign(first_[i]);
    }
    std::vector<clops::Tensor<Out, L, OutQ>> outputs;
    const s64 padding = std::is_same_v<L, clops::NHWC> ? job_.padding : 0;
    while (outputs.size() < sets.size())
      outputs.push_back(images<Out, L>(context_, shape, padding, scheme<OutQ>(count_)));
    const auto inputs = [first = first_] {
      std::vector<Pixels> all;
      for (const auto& input : first) all.push_back(pixels_of(input));
      return all;
    };
    return trial_of(sets, outputs, bytes, inputs, write);
  }

 private:
  template <class Scheme>
  static Scheme scheme(unsigned tensor) {
    if constexpr (!clops::Quantized<Scheme>)
      return {};
    else
      return clops::Quantized<Q> ? quantization_of(tensor) : network_quantization;
  }

  [[nodiscard]] Set made() const {
    const clops::Shape shape =
        clops::image_shape<clops::NHWC>(job_.stored(), job_.channels, job_.batch);
    Set set;
    for (unsigned i = 0; i < count_; ++i)
      set.push_back(images<T, clops::NHWC>(context_, shape, job_.padding, scheme<Q>(i)));
    return set;
  }

  const clops::Context& context_;
  const Job& job_;
  unsigned count_;
  Set first_;
  s64 bytes_ = 0;
};

/// The share of its rows that a bilinear resize reads: two for each output row, or one if the
/// factor is whole and odd.
inline double rows_read(s64 from, s64 to) {
  const s64 rows = std::min(from, (from % (2 * to) == to ? 1 : 2) * to);
  return static_cast<double>(rows) / static_cast<double>(from);
}

}  // namespace bench
