// Resizes and warps.
#include "../trial.hpp"

namespace bench {
namespace {

using namespace clops;

template <class Mode, class T, class Q = Unquantized>
Trial resizing(const Context& context, const Job& job) {
  const Inputs<T, Q> inputs(context, job, 1, rows_read(job.size.height, job.to.height));
  return inputs.trial([=](const auto& in) { return resize<Mode>(in[0], job.to); });
}

template <class Mode, class... Policies>
Trial weighing(const Context& context, const Job& job) {
  return Inputs<u8>(context, job).trial([=](const auto& in) {
    return resize<Mode, Policies...>(in[0], job.to);
  });
}

template <class T>
Trial warping(const Context& context, const Job& job) {
  Affine matrix{};
  std::copy_n(job.values.begin(), matrix.size(), matrix.begin());
  return Inputs<T>(context, job).trial([=](const auto& in) {
    return warp_affine<Bilinear>(in[0], matrix, job.to);
  });
}

Trial projecting(const Context& context, const Job& job) {
  Perspective matrix{};
  std::copy_n(job.values.begin(), matrix.size(), matrix.begin());
  return Inputs<u8>(context, job).trial([=](const auto& in) {
    return warp_perspective<Bilinear>(in[0], matrix, job.to);
  });
}

Job turned(const Job& job, double degrees) {
  const Affine matrix = rotation(degrees, static_cast<double>(job.size.width) / 2,
                                 static_cast<double>(job.size.height) / 2);
  return with_values(job, {matrix.begin(), matrix.end()});
}

}  // namespace

std::vector<Case> sampling_cases() {
  // clang-format off
  return {
      {"bilinear u8 c1 8K to 4K", {"bilinear", "u8", k8, 1, 1, k4}, resizing<Bilinear, u8>},
      {"bilinear u8 c1 8K to 4K odd", {"bilinear", "u8", odd, 1, 1, {3839, 2159}, 2}, resizing<Bilinear, u8>},
      {"bilinear u8 c1 3K to 8K", {"bilinear", "u8", k3, 1, 1, k8}, resizing<Bilinear, u8>},
      {"bilinear u8 c1 3K to 8K odd", {"bilinear", "u8", {2879, 1619}, 1, 1, odd, 2}, resizing<Bilinear, u8>},
      {"bilinear u8 c3 3K to 8K", {"bilinear", "u8", k3, 3, 1, k8}, resizing<Bilinear, u8>},
      {"bilinear f32 16x540x960x3 doubled", {"bilinear", "f32", {960, 540}, 3, 16, hd}, resizing<Bilinear, f32>},
      {"bilinear q8 16x540x960x3 doubled", {"bilinear", "q8", {960, 540}, 3, 16, hd}, resizing<Bilinear, u8, Asymmetric>},
      {"bilinear u8 c3 1080p to 720p", {"bilinear", "u8", hd, 3, 1, {1280, 720}}, resizing<Bilinear, u8>, quick},
      {"nearest u8 c3 3K to 8K", {"nearest", "u8", k3, 3, 1, k8}, resizing<Nearest, u8>},
      {"bicubic u8 c1 3K to 8K", {"bicubic", "u8", k3, 1, 1, k8}, weighing<Bicubic>},
      {"bicubic u8 c3 1080p to 4K", {"bicubic", "u8", hd, 3, 1, k4}, weighing<Bicubic>},
      {"area u8 c1 8K to 3K", {"area", "u8", k8, 1, 1, k3}, weighing<Area>},
      {"antialiased u8 c3 4K to 1366x768", {"antialias", "u8", k4, 3, 1, {1366, 768}}, weighing<Bilinear, Antialias>},

      {"affine u8 8K c1", turned({"affine", "u8", k8}, 30), warping<u8>},
      {"affine u8 8K c1 odd", turned({"affine", "u8", odd, 1, 1, odd, 2}, 30), warping<u8>},
      {"affine u8 8K c3", turned({"affine", "u8", k8, 3}, 30), warping<u8>},
      {"affine f32 4K c1 70deg", turned({"affine", "f32", k4}, 70), warping<f32>},
      {"affine u8 1080p c3 5deg", turned({"affine", "u8", hd, 3}, 5), warping<u8>, quick},
      {"perspective u8 4K c3", with_values({"perspective", "u8", k4, 3}, {1, 0.1, -90, 0.05, 1.1, -60, 1e-5, 4e-5, 1}), projecting},
  };
  // clang-format on
}

}  // namespace bench
