// The untyped tree under every expression. A node is immutable, and knows its shape or its error.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <string_view>
#include <utility>

#include "../core/containers.hpp"
#include "../core/layout.hpp"
#include "../core/registry.hpp"
#include "../core/view.hpp"

namespace clops::detail {

/// The memory behind a leaf, as far as code generation cares.
struct Storage : Counted {
  enum class Kind { Tensor, Temporary, Table } kind = Kind::Tensor;
  const void* context = nullptr;
  const void* memory = nullptr;  // Tensor: storages can overlap only if this is the same
  s64 origin = 0;                // Tensor: where the buffer begins in `memory`, in bytes
  s64 bytes = 0;
  std::size_t slot = 0;  // Temporary: its number among those of one assignment
  std::string content;   // Table: constants from the host, or a recipe for them
  std::string (*make)(const std::string& recipe) = nullptr;  // Table: called only to upload it
};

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
};

/// Where each padded axis of one shape is in another.
using AxisMap = PerAxis<int>;
inline constexpr AxisMap same_axes{0, 1, 2, 3, 4, 5};

constexpr ImageAxes moved(const ImageAxes& axes, const AxisMap& to) {
  return {to[axes.n], to[axes.c], to[axes.h], to[axes.w]};
}

struct Node;
using NodePtr = Ref<const Node>;
class Lowering;
struct Item;
struct Tile;
struct Workload;

/// An operator that reads its first input at other pixels than the one that it computes.
class Spatial : public Counted {
 public:
  /// Sets the node's shape and rim, or its error. They start as the first input's.
  virtual void infer(Node& node) const = 0;
  /// The share of the output that it would like one work-item to take. It must work with any.
  [[nodiscard]] virtual Tile tile(const Workload& work, const Node& node) const = 0;
  /// Whether a work-item should take whole pixels, to share work between their channels.
  [[nodiscard]] virtual bool by_pixel(const Node& node, bool gpu) const = 0;
  /// Adds its stages to the kernel, the one that gives its values last.
  virtual void emit(Lowering& kernel, const Item& item) const = 0;

  ImageAxes axes;
  const Stage* border = nullptr;  // extends the first input
  Argument border_value;
  int priority = 0;  // of its tile, among the operators of one kernel
};

struct Node : Counted {
  enum class Kind { Leaf, Pointwise, Permute, Spatial };
  static constexpr int max_inputs = 3;
  static constexpr int max_depth = 500;

  Kind kind = Kind::Leaf;
  std::string_view name = "copy";  // the operator that errors blame
  DType type = DType::U8;
  std::array<NodePtr, max_inputs> inputs;

  View view;                     // Leaf
  Ref<const Storage> storage;    // Leaf; none if it only describes a tensor
  const Stage* stage = nullptr;  // Pointwise, Spatial
  Argument argument;             // Pointwise
  AxisMap moves = same_axes;     // Permute: where the input's axes go
  Ref<const Spatial> spatial;    // Spatial

  // These follow from the rest. A Permute keeps the rank that it is given.
  Shape shape;
  Rim rim;
  const void* context = nullptr;
  int depth = 0;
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

/// Widens the node's shape by NumPy's rule.
inline void broadcast(Node& node, const Node& input) {
  PerAxis<s64> extents = node.shape.padded();
  for (int axis = 0; axis < max_rank; ++axis) {
    const s64 extent = input.shape.padded()[axis];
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
  for (const NodePtr& input : node.inputs) {
    if (!input) continue;
    if (!input->error.empty()) return input;
    if (node.context != nullptr && input->context != nullptr && node.context != input->context) {
      node.refuse("its tensors belong to two different contexts");
    }
    if (input->context != nullptr) node.context = input->context;
    node.depth = std::max(node.depth, input->depth + 1);
    if (node.kind == Node::Kind::Pointwise) broadcast(node, *input);
  }
  if (node.kind == Node::Kind::Permute) permute(node, *node.inputs[0]);
  if (node.kind == Node::Kind::Spatial) {
    node.shape = node.inputs[0]->shape;
    node.rim = node.inputs[0]->rim;
    node.spatial->infer(node);
  }
  if (node.depth > Node::max_depth) {
    node.refuse("the expression is over % steps deep; assign a part of it to a tensor first",
                {Node::max_depth});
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

/// The part of its memory that a tensor with elements reaches.
CLOPS_OUTLINE inline Interval bytes_of(const Node& tensor) {
  const Interval used = reach(tensor.view);
  const int size = facts(tensor.type).size;
  return {tensor.storage->origin + used.begin * size, tensor.storage->origin + used.end * size};
}

/// False only if the two nodes are not tensors with a byte in common.
inline bool may_overlap(const Node& a, const Node& b) {
  if (!a.storage || !b.storage || a.storage->memory == nullptr ||
      a.storage->memory != b.storage->memory || a.shape.count() == 0 || b.shape.count() == 0) {
    return false;
  }
  const Interval first = bytes_of(a);
  const Interval second = bytes_of(b);
  return first.begin < second.end && second.begin < first.end;
}

/// Constants that the runtime uploads when a kernel needs them.
inline Ref<const Storage> table(const void* data, std::size_t bytes) {
  auto storage = make_ref<Storage>();
  storage->kind = Storage::Kind::Table;
  storage->bytes = static_cast<s64>(bytes);
  if (bytes > 0) storage->content.assign(static_cast<const char*>(data), bytes);
  return storage;
}

/// A table of `bytes` that is slow to compute. `Recipe::make()` gives them, and is called only if
/// the context has no table from an equal recipe.
template <class Recipe>
Ref<const Storage> table_from(const Recipe& recipe, s64 bytes) {
  static_assert(std::has_unique_object_representations_v<Recipe>);
  auto storage = make_ref<Storage>();
  storage->kind = Storage::Kind::Table;
  storage->bytes = bytes;
  storage->content.assign(reinterpret_cast<const char*>(&recipe), sizeof recipe);
  storage->make = [](const std::string& content) {
    Recipe copy{};
    content.copy(reinterpret_cast<char*>(&copy), sizeof copy);
    return copy.make();
  };
  return storage;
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
                       std::array<NodePtr, Node::max_inputs> inputs) {
  auto node = make_ref<Node>();
  node->kind = Node::Kind::Spatial;
  node->name = stage.name;
  node->type = type;
  node->stage = &stage;
  node->spatial = std::move(operation);
  node->inputs = std::move(inputs);
  return inferred(std::move(node));
}

}  // namespace clops::detail
