// The untyped tree under every expression. A node is immutable, and knows its shape or its error.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <string_view>
#include <utility>

#include "../core/layout.hpp"
#include "../core/registry.hpp"
#include "../core/view.hpp"
#include "storage.hpp"

namespace clops::detail {

/// A number that reaches a kernel at run time, as a macro of its stage.
struct Argument {
  enum class Kind { Int, Long, Float };

  Argument() = default;
  Argument(const char* macro, int value) : name(macro), bits(value) {}
  Argument(const char* macro, s64 value) : name(macro), kind(Kind::Long), bits(value) {}
  Argument(const char* macro, float value)
      : name(macro), kind(Kind::Float), bits(std::bit_cast<int>(value)) {}

  const char* name = nullptr;
  Kind kind = Kind::Int;
  s64 bits = 0;
};

/// The pixels on each side of an image that an `Undefined` border leaves without a value.
struct Rim {
  s64 x = 0, y = 0;
  ImageAxes axes;

  explicit operator bool() const { return x > 0 || y > 0; }
  bool operator==(const Rim& other) const {
    return x == other.x && y == other.y && (!*this || axes == other.axes);
  }
};

/// Where each padded axis of one shape is in another.
using AxisMap = PerAxis<int>;
inline constexpr AxisMap same_axes{0, 1, 2, 3, 4, 5};

constexpr ImageAxes moved(const ImageAxes& axes, const AxisMap& to) {
  return {to[axes.n], to[axes.c], to[axes.h], to[axes.w]};
}

/// The map that undoes `moves`.
constexpr AxisMap inverted(const AxisMap& moves) {
  AxisMap back{};
  for (int axis = 0; axis < max_rank; ++axis) back[moves[axis]] = axis;
  return back;
}

/// `first`, and then `second`.
constexpr AxisMap composed(const AxisMap& first, const AxisMap& second) {
  AxisMap both{};
  for (int axis = 0; axis < max_rank; ++axis) both[axis] = second[first[axis]];
  return both;
}

struct Node;
using NodePtr = Ref<const Node>;
class Lowering;
struct Item;
struct Tile;
struct Workload;

/// What an operator adds to the common treatment of its kind of node.
class Rule : public Counted {
 public:
  /// Sets the node's shape and rim, or its error. They start as the first input's.
  virtual void infer(Node& /*node*/) const {}
  /// Adds its stages to the kernel, the one that gives its values last.
  virtual void emit(Lowering& /*kernel*/, const Item& /*item*/) const {}
  /// Whether it expands to a driver, or to what one reads, and so ends its inputs' kernels.
  [[nodiscard]] virtual bool drives() const { return false; }
};

/// An operator that reads its first input at other pixels than the one that it computes.
class Spatial : public Rule {
 public:
  /// The share of the output that it would like one work-item to take. It must work with any.
  [[nodiscard]] virtual Tile tile(const Workload& work, const Node& node) const = 0;
  /// Whether a work-item should take whole pixels, to share work between their channels.
  [[nodiscard]] virtual bool by_pixel(const Node& node, bool gpu) const = 0;

  ImageAxes axes;
  const Stage* border = nullptr;  // extends the first input
  Argument border_value;
  int priority = 0;          // of its tile, among the operators of one kernel
  bool stateless = false;    // it is read like a tensor, also by another spatial operator
  bool reads_table = false;  // it reads its second input straight from memory
};

struct Node : Counted {
  enum class Kind {
    Leaf,       // a view of memory; if it has inputs, the first is an index into it
    Pointwise,  // a function of its inputs' elements
    Pixelwise,  // a function of all the channels of its inputs' pixels
    Tabulated,  // its second input, a function of bytes, at the value of its first
    Permute,
    Spatial,
    Driven,     // its rule is a Driver: a kernel of its own, which ends in the steps that follow it
    Composite,  // stands for its body, or else its rule is a Procedure
  };
  static constexpr int max_inputs = 3;
  static constexpr int max_depth = 500, max_height = 5000;

  Kind kind = Kind::Leaf;
  std::string_view name = "copy";  // the operator that errors blame
  DType type = DType::U8;
  std::array<NodePtr, max_inputs> inputs;

  View view;                     // Leaf
  Ref<const Storage> storage;    // Leaf; none if it only describes a tensor
  NodePtr whole;                 // Leaf: the tensor that an operator took this view of, if any
  const Stage* stage = nullptr;  // Pointwise, Pixelwise, Spatial
  Argument argument;             // Pointwise
  AxisMap moves = same_axes;     // Permute: where the input's axes go
  int channel_axis = -1;         // Pixelwise
  Ref<const Spatial> spatial;    // Spatial
  Ref<const Rule> rule;          // Pixelwise, Driven, Composite, and a Leaf that is not just loaded

  // These follow from the rest. A Permute keeps the rank that it is given.
  Shape shape;
  Rim rim;
  NodePtr body;
  const void* context = nullptr;
  int depth = 0;    // the steps since the last driver
  int height = 0;   // all the steps
  int drivers = 0;  // the most on one path
  std::string error;

  CLOPS_COLD void refuse(const char* cause, Pieces pieces = {}) {
    error = text("%: ", {name});
    append(error, cause, pieces);
  }
};

CLOPS_COLD inline NodePtr failure(std::string_view name, const char* cause, Pieces pieces = {}) {
  auto node = make_ref<Node>();
  node->name = name;
  node->refuse(cause, pieces);
  return node;
}

/// Refuses a node whose input lacks some of its pixels.
inline bool refuses_rims(Node& node) {
  for (const NodePtr& input : node.inputs) {
    if (input && input->rim) node.refuse("its input has an Undefined border; use another");
  }
  return !node.error.empty();
}

/// Widens the node's shape by NumPy's rule.
inline void broadcast(Node& node, const Node& input) {
  PerAxis<s64> extents = node.shape.padded();
  for (int axis = 0; axis < max_rank; ++axis) {
    const s64 extent = axis == node.channel_axis ? 1 : input.shape.padded()[axis];
    if (extents[axis] == 1) extents[axis] = extent;
    if (extent != 1 && extent != extents[axis]) {
      return node.refuse("the shapes % and % do not broadcast", {node.shape, input.shape});
    }
  }
  node.shape = Shape::from_padded(extents, std::max(node.shape.rank(), input.shape.rank()));
  if (input.rim) {
    node.rim = {std::max(node.rim.x, input.rim.x), std::max(node.rim.y, input.rim.y),
                input.rim.axes};
  }
}

inline void permute(Node& node, const Node& input) {
  PerAxis<s64> extents{};
  for (int axis = 0; axis < max_rank; ++axis)
    extents[node.moves[axis]] = input.shape.padded()[axis];
  node.shape = Shape::from_padded(extents, node.shape.rank());
  node.rim = {input.rim.x, input.rim.y, moved(input.rim.axes, node.moves)};
}

/// Completes a node that has inputs. An error in an input stands for the whole expression.
CLOPS_OUTLINE inline NodePtr inferred(Ref<Node> draft) {
  Node& node = *draft;
  if (node.kind != Node::Kind::Permute) node.shape = {};
  node.rim = {};
  node.context = nullptr;
  node.depth = node.drivers = 0;
  for (const NodePtr& input : node.inputs) {
    if (!input) continue;
    if (!input->error.empty()) return input;
    if (node.context != nullptr && input->context != nullptr && node.context != input->context) {
      node.refuse("its tensors belong to two different contexts");
    }
    if (input->context != nullptr) node.context = input->context;
    node.depth = std::max(node.depth, input->depth + 1);
    node.height = std::max(node.height, input->height + 1);
    node.drivers = std::max(node.drivers, input->drivers);
    if (node.kind == Node::Kind::Pointwise || node.kind == Node::Kind::Pixelwise)
      broadcast(node, *input);
  }
  if (node.kind == Node::Kind::Permute) permute(node, *node.inputs[0]);
  if (node.kind == Node::Kind::Spatial || node.kind == Node::Kind::Composite) {
    node.shape = node.inputs[0]->shape;
    node.rim = node.inputs[0]->rim;
  }
  if (node.spatial) node.spatial->infer(node);
  if (node.rule && node.error.empty()) node.rule->infer(node);
  if (node.rule && node.rule->drives()) node.depth = 0, ++node.drivers;
  if (node.body && node.body->drivers > node.drivers)
    node.depth = node.body->depth, node.drivers = node.body->drivers;
  if (node.depth > Node::max_depth || node.height > Node::max_height) {
    node.refuse("the expression is over % steps deep; assign a part of it to a tensor first",
                {node.depth > Node::max_depth ? Node::max_depth : Node::max_height});
  }
  if (node.error.empty() && node.shape.count() >= max_elements) {
    node.refuse("%", {shape_fault(node.shape)});
  }
  return draft;
}

CLOPS_OUTLINE inline NodePtr leaf(DType type, const View& view, Ref<const Storage> storage) {
  auto node = make_ref<Node>();
  node->type = type;
  node->view = view;
  node->shape = view.shape;
  node->context = storage ? storage->context : nullptr;
  node->storage = std::move(storage);
  return node;
}

/// The elements that a leaf with any may read.
inline Interval reach(const Node& leaf) {
  return reach(leaf.inputs[0] ? leaf.whole->view : leaf.view);
}

/// The part of its memory that a tensor with elements reaches.
CLOPS_OUTLINE inline Interval bytes_of(const Node& tensor) {
  const Interval used = reach(tensor);
  const int size = facts(tensor.type).size;
  return {tensor.storage->origin + used.begin * size, tensor.storage->origin + used.end * size};
}

/// False only if the two nodes are not tensors with a byte in common.
inline bool may_overlap(const Node& a, const Node& b) {
  if (!a.storage || !b.storage || a.storage->memory == nullptr ||
      a.storage->memory != b.storage->memory || a.shape.count() == 0 || b.shape.count() == 0) {
    return false;
  }
  return bytes_of(a).meets(bytes_of(b));
}

/// A stage applied to the values of its inputs. One with no name of its own takes its input's.
CLOPS_OUTLINE inline NodePtr pointwise_on(std::array<NodePtr, Node::max_inputs> inputs,
                                          const Stage& stage, DType type,
                                          const Argument& argument = {}) {
  auto node = make_ref<Node>();
  node->kind = Node::Kind::Pointwise;
  node->name = stage.name.empty() ? inputs[0]->name : stage.name;
  node->type = type;
  node->stage = &stage;
  node->inputs = std::move(inputs);
  node->argument = argument;
  return inferred(std::move(node));
}

/// The same, for up to two inputs.
CLOPS_OUTLINE inline NodePtr pointwise(const Stage& stage, DType type, NodePtr a = {},
                                       NodePtr b = {}, const Argument& argument = {}) {
  return pointwise_on({std::move(a), std::move(b)}, stage, type, argument);
}

inline NodePtr permuted(NodePtr input, const AxisMap& moves, int rank) {
  auto node = make_ref<Node>();
  node->kind = Node::Kind::Permute;
  node->name = input->name;
  node->type = input->type;
  node->moves = moves;
  node->shape = Shape::from_padded({}, rank);
  node->inputs[0] = std::move(input);
  return inferred(std::move(node));
}

inline NodePtr spatial(const Stage& stage, DType type, Ref<const Spatial> operation,
                       std::array<NodePtr, Node::max_inputs> inputs, std::string_view name = {}) {
  auto node = make_ref<Node>();
  node->kind = Node::Kind::Spatial;
  node->name = name.empty() ? stage.name : name;
  node->type = type;
  node->stage = &stage;
  node->spatial = std::move(operation);
  node->inputs = std::move(inputs);
  return inferred(std::move(node));
}

}  // namespace clops::detail
