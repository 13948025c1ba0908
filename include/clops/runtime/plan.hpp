// Plans: assignments that are compiled and bound once, and run often.
#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include "binding.hpp"

namespace clops {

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
  /// and strides. The views of a dense tensor follow it.
  void run(std::initializer_list<Binding> bindings) const {
    detail::Rebinder rebinder(bindings, out_->context, extents_);
    const detail::NodePtr out = rebinder.rebuilt(out_);
    const detail::NodePtr root = rebinder.rebuilt(root_);
    rebinder.require_all_used();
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

  [[nodiscard]] detail::Engine& engine() const { return *detail::allocation_of(*out_).engine; }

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
