// Operators that are made of others.
#pragma once

#include <string_view>
#include <utility>

#include "node.hpp"

namespace clops::detail {

/// A Composite with the type of its first input.
CLOPS_OUTLINE inline NodePtr composite(std::string_view name, Ref<const Rule> rule,
                                       std::array<NodePtr, Node::max_inputs> inputs) {
  auto node = make_ref<Node>();
  node->kind = Node::Kind::Composite;
  node->name = name;
  node->type = inputs[0]->type;
  node->rule = std::move(rule);
  node->inputs = std::move(inputs);
  return inferred(std::move(node));
}

/// A Driven node, whose rule is a `Driver`. Its inputs are `streamable`.
inline NodePtr driven(std::string_view name, Ref<const Rule> driver, DType type, const Shape& shape,
                      std::array<NodePtr, Node::max_inputs> inputs) {
  auto node = make_ref<Node>();
  node->kind = Node::Kind::Driven;
  node->name = name;
  node->type = type;
  node->shape = shape;
  node->context = inputs[0]->context;
  node->rule = std::move(driver);
  node->inputs = std::move(inputs);
  return node;
}

/// The shape of a node inside a recipe. Its fault, if it has one, becomes the recipe's.
inline const Shape& shape_of(const NodePtr& node) {
  if (!node->error.empty()) fail("%", {node->error.substr(node->error.find(": ") + 2)});
  return node->shape;
}

class Recipe : public Rule {
  void infer(Node& node) const final {
    if (refuses_rims(node)) return;
    try {
      node.body = body(node);
      node.type = node.body->type;
      node.shape = shape_of(node.body);
    } catch (const Error& error) {
      node.refuse("%", {error.what()});
    }
  }

  [[nodiscard]] virtual NodePtr body(const Node& node) const = 0;
};

/// A node that stands for `build(inputs...)`, which may `fail`. It is built again whenever a plan
/// gets other inputs, so it may depend on their shapes.
template <class Build, class... Inputs>
NodePtr derived(std::string_view name, Build build, const Inputs&... inputs) {
  struct Built : Recipe {
    explicit Built(Build given) : function(std::move(given)) {}

    [[nodiscard]] NodePtr body(const Node& node) const override {
      const auto& [a, b, c] = node.inputs;
      if constexpr (sizeof...(Inputs) == 1) return function(a);
      if constexpr (sizeof...(Inputs) == 2) return function(a, b);
      if constexpr (sizeof...(Inputs) == 3) return function(a, b, c);
    }

    Build function;
  };
  return composite(name, make_ref<Built>(std::move(build)), {inputs...});
}

/// Where an axis, which counts from the end if it is negative, is among a shape's padded ones.
inline int padded_axis(const Shape& shape, int axis) {
  if (axis < -shape.rank() || axis >= shape.rank()) fail("% has no axis %", {shape, axis});
  return shape.padded_axis(axis);
}

/// The shape with another extent on a padded axis.
inline Shape with_extent(const Shape& shape, int axis, s64 extent) {
  PerAxis<s64> extents = shape.padded();
  extents[axis] = extent;
  return Shape::from_padded(extents, std::max(shape.rank(), max_rank - axis));
}

}  // namespace clops::detail
