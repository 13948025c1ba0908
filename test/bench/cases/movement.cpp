// Data movement.
#include "../trial.hpp"

namespace bench {
namespace {

using namespace clops;

Trial splitting(const Context& context, const Job& job) {
  return Inputs<u8>(context, job).trial<u8, NCHW>([](const auto& in) { return in[0]; });
}

template <class T>
Trial moving(const Context& context, const Job& job) {
  const std::string& op = job.op;
  std::vector<s32> rows(static_cast<std::size_t>(job.size.height));
  for (s64 i = 0; s32 & row : rows) row = static_cast<s32>(scrambled(i++, job.size.height));
  const auto order = context.upload<s32>(rows, {job.size.height});
  const Inputs<T> inputs(context, job, op == "concatenate" ? 2 : 1);
  return inputs.trial([=](const auto& in) {
    const Expr<T, NHWC>& x = in[0];
    if (op == "merge") return permute<NHWC>(x, {3, 1, 2, 0});
    if (op == "transpose") return transpose(x);
    if (op == "mirror") return reverse(x, 2);
    if (op == "pad") return pad(x, {7, 7, 9, 9}, Replicate{});
    if (op == "concatenate") return concatenate(3, x, in[1]);
    if (op == "tile") return tile(x, {1, 2, 2, 1});
    if (op == "gather") return gather(x, 1, order);
    if (op == "to_depth") return space_to_depth(x, 2);
    if (op == "to_space") return depth_to_space(x, 2);
    if (op == "to_batch") return space_to_batch(x, {2, 2}, {2, 2, 2, 2});
    return channel_shuffle(x, 2);
  });
}

}  // namespace

std::vector<Case> movement_cases() {
  // clang-format off
  return {
      {"NHWC to NCHW u8 8K c3", {"split", "u8", k8, 3}, splitting},
      {"NHWC to NCHW u8 16x224x224x32", {"split", "u8", small, 32, 16}, splitting},
      {"NCHW to NHWC u8 8K c3", {"merge", "u8", k8, 1, 3}, moving<u8>},
      {"transpose u8 8K c1", {"transpose", "u8", k8}, moving<u8>},
      {"transpose u8 8K c1 odd", {"transpose", "u8", odd, 1, 1, odd, 2}, moving<u8>},
      {"transpose u8 4K c3", {"transpose", "u8", k4, 3}, moving<u8>},
      {"transpose f16 8K c1", {"transpose", "f16", k8}, moving<f16>},
      {"transpose f32 4K c1", {"transpose", "f32", k4}, moving<f32>},
      {"mirror u8 8K c3", {"mirror", "u8", k8, 3}, moving<u8>},
      {"pad u8 8K c1", {"pad", "u8", k8}, moving<u8>},
      {"concatenate f16 32x112x112x32", {"concatenate", "f16", {112, 112}, 32, 32}, moving<f16>},
      {"tile f32 4K c1", {"tile", "f32", k4}, moving<f32>},
      {"gather rows f32 4K c1", {"gather", "f32", k4}, moving<f32>},
      {"space to depth u8 8K c3", {"to_depth", "u8", k8, 3}, moving<u8>},
      {"space to depth f16 32x112x112x64", {"to_depth", "f16", {112, 112}, 64, 32}, moving<f16>},
      {"depth to space f32 1080p c12", {"to_space", "f32", hd, 12}, moving<f32>},
      {"space to batch f32 32x112x112x32", {"to_batch", "f32", {112, 112}, 32, 32}, moving<f32>},
      {"shuffle f16 256x28x28x116", {"shuffle", "f16", {28, 28}, 116, 256}, moving<f16>},
  };
  // clang-format on
}

}  // namespace bench
