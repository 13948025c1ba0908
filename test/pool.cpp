#include "support/pooling.hpp"

namespace clops::test {
namespace {

using enum Call;
using enum On;
using enum Placement;
using reference::Pool;

constexpr Kind<f16, NHWC> halves;
constexpr Kind<f32, NCHW> floats;
constexpr Kind<s8, NHWC, Asymmetric> quantized{{0.25F, -9}};

template <class K>
void check_max(Rig& rig, const K& kind, const Indices& shape, const Pooling& pooling) {
  const auto [x, values] = rig.input(kind, shape, Data::Special);
  const Value least = kind.format().is_float() ? -reference::infinity : -0x1p100L;
  const Ranges reals = map(pools(values, described(pooling)), [&](const Pool& pool) {
    return pool.values.empty() ? reference::around(reference::held(least, kind.format()))
                               : pool_max(pool);
  });
  rig.expect(kind, max_pool(x, pooling), reals);
}

template <class T, class L, class Q>
void check_indices(Rig& rig, const Kind<T, L, Q>& kind, const Indices& shape,
                   const Pooling& pooling) {
  const auto [x, values] = rig.input(kind, shape, Data::Special);
  rig.expect(Kind<s64, L>{}, max_pool_indices(x, pooling),
             map(pools(values, described(pooling)), reference::pool_index));
}

template <class... Policies, class K>
void check_mean(Rig& rig, const K& kind, const Indices& shape, const Pooling& pooling) {
  const auto [x, values] = rig.input(kind, shape);
  const Ranges reals = map(pools(values, described(pooling)), [](const Pool& pool) {
    return pool_mean(pool, has<CountPadding, Policies...>);
  });
  rig.expect(kind, average_pool<Policies...>(x, pooling), reals);
}

template <class K>
void check_l2(Rig& rig, const K& kind, const Indices& shape, const Pooling& pooling) {
  const auto [x, values] = rig.input(kind, shape);
  rig.expect(kind, l2_pool(x, pooling), map(pools(values, described(pooling)), reference::pool_l2));
}

constexpr Pooling overhanging{.window{3, 2}, .stride{2, 3}, .padding{1, 0, 0, 1}, .ceil = true};
constexpr Pooling dilated{.window{4, 3}, .stride{5, 1}, .dilation{6, 2}, .padding{20, 1, 2, 3}};

TEST_CASE("max pooling", "[pool][oclgrind]") {
  for (Rig& rig : rigs(Both, Dense, Prepared)) {
    check_max(rig, halves, {2, 10, 9, 16}, square_window(3, 2));
    check_max(rig, planes, {1, 7, 48, 2}, overhanging);
  }
  for (Rig& rig : rigs(Gpu, Odd)) check_max(rig, quantized, {1, 6, 7, 13}, square_window(3, 1));
  for (Rig& rig : rigs(Cpu, Reversed)) check_max(rig, floats, {1, 6, 37, 2}, dilated);
}

TEST_CASE("max pooling orders every half", "[pool]") {
  std::vector<f16> all;
  all.reserve(65536);
  for (int bits = 0; bits < 65536; ++bits)
    all.push_back(std::bit_cast<f16>(static_cast<u16>(bits * 40503)));
  const Pooling pairs{.window{2, 1}};
  const Array values{{1, 1, 4096, 16}, {all.begin(), all.end()}};
  for (const Rig& rig : rigs(Both, Dense)) {
    rig.expect(halves, max_pool(rig.context.upload<f16, NHWC>(all, {1, 1, 4096, 16}), pairs),
               map(pools(values, described(pairs)), reference::pool_max));
  }
}

TEST_CASE("max pooling of wide integers and of bools", "[pool]") {
  for (Rig& rig : rigs(Gpu)) check_max(rig, Kind<s64, NHWC>{}, {1, 6, 9, 3}, overhanging);
  for (Rig& rig : rigs(Cpu)) check_max(rig, Kind<bool, NHWC>{}, {1, 6, 9, 8}, overhanging);
}

TEST_CASE("average pooling", "[pool][oclgrind]") {
  for (Rig& rig : rigs(Gpu, Aligned)) {
    check_mean(rig, floats, {2, 7, 20, 2}, overhanging);
    check_mean<CountPadding>(rig, quantized, {1, 8, 8, 8}, overhanging);
  }
  for (Rig& rig : rigs(Cpu, Odd)) {
    check_mean(rig, halves, {1, 6, 9, 19}, dilated);
    check_mean<CountPadding>(rig, pixels, {1, 8, 36, 3}, overhanging);
  }
}

TEST_CASE("L2 pooling", "[pool]") {
  for (Rig& rig : rigs(Gpu, Gapped)) check_l2(rig, floats, {1, 6, 21, 2}, dilated);
  for (Rig& rig : rigs(Cpu, Dense)) check_l2(rig, quantized, {1, 6, 9, 16}, square_window(3, 2));
}

TEST_CASE("the indices of maxima", "[pool][oclgrind]") {
  for (Rig& rig : rigs(Gpu, Dense)) check_indices(rig, halves, {2, 6, 7, 8}, square_window(3, 2));
  for (Rig& rig : rigs(Cpu, Odd)) check_indices(rig, planes, {2, 6, 21, 2}, dilated);
}

TEST_CASE("pooling with a large window", "[pool]") {
  const Pooling large{.window{19, 9}, .stride{2, 3}, .padding{9, 4, 3, 0}, .ceil = true};
  for (Rig& rig : rigs(Gpu, Dense)) check_max(rig, halves, {1, 15, 24, 8}, large);
  for (Rig& rig : rigs(Cpu, Dense)) check_mean<CountPadding>(rig, quantized, {1, 15, 24, 2}, large);
}

TEST_CASE("pooling with any window", "[pool]") {
  sweep_windows(2, [](Rig& rig, const Pooling& pooling, const Indices& shape) {
    check_max(rig, floats, shape, pooling);
    check_mean(rig, halves, shape, pooling);
    if (!full_run()) return;
    check_max(rig, quantized, shape, pooling);
    check_mean<CountPadding>(rig, Kind<s16, NCHW>{}, shape, pooling);
    check_indices(rig, floats, shape, pooling);
    check_indices(rig, pixels, shape, pooling);
  });
}

TEST_CASE("pooling gives ONNX's examples", "[pool][sanitize]") {
  const Rig rig;
  const auto ramp = [&](s64 side) {
    Value next = 0;
    const auto count = [&](const Indices&) { return ++next; };
    return rig.given(floats, reference::tabulate({1, side, side, 1}, count)).tensor;
  };
  const Pooling ceiled{.window{3, 3}, .stride{2, 2}, .ceil = true};
  rig.expect(floats, max_pool(ramp(4), ceiled), exactly({{1, 2, 2, 1}, {11, 12, 15, 16}}));
  const Pooling skipping{.window{1, 1}, .stride{2, 2}, .ceil = true};
  CHECK(max_pool(ramp(2), skipping).size() == Size{1, 1});
  rig.expect(Kind<s64, NCHW>{}, max_pool_indices(ramp(5), {.window{2, 2}, .stride{2, 2}}),
             exactly({{1, 2, 2, 1}, {6, 8, 16, 18}}));
}

TEST_CASE("pooling images of over 2^32 elements", "[pool]") {
  constexpr s64 side = 40'000;
  for (Rig& rig : rigs(Both, Dense)) {
    const auto pixel = rig.input(pixels, {1, 1, 1, 8}).tensor;
    const auto x = pixel.with_view<NHWC>({{1, side, side, 8}, {0, 0, 0, 1}, pixel.view().offset});
    const auto first = [](const Indices& i) {
      return static_cast<Value>((i[3] * side + i[1] * 30'000) * side + i[2] * 30'000);
    };
    rig.expect(Kind<s64, NHWC>{}, max_pool_indices(x, {.window{2, 2}, .stride{30'000, 30'000}}),
               exactly(reference::tabulate({1, 2, 2, 8}, first)));
  }
}

TEST_CASE("a new size of image compiles no pooling", "[pool]") {
  for (Rig& rig : rigs(Both, Dense)) {
    check_max(rig, halves, {2, 8, 8, 16}, square_window(3, 2));
    const s64 compiles = rig.context.counters().compiles;
    for (const s64 side : {3, 4, 5, 13, 30})
      check_max(rig, halves, {side % 3 + 1, side + 1, side, 16 * side}, square_window(3, 2));
    CHECK(rig.context.counters().compiles == compiles);
  }
}

TEST_CASE("pooling fuses, changes layout, and may overwrite its input", "[pool]") {
  Rig rig{.placement = Dense};
  const Pooling pooling = square_window(3, 1);
  const auto [x, values] = rig.input(Kind<s16, NHWC>{}, {1, 9, 9, 16});
  const Array halved = map(values, [](Value v) { return std::trunc(v / 2); });
  const Ranges reals = zip(pools(halved, described(pooling)), halved, [](const Pool& p, Value v) {
    return reference::around(pool_max(p).low - v);
  });
  CHECK(rig.expect(Kind<s16, NCHW>{}, max_pool(x / 2, pooling) - x / 2, reals) == 1);
  const auto out = rig.output(Kind<s16, NHWC>{}, values.shape);
  out.assign(x / 2);
  out.assign(max_pool(out, pooling) - out);
  expect_values(out, reals);
}

template <class T, class L, class Q>
void check_unpool(Rig& rig, const Kind<T, L, Q>& kind, const Pooling& pooling) {
  const auto [x, values] = rig.input(kind, {2, 6, 9, 5});
  Array kept = reference::constant({2, 5, 6, 9}, 0);
  for (const Pool& pool : pools(values, described(pooling)).values) {
    if (!pool.values.empty()) kept.values.data()[pool.places[pool.winner()]] = pool_max(pool).low;
  }
  const auto pixel = [&](const Indices& i) { return kept.at(i[0], i[3], i[1], i[2]); };
  rig.expect(kind, max_unpool(max_pool(x, pooling), max_pool_indices(x, pooling), x.size()),
             exactly(reference::tabulate(values.shape, pixel)));
}

TEST_CASE("unpooling puts the maxima back", "[pool]") {
  Rig rig{.placement = Dense};
  check_unpool(rig, quantized, {.window{2, 2}, .stride{2, 2}, .padding{2, 0, 0, 0}});
  if (full_run()) check_unpool(rig, floats, square_window(3, 2));
}

TEST_CASE("local response normalisation", "[pool]") {
  const auto check = [](Rig& rig, const auto& kind, s64 channels, const LocalResponse& response) {
    const auto [x, values] = rig.input(kind, {2, 3, 9, channels});
    const auto [size, alpha, beta, bias] = response;
    CHECK(rig.expect(kind, local_response_norm(x, response),
                     reference::local_response(values, size, alpha, beta, bias)) == 1);
  };
  for (Rig& rig : rigs(Gpu, Dense)) check(rig, halves, 12, {.size = 5});
  for (Rig& rig : rigs(Cpu, Odd)) check(rig, floats, 7, {4, 0.01F, 0.5F, 2});
  for (Rig& rig : rigs(Cpu, Odd)) check(rig, quantized, 3, {.size = 3, .alpha = 0.01F});
}

TEST_CASE("pooling that makes no sense", "[pool][sanitize]") {
  const Rig rig;
  const Tensor<u8, NHWC> x(rig.context, {1, 4, 6, 2});
  const Tensor<u8, NHWC> flat(rig.context, {1, 0, 6, 2});
  refused(rig, max_pool(x, {}), "max_pool: the window is 0x0");
  refused(rig, l2_pool(x, {.window{2, 2}, .stride{0, 1}}), "l2_pool: the stride is 0x1");
  refused(rig, average_pool(x, {.window{3, 3}, .dilation{1, 2}}),
          "average_pool: the window spans 3x5 but the padded image is only 6x4");
  refused(rig, max_pool(x, {.window{2, 2}, .padding{0, -1, 0, 0}}),
          "the margins are 0, -1, 0 and 0");
  refused(rig, max_pool(flat, {.window{1, 1}, .padding{0, 1, 0, 0}}), "1x0x6x2 has no pixels");
  refused(rig, max_unpool(x, flat, {9, 9}), "the indices are 1x0x6x2 but the input is 1x4x6x2");
  refused(rig, max_unpool(x, x, {-1, 9}), "max_unpool: the size -1x9");
  refused(rig, local_response_norm(x, {}), "local_response_norm: the size is 0");

  const Tensor<u8, NHWC> none(rig.context, {0, 4, 6, 2});
  CHECK(prepare(none, max_pool(none, square_window(3, 1))).kernels() == 0);
  CHECK(local_response_norm(x.slice(3, 0, 0), {.size = 3}).shape() == Shape{1, 4, 6, 0});
}

}  // namespace
}  // namespace clops::test
