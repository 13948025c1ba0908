#include "clblast.hpp"

#include <clblast.h>

#include <stdexcept>

#include "noise.hpp"
#include "timing.hpp"

namespace bench {
namespace {

using clops::f32;

struct Operands {
  clops::Tensor<f32> x, weights, out;
};

using Route = std::function<clblast::StatusCode(cl_mem x, cl_mem weights, cl_mem out,
                                                cl_command_queue* queue)>;

void require(clblast::StatusCode status) {
  if (status != clblast::StatusCode::kSuccess)
    throw std::runtime_error("CLBlast's status is " + std::to_string(static_cast<int>(status)));
}

std::size_t whole(s64 extent) { return static_cast<std::size_t>(extent); }

/// It is given its scratch memory, which it would otherwise allocate in each call.
Route multiplying(const clops::Context& context, const Job& job, const Product& product) {
  using enum clblast::Transpose;
  constexpr auto rows = clblast::Layout::kRowMajor;
  const std::size_t m = whole(job.size.width);
  const std::size_t n = whole(product.outputs);
  const std::size_t k = whole(job.channels);
  const auto turn = product.transposed ? kYes : kNo;
  const std::size_t pitch = product.transposed ? k : n;
  cl_command_queue own = context.queue()();
  std::size_t bytes = 0;
  require(clblast::GemmTempBufferSize<f32>(rows, kNo, turn, m, n, k, 0, k, 0, pitch, 0, n, &own,
                                           bytes));
  const clops::Tensor<clops::u8> scratch(context, {static_cast<s64>(bytes)});
  return [=](cl_mem a, cl_mem b, cl_mem c, cl_command_queue* queue) {
    return clblast::Gemm<f32>(rows, kNo, turn, m, n, k, 1, a, 0, k, b, 0, pitch, 0, c, 0, n, queue,
                              nullptr, scratch.buffer()());
  };
}

Route convolving(const Job& job, const Product& product) {
  const std::size_t side = whole(product.side);
  const std::size_t margin = whole(product.margin);
  const std::size_t stride = whole(product.stride);
  return [=](cl_mem x, cl_mem weights, cl_mem out, cl_command_queue* queue) {
    return clblast::Convgemm<f32>(clblast::KernelMode::kCrossCorrelation, whole(job.channels),
                                  whole(job.size.height), whole(job.size.width), side, side, margin,
                                  margin, stride, stride, 1, 1, whole(product.outputs),
                                  whole(job.batch), x, 0, weights, 0, out, 0, queue);
  };
}

}  // namespace

Peers time_clblast(const clops::Context& context, const Job& job, std::size_t sets) {
  if (!job.product || job.type != "f32") return {};
  const Product& product = *job.product;
  if (job.op != "matmul" && (job.op != "convolve" || product.groups != 1)) return {};
  const Route route =
      job.op == "matmul" ? multiplying(context, job, product) : convolving(job, product);

  const s64 inputs = job.batch * job.size.height * job.size.width * job.channels;
  const s64 weights = product.outputs * product.side * product.side * job.channels;
  const s64 outputs = job.batch * job.to.height * job.to.width * product.outputs;
  const Noise<f32> x(context, inputs, 1);
  const Noise<f32> w(context, weights, 2);
  const Noise<f32> out(context, outputs, 3);
  std::vector<Operands> all;
  while (all.size() < sets)
    all.push_back({x.tensor({inputs}), w.tensor({weights}), out.tensor({outputs})});

  cl_command_queue queue = context.queue()();
  const auto launch = [&](std::size_t set) {
    require(
        route(all[set].x.buffer()(), all[set].weights.buffer()(), all[set].out.buffer()(), &queue));
  };
  return {{"clblast", time_us(sets, launch, [&] { context.finish(); })}};
}

}  // namespace bench
