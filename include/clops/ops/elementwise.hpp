// What elementwise operators share: their operands, and the type and layout of their results.
#pragma once

#include <limits>
#include <type_traits>

#include "../core/literal.hpp"
#include "convert.hpp"

namespace clops {

/// An expression or a number.
template <class A>
concept Operand = Expression<A> || Scalar<A>;

/// Operands, of which at least one is an expression.
template <class... A>
concept Operands = (Operand<A> && ...) && (Expression<A> || ...);

/// `Operation::function` of `Operation::kernel`, on `Count` values of T.
template <class Operation, int Count, Element T, class... Policies>
struct Elementwise {
  static constexpr std::string_view name = Operation::name;
  static constexpr Kernel kernel = Operation::kernel;
  static constexpr auto options = Options{}
                                      .set("OPERATION", Operation::function)
                                      .set("OPERANDS", Count)
                                      .template type<detail::Computed<T>>("T")
                                      .flag("WRAP", detail::one_of<Wrap, Policies...>)
                                      .flag("FLOOR", detail::one_of<Floor, Policies...>);
};

namespace detail {

/// A function in a file of the registry, and the name by which errors call it.
template <Literal File, Literal Name, Literal Function = Name>
struct Operation {
  static constexpr Kernel kernel = registry.at(File.view());
  static constexpr std::string_view name = Name.view();
  static constexpr std::string_view function = Function.view();
};

/// What an operand brings to the result. A number has no layout, and no type that must be held.
template <class A>
struct Traits {
  using Value = bool;
  using Layout = void;
};

template <Expression E>
struct Traits<E> {
  using Value = ValueOf<typename E::element_type, typename E::quantization_type>;
  using Layout = typename E::layout_type;
};

template <class... A>
constexpr DType result_type() {
  DType type = DType::Bool;
  ((type = promote(type, dtype<typename Traits<A>::Value>)), ...);
  if (!facts(type).is_float && ((Scalar<A> && !std::is_integral_v<A>) || ...)) return DType::F32;
  const bool counts = ((Scalar<A> && !std::is_same_v<A, bool>) || ...);
  return type == DType::Bool && counts ? DType::S32 : type;
}

template <class... A>
using ResultType = TypeOf<result_type<A...>()>;

template <class... L>
constexpr auto common_layout() {
  static_assert(!(one_of<NHWC, L...> && one_of<NCHW, L...>),
                "clops: the operands are in different image layouts; convert one with to_layout");
  if constexpr ((ImageLayout<L> || ...)) {
    return std::conditional_t<one_of<NHWC, L...>, NHWC, NCHW>{};
  } else {
    static_assert(!(one_of<Plain, L...> && one_of<Channels, L...>),
                  "clops: per_channel needs an NHWC or NCHW operand to line up with");
    return std::conditional_t<one_of<Plain, L...>, Plain, Channels>{};
  }
}

template <class... A>
using ResultLayout = decltype(common_layout<typename Traits<A>::Layout...>());

/// The float type in which a function of real numbers gives its result.
template <class... A>
constexpr DType real_type() {
  static_assert(!(one_of<typename Traits<A>::Value, u32, s32, s64> || ...),
                "clops: a real function of 32- and 64-bit integers would lose bits; cast<f32>");
  return result_type<A...>() == DType::F16 ? DType::F16 : DType::F32;
}

/// A number as To. A whole number keeps its low bits.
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

/// The operation on operands that are converted to T. Its function gives Out.
template <class Operation, class T, class Out = T, class... Policies, class... A>
auto applied(const A&... x) {
  using L = ResultLayout<A...>;
  return Expr<Out, L>(pointwise_on({operand<Computed<T>, L>(x)...},
                                   stage_of<Elementwise<Operation, sizeof...(A), T, Policies...>>,
                                   dtype<Computed<Out>>));
}

/// The same, but in s64 if a number does not fit T, so that `image + -5` and `image < 300` give the
/// true result.
template <class Operation, class T, class Out = T, class... Policies, class... A>
auto exact(const A&... x) {
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && (Scalar<A> || ...)) {
    using Wide = std::conditional_t<std::is_same_v<Out, bool>, bool, s64>;
    if (!(fits<T>(x) && ...)) {
      const NodePtr wide = applied<Operation, s64, Wide, Policies...>(x...).node();
      return Expr<Out, ResultLayout<A...>>(converted<Out, Wide, Policies...>(wide));
    }
  }
  return applied<Operation, T, Out, Policies...>(x...);
}

/// An operation on integers or floats, in the operands' promoted type.
template <class Operation, class... Policies, class... A>
auto on_numbers(const A&... x) {
  using T = ResultType<A...>;
  static_assert(!std::is_same_v<T, bool>, "clops: there is no arithmetic on bools alone; cast one");
  return exact<Operation, T, T, Policies...>(x...);
}

/// An operation on floats, to which narrow integers are converted.
template <class Operation, class... A>
auto on_reals(const A&... x) {
  return applied<Operation, TypeOf<real_type<A...>()>>(x...);
}

}  // namespace detail
}  // namespace clops

/// Declares `call(x)`, the real-valued function of that name in a file of the registry.
#define CLOPS_REAL_FUNCTION(file, call)                         \
  [[nodiscard]] auto call(const Expression auto& x) {           \
    return detail::on_reals<detail::Operation<file, #call>>(x); \
  }
