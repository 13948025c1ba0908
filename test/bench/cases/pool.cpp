// Pooling. A job's values are its window's side, its stride and its margin.
#include "../trial.hpp"

namespace bench {
namespace {

using namespace clops;

Pooling pooling_of(const Job& job) {
  const auto stride = static_cast<s64>(job.values[1]);
  const auto margin = static_cast<s64>(job.values[2]);
  return {{job.side(), job.side()}, {stride, stride}, {1, 1}, {margin, margin, margin, margin}};
}

template <class T>
Trial greatest(const Context& context, const Job& job) {
  return Inputs<T>(context, job).trial([pooling = pooling_of(job)](const auto& in) {
    return max_pool(in[0], pooling);
  });
}

Trial averaging(const Context& context, const Job& job) {
  return Inputs<f16>(context, job).trial([pooling = pooling_of(job)](const auto& in) {
    return average_pool(in[0], pooling);
  });
}

Trial normalising(const Context& context, const Job& job) {
  return Inputs<f32>(context, job).trial([size = job.side()](const auto& in) {
    return local_response_norm(in[0], {.size = size, .alpha = 1});
  });
}

Job layer(const char* op, const char* type, s64 side, s64 channels, std::vector<double> values,
          s64 batch = 32) {
  return with_values({op, type, {side, side}, channels, batch}, std::move(values));
}

}  // namespace

std::vector<Case> pool_cases() {
  // clang-format off
  return {
      {"max pool 3/2 f32 32x112x112x64", layer("max_pool", "f32", 112, 64, {3, 2, 0}), greatest<f32>},
      {"max pool 3/2 f16 32x112x112x64", layer("max_pool", "f16", 112, 64, {3, 2, 1}), greatest<f16>},
      {"max pool 3/2 u8 32x112x112x64", layer("max_pool", "u8", 112, 64, {3, 2, 1}), greatest<u8>},
      {"max pool 3/2 f16 1x112x112x64", layer("max_pool", "f16", 112, 64, {3, 2, 1}, 1), greatest<f16>, quick},
      {"max pool 3/2 f16 2048 planes of 112x112", layer("max_pool", "f16", 112, 1, {3, 2, 1}, 2048), greatest<f16>},
      {"max pool 3/2 f16 32x111x111x67", layer("max_pool", "f16", 111, 67, {3, 2, 1}), greatest<f16>},
      {"max pool 5/1 f16 32x20x20x512", layer("max_pool", "f16", 20, 512, {5, 1, 2}), greatest<f16>},
      {"average pool 2/2 f16 32x56x56x128", layer("average_pool", "f16", 56, 128, {2, 2, 0}), averaging},
      {"average pool 3/1 f16 32x35x35x288", layer("average_pool", "f16", 35, 288, {3, 1, 1}), averaging},
      {"local response 5 f32 32x55x55x96", layer("local_response", "f32", 55, 96, {5}), normalising},
  };
  // clang-format on
}

}  // namespace bench
