// Plans: assignments that are compiled and bound once, and run often.
#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include "tensor.hpp"

namespace clops {

/// A tensor of a plan, and the one that takes its place for a run.
class Binding {
 public:
  template <class T, class L, class Q>
  Binding(const Tensor<T, L, Q>& original, const Tensor<T, L, Q>& replacement)
      : from_(original.node()),
        to_(replacement.node()),
        same_quantization_(original.quantization() == replacement.quantization()) {}

 private:
  friend class Plan;
  detail::NodePtr from_, to_;
  bool same_quantization_;
};

/// Made by `prepare`. It keeps its tensors alive, and any thread may run it.
class Plan {
 public:
  CLOPS_COLD Plan(detail::NodePtr out, detail::NodePtr root, Extents extents)
      : out_(std::move(out)), root_(std::move(root)), extents_(extents) {
    detail::Engine& owner = engine();
    for (const auto& listing : detail::Planner::plan(*out_, *root_, owner.queue.target, extents)) {
      const detail::Program& program = owner.programs.get(*listing, owner.queue);
      const Launch& launch = bound_->launches.add(
          {&program, program.make_kernel(), listing->groups, listing->group_size});
      const std::lock_guard lock(owner.mutex);
      owner.set_arguments(launch.kernel(), *listing, bound_->held);
    }
  }

  /// Enqueues the plan's kernels.
  void run() const {
    detail::Engine& owner = engine();
    const std::lock_guard lock(owner.mutex);
    for (const Launch& launch : bound_->launches) {
      owner.queue.launch(launch.kernel(), launch.groups, launch.group_size);
    }
  }

  /// Runs once with other tensors, inputs or output, in place of the plan's own. Each has the same
  /// quantization as the one that it replaces and, unless the extents are arguments, the same shape
  /// and strides.
  void run(std::initializer_list<Binding> bindings) const {
    Rebuilt rebuilt;
    for (const Binding& binding : bindings) {
      check(binding);
      rebuilt.add({binding.from_.get(), binding.to_});
    }
    const detail::NodePtr out = rebuild(out_, rebuilt);
    const detail::NodePtr root = rebuild(root_, rebuilt);
    for (std::size_t i = 0; i < bindings.size(); ++i) {
      if (!rebuilt[i].used) {
        detail::fail(
            "plan: binding % replaces a tensor that is not in the plan, or that an earlier binding "
            "replaces",
            {i});
      }
    }
    engine().run(*out, *root, extents_);
  }

  /// How many kernels a run launches.
  [[nodiscard]] std::size_t kernels() const { return bound_->launches.size(); }

  /// The OpenCL C of one kernel, as given to the driver.
  [[nodiscard]] const std::string& source(std::size_t kernel) const {
    if (kernel >= kernels()) detail::fail("plan: there is no kernel % of %", {kernel, kernels()});
    return bound_->launches[kernel].program->source;
  }

  /// The OpenCL C of every kernel, one after another.
  [[nodiscard]] std::string source() const {
    std::string all;
    for (const Launch& launch : bound_->launches) all += launch.program->source;
    return all;
  }

 private:
  struct Launch {
    const detail::Program* program = nullptr;
    cl::Kernel kernel;
    std::size_t groups = 0, group_size = 0;
  };

  struct Bound : detail::Counted {
    detail::List<Launch> launches;
    detail::Engine::Held held;
  };

  struct Replacement {
    const detail::Node* from = nullptr;
    detail::NodePtr to;
    bool used = false;
  };
  using Rebuilt = detail::List<Replacement>;

  [[nodiscard]] detail::Engine& engine() const { return *detail::allocation_of(*out_).engine; }

  void check(const Binding& binding) const {
    const View& from = binding.from_->view;
    const View& to = binding.to_->view;
    if (binding.to_->context != out_->context) {
      detail::fail("plan: a replacement belongs to a different context");
    }
    if (!binding.same_quantization_) {
      detail::fail("plan: a replacement has another scale or zero point than its original");
    }
    if (from.shape.rank() != to.shape.rank()) {
      detail::fail("plan: % cannot replace %, which has another rank", {to.shape, from.shape});
    }
    if (extents_ == Extents::Constant && (from.shape != to.shape || from.strides != to.strides)) {
      detail::fail(
          "plan: % with strides % cannot replace % with strides %; prepare with Extents::Arguments "
          "for sizes that change",
          {to.shape, to.strides, from.shape, from.strides});
    }
  }

  /// The expression with its leaves replaced, and its shapes inferred again.
  static detail::NodePtr rebuild(const detail::NodePtr& node, Rebuilt& rebuilt) {
    for (Replacement& known : rebuilt) {
      if (known.from != node.get()) continue;
      known.used = true;
      return known.to;
    }
    if (!node->inputs[0]) return node;
    auto copy = detail::make_ref<detail::Node>(*node);
    for (detail::NodePtr& input : copy->inputs) {
      if (input) input = rebuild(input, rebuilt);
    }
    return rebuilt.add({node.get(), detail::inferred(std::move(copy))}).to;
  }

  detail::NodePtr out_, root_;
  Extents extents_;
  detail::Ref<Bound> bound_ = detail::make_ref<Bound>();
};

/// Compiles the assignment of `x` to `out`, and takes any memory that it needs. It runs nothing.
template <class T, class L, class Q, Expression E>
[[nodiscard]] Plan prepare(const Tensor<T, L, Q>& out, const E& x,
                           Extents extents = Extents::Constant) {
  return {out.node(), detail::assigned(out, x), extents};
}

}  // namespace clops
