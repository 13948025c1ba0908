// A user's own elementwise stage in OpenCL C, which fuses like any other.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <type_traits>

#include "elementwise.hpp"

namespace clops {

namespace detail {

constexpr bool is_word(std::string_view name) {
  return !name.empty() && std::all_of(name.begin(), name.end(), [](char c) {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  });
}

template <Literal Name, class Signature, Literal Body, bool Vectors>
class Custom {
  static_assert(std::is_void_v<Signature*>,
                "clops: a signature is like f32(f32, u8), of element types");
};

template <Literal Name, Element Out, Element... In, Literal Body, bool Vectors>
class Custom<Name, Out(In...), Body, Vectors> {
  static_assert(sizeof...(In) >= 1 && sizeof...(In) <= Node::max_inputs,
                "clops: a stage takes 1 to 3 operands");
  static_assert(is_word(Name.view()), "clops: a stage's name is letters, digits and underscores");

 public:
  /// Each operand is converted to its parameter's type, as by `cast`. Shapes broadcast.
  template <class... A>
  requires Operands<A...>
  [[nodiscard]] auto operator()(const A&... x) const {
    static_assert(sizeof...(A) == sizeof...(In),
                  "clops: the stage takes another number of operands");
    using L = ResultLayout<A...>;
    const NodePtr node = pointwise_on({parameter<Computed<In>, L>(x)...}, stage, dtype<Returned>);
    return Expr<Out, L>(converted<Computed<Out>, Returned>(node));
  }

 private:
  /// Other stages rely on a bool being 0 or 1, so the body's is taken as a byte and converted.
  using Returned = std::conditional_t<std::is_same_v<Out, bool>, u8, Computed<Out>>;

  template <class To, class L, class A>
  static NodePtr parameter(const A& x) {
    if constexpr (Scalar<A>) {
      return converted<To, decltype(widest(x))>(scalar(widest(x)));
    } else {
      return operand<To, L>(x);
    }
  }

  static constexpr auto options = [] {
    auto all = Options{}.set("OPERANDS", int{sizeof...(In)}).flag("PER_VECTOR", Vectors);
    const char* macro = "ABC";
    ((all = all.set({macro++, 1}, opencl_name<Computed<In>>)), ...);
    return all.set("OUT", opencl_name<Returned>);
  }();

  // The body is part of this type, so two bodies never share the address that keys their programs.
  static constexpr Stage stage{
      Name.view(), registry.at("custom"), options.text(), {Body.view(), Vectors}};
};

}  // namespace detail

/// An operator whose `Body` is that of an OpenCL C function of the elements `a`, `b` and `c`:
///
///     constexpr PerElement<"softsign", f32(f32), "return a / (1 + fabs(a));"> softsign;
///     out.assign(softsign(x - 1));
template <detail::Literal Name, class Signature, detail::Literal Body>
using PerElement = detail::Custom<Name, Signature, Body, false>;

/// The same, where `a`, `b`, `c` and the result are vectors. In the body, N after the name of a
/// type stands for their length, as in `floatN` and `convert_ucharN_sat`.
template <detail::Literal Name, class Signature, detail::Literal Body>
using PerVector = detail::Custom<Name, Signature, Body, true>;

}  // namespace clops
