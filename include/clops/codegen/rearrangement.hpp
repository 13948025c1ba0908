// The three moves of which all data movement is made, beside a permutation: strides, a reshape and
// a concatenation. None is a stage. Each becomes other views of the tensors around it.
#pragma once

#include <optional>
#include <utility>

#include "derived.hpp"
#include "planner.hpp"

namespace clops::detail {

/// A way to look at a view.
class Lens {
 public:
  /// Index i on each padded axis is the old index `start + i * step`.
  Lens(const Shape& shape, const PerAxis<s64>& starts, const PerAxis<s64>& steps)
      : shape_(shape), starts_(starts), steps_(steps) {}

  /// The same elements, in storage order.
  explicit Lens(const Shape& shape) : shape_(shape), reshapes_(true) {}

  /// `count` indices of one padded axis.
  static Lens along(const Shape& shape, int axis, s64 start, s64 count, s64 step = 1) {
    Lens lens(with_extent(shape, axis, count), {}, Shape{}.padded());
    lens.starts_[axis] = start;
    lens.steps_[axis] = count > 1 ? step : 1;
    return lens;
  }

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] bool reshapes() const { return reshapes_; }

  /// Nothing if no strides describe it.
  [[nodiscard]] CLOPS_OUTLINE std::optional<View> operator()(const View& view) const {
    if (reshapes_) return reshaped(view);
    PerAxis<s64> strides = view.strides.padded();
    s64 offset = view.offset;
    for (int axis = 0; axis < max_rank; ++axis) {
      offset += starts_[axis] * strides[axis];
      strides[axis] *= steps_[axis];
    }
    return View{shape_, Shape::from_padded(strides, shape_.rank()), offset};
  }

 private:
  /// Deals the view's evenly spaced runs out to the new axes, from the innermost.
  [[nodiscard]] std::optional<View> reshaped(const View& view) const {
    PerAxis<s64> strides{};
    s64 left = 1, stride = 0;  // of the current run
    for (int axis = max_rank - 1, old = max_rank - 1; axis >= 0; --axis) {
      const s64 extent = shape_.padded()[axis];
      for (; left % extent != 0; left *= view.shape.padded()[old--]) {
        if (view.shape.padded()[old] == 1) continue;
        if (left == 1) stride = view.strides.padded()[old];
        if (view.strides.padded()[old] != stride * left) return {};
      }
      strides[axis] = stride;
      stride *= extent;
      left /= extent;
    }
    return View{shape_, Shape::from_padded(strides, shape_.rank()), view.offset};
  }

  Shape shape_;
  PerAxis<s64> starts_{}, steps_{};
  bool reshapes_ = false;
};

/// Copies a tree of elementwise steps with each tensor in it seen through a lens.
class Refraction {
 public:
  /// `shape` is what the tree is broadcast to.
  Refraction(Planner& planner, const Shape& shape, const Lens& lens)
      : planner_(planner), shape_(shape), lens_(lens) {}

  /// None if the lens cannot pass. `axes` lines the tree up with the shape.
  CLOPS_OUTLINE NodePtr operator()(const Node& given, const AxisMap& axes = same_axes) {
    const Node& node = planner_.expanded(given);
    if (node.kind == Node::Kind::Permute)
      return (*this)(*node.inputs[0], composed(node.moves, axes));
    for (const Done& done : done_) {
      if (done.node == &node && done.axes == axes) return done.copy;
    }
    if (node.kind != Node::Kind::Leaf && node.kind != Node::Kind::Pointwise) return {};
    auto copy = make_ref<Node>(node);
    copy->shape = lens_.shape();
    for (NodePtr& input : copy->inputs) {
      if (input && !(input = (*this)(*input, axes))) return {};
    }
    if (node.kind == Node::Kind::Leaf) {
      const Item lined = located(node, axes, 0, shape_.padded());
      const auto view =
          lens_({shape_, Shape::from_padded(lined.strides, max_rank), node.view.offset});
      if (!view) return {};
      copy->view = *view;
      if (!node.whole) copy->whole = NodePtr::share(node);
    }
    return done_.add({&node, axes, std::move(copy)}).copy;
  }

  /// The part of a job that the lens shows of an item in it, where that item is `part`.
  static std::optional<Job> part_of(Planner& planner, const Job& job, const Item& item,
                                    const Lens& lens, const NodePtr& part) {
    Refraction refraction(planner, item.node->shape, lens);
    refraction.done_.add({item.node, same_axes, part});
    Job seen{refraction(*job.out, inverted(item.axes)), refraction(*job.root, inverted(item.axes))};
    if (!seen.out || !seen.root) return {};
    return seen;
  }

 private:
  struct Done {
    const Node* node = nullptr;
    AxisMap axes{};
    NodePtr copy;
  };

  Planner& planner_;
  const Shape& shape_;
  const Lens& lens_;
  List<Done> done_;
};

/// The node as elementwise steps on views that all have its shape; none if it is more than that.
inline NodePtr as_elementwise(Planner& planner, const Node& node) {
  return Refraction(planner, node.shape, {node.shape, {}, Shape{}.padded()})(node);
}

/// Gives small temporaries to what elementwise steps broadcast, such as the mean in `x - mean(x)`.
CLOPS_COLD inline void cut_broadcast_parts(Planner& planner, const Node& root) {
  List<const Node*> found;
  found.add(&root);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Node& node = planner.expanded(*found[i]);
    if (node.shape.count() < root.shape.count()) {
      if (!as_elementwise(planner, node)) planner.cut(node);
    } else if (node.kind == Node::Kind::Pointwise || node.kind == Node::Kind::Permute) {
      for (const NodePtr& input : node.inputs) {
        if (input && std::count(found.begin(), found.end(), input.get()) == 0)
          found.add(input.get());
      }
    }
  }
}

/// Elementwise steps with a temporary for whatever is more. A driver can read it through a port.
inline NodePtr streamable(Planner& planner, const Node& node) {
  if (NodePtr steps = as_elementwise(planner, node)) return steps;
  cut_broadcast_parts(planner, node);
  if (NodePtr steps = as_elementwise(planner, node)) return steps;
  planner.cut(narrowest(node));
  return as_elementwise(planner, node);
}

/// A leaf that holds the node's values: a view of a tensor if it is one, and otherwise a temporary.
inline NodePtr in_memory(Planner& planner, const Node& node) {
  NodePtr view = as_elementwise(planner, node);
  if (view && view->kind == Node::Kind::Leaf && !view->rule) return view;
  return planner.cut(node);
}

/// The same values, which every kernel that needs them reads from memory.
inline NodePtr computed_once(const NodePtr& x) {
  struct Keeping : Driving {
    void infer(Node& node) const override { refuses_rims(node); }

    NodePtr expand(Planner& planner, const Node& node) const override {
      // Widening as they are read costs less than storing them wide.
      const Node& narrow = narrowest(*node.inputs[0]);
      if (narrow.shape.count() > 0) in_memory(planner, narrow);
      return node.inputs[0];
    }
  };
  return composite(x->name, make_ref<Keeping>(), {x});
}

class Viewing : public Procedure {
 public:
  explicit Viewing(const Lens& lens) : lens_(lens) {}

  void infer(Node& node) const override { node.shape = lens_.shape(); }

  NodePtr expand(Planner& planner, const Node& node) const override {
    const Node& input = *node.inputs[0];
    if (node.shape.count() == 0) return planner.temporary(node.type, node.shape);
    Refraction refraction(planner, input.shape, lens_);
    NodePtr seen = refraction(input);
    if (seen || lens_.reshapes()) return seen;
    return refraction(*planner.cut(input));
  }

  /// A reshape that its input's strides forbid may still be undone on the output's.
  bool assemble(Planner& planner, const Item& item, const Job& job) const override {
    const NodePtr& input = item.node->inputs[0];
    const auto undone = Refraction::part_of(planner, job, item, Lens(input->shape), input);
    if (undone) planner.write(*undone);
    return undone.has_value();
  }

 private:
  Lens lens_;
};

/// The values that a lens shows of a node.
struct Part {
  Lens lens;
  NodePtr values;
};

/// Assembles an item: each part is written to its own part of the output, through the steps that
/// follow it.
inline bool write_parts(Planner& planner, const Item& item, const Job& job,
                        std::span<const Part> parts) {
  if (planner.may_read(*job.root, *job.out)) return false;
  List<Job> jobs;
  for (const auto& [lens, values] : parts) {
    const auto part = Refraction::part_of(planner, job, item, lens, values);
    if (!part) return false;
    jobs.add(*part);
  }
  for (const Job& part : jobs) planner.write(part);
  return true;
}

class Concatenation : public Procedure {
 public:
  explicit Concatenation(int axis) : axis_(axis) {}

  void infer(Node& node) const override {
    const s64 extent = node.shape.padded()[axis_] + node.inputs[1]->shape.padded()[axis_];
    node.shape = with_extent(node.shape, axis_, extent);
  }

  bool assemble(Planner& planner, const Item& item, const Job& job) const override {
    const auto& [a, b, none] = item.node->inputs;
    const s64 first = a->shape.padded()[axis_];
    const Part parts[] = {
        {Lens::along(item.node->shape, axis_, 0, first), a},
        {Lens::along(item.node->shape, axis_, first, b->shape.padded()[axis_]), b}};
    return write_parts(planner, item, job, parts);
  }

 private:
  int axis_;
};

// These are for recipes: they trust their arguments, and take padded axes.

inline NodePtr viewed(const NodePtr& x, const Lens& lens) {
  return composite(x->name, make_ref<Viewing>(lens), {x});
}

inline NodePtr reshaped(const NodePtr& x, const Shape& shape) {
  if (shape == x->shape) return x;
  return viewed(x, Lens(shape));
}

inline NodePtr along(const NodePtr& x, int axis, s64 start, s64 count, s64 step = 1) {
  return viewed(x, Lens::along(shape_of(x), axis, start, count, step));
}

/// `x` repeated along its axes of 1.
inline NodePtr spread(const NodePtr& x, const Shape& shape) {
  PerAxis<s64> steps{};
  for (int axis = 0; axis < max_rank; ++axis) steps[axis] = x->shape.padded()[axis] == 1 ? 0 : 1;
  return viewed(x, {shape, {}, steps});
}

/// Axis i of the result is axis `order[i]` of `x`, where neither is padded.
inline NodePtr reordered(const NodePtr& x, std::span<const int> order) {
  const int skipped = max_rank - static_cast<int>(order.size());
  AxisMap moves = same_axes;
  for (int to = skipped; const int from : order) moves[skipped + from] = to++;
  return permuted(x, moves, max_rank - skipped);
}

inline NodePtr abutted(const NodePtr& a, const NodePtr& b, int axis) {
  return composite("concatenate", make_ref<Concatenation>(axis), {a, b});
}

}  // namespace clops::detail
