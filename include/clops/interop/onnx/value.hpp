// A value of the graph: an untyped expression, and what is known about it.
#pragma once

#include <memory>
#include <set>
#include <utility>

#include "../../ops/factors.hpp"
#include "../../ops/freeze.hpp"
#include "array.hpp"

namespace clops::detail::importer {

/// The host computes constants of up to so many elements: shapes, and a layer's vectors.
inline constexpr s64 most_folded = 8192;

inline constexpr f32 largest_half = 65504;

/// The type in which elementwise steps compute. Narrower integers wrap on their way back.
constexpr DType working_type(DType type) {
  if (facts(type).is_float) return DType::F32;
  return facts(type).digits < 32 ? DType::S32 : DType::S64;
}

/// ONNX's cast of a node: reals are truncated, and integers wrap.
inline NodePtr as_type(const NodePtr& node, DType to) {
  if (node->type == to) return node;
  const auto working = [](DType type, const auto& visit) {
    return type == DType::F32 ? visit(f32{}) : type == DType::S32 ? visit(s32{}) : visit(s64{});
  };
  if (node->type != working_type(node->type)) {
    return as_type(
        with_type(node->type,
                  [&]<class T>(T) { return converted<TypeOf<working_type(dtype<T>)>, T>(node); }),
        to);
  }
  return working(node->type, [&]<class From>(From) {
    if (to == DType::Bool) return converted<bool, From>(node);
    using Policy = std::conditional_t<Floating<From>, Truncate, Wrap>;
    const NodePtr wide = working(working_type(to), [&]<class To>(To) {
      if constexpr (Floating<To>) return converted<To, From>(node);
      return converted<To, From, Policy>(node);
    });
    return with_type(
        to, [&]<class T>(T) { return converted<T, TypeOf<working_type(dtype<T>)>, Wrap>(wide); });
  });
}

/// The operator with a kernel of its own, such as a product, whose epilogue a value is.
struct Origin {
  s64 step = 0;         // later ones are greater; 0 if the value is only steps on what is in memory
  bool halves = false;  // it goes to memory as f16
};

struct Codes;
struct Scaled;

/// Shapes and axes are the model's, whatever order the node has them in.
struct Value {
  Value(DType declared, NodePtr expression, bool nhwc = false, Origin from = {})
      : type(declared), node(std::move(expression)), channels_last(nhwc), origin(from) {
    sound(shape_of(node));
  }

  /// A constant that kernels take as an argument, or from a table.
  explicit Value(Array array) : Value(array.type, node_of(array)) {
    host = std::make_shared<const Array>(std::move(array));
  }

  [[nodiscard]] int rank() const { return node->shape.rank(); }
  [[nodiscard]] s64 count() const { return node->shape.count(); }
  [[nodiscard]] s64 extent(int axis) const { return node->shape[place(axis)]; }

  [[nodiscard]] Shape shape() const {
    const Shape& own = node->shape;
    return channels_last ? Shape{own[0], own[3], own[1], own[2]} : own;
  }

  /// An axis from the file, as it counts from the start.
  [[nodiscard]] int axis(s64 given) const {
    if (given < -rank() || given >= rank()) fail("% has no axis %", {shape(), given});
    return static_cast<int>(given < 0 ? given + rank() : given);
  }

  /// Where an axis is among the node's, and among its padded ones.
  [[nodiscard]] int place(s64 given) const {
    const int at = axis(given);
    return !channels_last || at == 0 ? at : at == 1 ? 3 : at - 1;
  }
  [[nodiscard]] int padded(s64 given) const { return node->shape.padded_axis(place(given)); }

  /// The node with its axes in the model's order, or with the second of four moved to the end.
  [[nodiscard]] NodePtr planar() const { return channels_last ? laid_out<NCHW, NHWC>(node) : node; }
  [[nodiscard]] NodePtr interleaved() const {
    return channels_last ? node : laid_out<NHWC, NCHW>(node);
  }
  [[nodiscard]] NodePtr ordered(bool nhwc) const { return nhwc ? interleaved() : planar(); }

  /// Another value of the same type, order and origin.
  [[nodiscard]] Value with(NodePtr other) const {
    return {type, std::move(other), channels_last, origin};
  }

  /// Whether the host computes with it.
  [[nodiscard]] bool folds() const { return host && count() <= most_folded; }

  DType type;  // the model's; the node of a real value is f16 or f32 whichever it is
  NodePtr node;
  bool channels_last;
  Origin origin;
  ArrayPtr host;                         // its elements, if the host has them
  std::shared_ptr<const Codes> codes;    // the bytes that it was dequantized from
  std::shared_ptr<const Scaled> scaled;  // what it is a multiple of
  std::shared_ptr<const Value> whole;    // what it is a reshape of
  bool huge = false;  // it may pass the range of f16: it has a square or a mask of -3.4e38 in it
  std::set<std::size_t> sources;  // the network's inputs on which an operator's result depends

 private:
  static NodePtr node_of(const Array& array) {
    if (array.shape.count() != 1)
      return leaf(array.type, View::dense(array.shape),
                  table(array.bytes.data(), array.bytes.size()));
    const NodePtr one =
        is_real(array.type) ? scalar(array.numbers<f32>()[0])
        : array.type == DType::S64
            ? scalar(array.numbers<s64>()[0])
            : zero_of(array.type, Asymmetric{1, static_cast<int>(array.numbers<s64>()[0])});
    return array.shape.rank() == 0 ? one : permuted(one, same_axes, array.shape.rank());
  }
};

/// `real = scales[i] * (elements - zero)`, at index i of the axis unless there is only one scale.
struct Codes {
  Value elements;
  Row<f32> scales;
  int zero = 0, axis = 0;

  [[nodiscard]] bool are_bytes() const { return facts(elements.type).size == 1; }
  [[nodiscard]] bool are_uniform_bytes() const { return are_bytes() && scales.count() == 1; }
};

struct Scaled {
  Value base;
  f32 factor = 1;
};

using Values = Row<Value>;

/// A constant scalar.
inline Value number(double value, DType type = DType::F32) {
  return Value(Array::of(type, {}, Row<double>{value}));
}

template <class T>
Value vector_of(const Row<T>& numbers, DType type = dtype<T>) {
  return Value(Array::of(type, {numbers.count()}, numbers));
}

/// The real values of bytes that have one scale.
inline Value dequantized(const Codes& codes) {
  const Value& bytes = codes.elements;
  const Asymmetric scheme{codes.scales[0], codes.zero};
  Value real = bytes.with(bytes.type == DType::U8 ? values<f32, u8>(bytes.node, scheme)
                                                  : values<f32, s8>(bytes.node, scheme));
  real.type = DType::F32;
  real.codes = std::make_shared<const Codes>(codes);
  return real;
}

/// The node as read from memory, where it has the given type.
inline NodePtr through_memory(const NodePtr& node, DType type) {
  return with_type(type, [&]<class T>(T) {
    NodePtr given = std::is_same_v<T, f16> ? node : as_type(node, type);
    if (given->kind == Node::Kind::Leaf && given->type == type) return given;
    return composite(node->name, make_ref<Storing<T>>(), {given});
  });
}

/// The same value for a reader that cannot join its kernel, in memory of the narrowest type.
inline Value kept(const Value& x) {
  if (x.origin.step == 0) return x;
  if (x.codes && x.codes->are_uniform_bytes())
    return dequantized({kept(x.codes->elements), x.codes->scales, x.codes->zero});
  const bool halves = is_real(x.type) && x.origin.halves;
  return {x.type, through_memory(x.node, halves ? DType::F16 : x.node->type), x.channels_last};
}

}  // namespace clops::detail::importer
