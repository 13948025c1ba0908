#include "limits.hpp"

#include <clops/clops.hpp>

#include "timing.hpp"

namespace bench {
namespace {

using namespace clops;

/// The median time that `call` keeps the host, without the wait for the device.
double host_us(const Context& context, const std::function<void()>& call) {
  constexpr int calls = 100;
  std::array<double, 51> times{};
  for (double& time : times) {
    const Stopwatch watch;
    for (int i = 0; i < calls; ++i) call();
    time = watch.us() / calls;
    context.finish();
  }
  return median(times);
}

template <class Out, class Build>
Result overhead(const Context& context, const std::string& name, const Out& out, Build build) {
  const cl::Program program(context.handle(),
                            "kernel void empty(global char *a, global char *b) {}", true);
  cl::Kernel kernel(program, "empty");
  for (const cl_uint i : {0U, 1U}) kernel.setArg(i, out.buffer());
  const Plan plan = prepare(out, build());
  return {.name = name,
          .us = host_us(context, [&] { plan.run(); }),
          .one_off_us = host_us(context, [&] { out.assign(build()); }),
          .limit_us = host_us(context,
                              [&] { context.queue().enqueueNDRangeKernel(kernel, {}, {1}, {1}); })};
}

}  // namespace

double copy_us(const Context& context, s64 bytes) {
  const s64 count = bytes / 32 * 16;
  std::vector<Tensor<u8>> from;
  std::vector<Tensor<u8>> to;
  std::vector<Plan> plans;
  for (std::size_t set = 0; set < sets_for(bytes); ++set) {
    from.emplace_back(context, Shape{count}).fill(set + 1);
    plans.push_back(prepare(to.emplace_back(context, Shape{count}), from.back()));
  }
  const auto by_driver = [&](std::size_t set) {
    context.queue().enqueueCopyBuffer(from[set].buffer(), to[set].buffer(), 0, 0,
                                      static_cast<std::size_t>(count));
  };
  const auto by_kernel = [&](std::size_t set) { plans[set].run(); };
  const auto finish = [&] { context.finish(); };
  return std::min(time_us(plans.size(), by_driver, finish),
                  time_us(plans.size(), by_kernel, finish));
}

std::vector<Result> overheads(const Context& context) {
  const Tensor<u8, NHWC> a(context, {1, 4, 16, 3});
  const Tensor<u8, NHWC> b(context, a.shape());
  a.fill(1);
  b.fill(2);
  return {
      overhead(context, "host time: add", Tensor<u8, NHWC>(context, a.shape()),
               [&] { return a + b; }),
      overhead(context, "host time: preprocess", Tensor<f16, NCHW>(context, {1, 3, 2, 16}), [&] {
        return (resize<Bilinear>(cast<f32>(a), {16, 2}) - per_channel(mean)) /
               per_channel(deviation);
      })};
}

}  // namespace bench
