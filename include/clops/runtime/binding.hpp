// Puts other tensors in place of those that an expression was built on.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <utility>

#include "tensor.hpp"

namespace clops {

namespace detail {
class Rebinder;
}

/// A tensor of a plan, and the one that takes its place for a run.
class Binding {
 public:
  template <class T, class L, class Q>
  Binding(const Tensor<T, L, Q>& original, const Tensor<T, L, Q>& replacement)
      : pairs_{{{original.node(), replacement.node()}}} {
    if (original.quantization() != replacement.quantization()) differs_ = "scale or zero point";
  }

  /// Of two `YuvFrame`s.
  template <class Frame>
  requires requires(const Frame& frame) { frame.planes(); }
  Binding(const Frame& original, const Frame& replacement) {
    if (original.encoding() != replacement.encoding()) {
      differs_ = "encoding";
      return;
    }
    for (std::size_t i = 0; i < original.planes().size(); ++i)
      pairs_[i] = {original.planes()[i].node(), replacement.planes()[i].node()};
  }

 private:
  friend class detail::Rebinder;

  std::array<std::pair<detail::NodePtr, detail::NodePtr>, 3> pairs_;
  const char* differs_ = nullptr;
};

namespace detail {

class Rebinder {
 public:
  Rebinder(std::initializer_list<Binding> bindings, const void* context, Extents extents) {
    for (const Binding& binding : bindings) {
      if (binding.differs_ != nullptr)
        fail("plan: a replacement has another % than its original", {binding.differs_});
      for (const auto& [from, to] : binding.pairs_) {
        if (from) check(replacements_.add({from.get(), to, used_.size()}), context, extents);
      }
      used_.add(0);
    }
  }

  /// The expression with its tensors replaced, and its shapes inferred again.
  NodePtr rebuilt(const NodePtr& node) {
    if (const NodePtr* done = done_.find(*node)) return *done;
    if (node->storage && node->storage->kind == Storage::Kind::Tensor)
      return done_[*node] = replaced(node);
    if (!node->inputs[0]) return node;
    auto copy = make_ref<Node>(*node);
    for (NodePtr& input : copy->inputs) {
      if (input) input = rebuilt(input);
    }
    return done_[*node] = inferred(std::move(copy));
  }

  void require_all_used() const {
    for (std::size_t i = 0; i < used_.size(); ++i) {
      if (used_[i] > 0) continue;
      fail(
          "plan: binding % replaces a tensor that is not in the plan, or is frozen there, or that "
          "an earlier binding replaces",
          {i});
    }
  }

 private:
  struct Replacement {
    const Node* from = nullptr;
    NodePtr to;
    std::size_t binding = 0;
  };

  static void check(const Replacement& pair, const void* context, Extents extents) {
    const View& from = pair.from->view;
    const View& to = pair.to->view;
    if (pair.to->context != context) fail("plan: a replacement belongs to a different context");
    if (from.shape.rank() != to.shape.rank()) {
      fail("plan: % cannot replace %, which has another rank", {to.shape, from.shape});
    }
    if (extents == Extents::Constant && !alike(from, to)) {
      fail(
          "plan: % with strides % cannot replace % with strides %; prepare with Extents::Arguments "
          "for sizes or strides that change",
          {to.shape, to.strides, from.shape, from.strides});
    }
  }

  static bool alike(const View& a, const View& b) {
    return a.shape == b.shape && a.strides == b.strides;
  }

  static bool in_one_buffer(const Node& a, const Node& b) {
    return a.type == b.type && a.storage->memory != nullptr &&
           a.storage->memory == b.storage->memory && a.storage->origin == b.storage->origin;
  }

  NodePtr replaced(const NodePtr& tensor) {
    for (const Replacement& pair : replacements_) {
      const Node& from = *pair.from;
      if (&from != tensor.get() && !(in_one_buffer(from, *tensor) && from.view == tensor->view))
        continue;
      ++used_[pair.binding];
      return pair.to;
    }
    // A view of a replaced tensor follows it. Left behind, it would mix two frames in silence.
    const Node* entangled = nullptr;
    for (const Replacement& pair : replacements_) {
      const Node& from = *pair.from;
      const Node& to = *pair.to;
      if (!may_overlap(from, *tensor)) continue;
      const Interval whole = reach(from.view);
      const Interval part = reach(tensor->view);
      if (in_one_buffer(from, *tensor) && from.view.is_dense() && alike(from.view, to.view) &&
          part.begin >= whole.begin && part.end <= whole.end) {
        View view = tensor->view;
        view.offset += to.view.offset - from.view.offset;
        ++used_[pair.binding];
        return leaf(tensor->type, view, to.storage);
      }
      entangled = &from;
    }
    if (entangled != nullptr) {
      fail(
          "plan: its view % shares memory with the replaced tensor %; bind that view too, to "
          "itself if it is to stay",
          {tensor->shape, entangled->shape});
    }
    return tensor;
  }

  List<Replacement> replacements_;
  List<int> used_;
  NodeMap<NodePtr> done_;
};

}  // namespace detail
}  // namespace clops
