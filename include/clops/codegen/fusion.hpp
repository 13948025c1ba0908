// Flattens an expression into the items of one kernel, and finds where it must be cut.
#pragma once

#include <array>
#include <cstddef>

#include "node.hpp"

namespace clops::detail {

/// A node as one kernel evaluates it.
struct Item {
  static constexpr std::size_t none = ~std::size_t{0};

  const Node* node = nullptr;
  AxisMap axes = same_axes;  // where the node's axes are among the output's
  int scope = 0;             // 0: at the output's positions; else: where a spatial operator asks
  std::array<std::size_t, Node::max_inputs> inputs{none, none, none};
  PerAxis<s64> strides{};  // of a leaf, along the output's axes
  PerAxis<s64> domain{};   // the extents of its scope, along the output's axes
};

/// A node, and the temporary that already holds its values.
struct Cut {
  const Node* node = nullptr;
  NodePtr temporary;
};

class Fusion {
 public:
  static constexpr std::size_t max_items = 2000;

  Fusion(const Node& out, const Node& root, const List<Cut>& cuts) : cuts_(cuts) {
    items.reserve(16);
    output = located(out, same_axes, 0, out.shape.padded());
    result = visit(root, same_axes, 0, out.shape.padded());
  }

  List<Item> items;  // each after its inputs
  std::size_t result = 0;
  Item output;
  const Node* wanted = nullptr;  // if set, cut this node first and fuse again

 private:
  CLOPS_OUTLINE static Item located(const Node& node, const AxisMap& axes, int scope,
                                    const PerAxis<s64>& domain) {
    Item item{.node = &node, .axes = axes, .scope = scope, .domain = domain};
    for (int axis = 0; axis < max_rank; ++axis) {
      const bool repeats = node.shape.padded()[axis] != domain[axes[axis]];
      item.strides[axes[axis]] = repeats ? 0 : node.view.strides.padded()[axis];
    }
    return item;
  }

  CLOPS_OUTLINE std::size_t visit(const Node& node, const AxisMap& axes, int scope,
                                  const PerAxis<s64>& domain) {
    for (const Cut& cut : cuts_) {
      if (cut.node == &node) return visit(*cut.temporary, axes, scope, domain);
    }
    if (node.kind == Node::Kind::Permute) {
      AxisMap before{};
      for (int axis = 0; axis < max_rank; ++axis) before[axis] = axes[node.moves[axis]];
      return visit(*node.inputs[0], before, scope, domain);
    }
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (items[i].node == &node && items[i].scope == scope && items[i].axes == axes) return i;
    }

    Item item = located(node, axes, scope, domain);
    const bool is_spatial = node.kind == Node::Kind::Spatial;
    // Fusing either of these would compute each of its values many times over.
    if (is_spatial && scope != 0) want(narrowest(*scope_input_));
    if (is_spatial && extents_of(node, axes) != domain) want(node);

    for (std::size_t i = 0; i < Node::max_inputs && node.inputs[i] && wanted == nullptr; ++i) {
      const Node& input = *node.inputs[i];
      if (is_spatial && i == 0) {
        scope_input_ = &input;
        item.inputs[i] = visit(input, axes, ++scopes_, extents_of(input, axes));
      } else {
        item.inputs[i] = visit(input, axes, scope, domain);
      }
    }
    if (items.size() == max_items) {
      fail("%: the expression has over % steps; assign a part of it to a tensor first",
           {node.name, max_items});
    }
    items.add(item);
    return items.size() - 1;
  }

  void want(const Node& node) {
    if (wanted == nullptr) wanted = &node;
  }

  static PerAxis<s64> extents_of(const Node& node, const AxisMap& axes) {
    PerAxis<s64> extents{};
    for (int axis = 0; axis < max_rank; ++axis) extents[axes[axis]] = node.shape.padded()[axis];
    return extents;
  }

  /// The node under any steps that only widen it: it makes the smaller temporary.
  static const Node& narrowest(const Node& node) {
    const bool alone = node.kind == Node::Kind::Pointwise && node.inputs[0] && !node.inputs[2] &&
                       (!node.inputs[1] || node.inputs[1]->shape.rank() == 0);
    const bool widens = alone && facts(node.inputs[0]->type).size < facts(node.type).size;
    return widens ? narrowest(*node.inputs[0]) : node;
  }

  const List<Cut>& cuts_;
  const Node* scope_input_ = nullptr;
  int scopes_ = 0;
};

}  // namespace clops::detail
