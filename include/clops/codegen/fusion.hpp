// Flattens expressions into the items of one kernel, and finds where they must be cut.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "node_map.hpp"

namespace clops::detail {

/// A work-item takes all the channels of an image's pixel if there are no more than this.
inline constexpr s64 few_channels = 4;
/// The same, where it only rearranges them.
inline constexpr s64 most_channels = 16;

/// An expression, and the tensor that it is written to.
struct Job {
  NodePtr out, root;
  bool with_previous = false;  // its pixels are the previous job's, and its elements are not
};

/// A node as one kernel evaluates it.
struct Item {
  static constexpr std::size_t none = ~std::size_t{0};
  static constexpr int table_scope = -1;

  const Node* node = nullptr;
  AxisMap axes = same_axes;  // where the node's axes are among the output's
  int scope = 0;             // 0: at the output's positions; else: where a spatial operator asks
  bool written = false;      // an output, whose values are its input's
  std::array<std::size_t, Node::max_inputs> inputs{none, none, none};
  PerAxis<s64> strides{};  // of a leaf, along the output's axes
  PerAxis<s64> extents{};  // the node's, along them
  PerAxis<s64> domain{};   // its reader's, to which it is broadcast

  /// Whether the kernel's loops walk over its view.
  [[nodiscard]] bool is_tensor() const {
    return node->kind == Node::Kind::Leaf && scope != table_scope;
  }
};

/// For some nodes, another that has the same values: a temporary, or a form that fuses.
using Substitutes = NodeMap<NodePtr>;

CLOPS_OUTLINE inline const Node& stand_in(const Node& node, const Substitutes& substitutes) {
  if (const NodePtr* by = substitutes.find(node)) return stand_in(**by, substitutes);
  return node.body ? stand_in(*node.body, substitutes) : node;
}

CLOPS_OUTLINE inline Item located(const Node& node, const AxisMap& axes, int scope,
                                  const PerAxis<s64>& domain) {
  Item item{.node = &node, .axes = axes, .scope = scope, .domain = domain};
  for (int axis = 0; axis < max_rank; ++axis) {
    const s64 extent = item.extents[axes[axis]] = node.shape.padded()[axis];
    item.strides[axes[axis]] = extent != domain[axes[axis]] ? 0 : node.view.strides.padded()[axis];
  }
  return item;
}

/// The node under any steps that only widen it: it makes the smaller temporary.
inline const Node& narrowest(const Node& node) {
  const bool alone = node.kind == Node::Kind::Pointwise && node.inputs[0] && !node.inputs[2] &&
                     (!node.inputs[1] || node.inputs[1]->shape.rank() == 0);
  const bool widens = alone && facts(node.inputs[0]->type).size < facts(node.type).size;
  return widens ? narrowest(*node.inputs[0]) : node;
}

class Fusion {
 public:
  Fusion(std::span<const Job> jobs, const Substitutes& substitutes)
      : substitutes_(substitutes), outputs_(jobs.size()) {
    items.reserve(16);
    List<Item> outputs;
    for (const Job& job : jobs) {
      Item& output = outputs.add(located(*job.out, same_axes, 0, job.out->shape.padded()));
      output.written = true;
      if (is_sound()) output.inputs[0] = visit(*job.root, same_axes, 0, output.domain);
    }
    for (const Item& output : outputs) items.add(output);
  }

  /// Of an expression that a driver reads. Its last item stands as the output.
  Fusion(const Node& root, const Substitutes& substitutes)
      : substitutes_(substitutes), outputs_(1) {
    visit(root, same_axes, 0, root.shape.padded());
  }

  /// Whether an offset may need 64 bits.
  [[nodiscard]] bool needs_long_index() const {
    s64 furthest = 0;
    for (const Item& item : items) {
      if (item.node->kind == Node::Kind::Leaf)
        furthest = std::max(furthest, reach(*item.node).size());
    }
    return furthest > s64{1} << 30;
  }

  [[nodiscard]] std::span<const Item> outputs() const { return {items.end() - outputs_, outputs_}; }
  [[nodiscard]] const Item& output() const { return outputs()[0]; }

  /// Whether one walk covers every output.
  [[nodiscard]] bool outputs_agree() const {
    for (const Item& other : outputs()) {
      for (int axis = 0; axis < max_rank; ++axis) {
        const auto [least, most] = std::minmax(other.domain[axis], output().domain[axis]);
        if (least != most && (axis != channel_axis || most > few_channels)) return false;
      }
    }
    return true;
  }

  List<Item> items;  // each after its inputs
  // If either of these has a node, give that a substitute and fuse again.
  const Node* wanted = nullptr;    // it must be in memory
  Item misfit;                     // it cannot be part of this kernel as it is
  std::optional<ImageAxes> image;  // the axes of its spatial operators
  int channel_axis = -1;           // that of its pixelwise operators
  Item driven;                     // if it has a node, the rest is that driver's epilogue

 private:
  static constexpr std::size_t max_items = 2000;

  CLOPS_OUTLINE std::size_t visit(const Node& given, const AxisMap& axes, int scope,
                                  const PerAxis<s64>& domain) {
    const Node& node = stand_in(given, substitutes_);
    if (node.kind == Node::Kind::Permute)
      return visit(*node.inputs[0], composed(node.moves, axes), scope, domain);
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (items[i].node == &node && items[i].scope == scope && items[i].axes == axes) return i;
    }

    Item item = located(node, axes, scope, domain);
    // Fusing this would compute each of its values many times over.
    const bool is_driven = node.kind == Node::Kind::Driven;
    if (scope != 0 && (is_driven || (node.spatial && !node.spatial->stateless)))
      want(narrowest(*scope_input_));
    const bool beside_driver = driven.node != nullptr;
    if (is_sound() && !admits(item)) {
      misfit = item;
      second_driver_ = is_driven && beside_driver;
    }
    for (std::size_t i = 0; i < Node::max_inputs && node.inputs[i] && !is_driven && is_sound(); ++i)
      item.inputs[i] = visit_input(item, i);
    // A second driver keeps its own epilogue, as far as that makes its temporary no larger.
    if (second_driver_ && beside_driver && item.extents == misfit.extents &&
        facts(node.type).size <= facts(misfit.node->type).size) {
      misfit = item;
    }
    if (items.size() == max_items) {
      fail("%: the expression has over % steps; assign a part of it to a tensor first",
           {node.name, max_items});
    }
    items.add(item);
    return items.size() - 1;
  }

  std::size_t visit_input(const Item& item, std::size_t i) {
    const Node& node = *item.node;
    const Node& input = *node.inputs[i];
    if (node.kind == Node::Kind::Tabulated && i == 1)
      return visit(input, same_axes, ++scopes_, Shape{}.padded());
    PerAxis<s64> domain = item.domain;
    if (node.kind == Node::Kind::Pixelwise)
      domain[item.axes[node.channel_axis]] = input.shape.padded()[node.channel_axis];
    const bool is_table = node.spatial && i == 1 && node.spatial->reads_table;
    if (!node.spatial || (i > 0 && !is_table)) return visit(input, item.axes, item.scope, domain);

    const AxisMap& axes = is_table ? same_axes : item.axes;
    const Node* outer = std::exchange(scope_input_, &input);
    const std::size_t found = visit(input, axes, is_table ? Item::table_scope : ++scopes_,
                                    located(input, axes, 0, domain).extents);
    scope_input_ = outer;
    const Node& read = *items[found].node;
    if (is_table && (read.kind != Node::Kind::Leaf || read.rule)) want(input);
    return found;
  }

  /// Whether the item can share a frame with those before it. If so, it now has a say in the frame.
  bool admits(const Item& item) {
    const Node& node = *item.node;
    if (node.kind == Node::Kind::Composite) return false;
    if (node.kind == Node::Kind::Leaf || node.kind == Node::Kind::Pointwise) return true;
    if (driven.node != nullptr) return false;
    if (node.kind == Node::Kind::Driven) {
      if (image || channel_axis >= 0 || item.extents != item.domain) return false;
      driven = item;
    } else if (node.spatial) {
      const ImageAxes axes = moved(node.spatial->axes, item.axes);
      // One that is broadcast would compute each of its values many times over.
      if (item.extents != item.domain || axes != image.value_or(axes)) return false;
      image = axes;
      channels_ = std::max(channels_, item.extents[axes.c]);
    } else if (node.kind == Node::Kind::Pixelwise) {
      const int axis = item.axes[node.channel_axis];
      if (channel_axis >= 0 && channel_axis != axis) return false;
      channel_axis = axis;
      channels_ = std::max(channels_, item.domain[axis]);
      for (const NodePtr& input : node.inputs) {
        if (input) channels_ = std::max(channels_, input->shape.padded()[node.channel_axis]);
      }
    }
    return channel_axis < 0 || (image ? image->c == channel_axis && channels_ <= few_channels
                                      : channels_ <= most_channels);
  }

  [[nodiscard]] bool is_sound() const { return wanted == nullptr && misfit.node == nullptr; }

  void want(const Node& node) {
    if (is_sound()) wanted = &node;
  }

  const Substitutes& substitutes_;
  std::size_t outputs_;
  const Node* scope_input_ = nullptr;
  int scopes_ = 0;
  bool second_driver_ = false;  // is the misfit
  s64 channels_ = 1;            // the most that a spatial or a pixelwise item has
};

}  // namespace clops::detail
