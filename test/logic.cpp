#include <concepts>

#include "support/functions.hpp"

namespace clops::test {
namespace {

using enum On;

constexpr Kind<u8> bytes;
constexpr Kind<bool> bools;

// Containers must not mistake an elementwise comparison for one of handles.
static_assert(!std::equality_comparable<Tensor<u8>> && !std::totally_ordered<Tensor<u8>>);

/// The bools as the bits of a byte, the first highest, so that one kernel checks them all.
template <class... Bools>
Expr<u8> packed(const Expr<bool>& first, const Bools&... rest) {
  Expr<u8> bits = cast<u8>(first);
  ((bits = bits + bits + rest), ...);
  return bits;
}

Range packed(std::initializer_list<bool> truths) {
  Value bits = 0;
  for (const bool truth : truths) bits = 2 * bits + (truth ? 1 : 0);
  return reference::around(bits);
}

template <class A, class B>
Expr<u8> comparisons(const A& a, const B& b) {
  return packed(equal(a, b), not_equal(a, b), (a < b), (a <= b), (a > b), (a >= b));
}

Range compared(Value a, Value b) {
  return packed({a == b, a != b, (a < b), (a <= b), (a > b), (a >= b)});
}

template <class A, class B>
void check_comparisons(Kind<A> left, Kind<B> right, On classes) {
  for (Rig& rig : rigs(classes)) {
    const auto a = rig.input(left, {61, 1}, Data::Special);
    const auto b = rig.input(right, {61, 67}, Data::Special);
    rig.expect(bytes, comparisons(a.tensor, b.tensor),
               reference::zip(a.values, b.values, compared));
  }
}

TEST_CASE("comparisons", "[logic][oclgrind]") {
  for_types<f32, s64, bool, u8, s8, u16, s16, u32, s32, f16>(
      2, [](auto kind, On classes) { check_comparisons(kind, kind, classes); });
  check_comparisons(Kind<u32>{}, Kind<s32>{}, Cpu);
}

TEST_CASE("a comparison with a number outside the type is true to the number", "[logic]") {
  for (Rig& rig : rigs(Gpu)) {
    const auto x = rig.input(bytes, {999});
    for (const int number : {0, 255, -1, 256}) {
      CAPTURE(number);
      rig.expect(bytes, comparisons(number, x.tensor),
                 reference::map(x.values, [&](Value v) { return compared(number, v); }));
    }
  }
}

TEST_CASE("logic takes any value but 0 as true", "[logic]") {
  for (Rig& rig : rigs(Cpu)) {
    const auto [a, left] = rig.input(Kind<f32>{}, {999}, Data::Special);
    const auto [b, right] = rig.input(bools, {999});
    rig.expect(bytes,
               packed(logical_and(a, b), logical_or(a, b), logical_xor(a, b), logical_not(a), ~b,
                      b & true),
               reference::zip(left, right, [](Value x, Value y) {
                 const bool p = x != 0;
                 const bool q = y != 0;
                 return packed({p && q, p || q, p != q, !p, !q, q});
               }));
  }
}

TEST_CASE("bitwise operators", "[logic]") {
  for_types<u8, s64, s8, u16, s16, u32, s32>(2, []<class T>(Kind<T> kind, On classes) {
    for (Rig& rig : rigs(classes)) {
      const auto a = rig.input(kind, {999});
      const auto b = rig.input(kind, {999});
      const auto c = rig.input(kind, {999});
      rig.expect(kind, ((a.tensor & ~b.tensor) | c.tensor) ^ -6,
                 reference::zip(a.values, b.values, c.values, [](Value x, Value y, Value z) {
                   const s64 bits =
                       (static_cast<s64>(x) & ~static_cast<s64>(y)) | static_cast<s64>(z);
                   return reference::around(static_cast<T>(bits ^ -6));
                 }));
    }
  });
}

TEST_CASE("where keeps the value that it selects", "[logic][oclgrind]") {
  for_types<s64, f32, bool, u8, s8, u16, s16, u32, s32, f16>(2, [](auto kind, On classes) {
    for (Rig& rig : rigs(classes)) {
      const auto mask = rig.input(bools, {999});
      const auto a = rig.input(kind, {999}, Data::Special);
      const auto b = rig.input(kind, {999}, Data::Special);
      rig.expect(kind, where(mask.tensor, a.tensor, b.tensor),
                 exactly(reference::zip(mask.values, a.values, b.values,
                                        [](Value m, Value x, Value y) { return m != 0 ? x : y; })));
    }
  });
}

TEST_CASE("a filter as the third operand is cut out of a resize", "[logic]") {
  for (Rig& rig : rigs(Cpu)) {
    const auto x = rig.input(pixels, {1, 5, 21, 1});
    constexpr StaticWeights<1, 1> same{{1}};
    constexpr PerElement<"last", f32(u8, u8, u8), "return c;"> last;
    const auto inner = last(x.tensor, 0, filter<same>(x.tensor));
    rig.expect(Kind<f32, NHWC>{}, resize<Nearest>(inner, x.tensor.size()), exactly(x.values));
  }
}

TEST_CASE("threshold", "[logic]") {
  for (Rig& rig : rigs(Gpu)) {
    const auto x = rig.input(pixels, {1, 9, 37, 3});
    const Expr<u8, NHWC> mask = threshold(x.tensor, 3, 255);
    rig.expect(pixels, mask,
               exactly(reference::map(x.values, [](Value v) -> Value { return v > 3 ? 255 : 0; })));
  }
}

}  // namespace
}  // namespace clops::test
