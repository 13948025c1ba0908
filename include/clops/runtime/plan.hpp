// Plans: assignments that are compiled and bound once, and run often.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <utility>

#include "binding.hpp"

namespace clops {

struct PlanOptions {
  using Progress = std::function<void(std::size_t done, std::size_t total)>;

  // NOLINTNEXTLINE(google-explicit-constructor): `Extents` alone are options too.
  PlanOptions(Extents how = Extents::Constant, Progress told = {})
      : extents(how), progress(std::move(told)) {}

  Extents extents;
  Progress progress;  ///< is told before each kernel is built, and at the end
};

/// Made by `prepare`. It keeps its tensors alive, and any thread may run it.
class Plan {
 public:
  CLOPS_COLD Plan(std::span<const detail::Job> jobs, const PlanOptions& options)
      : Plan(jobs, options, detail::engine_of(*jobs[0].out).advice().get()) {}

  CLOPS_COLD Plan(std::span<const detail::Job> jobs, const PlanOptions& options,
                  const detail::Advice* advice)
      : extents_(options.extents) {
    for (const detail::Job& job : jobs) bound_->jobs.add(job);
    detail::Engine& owner = engine();
    const auto listings = detail::Planner::plan(jobs, owner.queue.target, extents_, advice);
    for (const auto& listing : listings) {
      if (options.progress) options.progress(kernels(), listings.size());
      const detail::Program& program = owner.programs.get(*listing);
      bound_->launches.add({&program, detail::kernel_of(program.built), listing->groups,
                            listing->group_size,
                            detail::text("% %", {listing->title, listing->output})});
    }
    if (options.progress) options.progress(kernels(), kernels());
    const detail::Lifetimes lifetimes(listings);
    bound_->scratch_bytes = lifetimes.placed_bytes();
    bound_->live_bytes = lifetimes.live_bytes();
    // All at once: between two kernels, another thread could replace the block that they share.
    const std::lock_guard lock(owner.mutex);
    for (std::size_t i = 0; i < listings.size(); ++i)
      owner.set_arguments(bound_->launches[i].kernel(), *listings[i], bound_->held);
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
  [[nodiscard]] s64 scratch_bytes() const { return bound_->scratch_bytes; }

  /// The most of them that one kernel needs, or must leave for a later one.
  [[nodiscard]] s64 live_bytes() const { return bound_->live_bytes; }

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
  friend class Profile;

  struct Launch {
    const detail::Program* program = nullptr;
    cl::Kernel kernel;
    std::size_t groups = 0, group_size = 0;
    std::string name;
  };

  struct Bound : detail::Counted {
    detail::List<detail::Job> jobs;
    detail::List<Launch> launches;
    detail::Engine::Held held;
    s64 scratch_bytes = 0, live_bytes = 0;
  };

  [[nodiscard]] detail::Engine& engine() const { return detail::engine_of(*bound_->jobs[0].out); }

  Extents extents_;
  detail::Ref<Bound> bound_ = detail::make_ref<Bound>();
};

/// Compiles the assignment of `x` to `out`, and takes any memory that it needs. It runs nothing.
template <class T, class L, class Q, Expression E>
[[nodiscard]] Plan prepare(const Tensor<T, L, Q>& out, const E& x,
                           const PlanOptions& options = {}) {
  const detail::Job job{out.node(), detail::assigned(out, x)};
  return {{&job, 1}, options};
}

/// A tensor, and the expression that it is to hold.
struct Assignment : detail::Job {
  template <class T, class L, class Q, Expression E>
  Assignment(const Tensor<T, L, Q>& tensor, const E& x)
      : Job{tensor.node(), detail::assigned(tensor, x)} {}
};

namespace detail {

CLOPS_COLD inline List<Job> jobs_of(std::span<const Assignment> assignments) {
  if (assignments.empty()) fail("assign: there is no assignment in the list");
  List<Job> jobs;
  for (const Job& job : assignments) jobs.add(job);
  return jobs;
}

}  // namespace detail

/// Does several assignments as one: each reads what the tensors held before any was written.
/// Neighbours in the list that have one shape share a kernel, and any steps that they have in
/// common.
inline void assign(std::span<const Assignment> assignments) {
  const auto jobs = detail::jobs_of(assignments);
  detail::engine_of(*jobs[0].out).run(jobs, Extents::Arguments);
}

inline void assign(std::initializer_list<Assignment> assignments) {
  assign(std::span(assignments.begin(), assignments.size()));
}

[[nodiscard]] inline Plan prepare(std::span<const Assignment> assignments,
                                  const PlanOptions& options = {}) {
  return {detail::jobs_of(assignments), options};
}

[[nodiscard]] inline Plan prepare(std::initializer_list<Assignment> assignments,
                                  const PlanOptions& options = {}) {
  return prepare(std::span(assignments.begin(), assignments.size()), options);
}

}  // namespace clops
