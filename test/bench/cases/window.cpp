// Filters and other operators on a neighbourhood.
#include "../trial.hpp"

namespace bench {
namespace {

using namespace clops;

template <int Side, class T = u8>
Trial blurring(const Context& context, const Job& job) {
  return Inputs<T>(context, job).trial([](const auto& in) { return gaussian<Side>(in[0]); });
}

Trial filtering(const Context& context, const Job& job) {
  const Weights<float> weights{5, 5, {job.values.begin(), job.values.end()}};
  return Inputs<u8>(context, job).trial([=](const auto& in) { return filter(in[0], weights); });
}

Trial sharpening(const Context& context, const Job& job) {
  return Inputs<u8>(context, job).trial([](const auto& in) {
    return in[0] + (in[0] - gaussian<5>(in[0]));
  });
}

Trial folding(const Context& context, const Job& job) {
  return Inputs<u8>(context, job).trial([op = job.op, side = job.side()](const auto& in) {
    if (op == "erode") return erode(in[0], {side, side});
    if (op == "median") return median(in[0], {side, side});
    if (op == "box") return box(in[0], {side, side});
    return gaussian(in[0], {.size = side});
  });
}

/// The two derivatives are a batch of two.
Trial differentiating(const Context& context, const Job& job) {
  return Inputs<u8>(context, job)
      .writing<s16>(
          image_shape<NHWC>(job.size, 1, 2), [](const auto& in, const auto& out, auto call) {
            return call(std::initializer_list<Assignment>{{out.slice(0, 0, 1), sobel_x(in[0])},
                                                          {out.slice(0, 1, 2), sobel_y(in[0])}});
          });
}

/// The list is an image with a row for each corner. It has room for most of those in noise.
Trial detecting(const Context& context, const Job& job) {
  const s64 capacity = job.size.width * job.size.height / 12;
  const Tensor<s32> total(context, {1});
  return Inputs<u8>(context, job)
      .writing<s32>({1, capacity, 3, 1}, [=](const auto& in, const auto& out, auto call) {
        const PointList corners = fast_corners(in[0], 20, capacity);
        return call(std::initializer_list<Assignment>{
            {out.template reshape<Plain>({1, capacity, 3}), corners.points},
            {total, corners.totals}});
      });
}

Job square(const char* op, int side, Size size = k8, s64 padding = 0) {
  return with_values({op, "u8", size, 1, 1, size, padding}, {static_cast<double>(side)});
}

}  // namespace

std::vector<Case> window_cases() {
  std::vector<double> weights;
  for (const float weight : random_elements<f32>(25, 5)) weights.push_back((weight + 1) / 25);
  // clang-format off
  return {
      {"gaussian3 u8 8K c1", {"gaussian3", "u8", k8}, blurring<3>},
      {"gaussian3 u8 8K c1 odd", {"gaussian3", "u8", odd, 1, 1, odd, 2}, blurring<3>},
      {"gaussian3 u8 8K c3", {"gaussian3", "u8", k8, 3}, blurring<3>},
      {"gaussian5 u8 8K c1", {"gaussian5", "u8", k8}, blurring<5>},
      {"gaussian5 f32 4K c1", {"gaussian5", "f32", k4}, blurring<5, f32>},
      {"gaussian3 u8 1080p c3", {"gaussian3", "u8", hd, 3}, blurring<3>, quick},
      {"gaussian3 u8 224x224 c3", {"gaussian3", "u8", small, 3}, blurring<3>},
      {"filter 5x5 float u8 8K c1", with_values({"filter", "u8", k8}, weights), filtering},
      {"sharpen u8 4K c3", {"sharpen", "u8", k4, 3}, sharpening},
      {"gaussian 31 u8 8K c1", square("gaussian", 31), folding},
      {"gaussian 301 u8 8K c1", square("gaussian", 301), folding},
      {"box 5 u8 8K c1", square("box", 5), folding},
      {"box 31 u8 8K c1", square("box", 31), folding},
      {"box 301 u8 8K c1", square("box", 301), folding},
      {"erode 3 u8 8K c1", square("erode", 3), folding},
      {"erode 3 u8 8K c1 odd", square("erode", 3, odd, 2), folding},
      {"erode 31 u8 8K c1", square("erode", 31), folding},
      {"erode 301 u8 8K c1", square("erode", 301), folding},
      {"median 3 u8 8K c1", square("median", 3), folding},
      {"median 5 u8 8K c1", square("median", 5), folding},
      {"sobel u8 8K to two s16", {"sobel", "u8", k8}, differentiating},
      {"FAST list u8 8K", {"fast", "u8", k8}, detecting},
      {"FAST list u8 1080p", {"fast", "u8", hd}, detecting, quick},
  };
  // clang-format on
}

}  // namespace bench
