// Reductions and normalisations. A job's values are its axes, and a row is a pixel's channels.
#include "../trial.hpp"

namespace bench {
namespace {

using namespace clops;

template <class T>
Trial reducing(const Context& context, const Job& job) {
  const std::vector<int> list(job.values.begin(), job.values.end());
  const Axes axes{std::span(list)};
  const Inputs<T> inputs(context, job);
  if (job.op == "arg_max")
    return inputs.template trial<s64>(
        [=](const auto& in) { return arg_max<KeepAxes>(in[0], axes); });
  if (job.op == "max")
    return inputs.trial([=](const auto& in) { return reduce_max<KeepAxes>(in[0], axes); });
  return inputs.template trial<detail::Real<T>>(
      [=](const auto& in) { return clops::mean<KeepAxes>(in[0], axes); });
}

/// The scale and the bias are both `channel_gain`.
template <class T>
Trial normalising(const Context& context, const Job& job) {
  std::vector<T> values;
  for (s64 c = 0; c < job.channels; ++c) values.push_back(T(channel_gain(c)));
  const auto gains = context.upload<T>(values, {job.channels});
  return Inputs<T>(context, job).trial([=](const auto& in) {
    if (job.op == "softmax") return softmax(in[0], job.side());
    if (job.op == "layer_norm") return layer_norm(in[0], gains, gains);
    return instance_norm(in[0], gains, gains);
  });
}

Job over_rows(const char* op, const char* type, s64 rows, s64 length, double axis = 3) {
  return with_values({op, type, {rows, 1}, length}, {axis});
}

Job over_pixels(const char* op, const char* type, Size size, s64 channels, s64 batch = 1) {
  return with_values({op, type, size, channels, batch}, {1, 2});
}

}  // namespace

std::vector<Case> reduction_cases() {
  // clang-format off
  return {
      {"softmax f32 4096x4096", over_rows("softmax", "f32", 4096, 4096), normalising<f32>},
      {"softmax f16 384x197x197", over_rows("softmax", "f16", 75648, 197), normalising<f16>},
      {"layer norm f16 6304x768", over_rows("layer_norm", "f16", 6304, 768), normalising<f16>},
      {"layer norm f32 4096x4096", over_rows("layer_norm", "f32", 4096, 4096), normalising<f32>},
      {"instance norm f16 8x128x128x64", over_pixels("instance_norm", "f16", {128, 128}, 64, 8), normalising<f16>},
      {"mean of rows f32 4096x4096", over_rows("mean", "f32", 4096, 4096), reducing<f32>},
      {"mean of columns f32 4096x4096", over_rows("mean", "f32", 4096, 4096, 2), reducing<f32>},
      {"mean of all f32 4096x4096", over_pixels("mean", "f32", {4096, 4096}, 1), reducing<f32>},
      {"mean of pixels u8 8K c3", over_pixels("mean", "u8", k8, 3), reducing<u8>},
      {"max of all u8 8K c1", over_pixels("max", "u8", k8, 1), reducing<u8>},
      {"arg max of rows f32 4096x4096", over_rows("arg_max", "f32", 4096, 4096), reducing<f32>},
      {"global average f16 32x7x7x2048", over_pixels("mean", "f16", {7, 7}, 2048, 32), reducing<f16>},
      {"softmax f32 4099x4097", over_rows("softmax", "f32", 4099, 4097), normalising<f32>},
      {"softmax f16 512x50257", over_rows("softmax", "f16", 512, 50257), normalising<f16>},
      {"softmax f32 1048576x10", over_rows("softmax", "f32", 1 << 20, 10), normalising<f32>},
      {"softmax of columns f32 4096x4096", over_rows("softmax", "f32", 4096, 4096, 2), normalising<f32>},
      {"softmax f16 12x197x197", over_rows("softmax", "f16", 2364, 197), normalising<f16>},
      {"softmax f32 1x1000", over_rows("softmax", "f32", 1, 1000), normalising<f32>},
      {"layer norm f16 197x768", over_rows("layer_norm", "f16", 197, 768), normalising<f16>},
      {"global average f16 1x7x7x2048", over_pixels("mean", "f16", {7, 7}, 2048), reducing<f16>},
  };
  // clang-format on
}

}  // namespace bench
