#include "reference/movement.hpp"

#include <random>

#include "support/refusal.hpp"
#include "support/sweep.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;

constexpr Kind<u8> bytes;
constexpr Kind<f32> floats;

Array plus(const Array& a, const Array& b) { return reference::zip(a, b, std::plus{}); }

/// Applies random moves to an expression and to its reference together.
template <class T>
class Chain {
 public:
  Chain(Rig& rig, unsigned seed) : rig_(rig), engine_(seed) {
    Indices shape(static_cast<std::size_t>(pick({2, 3, 4})));
    for (s64& extent : shape) extent = pick({1, 2, 3, 4, 6, 12});
    shape[below(shape.size())] = pick({16, 35, 64, 96});
    std::tie(x_, values_) = fresh(shape);
  }

  void move() {
    const std::size_t axis = below(values_.shape.size());
    const auto at = static_cast<int>(axis);
    const s64 extent = values_.shape[axis];
    const bool small = values_.values.size() < 20000;
    switch (below(small ? 9 : 5)) {
      case 0: {
        std::vector<int> order(values_.shape.size());
        std::iota(order.begin(), order.end(), 0);
        for (std::size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[below(i + 1)]);
        return become("permute", permute(x_, order), reference::permute(values_, order));
      }
      case 1: {
        const s64 step = pick({1, 2, 3, -1, -2});
        const s64 begin = step > 0 ? pick({0, extent / 3}) : extent - 1;
        const s64 end = step > 0 ? extent : -1;
        return become("slice", slice(x_, at, begin, end, step),
                      reference::slice(values_, axis, begin, end, step));
      }
      case 2: return regroup(axis);
      case 3: {
        const auto [other, addend] = fresh(reference::with(values_.shape, axis, pick({1, extent})));
        return become("max", max(x_, other), reference::zip(values_, addend, [](Value a, Value b) {
                        return std::max(a, b);
                      }));
      }
      case 4:
      case 5: {
        const auto [other, rest] = fresh(reference::with(values_.shape, axis, pick({1, 2, 16})));
        return become("concatenate", concatenate(at, other, x_),
                      reference::concatenate(rest, values_, axis));
      }
      case 6: {
        const Indices repeats =
            reference::with(Indices(values_.shape.size(), 1), axis, pick({2, 3}));
        return become("tile", tile(x_, Shape(repeats)), reference::tile(values_, repeats));
      }
      case 7:
        return become("pad", pad(x_, at, 2, 1, Replicate{}),
                      reference::pad(values_, axis, 2, 1, {}));
      default: {
        const Indices list{extent - 1, 0, extent, extent / 2};
        const auto indices = rig_.context.upload<s64>(list, {4});
        return become("gather", gather(x_, at, indices), reference::take(values_, axis, list));
      }
    }
  }

  void check() const {
    INFO(history_);
    rig_.expect(Kind<T>{}, x_, exactly(values_));
  }

 private:
  std::size_t below(std::size_t count) { return engine_() % count; }
  s64 pick(std::initializer_list<s64> choices) { return choices.begin()[below(choices.size())]; }

  std::pair<Expr<T>, Array> fresh(const Indices& shape) {
    auto [tensor, values] = rig_.input(Kind<T>{}, shape);
    return {tensor, std::move(values)};
  }

  /// Merges an axis with the next, or splits it.
  void regroup(std::size_t axis) {
    Indices shape = values_.shape;
    const auto here = shape.begin() + static_cast<s64>(axis);
    if (axis + 1 < shape.size() && (below(2) == 0 || shape.size() == max_rank)) {
      here[1] *= *here;
      shape.erase(here);
    } else if (shape.size() < max_rank) {
      const s64 inner = std::gcd(*here, pick({2, 3, 4}));
      shape.insert(here, std::exchange(*here, inner) / inner);
    }
    become("reshape", reshape(x_, Shape(shape)), {shape, values_.values});
  }

  void become(const char* name, const Expr<T>& x, Array values) {
    history_ += x_.shape().str() + " " + name + " ";
    x_ = x;
    values_ = std::move(values);
  }

  Rig& rig_;
  std::mt19937 engine_;
  Expr<T> x_ = TensorInfo<T>(Shape{});
  Array values_;
  std::string history_;
};

template <class T>
void check_chains(unsigned first, unsigned count) {
  for (unsigned seed = first; seed < first + count; ++seed) {
    const Placement placement = std::array{Dense, Dense, Odd, Aligned, Reversed}[seed % 5];
    for (Rig& rig : rigs(seed % 2 == 0 ? Gpu : Cpu, placement)) {
      CAPTURE(seed);
      Chain<T> chain(rig, seed);
      for (unsigned step = 0; step <= seed % 3 + 1; ++step) chain.move();
      chain.check();
    }
  }
}

TEST_CASE("random chains of moves", "[movement]") {
  const unsigned count = full_run() ? 40 : thorough() ? 3 : 2;
  check_chains<u8>(0, 2 * count);
  check_chains<f16>(1000, count);
  check_chains<f32>(2000, count);
}

TEST_CASE("transposes", "[movement][oclgrind]") {
  const auto check = [](Rig& rig, const auto& kind, const Indices& shape,
                        const std::vector<int>& order) {
    const auto [x, values] = rig.input(kind, shape);
    CHECK(rig.expect(kind, permute(x, order), exactly(reference::permute(values, order))) == 1);
  };
  for (Rig& rig : rigs(Both, Dense)) check(rig, bytes, {2, 80, 36}, {0, 2, 1});
  for (Rig& rig : rigs(Gpu, Aligned)) check(rig, Kind<f16>{}, {33, 5, 18}, {2, 1, 0});
  for (Rig& rig : rigs(Both, Dense)) {
    const auto [x, values] = rig.input(pixels, {2, 20, 36, 3});
    rig.expect(pixels, transpose(x), exactly(reference::permute(values, {0, 2, 1, 3})));
  }
  for (Rig& rig : rigs(Both, Odd)) {
    const auto [x, values] = rig.input(pixels, {2, 21, 37, 3});
    rig.expect(pixels, transpose(x), exactly(reference::permute(values, {0, 2, 1, 3})));
  }
}

TEST_CASE("mirrors and strided slices read whole vectors", "[movement][oclgrind]") {
  for (Rig& rig : rigs(Both, Aligned)) {
    const auto [x, values] = rig.input(pixels, {2, 3, 96, 3});
    rig.expect(pixels, reverse(x, 2), exactly(reference::slice(values, 2, 95, -1, -1)));
    rig.expect(pixels, slice(x, 2, 1, 96, 2), exactly(reference::slice(values, 2, 1, 96, 2)));
  }
  // The last cell would end past the buffer.
  for (Rig& rig : rigs(Gpu, Dense)) {
    const auto [x, values] = rig.input(floats, {63});
    rig.expect(floats, slice(x, 0, 0, 63, 2), exactly(reference::slice(values, 0, 0, 63, 2)));
  }
}

TEST_CASE("moves fuse with the steps on both sides", "[movement]") {
  Rig rig{.placement = Dense};
  const Kind<s16> kind;
  const auto [a, first] = rig.input(bytes, {3, 4, 20});
  const auto [b, second] = rig.input(bytes, {3, 80});
  const Array turned{{3, 80}, reference::permute(plus(first, first), {0, 2, 1}).values};
  CHECK(rig.expect(kind, flatten(transpose(cast<s16>(a) + a)) + b, exactly(plus(turned, second))) ==
        1);

  const s64 allocated = rig.context.counters().allocations;
  const auto out = rig.output(kind, {6, 80});
  out.assign(cast<s16>(concatenate(0, b, flatten(a))) + slice(b, 0, 1, 2));
  CHECK(rig.context.counters().allocations == allocated + 1);
  expect_values(out, exactly(plus(reference::concatenate(second, {{3, 80}, first.values}, 0),
                                  reference::slice(second, 0, 1, 2))));
}

TEST_CASE("moves around a filter", "[movement][sanitize]") {
  Rig rig{.placement = Dense};
  const auto [x, values] = rig.input(pixels, {1, 12, 12, 1});
  const auto blur = [](const Array& image) {
    return reference::settled(reference::filter(image, reference::gaussian3(), {}, 0),
                              pixels.format());
  };
  const Array mirrored = reference::slice(values, 2, 11, -1, -1);
  CHECK(rig.expect(pixels, gaussian<3>(reverse(x, 2)), exactly(blur(mirrored))) == 1);
  CHECK(rig.expect(bytes, flatten(gaussian<3>(x)), exactly({{1, 144}, blur(values).values})) == 1);
  CHECK(rig.expect(pixels, crop(gaussian<3>(x), {0, 2, 12, 5}),
                   exactly(reference::slice(blur(values), 1, 2, 7))) == 2);
  // Two filters that walk different axes cannot share a kernel.
  CHECK(rig.expect(pixels, gaussian<3>(x) ^ transpose(gaussian<3>(transpose(x))),
                   exactly(reference::constant(values.shape, 0))) == 2);
}

TEST_CASE("a move may overwrite its input", "[movement][sanitize]") {
  Rig rig{.placement = Dense};
  const auto [x, values] = rig.input(floats, {9, 9});
  x.assign(concatenate(0, slice(x, 0, 4, 9), slice(x, 0, 0, 4)));
  x.assign(transpose(x));
  const Array rolled = reference::take(values, 0, {4, 5, 6, 7, 8, 0, 1, 2, 3});
  expect_values(x, exactly(reference::permute(rolled, {1, 0})));
}

TEST_CASE("stack, unstack and split", "[movement][sanitize]") {
  Rig rig{.placement = Dense};
  const auto [x, values] = rig.input(floats, {5, 3, 8});
  rig.expect(floats, stack(unstack(x, 1), -1), exactly(reference::permute(values, {0, 2, 1})));
  rig.expect(floats, stack(unstack(x, 0), 0), exactly(values));
  const auto parts = split(x, 0, {1, 0, 4});
  rig.expect(floats, concatenate(0, parts[2], parts[1], parts[0]),
             exactly(reference::take(values, 0, {1, 2, 3, 4, 0})));
  rig.expect(floats, split(x, -1, 2)[1], exactly(reference::slice(values, 2, 4, 8)));
  rig.expect(floats, tile(x, {2, 3, 2}), exactly(reference::tile(values, {2, 3, 2})));
  CHECK(tile(x, {2, 0, 2}).shape() == Shape{10, 0, 16});
  CHECK(flatten(x, 0).shape() == Shape{1, 120});
  CHECK(flatten(x, -1).shape() == Shape{15, 8});
  CHECK(flatten(x, 3).shape() == Shape{120, 1});
}

TEST_CASE("a large input that repeats is walked in another order", "[movement]") {
  Rig rig{.placement = Dense};
  const auto [x, values] = rig.input(bytes, {1, 1025, 1024});
  rig.expect(bytes, tile(x, {2, 1, 2}), exactly(reference::tile(values, {2, 1, 2})));
}

TEST_CASE("quantized parts take the first one's scale", "[movement]") {
  Rig rig;
  const Kind<u8, Plain, Asymmetric> coarse{{0.5F, 100}};
  const auto [a, first] = rig.input(coarse, {2, 19});
  const auto [b, second] = rig.input(Kind<u8, Plain, Asymmetric>{{0.25F, 7}}, {3, 19});
  rig.expect(coarse, pad(concatenate(0, a, b), 0, 1, 0),
             exactly(reference::pad(reference::concatenate(first, second, 0), 0, 1, 0,
                                    border_of(Constant{}, coarse.format()))));
}

template <class K, Border B>
void check_pad(const Trial& trial, const K& kind, const Margins& margins, const B& border) {
  sweep(trial, [&](Rig& rig, const Images& images) {
    const auto [x, values] = rig.input(kind, images.shape());
    const reference::Border beyond = border_of(border, kind.format());
    const Array tall = reference::pad(values, 1, margins.top, margins.bottom, beyond);
    CHECK(rig.expect(kind, pad(x, margins, border),
                     exactly(reference::pad(tall, 2, margins.left, margins.right, beyond))) == 1);
  });
}

TEST_CASE("padding of images", "[movement][oclgrind]") {
  check_pad({Both, 3, Odd}, pixels, {1, 2, 3, 0}, Constant{114});
  check_pad({Gpu, 1, Aligned}, planes, {16, 0, 32, 9}, Reflect{});
  check_pad({Cpu, 2, Odd}, Kind<f16, NCHW>{}, {41, 3, 0, 1}, Replicate{});
  check_pad({Gpu, 8, Dense}, Kind<s8, NHWC, Asymmetric>{{0.1F, -9}}, {2, 1, 2, 1}, Constant{});
}

TEST_CASE("padding of any axis", "[movement]") {
  for (Rig& rig : rigs(Gpu, Dense)) {
    const auto [x, values] = rig.input(pixels, {1, 4, 16, 3});
    CHECK(rig.expect(pixels, pad(x, 3, 0, 1, Constant{255}),
                     exactly(reference::pad(values, 3, 0, 1,
                                            border_of(Constant{255}, pixels.format())))) == 1);
    rig.expect(pixels, pad(x, 1, 3, 2, Reflect{}),
               exactly(reference::pad(values, 1, 3, 2, border_of(Reflect{}, pixels.format()))));
  }
}

TEST_CASE("a plan moves tensors of other sizes", "[movement][sanitize]") {
  Rig rig{.placement = Dense};
  const Tensor<f32> in(rig.context, {4, 8});
  const Tensor<f32> out(rig.context, {8, 8});
  const Plan plan = prepare(out, concatenate(0, in, reverse(in, 0)), Extents::Arguments);
  const auto [x, values] = rig.input(floats, {3, 12});
  const auto other = rig.output(floats, {6, 12});
  plan.run({{in, x}, {out, other}});
  expect_values(other, exactly(reference::take(values, 0, {0, 1, 2, 2, 1, 0})));
}

TEST_CASE("moves that make no sense", "[movement][sanitize]") {
  const Rig rig;
  const Tensor<u8> x(rig.context, {2, 3});
  const Tensor<u8, NHWC> image(rig.context, {1, 5, 6, 1});
  CHECK(reshape(x, {-1, 2}).shape() == Shape{3, 2});
  refused(rig, reshape(x, {4, -1}), "reshape: 4x-1 has not as many elements as 2x3");
  refused(rig, reshape(x, {-1, -1}), "has not as many elements");
  refused(rig, reshape(x, {4, 2}), "reshape: 4x2 has not as many elements as 2x3");
  refused(rig, reshape<NHWC>(x, {6}), "an image has 4 axes");
  refused(rig, permute(x, {0, 0}), "permute: the order must name each axis of 2x3 once");
  refused(rig, permute(x, {0}), "permute: the order must name each axis");
  refused(rig, reverse(x, 2), "reverse: 2x3 has no axis 2");
  refused(rig, slice(x, 1, 0, 4), "slice: 0 to 4 in steps of 1 is not a range of axis 1 of 2x3");
  refused(rig, slice(x, 1, 0, 2, 0), "is not a range");
  refused(rig, crop(image, {3, 0, 4, 1}), "crop: 4x1 at 3,0 is not inside an image of 6x5");
  refused(rig, tile(x, {2}), "tile: the repeats are 2 but 2x3 needs a count");
  refused(rig, tile(x, {s64{1} << 54, 1}), "overflows");
  refused(rig, concatenate(0, x, transpose(x)), "concatenate: 2x3 and 3x2 differ on other axes");
  refused(rig, concatenate(std::vector<Expr<u8>>{}, 0), "there is nothing to join");
  refused(rig, stack(3, x, x), "stack: 1x2x3 has no axis 3");
  refused(rig, pad(x, 0, 2, 0, Reflect{}),
          "are 2 and 0, but this border takes 0 to 1 on axis 0 of 2x3");
  refused(rig, pad(image, {.left = -1}), "pad: the margins are -1, 0, 0 and 0");
  refused(rig, reverse(gaussian<3>(image, Undefined{}), 1), "has an Undefined border");
  CHECK_THROWS_WITH(split(x, 1, 2), "split: 2 does not divide axis 1 of 2x3");
  CHECK_THROWS_WITH(split(x, 1, {1, 1}), "split: the lengths do not add up to axis 1 of 2x3");
}

}  // namespace
}  // namespace clops::test
