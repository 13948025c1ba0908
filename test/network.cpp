// Expressions with many layers: what runs once, what shares memory, and where the time goes.
#include "support/rig.hpp"

namespace clops::test {
namespace {

/// Layers that keep each value as it is.
struct Identity {
  Tensor<f16, NHWC> x{shared_context(), {1, 8, 8, 16}};
  Tensor<f16, NHWC> out{shared_context(), x.shape()};
  Tensor<f16, NHWC> weights{shared_context(), {16, 1, 1, 16}};

  Identity() {
    x.fill(1);
    weights.fill(1.0 / 16);
    frozen = freeze(weights);
  }

  [[nodiscard]] Expr<f16, NHWC> operator()(const Expr<f16, NHWC>& y) const {
    return convolve(y, frozen);
  }
  [[nodiscard]] bool holds(float value) const {
    return out.download() == std::vector<f16>(1024, f16(value));
  }

  Expr<f16, NHWC> frozen = weights;
};

TEST_CASE("a deep network needs the memory of two layers", "[network][sanitize]") {
  const Identity layer;
  Expr<f16, NHWC> y = layer.x;
  for (int i = 0; i < 1000; ++i) y = relu(layer(y));
  std::size_t told = 0;
  const auto progress = [&](std::size_t done, std::size_t total) {
    told += done == told && total == 1000 ? 1 : 0;
  };
  const Plan plan = prepare(layer.out, y, {Extents::Constant, progress});
  CHECK(told == 1001);
  CHECK(plan.live_bytes() == 4096);
  CHECK(plan.scratch_bytes() == 4096);
  plan.run();
  CHECK(layer.holds(1));

  for (int i = 0; i < 2000; ++i) y = relu(layer(y));
  CHECK_THROWS_WITH(layer.out.assign(y), CLOPS_CONTAINS("over 5000 steps deep"));
}

TEST_CASE("a layer with several readers runs once", "[network][sanitize]") {
  const Identity layer;
  const auto y = relu(layer(layer.x) + 1);
  const Plan plan = prepare(layer.out, layer(y * 2) + layer(y * 3) + y);
  // y, its two multiples, and the two layers on them
  CHECK(plan.kernels() == 5);
  const std::string source = plan.source();
  std::size_t products = 0;
  for (std::size_t at = 0; (at = source.find("==== product", at + 1)) != std::string::npos;)
    ++products;
  CHECK(products == 3);
  plan.run();
  CHECK(layer.holds(12));
}

TEST_CASE("a side branch keeps its epilogue", "[network]") {
  const Identity layer;
  const Plan plan = prepare(layer.out, layer(layer.x) + cast<f16>(relu(layer(layer.x) + 2)));
  CHECK(plan.kernels() == 2);
  CHECK(plan.scratch_bytes() == 2048);
  plan.run();
  CHECK(layer.holds(4));
}

TEST_CASE("temporaries that share memory keep their values", "[network][oclgrind]") {
  Rig rig;
  const auto [x, values] = rig.input(pixels, {1, 9, 21, 3});
  const auto stepped = [&](const auto& step) {
    const Tensor<u8, NHWC> result(rig.context, step.shape());
    result.assign(step);
    return result;
  };
  const auto chain = [&, first = x](const auto& stored) {
    const auto small = stored(resize<Nearest>(first, {11, 5}));
    const auto tiny = stored(resize<Nearest>(small, {5, 3}));
    const auto large = stored(resize<Nearest>(stored(resize<Nearest>(tiny, {43, 17})), {11, 5}));
    return Expr<u8, NHWC>(resize<Nearest>(add<Wrap>(large, small), {21, 9}));
  };
  const auto fused = chain([](const auto& step) { return step; });
  CHECK(stepped(fused).download() == stepped(chain(stepped)).download());
}

TEST_CASE("a network can be validated with no device", "[network][sanitize]") {
  const TensorInfo<f16, NHWC> x({1, 8, 8, 16});
  const auto weights = freeze(TensorInfo<f16, NHWC>({16, 3, 3, 16}));
  CHECK(validate(x, convolve(x, weights, {.padding = 1})).ok());
  CHECK_FALSE(validate(x, convolve(x, weights)).ok());
}

TEST_CASE("a profile has a row for each kernel", "[network][sanitize]") {
  const Identity layer;
  const Profile times(
      prepare(layer.out, relu(layer(max_pool(layer.x, {.window{3, 3}, .padding = 1})))));
  REQUIRE(times.kernels.size() == 2);
  CHECK(times.kernels[0].name == "pool 1x8x8x16");
  CHECK(times.kernels[1].name == "convolve 1x8x8x16");
  CHECK(times.kernels[1].start_us >= times.kernels[0].start_us);
  CHECK_THAT(times.table(), CLOPS_CONTAINS("100.0  total\n"));
  CHECK_THAT(times.chrome_trace(), CLOPS_CONTAINS(R"({"name": "convolve 1x8x8x16", "ph": "X")"));
  CHECK(layer.holds(1));
}

}  // namespace
}  // namespace clops::test
