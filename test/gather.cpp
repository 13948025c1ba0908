#include "reference/movement.hpp"
#include "support/refusal.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;

/// Indices of an axis: repeated, negative, and out of range by a little and by a lot.
Indices wild_indices(s64 extent) {
  Indices list{extent - 1, -1, -extent, extent, -extent - 1, s64{1} << 32, -(s64{1} << 40), 1, 1};
  for (s64 i = 0; list.size() < 21; ++i) list.push_back(i * 7 % extent);
  return list;
}

Indices from_start(Indices list, s64 extent) {
  for (s64& i : list) i += i < 0 ? extent : 0;
  return list;
}

template <class K>
void check_gather(Rig& rig, const K& kind, const Indices& shape, std::size_t axis) {
  const auto [x, values] = rig.input(kind, shape);
  const Indices list = wild_indices(shape[axis]);
  Array expected = reference::take(values, axis, from_start(list, shape[axis]));
  expected.shape[axis] = 7;
  expected.shape.insert(expected.shape.begin() + static_cast<s64>(axis), 3);
  const auto indices = rig.context.upload<s64>(list, {3, 7});
  CHECK(rig.expect(kind, gather(x, static_cast<int>(axis), indices), exactly(expected)) == 1);
}

TEST_CASE("gather, with indices in and out of range", "[gather][oclgrind]") {
  for (Rig& rig : rigs(Both, Dense)) {
    check_gather(rig, Kind<f32>{}, {9, 32}, 0);
    check_gather(rig, Kind<u8, Plain, Asymmetric>{{0.5F, 128}}, {5, 50}, 1);
  }
  for (Rig& rig : rigs(Gpu, Odd)) check_gather(rig, Kind<f16>{}, {2, 6, 37}, 1);
  for (Rig& rig : rigs(Gpu, Dense)) check_gather(rig, Kind<u8>{}, {11, 3}, 0);
}

TEST_CASE("gather of one index drops the axis", "[gather][sanitize]") {
  Rig rig;
  const auto [x, values] = rig.input(Kind<s64>{}, {4, 5});
  const auto index = rig.context.upload<u8>(std::vector<u8>{2}, {});
  rig.expect(Kind<s64>{}, gather(x, 0, index),
             exactly({{5}, reference::take(values, 0, {2}).values}));
}

TEST_CASE("scatter, where the last of equal indices wins", "[gather][oclgrind][sanitize]") {
  const auto check = [](Rig& rig, const auto& kind, const Indices& shape, std::size_t axis) {
    const auto [x, values] = rig.input(kind, shape);
    const Indices list = wild_indices(shape[axis]);
    const auto [updates, news] = rig.input(kind, reference::with(shape, axis, std::ssize(list)));
    Indices sources(static_cast<std::size_t>(shape[axis]));
    std::iota(sources.begin(), sources.end(), 0);
    for (s64 position = shape[axis]; const s64 i : from_start(list, shape[axis])) {
      if (i >= 0 && i < shape[axis]) sources[static_cast<std::size_t>(i)] = position;
      ++position;
    }
    const auto indices = rig.context.upload<s64>(list, {std::ssize(list)});
    const Ranges expected =
        exactly(reference::take(reference::concatenate(values, news, axis), axis, sources));
    const auto scattered = scatter(x, static_cast<int>(axis), indices, updates);
    rig.expect(kind, scattered, expected);
    x.assign(scattered);
    expect_values(x, expected);
  };
  for (Rig& rig : rigs(Gpu, Dense)) check(rig, Kind<f16>{}, {40, 24}, 0);
  for (Rig& rig : rigs(Cpu, Odd)) check(rig, Kind<u8>{}, {3, 45}, 1);
}

TEST_CASE("look-up tables", "[gather][oclgrind]") {
  const auto check = [](Rig& rig, const auto& in, const auto& entry, const auto& out,
                        const Indices& shape) {
    const auto [x, values] = rig.input(in, {2, 5, 48, 3});
    const auto [table, entries] = rig.input(entry, shape);
    const Array expected =
        reference::tabulate(values.shape, [&, &x = values, &all = entries](const Indices& i) {
          const s64 row = (static_cast<s64>(reference::element(x, i)) + shape[0]) % shape[0];
          return reference::element(all, shape.size() == 1 ? Indices{row} : Indices{row, i[3]});
        });
    CHECK(rig.expect(out, look_up(x, table), exactly(expected)) == 1);
  };
  for (Rig& rig : rigs(Both, Dense)) check(rig, pixels, Kind<u8>{}, pixels, {256});
  for (Rig& rig : rigs(Gpu, Odd))
    check(rig, Kind<s8, NHWC>{}, Kind<f32>{}, Kind<f32, NCHW>{}, {256, 3});
  for (Rig& rig : rigs(Cpu, Odd)) check(rig, Kind<u16, NCHW>{}, Kind<u8>{}, planes, {65536});
}

TEST_CASE("a look-up table fuses into a filter", "[gather]") {
  for (Rig& rig : rigs(Gpu)) {
    const auto [x, values] = rig.input(pixels, {1, 9, 37, 3});
    const Array inverse = reference::map(values, [](Value v) { return 255 - v; });
    const auto table = rig.given(
        Kind<u8>{}, reference::tabulate({256}, [](const Indices& i) { return Value(255 - i[0]); }));
    CHECK(rig.expect(pixels, gaussian<3>(look_up(x, table.tensor)),
                     reference::filter(inverse, reference::gaussian3(), {}, 0),
                     {Rounding::HalfUp}) == 1);
  }
}

TEST_CASE("ranges", "[gather]") {
  const auto spaced = [](s64 count, Value start, Value step) {
    return exactly(
        reference::tabulate({count}, [&](const Indices& i) { return start + step * Value(i[0]); }));
  };
  for (Rig& rig : rigs(Gpu)) {
    rig.expect(Kind<s32>{}, range<s32>(-2'000'000'000, 2'000'000'000, 99'999'999),
               spaced(41, -2e9, 99'999'999));
    rig.expect(Kind<f32>{}, range<f32>(1, -4, -0.25), spaced(20, 1, -0.25));
  }
  for (Rig& rig : rigs(Cpu)) {
    rig.expect(Kind<s64>{}, range<s64>(s64{1} << 60, (s64{1} << 60) + 9, 3), spaced(3, 0x1p60L, 3));
    const Array grid{{5, 7}, reference::settled(spaced(35, 0, 1), format_of<u8>()).values};
    rig.expect(Kind<u8>{}, transpose(reshape(range<u8>(0, 35), {5, 7})),
               exactly(reference::permute(grid, {1, 0})));
  }
  CHECK(range<s32>(3, 1).shape() == Shape{0});
}

TEST_CASE("indices that make no sense", "[gather][sanitize]") {
  const Rig rig;
  const Tensor<u8> x(rig.context, {2, 3});
  refused(rig, gather(x, 2, x), "gather: 2x3 has no axis 2");
  refused(rig, gather(reshape(x, {1, 1, 1, 1, 2, 3}), 0, x), "would have over 6 axes");
  refused(rig, scatter(x, 0, x, x), "scatter: the updates are 2x3 but 2x3 needs 2x3x3");
  refused(rig, look_up(x, x), "look_up: the table is 2x3 but 2x3 needs 256 entries");
  refused(rig, range<f32>(0, 1, 0), "range: the step is 0");
}

}  // namespace
}  // namespace clops::test
