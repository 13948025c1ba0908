// The cases: the sizes that kernels were tuned on, then odd, pitched and small ones.
#include <clops/clops.hpp>

#include "case.hpp"
#include "trial.hpp"

namespace bench {
namespace {

using namespace clops;

template <class T, class Q = Unquantized>
Trial adding(const Context& context, const Job& job) {
  return trial<T, Q>(context, job, 2, [](const auto& in) { return in[0] + in[1]; });
}

Trial adding_bias(const Context& context, const Job& job) {
  const auto bias =
      context.upload<f32>(std::vector<f32>(job.values.begin(), job.values.end()), {job.channels});
  return trial<f32>(context, job, 1, [=](const auto& in) { return in[0] + per_channel(bias); });
}

Trial casting(const Context& context, const Job& job) {
  return trial<u8, Unquantized, f32>(context, job, 1,
                                     [](const auto& in) { return in[0] * (1 / 255.F); });
}

Trial activating(const Context& context, const Job& job) {
  return trial<f32>(context, job, 1, [](const auto& in) { return gelu(in[0]); });
}

Trial differencing(const Context& context, const Job& job) {
  return trial<u8>(context, job, 2, [](const auto& in) {
    return threshold(absolute_difference(in[0], in[1]), 25, 255);
  });
}

Trial splitting(const Context& context, const Job& job) {
  return trial<u8, Unquantized, u8, NCHW>(context, job, 1, [](const auto& in) { return in[0]; });
}

template <class Mode, class T, class Q = Unquantized>
Trial resizing(const Context& context, const Job& job) {
  return trial<T, Q>(context, job, 1, [=](const auto& in) { return resize<Mode>(in[0], job.to); });
}

template <int Side, class T = u8>
Trial blurring(const Context& context, const Job& job) {
  return trial<T>(context, job, 1, [](const auto& in) { return gaussian<Side>(in[0]); });
}

Trial filtering(const Context& context, const Job& job) {
  const auto side = static_cast<int>(std::sqrt(job.values.size()));
  const Weights<float> weights{side, side, {job.values.begin(), job.values.end()}};
  return trial<u8>(context, job, 1, [=](const auto& in) { return filter(in[0], weights); });
}

template <class T>
Trial warping(const Context& context, const Job& job) {
  Affine matrix{};
  std::copy_n(job.values.begin(), matrix.size(), matrix.begin());
  return trial<T>(context, job, 1,
                  [=](const auto& in) { return warp_affine<Bilinear>(in[0], matrix, job.to); });
}

Trial projecting(const Context& context, const Job& job) {
  Perspective matrix{};
  std::copy_n(job.values.begin(), matrix.size(), matrix.begin());
  return trial<u8>(context, job, 1, [=](const auto& in) {
    return warp_perspective<Bilinear>(in[0], matrix, job.to);
  });
}

Trial preprocessing(const Context& context, const Job& job) {
  return trial<u8, Unquantized, f16, NCHW>(context, job, 1, [=](const auto& in) {
    return (resize<Bilinear>(cast<f32>(in[0]), job.to) - per_channel(mean)) /
           per_channel(deviation);
  });
}

Trial sharpening(const Context& context, const Job& job) {
  return trial<u8>(context, job, 1,
                   [](const auto& in) { return in[0] + (in[0] - gaussian<5>(in[0])); });
}

Job turned(Job job, double degrees) {
  const Affine matrix = rotation(degrees, static_cast<double>(job.size.width) / 2,
                                 static_cast<double>(job.size.height) / 2);
  job.values = {matrix.begin(), matrix.end()};
  return job;
}

Job with_values(Job job, std::vector<double> values) {
  job.values = std::move(values);
  return job;
}

}  // namespace

std::vector<Case> all_cases() {
  constexpr Size k8{7680, 4320}, odd{7677, 4319}, k4{3840, 2160}, k3{2880, 1620}, hd{1920, 1080};
  constexpr Size square{8192, 8192}, half_hd{960, 540}, small{224, 224};
  constexpr bool quick = true;
  const std::vector<f32> bias = random_elements<f32>(64, 9);
  std::vector<double> weights;
  for (const float weight : random_elements<f32>(25, 5)) weights.push_back((weight + 1) / 25);

  // clang-format off
  return {
      {"add f32 64Mi", {"add", "f32", square}, adding<f32>},
      {"add q8 64Mi", {"add", "q8", square}, adding<u8, Asymmetric>},
      {"add f32 64x112x112x64 + channel", with_values({"bias", "f32", {112, 112}, 64, 64}, {bias.begin(), bias.end()}), adding_bias},
      {"add u8 8K c1", {"add", "u8", k8}, adding<u8>},
      {"add u8 8K c1 odd", {"add", "u8", odd, 1, 1, odd, 2}, adding<u8>},
      {"add u8 1080p c3", {"add", "u8", hd, 3}, adding<u8>, quick},
      {"scale u8 to f32 4K c3", {"scale", "u8", k4, 3}, casting},
      {"gelu f32 4K c1", {"gelu", "f32", k4}, activating},
      {"motion mask u8 8K c1", {"motion", "u8", k8}, differencing},
      {"NHWC to NCHW u8 8K c3", {"split", "u8", k8, 3}, splitting},
      {"NHWC to NCHW u8 16x224x224x32", {"split", "u8", small, 32, 16}, splitting},

      {"bilinear u8 c1 8K to 4K", {"bilinear", "u8", k8, 1, 1, k4}, resizing<Bilinear, u8>},
      {"bilinear u8 c1 8K to 4K odd", {"bilinear", "u8", odd, 1, 1, {3839, 2159}, 2}, resizing<Bilinear, u8>},
      {"bilinear u8 c1 3K to 8K", {"bilinear", "u8", k3, 1, 1, k8}, resizing<Bilinear, u8>},
      {"bilinear u8 c1 3K to 8K odd", {"bilinear", "u8", {2879, 1619}, 1, 1, odd, 2}, resizing<Bilinear, u8>},
      {"bilinear u8 c3 3K to 8K", {"bilinear", "u8", k3, 3, 1, k8}, resizing<Bilinear, u8>},
      {"bilinear f32 16x540x960x3 doubled", {"bilinear", "f32", half_hd, 3, 16, hd}, resizing<Bilinear, f32>},
      {"bilinear q8 16x540x960x3 doubled", {"bilinear", "q8", half_hd, 3, 16, hd}, resizing<Bilinear, u8, Asymmetric>},
      {"bilinear u8 c3 1080p to 720p", {"bilinear", "u8", hd, 3, 1, {1280, 720}}, resizing<Bilinear, u8>, quick},
      {"nearest u8 c3 3K to 8K", {"nearest", "u8", k3, 3, 1, k8}, resizing<Nearest, u8>},

      {"gaussian3 u8 8K c1", {"gaussian3", "u8", k8}, blurring<3>},
      {"gaussian3 u8 8K c1 odd", {"gaussian3", "u8", odd, 1, 1, odd, 2}, blurring<3>},
      {"gaussian3 u8 8K c3", {"gaussian3", "u8", k8, 3}, blurring<3>},
      {"gaussian5 u8 8K c1", {"gaussian5", "u8", k8}, blurring<5>},
      {"gaussian5 f32 4K c1", {"gaussian5", "f32", k4}, blurring<5, f32>},
      {"gaussian3 u8 1080p c3", {"gaussian3", "u8", hd, 3}, blurring<3>, quick},
      {"gaussian3 u8 224x224 c3", {"gaussian3", "u8", small, 3}, blurring<3>},
      {"filter 5x5 float u8 8K c1", with_values({"filter", "u8", k8}, weights), filtering},

      {"affine u8 8K c1", turned({"affine", "u8", k8}, 30), warping<u8>},
      {"affine u8 8K c1 odd", turned({"affine", "u8", odd, 1, 1, odd, 2}, 30), warping<u8>},
      {"affine u8 8K c3", turned({"affine", "u8", k8, 3}, 30), warping<u8>},
      {"affine f32 4K c1 70deg", turned({"affine", "f32", k4}, 70), warping<f32>},
      {"affine u8 1080p c3 5deg", turned({"affine", "u8", hd, 3}, 5), warping<u8>, quick},
      {"perspective u8 4K c3", with_values({"perspective", "u8", k4, 3}, {1, 0.1, -90, 0.05, 1.1, -60, 1e-5, 4e-5, 1}), projecting},

      {"preprocess 32x1080p to 608x342", {"preprocess", "u8", hd, 3, 32, {608, 342}}, preprocessing},
      {"preprocess 1080p to 640x360", {"preprocess", "u8", hd, 3, 1, {640, 360}}, preprocessing, quick},
      {"sharpen u8 4K c3", {"sharpen", "u8", k4, 3}, sharpening},
  };
  // clang-format on
}

}  // namespace bench
