// Matrix products, fully connected layers, and frozen operands.
#include "support/factors.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;
using enum Numbers;

constexpr Kind<f32> floats;
constexpr Kind<f16> halves;
constexpr Kind<u8> bytes;
constexpr Kind<s8> chars;
constexpr Kind<u8, Plain, Asymmetric> shifted{{0.05F, 119}};
constexpr Kind<s8, Plain, Asymmetric> signed_shifted{{0.013F, -7}};
constexpr Kind<s8, Plain, Symmetric> centred{{0.02F}};

Kind<s8, Plain, PerChannel> scaled_along(int axis) { return {{{}, axis}}; }

struct Sizes {
  s64 m, n, k;
};

/// Which operands are stored transposed.
struct Turned {
  bool a = false, b = false;
};

Array swapped(const Array& matrix) {
  return reference::tabulate({matrix.shape[1], matrix.shape[0]}, [&](const Indices& i) {
    return reference::broadcast_at(matrix, {i[1], i[0]});
  });
}

template <class T, class Q>
Tensor<T, Plain, Q> swapped(const Tensor<T, Plain, Q>& matrix) {
  const View& view = matrix.view();
  return matrix.with_view({{view.shape[1], view.shape[0]}, {view.strides[1], view.strides[0]}});
}

template <class A, class B>
Ranges product_of(const A& a, const B& b) {
  return results(reference::matmul(a.steps, b.steps), a, b);
}

template <class A, class B>
void check_shapes(Rig& rig, const A& left, const B& right, const Indices& first,
                  const Indices& second) {
  CAPTURE(first, second);
  const auto a = factor(rig, left, first);
  const auto b = factor(rig, right, second);
  expect_result(rig, matmul(a.tensor, b.tensor), product_of(a, b));
}

template <class A, class B>
void check_product(Rig& rig, const A& left, const B& right, Sizes sizes, Turned turned = {}) {
  const auto [m, n, k] = sizes;
  CAPTURE(sizes.m, sizes.n, sizes.k, turned.a, turned.b, rig.placement);
  const auto matrix = [&](const auto& kind, s64 rows, s64 columns, bool turn) {
    auto made = factor(rig, kind, turn ? Indices{columns, rows} : Indices{rows, columns},
                       sizes.k > 200 ? Whole : Real);
    if (turn) {
      made.steps = swapped(made.steps);
      made.tensor = swapped(made.tensor);
    }
    return made;
  };
  const auto a = matrix(left, m, k, turned.a);
  const auto b = matrix(right, k, n, turned.b);
  expect_result(rig, matmul(a.tensor, b.tensor), product_of(a, b));
}

/// Sizes of one alignment class. The first has several tiles.
std::vector<Sizes> sizes_for(Placement placement) {
  const bool whole = placement == Dense || placement == Aligned;
  if (simulated()) return {whole ? Sizes{21, 48, 48} : Sizes{21, 35, 37}};
  std::vector<Sizes> all{whole ? Sizes{70, 80, 144} : Sizes{70, 83, 141}};
  if (thorough()) all.push_back(whole ? Sizes{37, 48, 16} : Sizes{37, 35, 3});
  return all;
}

template <class A, class B>
void check_sizes(On classes, Placement placement, const A& left, const B& right, Turned turned = {},
                 Call call = Call::OneOff) {
  for (Rig& rig : rigs(classes, placement, call)) {
    for (const Sizes& sizes : sizes_for(placement)) check_product(rig, left, right, sizes, turned);
  }
}

template <class A, class B>
using ProductOf = decltype(matmul(std::declval<Expr<A>>(), std::declval<Expr<B>>()));

static_assert(std::is_same_v<ProductOf<f16, f16>, Expr<f16>>);
static_assert(std::is_same_v<ProductOf<f16, f32>, Expr<f32>>);
static_assert(std::is_same_v<ProductOf<u8, s8>, Expr<s32>>);

TEST_CASE("products of floats", "[product][oclgrind]") {
  check_sizes(Both, Odd, floats, floats);
  check_sizes(Both, Dense, floats, floats);
  check_sizes(Gpu, Aligned, halves, halves, {.b = true});
}

TEST_CASE("products of other floats and strides", "[product]") {
  check_sizes(Cpu, Dense, halves, halves, {.a = true, .b = true}, Call::Prepared);
  check_sizes(Gpu, Reversed, halves, floats, {.a = true}, Call::Prepared);
  check_sizes(Neither, Sparse, floats, halves);
  check_sizes(Neither, Odd, halves, halves);
}

TEST_CASE("products of bytes are exact", "[product][oclgrind]") {
  check_sizes(Gpu, Dense, chars, chars);
  check_sizes(Cpu, Odd, bytes, chars, {.b = true});
}

TEST_CASE("quantized products, with zero points on both sides", "[product]") {
  check_sizes(Gpu, Odd, shifted, signed_shifted);
  check_sizes(Cpu, Dense, signed_shifted, scaled_along(1));
  check_sizes(Neither, Dense, shifted, shifted, {.b = true});
  check_sizes(Neither, Dense, centred, shifted);
  check_sizes(Neither, Odd, centred, centred);
  check_sizes(Neither, Dense, shifted, scaled_along(-1), {}, Call::Prepared);
}

TEST_CASE("a long sum of the largest bytes keeps every bit", "[product]") {
  constexpr s64 depth = 33'001;
  for (const Rig& rig : rigs(Cpu)) {
    const auto a = rig.given(bytes, reference::constant({3, depth}, 255)).tensor;
    const auto b = rig.given(bytes, reference::constant({depth, 5}, 255)).tensor;
    expect_result(rig, matmul(a, b), exactly(reference::constant({3, 5}, depth * 255 * 255)));
  }
}

TEST_CASE("a long sum of halves is kept in f32, and is the same on every run", "[product]") {
  for (Rig& rig : rigs(Gpu, Dense)) {
    // In f16, a sum of ones stops at 2048.
    const auto ones = rig.given(halves, reference::constant({16, 8192}, 1)).tensor;
    expect_result(rig, matmul(ones, swapped(ones)), exactly(reference::constant({16, 16}, 8192)));
    const auto x = factor(rig, halves, {16, 8192}).tensor;
    const Tensor<f16> out(rig.context, {16, 16});
    const auto run = [&] {
      out.assign(matmul(x, swapped(x)));
      const std::vector<f16> elements = out.download();
      return std::vector<f32>(elements.begin(), elements.end());
    };
    CHECK(run() == run());
  }
}

TEST_CASE("a long sum with few results", "[product][oclgrind]") {
  for (Rig& rig : rigs(Gpu)) check_product(rig, floats, floats, {5, 7, simulated() ? 1031 : 5003});
}

TEST_CASE("batches broadcast", "[product][sanitize]") {
  for (Rig& rig : rigs(Gpu)) {
    check_shapes(rig, floats, floats, {2, 1, 37, 9}, {3, 9, 35});
    if (!thorough()) continue;
    check_shapes(rig, floats, floats, {3, 37, 9}, {9, 35});
    check_shapes(rig, floats, floats, {37, 9}, {2, 3, 9, 35});
    check_shapes(rig, floats, floats, {2, 1, 2, 3, 5, 9}, {1, 3, 2, 1, 9, 7});
    check_shapes(rig, shifted, scaled_along(-1), {3, 1, 9}, {3, 9, 35});
  }
  for (Rig& rig : rigs(Cpu)) check_shapes(rig, floats, floats, {3, 37, 9}, {3, 9, 35});
}

TEST_CASE("an operand of rank 1 is a vector", "[product][oclgrind]") {
  for (Rig& rig : rigs(Gpu)) {
    check_shapes(rig, floats, floats, {37}, {37, 35});
    check_shapes(rig, floats, floats, {37}, {37});
  }
  for (Rig& rig : rigs(Cpu)) check_shapes(rig, floats, floats, {2, 35, 37}, {37});
}

TEST_CASE("empty products", "[product][sanitize]") {
  for (Rig& rig : rigs()) {
    const auto launches = [&](const Indices& first, const Indices& second) {
      const auto a = factor(rig, floats, first);
      const auto b = factor(rig, floats, second);
      return expect_result(rig, matmul(a.tensor, b.tensor), product_of(a, b));
    };
    CHECK(launches({0, 5}, {5, 3}) == 0);
    CHECK(launches({3, 5}, {5, 0}) == 0);
    CHECK(launches({0, 3, 5}, {5, 3}) == 0);
    launches({37, 0}, {0, 35});  // all zeros
  }
}

TEST_CASE("NaN and infinity reach only their own row and column", "[product]") {
  for (const Placement placement : {Odd, Dense}) {
    for (Rig& rig : rigs(Both, placement)) {
      const auto [m, n, k] = sizes_for(placement).front();
      Array a = reference::constant({m, k}, 1);
      Array b = reference::constant({k, n}, 2);
      a.values[static_cast<std::size_t>(k)] = reference::infinity;
      b.values.back() = reference::not_a_number;
      expect_result(rig, matmul(rig.given(floats, a).tensor, rig.given(floats, b).tensor),
                    reference::map(reference::matmul(a, b),
                                   [](auto sum) { return reference::around(sum.value); }));
    }
  }
}

TEST_CASE("gemm scales, transposes, and adds a matrix that broadcasts", "[product]") {
  for (Rig& rig : rigs(Cpu)) {
    for (const Indices& shape : {Indices{35}, Indices{37, 1}, Indices{37, 35}}) {
      const bool transpose_a = shape.size() == 2;
      const bool transpose_b = shape.back() == 35;
      CAPTURE(shape);
      const auto a = factor(rig, floats, transpose_a ? Indices{9, 37} : Indices{37, 9}, Whole);
      const auto b = factor(rig, floats, transpose_b ? Indices{35, 9} : Indices{9, 35}, Whole);
      const auto c = factor(rig, floats, shape, Whole);
      const Sums sums = reference::matmul(transpose_a ? swapped(a.steps) : a.steps,
                                          transpose_b ? swapped(b.steps) : b.steps);
      expect_result(
          rig, gemm(a.tensor, b.tensor, c.tensor, {1.5F, -0.25F, transpose_a, transpose_b}),
          exactly(reference::zip(sums, c.steps,
                                 [](auto sum, Value x) { return 1.5L * sum.value - x / 4; })));
      if (!thorough()) break;
    }
  }
}

TEST_CASE("gemm with a beta of 0 does not read its third operand", "[product]") {
  const Rig rig;
  const auto single = [&](Value x) { return rig.given(floats, {{1, 1}, {x}}).tensor; };
  expect_result(rig, gemm(single(2), single(3), single(reference::not_a_number), {.beta = 0}),
                exactly({{1, 1}, {6}}));
}

TEST_CASE("a fully connected layer flattens images in storage order", "[product]") {
  for (Rig& rig : rigs(Gpu, Dense)) {
    auto x = factor(rig, Kind<f16, NCHW>{}, {19, 2, 4, 6});
    const auto weights = factor(rig, halves, {35, 48});
    const auto bias = bias_of<f16>(rig, 35);
    const Array rows = reference::tabulate({19, 48}, [&](const Indices& i) {
      return x.steps.at(i[0], i[1] / 4 % 2, i[1] % 4, i[1] / 8);
    });
    expect_result(rig, fully_connected(x.tensor, weights.tensor, bias.tensor),
                  results(reference::matmul(rows, swapped(weights.steps)), x, weights, &bias));
  }
  for (Rig& rig : rigs(Cpu, Dense)) {
    const auto x = factor(rig, Kind<f32, NHWC>{}, {19, 2, 4, 6});
    const auto weights = factor(rig, floats, {35, 48});
    expect_result(
        rig, fully_connected(x.tensor, weights.tensor),
        results(reference::matmul({{19, 48}, x.steps.values}, swapped(weights.steps)), x, weights));
  }
}

template <class Bias, class X, class W>
void check_connected(Rig& rig, const X& kind, const W& weights_kind, const Indices& shape,
                     s64 outputs) {
  CAPTURE(shape, outputs);
  const auto x = factor(rig, kind, shape);
  const auto weights = factor(rig, weights_kind, {outputs, shape.back()});
  const auto bias = bias_of<Bias>(rig, outputs);
  expect_result(rig, fully_connected(x.tensor, freeze(weights.tensor), bias.tensor),
                results(reference::matmul(x.steps, swapped(weights.steps)), x, weights, &bias));
}

TEST_CASE("a quantized layer takes a bias of either type", "[product]") {
  for (Rig& rig : rigs(Gpu, Dense))
    check_connected<s32>(rig, shifted, scaled_along(0), {1, 144}, 35);
  for (Rig& rig : rigs(Cpu)) check_connected<f32>(rig, shifted, signed_shifted, {2, 19, 37}, 35);
}

TEST_CASE("steps after a product share its kernel", "[product][oclgrind]") {
  for (Rig& rig : rigs(Gpu, Dense, Call::Prepared)) {
    const auto a = factor(rig, halves, {21, 32});
    const auto b = factor(rig, halves, {32, 48});
    const auto residual = factor(rig, floats, {21, 48});
    CHECK(expect_result(rig, relu(matmul(a.tensor, b.tensor) + residual.tensor),
                        rectified(product_of(a, b), halves.format(), residual.steps)) == 1);
  }
  for (Rig& rig : rigs(Cpu)) {
    const auto a = factor(rig, shifted, {21, 37});
    const auto b = factor(rig, centred, {37, 35});
    const auto residual = rig.input(shifted, {21, 1});
    const auto out = rig.output(Kind<s8, Plain, Asymmetric>{{0.7F, -100}}, {21, 35});
    const Plan plan = prepare(out, relu(matmul(a.tensor, freeze(b.tensor)) + residual.tensor));
    CHECK(plan.kernels() == 1);
    plan.run();
    expect_values(out, rectified(product_of(a, b), floats.format(), residual.values),
                  within_a_step);
  }
}

TEST_CASE("a product's operands may be expressions, and its output one of them",
          "[product][sanitize]") {
  for (Rig& rig : rigs()) {
    const s64 side = 83;
    const auto a = factor(rig, floats, {side, side}, Whole);
    const auto x = rig.output(floats, {side, side});
    x.assign(a.tensor);
    x.assign(matmul(x, x));
    expect_values(x, product_of(a, a));
  }
  for (Rig& rig : rigs(Cpu)) {
    const auto a = factor(rig, floats, {35, 37}, Whole);
    const auto b = factor(rig, floats, {35, 37}, Whole);
    const Array doubled = reference::map(b.steps, [](Value x) { return 2 * x; });
    expect_result(rig, matmul(transpose(a.tensor), b.tensor + b.tensor),
                  results(reference::matmul(swapped(a.steps), doubled), a, b));
  }
}

TEST_CASE("a frozen tensor keeps the values that it had", "[product][sanitize]") {
  Rig rig;
  const auto a = factor(rig, floats, {37, 9});
  const auto b = factor(rig, floats, {9, 35});
  const auto frozen = freeze(b.tensor);
  b.tensor.fill(7);
  expect_result(rig, frozen, exactly(b.steps));
  expect_result(rig, matmul(a.tensor, frozen), product_of(a, b));
  CHECK(freeze(rig.output(floats, {0, 3})).shape() == Shape{0, 3});
  CHECK_THROWS_WITH(b.tensor.assign(freeze(b.tensor.info())), CLOPS_CONTAINS("has no elements"));
}

TEST_CASE("a product's scratch memory is bounded", "[product]") {
  for (const Context& context : contexts(Gpu)) {
    for (const auto& [m, n, k] : {Sizes{128, 128, 400'000}, Sizes{6001, 65, 4003}}) {
      const Tensor<f16> a(context, {m, k});
      const Tensor<f16> b(context, {k, n});
      const Tensor<f16> out(context, {m, n});
      CAPTURE(a.shape().str(), b.shape().str());
      CHECK(prepare(out, matmul(a, b)).scratch_bytes() <= 32 << 20);
    }
  }
}

TEST_CASE("products that make no sense", "[product][sanitize]") {
  Rig rig;
  const auto x = [&](const Shape& shape) { return Tensor<f32>(rig.context, shape); };
  expect_refusal(rig, matmul(x({3, 4}), x({5, 6})), {"matmul", "3x4", "5x6"});
  expect_refusal(rig, matmul(x({4}), x({5})), {"matmul", "4", "5"});
  expect_refusal(rig, matmul(x({2, 3, 4}), x({5, 4, 6})), {"matmul", "2x3x4", "5x4x6"});
  expect_refusal(rig, matmul(x({}), x({1, 6})), {"matmul", "scalar", "1x6"});
  expect_refusal(rig, gemm(x({3, 4}), x({5, 6}), x({6})), {"gemm", "3x4", "5x6"});
  expect_refusal(rig, gemm(x({3, 4}), x({4, 6}), x({2, 6})), {"gemm", "2x6", "3x6"});
  expect_refusal(rig, fully_connected(x({3, 4}), x({6, 5})),
                 {"fully_connected", "weights", "3x4", "6x5"});
  expect_refusal(rig, fully_connected(x({3, 4}), x({2, 6, 4})),
                 {"fully_connected", "weights", "2x6x4"});
  expect_refusal(rig, fully_connected(x({3, 4}), x({6, 4}), x({7})),
                 {"fully_connected", "bias", "7", "6"});
  expect_refusal(
      rig, matmul(factor(rig, shifted, {3, 4}).tensor, factor(rig, scaled_along(0), {4, 6}).tensor),
      {"matmul", "axis"});
  expect_refusal(rig, matmul(x({3, 4}), Tensor<f32>(fresh_context(), {4, 6})),
                 {"two different contexts"});
}

/// Dense operands of random sizes, most of them aligned, and one with tiles enough to fill a GPU.
template <class A, class B>
void sweep_products(std::uint64_t seed, const A& left, const B& right) {
  for (Rig& rig : rigs(Neither, Dense)) {
    rig.random = Random(seed);
    for (int i = 0; i < 14; ++i) {
      const s64 unit = i % 4 == 3 ? 1 : 16;
      const s64 m = random_extent(rig.random, 700, i % 5 == 4 ? 16 : 1);
      const s64 n = random_extent(rig.random, 700, unit);
      const s64 k = random_extent(rig.random, std::min<s64>(30'000'000 / (m * n), 9000), unit);
      rig.call = i % 3 == 0 ? Call::Prepared : Call::OneOff;
      check_product(rig, left, right, {m, n, k}, {.a = i % 5 == 4, .b = i % 2 == 1});
    }
    rig.call = Call::Prepared;
    check_product(rig, left, right, {1, 1040, 2064}, {.b = seed % 2 == 0});
    check_product(rig, left, right, {301, 303, 523});
    check_product(rig, left, right, {2100, 2064, 208}, {.b = seed % 2 == 1});
  }
}

TEST_CASE("random products of f32", "[product][sweep]") { sweep_products(1, floats, floats); }
TEST_CASE("random products of f16", "[product][sweep]") { sweep_products(2, halves, halves); }
TEST_CASE("more random products of f16", "[product][sweep]") { sweep_products(3, halves, halves); }
TEST_CASE("random products of s8", "[product][sweep]") { sweep_products(4, chars, chars); }
TEST_CASE("random products of u8 by s8", "[product][sweep]") { sweep_products(5, bytes, chars); }
TEST_CASE("random quantized products", "[product][sweep]") {
  sweep_products(6, signed_shifted, shifted);
}

TEST_CASE("random batches and layers", "[product][sweep]") {
  for (Rig& rig : rigs(Neither, Dense)) {
    check_shapes(rig, halves, halves, {3, 2, 150, 64}, {3, 1, 64, 136});
    check_shapes(rig, chars, bytes, {5, 70, 160}, {5, 160, 80});
    for (const s64 rows : {1, 2, 32, 150}) {
      const s64 inputs = random_extent(rig.random, 2048, 16);
      const s64 outputs = random_extent(rig.random, 1000, rows == 2 ? 1 : 8);
      check_connected<f16>(rig, halves, halves, {rows, inputs}, outputs);
      check_connected<s32>(rig, shifted, scaled_along(0), {rows, inputs}, outputs);
      check_connected<s32>(rig, bytes, chars, {rows, inputs + 3}, outputs);
    }
  }
}

}  // namespace
}  // namespace clops::test
