// Arithmetic, activations and other elementwise functions.
#include "../trial.hpp"

namespace bench {
namespace {

using namespace clops;

template <class T, class Q = Unquantized>
Trial adding(const Context& context, const Job& job) {
  return Inputs<T, Q>(context, job, 2).trial([](const auto& in) { return in[0] + in[1]; });
}

Trial adding_bias(const Context& context, const Job& job) {
  const auto bias =
      context.upload<f32>(std::vector<f32>(job.values.begin(), job.values.end()), {job.channels});
  return Inputs<f32>(context, job).trial([=](const auto& in) { return in[0] + per_channel(bias); });
}

Trial casting(const Context& context, const Job& job) {
  return Inputs<u8>(context, job).trial<f32>([](const auto& in) { return in[0] * (1 / 255.F); });
}

template <class T, class Q = Unquantized>
Trial applying(const Context& context, const Job& job) {
  return Inputs<T, Q>(context, job).trial([op = job.op](const auto& in) {
    const auto& x = in[0];
    if (op == "relu") return relu(x);
    if (op == "hard_swish") return hard_swish(x);
    if (op == "elu") return elu(x);
    if (op == "logistic") return logistic(x);
    if (op == "tanh") return tanh(x);
    if (op == "softplus") return softplus(x);
    if (op == "swish") return swish(x);
    if (op == "exp") return exp(x);
    if (op == "log") return log(x + 2);
    if (op == "sin") return sin(x);
    if (op == "erf") return erf(x);
    return gelu(x);
  });
}

Trial polar(const Context& context, const Job& job) {
  return Inputs<f32>(context, job, 2).trial([angle = job.op == "phase"](const auto& in) {
    return angle ? phase(in[0], in[1]) : magnitude(in[0], in[1]);
  });
}

Trial differencing(const Context& context, const Job& job) {
  return Inputs<u8>(context, job, 2).trial([](const auto& in) {
    return threshold(absolute_difference(in[0], in[1]), 25, 255);
  });
}

Trial accumulating(const Context& context, const Job& job) {
  return Inputs<u8>(context, job, 2).trial([](const auto& in) {
    return accumulate_weighted(in[0], in[1], 0.05);
  });
}

Trial looking_up(const Context& context, const Job& job) {
  std::vector<u8> entries(256);
  for (s64 i = 0; u8 & entry : entries) entry = static_cast<u8>(scrambled(i++, 256));
  const auto table = context.upload<u8>(entries, {256});
  return Inputs<u8>(context, job).trial([=](const auto& in) { return look_up(in[0], table); });
}

}  // namespace

std::vector<Case> pointwise_cases() {
  constexpr Size square{8192, 8192};
  const std::vector<f32> bias = random_elements<f32>(64, 9);
  // clang-format off
  return {
      {"add f32 64Mi", {"add", "f32", square}, adding<f32>},
      {"add q8 64Mi", {"add", "q8", square}, adding<u8, Asymmetric>},
      {"add f32 64x112x112x64 + channel", with_values({"bias", "f32", {112, 112}, 64, 64}, {bias.begin(), bias.end()}), adding_bias},
      {"add u8 8K c1", {"add", "u8", k8}, adding<u8>},
      {"add u8 8K c1 odd", {"add", "u8", odd, 1, 1, odd, 2}, adding<u8>},
      {"add u8 1080p c3", {"add", "u8", hd, 3}, adding<u8>, quick},
      {"scale u8 to f32 4K c3", {"scale", "u8", k4, 3}, casting},
      {"motion mask u8 8K c1", {"motion", "u8", k8}, differencing},
      {"weighted mean u8 8K c1", {"weighted", "u8", k8}, accumulating},
      {"look-up u8 8K c1", {"look_up", "u8", k8}, looking_up},
      {"elu f32 4K", {"elu", "f32", k4}, applying<f32>},
      {"logistic f32 4K", {"logistic", "f32", k4}, applying<f32>},
      {"tanh f32 4K", {"tanh", "f32", k4}, applying<f32>},
      {"softplus f32 4K", {"softplus", "f32", k4}, applying<f32>},
      {"gelu f32 4K", {"gelu", "f32", k4}, applying<f32>},
      {"swish f16 8K", {"swish", "f16", k8}, applying<f16>},
      {"gelu f16 8K", {"gelu", "f16", k8}, applying<f16>},
      {"relu q8 8K", {"relu", "q8", k8}, applying<u8, Asymmetric>},
      {"hard swish q8 8K", {"hard_swish", "q8", k8}, applying<u8, Asymmetric>},
      {"gelu q8 8K", {"gelu", "q8", k8}, applying<u8, Asymmetric>},
      {"exp f32 4K", {"exp", "f32", k4}, applying<f32>},
      {"log f32 4K", {"log", "f32", k4}, applying<f32>},
      {"sin f32 4K", {"sin", "f32", k4}, applying<f32>},
      {"erf f32 4K", {"erf", "f32", k4}, applying<f32>},
      {"magnitude f32 4K", {"magnitude", "f32", k4}, polar},
      {"phase f32 4K", {"phase", "f32", k4}, polar},
  };
  // clang-format on
}

}  // namespace bench
