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
  Plan(std::span<const detail::Job> jobs, Extents extents)
      : Plan(jobs, extents, detail::engine_of(*jobs[0].out).advice().get()) {}

  CLOPS_COLD Plan(std::span<const detail::Job> jobs, Extents extents, const detail::Advice* advice)
      : extents_(extents) {
    for (const detail::Job& job : jobs) bound_->jobs.add(job);
    detail::Engine& owner = engine();
    for (const auto& listing : detail::Planner::plan(jobs, owner.queue.target, extents, advice)) {
      const detail::Program& program = owner.programs.get(*listing, owner.queue);
      const Launch& launch = bound_->launches.add(
          {&program, program.make_kernel(), listing->groups, listing->group_size});
      const std::lock_guard lock(owner.mutex);
      owner.set_arguments(launch.kernel(), *listing, bound_->held);
      for (const auto& storage : listing->buffers) count_scratch(*storage);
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
    detail::Rebinder rebinder(bindings, &engine(), extents_);
    detail::List<detail::Job> jobs;
    for (const auto& [out, root, with_previous] : bound_->jobs)
      jobs.add({rebinder.rebuilt(out), rebinder.rebuilt(root), with_previous});
    rebinder.require_all_used();
    engine().run(jobs, extents_);
  }

  /// How many kernels a run launches.
  [[nodiscard]] std::size_t kernels() const { return bound_->launches.size(); }

  /// The bytes of temporaries that a run uses. They were taken when the plan was prepared, and the
  /// plans of a context share them.
  [[nodiscard]] s64 scratch_bytes() const {
    s64 total = 0;
    for (const s64 bytes : bound_->scratch) total += bytes;
    return total;
  }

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
    detail::List<detail::Job> jobs;
    detail::List<Launch> launches;
    detail::Engine::Held held;
    detail::List<s64> scratch;  // the bytes of each temporary
  };

  void count_scratch(const detail::Storage& storage) {
    if (storage.kind != detail::Storage::Kind::Temporary) return;
    while (bound_->scratch.size() <= storage.slot) bound_->scratch.add(0);
    bound_->scratch[storage.slot] = std::max(bound_->scratch[storage.slot], storage.bytes);
  }

  [[nodiscard]] detail::Engine& engine() const { return detail::engine_of(*bound_->jobs[0].out); }

  Extents extents_;
  detail::Ref<Bound> bound_ = detail::make_ref<Bound>();
};

/// Compiles the assignment of `x` to `out`, and takes any memory that it needs. It runs nothing.
template <class T, class L, class Q, Expression E>
[[nodiscard]] Plan prepare(const Tensor<T, L, Q>& out, const E& x,
                           Extents extents = Extents::Constant) {
  const detail::Job job{out.node(), detail::assigned(out, x)};
  return {{&job, 1}, extents};
}

/// A tensor, and the expression that it is to hold.
struct Assignment : detail::Job {
  template <class T, class L, class Q, Expression E>
  Assignment(const Tensor<T, L, Q>& tensor, const E& x)
      : Job{tensor.node(), detail::assigned(tensor, x)} {}
};

namespace detail {

CLOPS_COLD inline List<Job> jobs_of(std::initializer_list<Assignment> assignments) {
  if (assignments.size() == 0) fail("assign: there is no assignment in the list");
  List<Job> jobs;
  for (const Job& job : assignments) jobs.add(job);
  return jobs;
}

}  // namespace detail

/// Does several assignments as one: each reads what the tensors held before any was written.
/// Neighbours in the list that have one shape share a kernel, and any steps that they have in
/// common.
inline void assign(std::initializer_list<Assignment> assignments) {
  const auto jobs = detail::jobs_of(assignments);
  detail::engine_of(*jobs[0].out).run(jobs, Extents::Arguments);
}

[[nodiscard]] inline Plan prepare(std::initializer_list<Assignment> assignments,
                                  Extents extents = Extents::Constant) {
  return {detail::jobs_of(assignments), extents};
}

}  // namespace clops
