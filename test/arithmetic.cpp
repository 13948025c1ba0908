#include <array>
#include <limits>

#include "support/sweep.hpp"

namespace clops::test {
namespace {

using enum On;
using enum Placement;

/// An operator on two tensors of T, and its reference.
template <class T>
struct Binary {
  Expr<T> (*apply)(const Expr<T>&, const Expr<T>&);
  Operation operation;
  bool wrap = false;
};

template <class T, class... Policies>
std::vector<Binary<T>> overflowing_operators() {
  constexpr bool wrap = has<Wrap, Policies...>;
  return {
      {[](auto& a, auto& b) { return add<Policies...>(a, b); }, Operation::Add, wrap},
      {[](auto& a, auto& b) { return sub<Policies...>(a, b); }, Operation::Sub, wrap},
      {[](auto& a, auto& b) { return mul<Policies...>(a, b); }, Operation::Mul, wrap},
      {[](auto& a, auto& b) { return div<Policies...>(a, b); }, Operation::Div, wrap},
      {[](auto& a, auto& b) { return pow<Policies...>(a, b); }, Operation::Pow, wrap},
      {[](auto& a, auto& b) { return squared_difference<Policies...>(a, b); },
       Operation::SquaredDifference, wrap},
  };
}

template <class T>
std::vector<Binary<T>> all_operators() {
  std::vector<Binary<T>> all = overflowing_operators<T>();
  all.push_back({[](auto& a, auto& b) { return max(a, b); }, Operation::Max});
  all.push_back({[](auto& a, auto& b) { return min(a, b); }, Operation::Min});
  if constexpr (!Floating<T>) {
    all.push_back({[](auto& a, auto& b) { return div<Floor>(a, b); }, Operation::FloorDiv});
    for (const Binary<T>& wrapping : overflowing_operators<T, Wrap>()) all.push_back(wrapping);
  }
  return all;
}

/// Every pair of bytes, or many random pairs of anything wider.
std::array<Array, 2> operands(Random& random, const Format& format) {
  if (format.highest > 255) {
    return {random.elements(format, {20011}, Data::Special),
            random.elements(format, {20011}, Data::Special)};
  }
  const auto digit = [&](s64 unit) {
    return reference::tabulate({65537}, [&](const Indices& i) {
      return format.lowest + static_cast<Value>(i[0] / unit % 256);
    });
  };
  return {digit(1), digit(256)};
}

/// A quick run takes the operators whose place in the list is `phase` modulo `period`.
template <class T>
void check_operators(std::size_t period, std::size_t phase = 0) {
  const Kind<T> kind;
  const std::vector<Binary<T>> all = all_operators<T>();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i % period != phase && !thorough()) continue;
    const auto& [apply, operation, wrap] = all[i];
    for (Rig& rig : rigs((i / period + sizeof(T)) % 2 == 0 ? Cpu : Gpu, Dense)) {
      const auto [a, b] = operands(rig.random, kind.format());
      CAPTURE(operation, wrap);
      rig.expect(kind, apply(rig.given(kind, a).tensor, rig.given(kind, b).tensor),
                 reference::arithmetic(operation, a, b, kind.format(), wrap));
    }
  }
}

TEST_CASE("every operator on integers", "[arithmetic]") {
  check_operators<u8>(1);
  check_operators<s8>(4, 1);
  check_operators<u16>(4, 3);
  check_operators<s16>(4, 2);
  check_operators<u32>(4);
  check_operators<s32>(4, 1);
  check_operators<s64>(2);
}

TEST_CASE("every operator on floats", "[arithmetic]") {
  check_operators<f32>(1);
  check_operators<f16>(3);
}

template <class A, class B, class Out>
void check_add(const Trial& trial, const A& left, const B& right, const Out& out) {
  sweep(trial, [&](Rig& rig, const Images& images) {
    const auto a = rig.input(left, images.shape());
    const auto b = rig.input(right, images.shape());
    const bool quantized = out.format().scale != 1;
    rig.expect(out, a.tensor + b.tensor,
               reference::arithmetic(Operation::Add, a.values, b.values,
                                     quantized ? format_of<f32>() : out.format()),
               quantized ? within_a_step : Accuracy{});
  });
}

TEST_CASE("add at every size and placement", "[arithmetic][oclgrind]") {
  const Kind<f32, NCHW> floats;
  const Kind<u8, NHWC, Asymmetric> quantized{{0.1F, 128}};
  check_add({Both, 3, Dense}, pixels, pixels, pixels);
  check_add({Both, 3, Odd}, pixels, pixels, pixels);
  check_add({Both, 1, Dense, Call::Prepared}, pixels, pixels, pixels);
  check_add({Gpu, 1, Odd, Call::Prepared}, pixels, pixels, pixels);
  check_add({Gpu, 1, Aligned}, floats, floats, floats);
  check_add({Both, 3, Dense}, quantized, Kind<s8, NHWC, Symmetric>{{0.03F}},
            Kind<u8, NHWC, Asymmetric>{{0.13F, 100}});
}

template <class A, class B>
void check_promoted(On classes) {
  for (Rig& rig : rigs(classes)) {
    const auto a = rig.input(Kind<A>{}, {999});
    const auto b = rig.input(Kind<B>{}, {999});
    const Kind<Promoted<A, B>> out;
    rig.expect(out, a.tensor - b.tensor,
               reference::arithmetic(Operation::Sub, a.values, b.values, out.format()));
  }
}

TEST_CASE("operands of two types are promoted", "[arithmetic]") {
  check_promoted<u8, s8>(Gpu);
  check_promoted<u32, s32>(Cpu);
  check_promoted<bool, u16>(Cpu);
  check_promoted<s16, f16>(Gpu);
}

TEST_CASE("a number on either side gives the true result, saturated", "[arithmetic]") {
  const Kind<u8> kind;
  for (Rig& rig : rigs(Cpu)) {
    const auto a = rig.input(kind, {999});
    const auto on_right = [&](Operation operation, Value number, bool wrap = false) {
      return reference::arithmetic(operation, a.values, {{}, {number}}, kind.format(), wrap);
    };
    const auto on_left = [&](Operation operation, Value number) {
      return reference::arithmetic(operation, {{}, {number}}, a.values, kind.format());
    };
    for (const s64 number : {s64{7}, s64{-5}, s64{300}, std::numeric_limits<s64>::min()}) {
      CAPTURE(number);
      rig.expect(kind, a.tensor + number, on_right(Operation::Add, static_cast<Value>(number)));
      rig.expect(kind, number / a.tensor, on_left(Operation::Div, static_cast<Value>(number)));
    }
    rig.expect(kind, a.tensor * 300, on_right(Operation::Mul, 300));
    rig.expect(kind, 300 - a.tensor, on_left(Operation::Sub, 300));
    rig.expect(kind, add<Wrap>(a.tensor, -5), on_right(Operation::Add, -5, true));
    rig.expect(Kind<f32>{}, a.tensor * 0.3F,
               reference::arithmetic(Operation::Mul, a.values, {{}, {0.3F}}, format_of<f32>()));
  }
}

TEST_CASE("a quantized sum is within a step at any ratio of scales", "[arithmetic]") {
  for (Rig& rig : rigs()) {
    for (const float scale : {1e-30F, 1e-7F, 3e-5F, 0.004F, 0.1F, 7.0F, 1e30F}) {
      CAPTURE(scale);
      const auto a = rig.input(Kind<u8, Plain, Asymmetric>{{0.05F, 120}}, {999});
      const auto b = rig.input(Kind<u8, Plain, Asymmetric>{{0.07F, 0}}, {999});
      rig.expect(Kind<s16, Plain, Symmetric>{{scale}}, a.tensor + b.tensor,
                 reference::arithmetic(Operation::Add, a.values, b.values, format_of<f32>()),
                 within_a_step);
    }
  }
}

TEST_CASE("quantized arithmetic is within a step", "[arithmetic]") {
  using Bytes = Kind<u8, Plain, Asymmetric>;
  const Kind<s8, Plain, Asymmetric> out{{0.11F, -30}};
  for (Rig& rig : rigs(Gpu)) {
    const auto a = rig.input(Bytes{{0.02F, 3}}, {9999});
    const auto b = rig.input(Kind<s16, Plain, Symmetric>{{0.0001F}}, {9999});
    const auto check = [&](const Expr<f32>& x, Operation operation) {
      CAPTURE(operation);
      rig.expect(out, x, reference::arithmetic(operation, a.values, b.values, format_of<f32>()),
                 within_a_step);
    };
    check(a.tensor - b.tensor, Operation::Sub);
    check(a.tensor / b.tensor, Operation::Div);
    check(max(a.tensor, b.tensor), Operation::Max);
    check(squared_difference(a.tensor, b.tensor), Operation::SquaredDifference);

    // The product is 50,000 steps of the output, which 16 bits would wrap.
    const auto hundred = rig.given(Bytes{{1, 0}}, {{1}, {100}}).tensor;
    const Tensor<u8, Plain, Asymmetric> product(rig.context, {1}, {0.2F, 0});
    product.assign(hundred * hundred);
    CHECK(product.download() == std::vector<u8>{255});
  }
}

}  // namespace
}  // namespace clops::test
