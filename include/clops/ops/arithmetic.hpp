// Elementwise arithmetic on two tensors, or on a tensor and a number. Shapes broadcast.
#pragma once

#include <limits>
#include <type_traits>

#include "convert.hpp"

namespace clops {

/// `Operation::function` of kernels/stages/arithmetic.cl, on values of T.
template <class Operation, Element T, class... Policies>
struct Arithmetic {
  static constexpr std::string_view name = Operation::name;
  static constexpr Kernel kernel = registry.at("arithmetic");
  static constexpr auto options = Options{}
                                      .set("OPERATION", Operation::function)
                                      .template type<detail::Computed<T>>("T")
                                      .flag("WRAP", detail::one_of<Wrap, Policies...>)
                                      .flag("FLOOR", detail::one_of<Floor, Policies...>);
};

/// Two expressions, or one and a number.
template <class A, class B>
concept Operands = (Expression<A> && (Expression<B> || Scalar<B>)) || (Scalar<A> && Expression<B>);

namespace detail {

template <class E>
using ValueIn = ValueOf<typename E::element_type, typename E::quantization_type>;

template <class A, class B>
constexpr DType result_type() {
  if constexpr (Scalar<A>) {
    return result_type<B, A>();
  } else if constexpr (!Scalar<B>) {
    return promote(dtype<ValueIn<A>>, dtype<ValueIn<B>>);
  } else if constexpr (!std::is_integral_v<B> && !Floating<ValueIn<A>>) {
    return DType::F32;
  } else {
    return std::is_same_v<ValueIn<A>, bool> ? DType::S32 : dtype<ValueIn<A>>;
  }
}

template <class A, class B>
constexpr auto result_layout() {
  if constexpr (Scalar<A>) {
    return typename B::layout_type{};
  } else if constexpr (Scalar<B>) {
    return typename A::layout_type{};
  } else {
    using LA = typename A::layout_type;
    using LB = typename B::layout_type;
    static_assert(std::is_same_v<LA, LB> || !(ImageLayout<LA> && ImageLayout<LB>),
                  "clops: the operands are in different image layouts; convert one with to_layout");
    static_assert(std::is_same_v<LA, LB> || ImageLayout<LA> || ImageLayout<LB>,
                  "clops: per_channel needs an NHWC or NCHW operand to line up with");
    return std::conditional_t<ImageLayout<LA>, LA, LB>{};
  }
}

template <class To, class L, Scalar S>
NodePtr operand(S number) {
  return scalar(static_cast<To>(widest(number)));
}

/// False for a whole number outside the range of T.
template <class T, class A>
bool fits(const A& x) {
  if constexpr (std::is_integral_v<A> && std::is_integral_v<T>) {
    return widest(x) >= std::numeric_limits<T>::min() && widest(x) <= std::numeric_limits<T>::max();
  }
  return true;
}

template <class Operation, class T, class L, class... Policies, class A, class B>
NodePtr combined(const A& a, const B& b) {
  using C = Computed<T>;
  return pointwise(stage_of<Arithmetic<Operation, T, Policies...>>, dtype<C>, operand<C, L>(a),
                   operand<C, L>(b));
}

template <class Operation, class... Policies, class A, class B>
auto binary(const A& a, const B& b) {
  using T = TypeOf<result_type<A, B>()>;
  using L = decltype(result_layout<A, B>());
  static_assert(!std::is_same_v<T, bool>, "clops: there is no arithmetic on two bools; cast one");
  static_assert((one_of<Policies, Wrap, Floor> && ...),
                "clops: the policies of arithmetic are Wrap and Floor");
  static_assert(sizeof...(Policies) == 0 || !Floating<T>,
                "clops: Wrap and Floor are for integers, but the result is real");
  static_assert(!one_of<Floor, Policies...> || Operation::name == "div", "clops: Floor is for div");
  if constexpr (std::is_integral_v<T> && (Scalar<A> || Scalar<B>)) {
    // So that `image + -5` and `image * 300` give the true result, saturated.
    if (!fits<T>(a) || !fits<T>(b)) {
      return Expr<T, L>(
          converted<T, s64, Policies...>(combined<Operation, s64, L, Policies...>(a, b)));
    }
  }
  return Expr<T, L>(combined<Operation, T, L, Policies...>(a, b));
}

}  // namespace detail

/// Declares the tag `Tag` and the operator `call<Policies...>(a, b)`.
#define CLOPS_BINARY(Tag, call, opencl)                   \
  struct Tag {                                            \
    static constexpr std::string_view name = #call;       \
    static constexpr std::string_view function = #opencl; \
  };                                                      \
  template <class... Policies, class A, class B>          \
  requires Operands<A, B>                                 \
  [[nodiscard]] auto call(const A& a, const B& b) { return detail::binary<Tag, Policies...>(a, b); }

CLOPS_BINARY(Add, add, plus)
CLOPS_BINARY(Sub, sub, minus)
CLOPS_BINARY(Mul, mul, times)
CLOPS_BINARY(Div, div, quotient)
CLOPS_BINARY(Max, max, maximum)
CLOPS_BINARY(Min, min, minimum)
CLOPS_BINARY(SquaredDifference, squared_difference, squared_difference)
CLOPS_BINARY(Pow, pow, power)
#undef CLOPS_BINARY

template <class A, class B>
requires Operands<A, B>
[[nodiscard]] auto operator+(const A& a, const B& b) { return clops::add(a, b); }

template <class A, class B>
requires Operands<A, B>
[[nodiscard]] auto operator-(const A& a, const B& b) { return clops::sub(a, b); }

template <class A, class B>
requires Operands<A, B>
[[nodiscard]] auto operator*(const A& a, const B& b) { return clops::mul(a, b); }

template <class A, class B>
requires Operands<A, B>
[[nodiscard]] auto operator/(const A& a, const B& b) { return clops::div(a, b); }

}  // namespace clops
