// Puts a case's tensors on the device.
#pragma once

#include <random>
#include <vector>

#include "case.hpp"

namespace bench {

/// Any bytes, or floats from -1 to 1.
template <class T>
std::vector<T> random_elements(s64 count, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<T> elements(static_cast<std::size_t>(count));
  for (T& element : elements) {
    const auto bits = random() >> 7U;
    element = clops::Floating<T> ? static_cast<T>(static_cast<float>(bits) * 0x1p-23F - 1)
                                 : static_cast<T>(bits);
  }
  return elements;
}

/// Images whose rows are `job.padding` apart.
template <class T, class L, class Q>
clops::Tensor<T, L, Q> images(const clops::Context& context, const Job& job, clops::Size size,
                              const Q& quantization) {
  clops::View view = clops::View::dense(clops::image_shape<L>(size, job.channels, job.batch));
  if (job.padding > 0)
    view.strides = {(view.strides[1] + job.padding) * size.height, view.strides[1] + job.padding,
                    job.channels, 1};
  const clops::Tensor<T, clops::Plain, Q> memory(context, {job.batch * view.strides[0]},
                                                 quantization);
  return memory.template with_view<L>(view);
}

template <class T, class L, class Q>
Pixels pixels_of(const clops::Tensor<T, L, Q>& tensor) {
  const auto strides = clops::View::dense(tensor.shape()).strides.padded();
  return [strides, elements = tensor.download(), scheme = tensor.quantization()](s64 n, s64 y,
                                                                                 s64 x, s64 c) {
    const s64 index = n * strides[L::axes.n] + y * strides[L::axes.h] + x * strides[L::axes.w] +
                      c * strides[L::axes.c];
    const double element = elements[static_cast<std::size_t>(index)];
    if constexpr (clops::Quantized<Q>)
      return scheme.scale * (element - scheme.zero_point);
    else
      return element;
  };
}

/// A trial that assigns `build(inputs)`, for `count` random inputs of T, to an output of Out.
template <class T, class Q = clops::Unquantized, class Out = T, class L = clops::NHWC, class Build>
Trial trial(const clops::Context& context, const Job& job, unsigned count, Build build) {
  using Input = clops::Tensor<T, clops::NHWC, Q>;
  const auto quantization = [](unsigned i) {
    if constexpr (clops::Quantized<Q>)
      return quantization_of(i);
    else
      return Q{};
  };
  // Shrinking skips rows: an output row needs two, or one if the factor is whole and odd.
  const bool on_rows = job.size.height % (2 * job.to.height) == job.to.height;
  const s64 rows = std::min(job.size.height, (on_rows ? 1 : 2) * job.to.height);
  const s64 bytes = job.batch * job.channels *
                    (count * job.size.width * rows * s64{sizeof(T)} +
                     job.to.width * job.to.height * s64{sizeof(Out)});

  std::vector<std::vector<Input>> inputs(sets_for(bytes));
  std::vector<clops::Tensor<Out, L, Q>> outputs;
  for (std::vector<Input>& set : inputs) {
    for (unsigned i = 0; i < count; ++i) {
      set.push_back(images<T, clops::NHWC>(context, job, job.size, quantization(i)));
      if (outputs.empty())
        set[i].write(random_elements<T>(set[i].shape().count(), i + 1));
      else
        set[i].assign(inputs[0][i]);
    }
    outputs.push_back(images<Out, L>(context, job, job.to, quantization(count)));
  }
  return {.sets = inputs.size(),
          .bytes = bytes,
          .prepare = [=](std::size_t set) { return prepare(outputs[set], build(inputs[set])); },
          .assign = [=](std::size_t set) { outputs[set].assign(build(inputs[set])); },
          .inputs =
              [=] {
                std::vector<Pixels> all;
                for (const Input& input : inputs[0]) all.push_back(pixels_of(input));
                return all;
              },
          .take_output =
              [=] {
                Pixels pixels = pixels_of(outputs[0]);
                outputs[0].fill(0);
                return pixels;
              }};
}

}  // namespace bench
