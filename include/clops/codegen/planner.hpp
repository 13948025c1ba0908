// Splits assignments into kernels.
#pragma once

#include <span>

#include "advice.hpp"
#include "expr.hpp"
#include "layers.hpp"
#include "lifetimes.hpp"
#include "map.hpp"
#include "tabulation.hpp"

namespace clops::detail {

class Planner;

/// The rule of an operator that is not a stage. It expands, or else assembles.
class Procedure : public Rule {
 public:
  /// Another node with the same values, or none.
  virtual NodePtr expand(Planner& /*planner*/, const Node& /*node*/) const { return {}; }
  /// Does a job that reads the item at each of its output's positions, or returns false. It must do
  /// one that only copies the node to a temporary.
  virtual bool assemble(Planner& /*planner*/, const Item& /*item*/, const Job& /*job*/) const {
    return false;
  }
};

/// One that expands to a driver, or to what a driver reads.
class Driving : public Procedure {
  [[nodiscard]] bool drives() const final { return true; }
};

/// The rule of a Driven node. It writes its kernel with the `DrivenKernel` of port.hpp.
class Driver : public Rule {
 public:
  struct Task {
    const Fusion& epilogue;
    const Substitutes& substitutes;
    const Target& target;
    bool in_place;
    Listing& listing;
  };

  virtual void write(const Task& task) const = 0;

  void emit(Lowering& kernel, const Item& item) const final {
    static constexpr Stage given{"given", {"given", "given", {}}, {}};
    kernel.listing.open(&given, kernel.scope.lanes, Instance::Role::Given, item.node->type);
  }
};

class Planner {
 public:
  /// The kernels that do the jobs, in order. Each job reads its inputs as they were before any.
  static List<Ref<Listing>> plan(std::span<const Job> given, const Target& device, Extents extents,
                                 const Advice* advice = nullptr) {
    Planner planner(device, extents, advice);
    List<Job> jobs;
    for (Job job : given) {
      if (!job.out->error.empty()) throw Error(job.out->error);
      if (job.out->context != given[0].out->context)
        fail("assign: the outputs belong to two different contexts");
      job.out = NodePtr::share(planner.expanded(*job.out));
      if (std::string fault = assignment_fault(*job.out, *job.root); !fault.empty())
        throw Error(fault);
      if (has_valid_pixels(job)) jobs.add(std::move(job));
    }
    const std::span<const Job> all = jobs;
    int drivers = 0;
    for (const Job& job : all) drivers += job.root->drivers;
    if (drivers > 1) planner.plan_layers(all);
    for (std::size_t first = 0, count = 1; first < all.size(); first += std::exchange(count, 1)) {
      while (first + count < all.size() && may_share(all.subspan(first, count), all[first + count]))
        ++count;
      if (first == 0 && count < all.size()) planner.isolate(all);
      planner.write(all.subspan(first, count), all[first].root->rim);
      if (first + count < all.size()) planner.reuse(all[first], all.subspan(first + count));
    }
    if (planner.has_temporaries_) Lifetimes(planner.kernels_).place(device.buffer_bytes);
    return std::move(planner.kernels_);
  }

  void write(const Job& job) {
    if (job.out->shape.count() > 0) write({&job, 1}, {});
  }

  /// A leaf whose elements are not yet set.
  NodePtr temporary(DType type, const Shape& shape) { return temporary(type, View::dense(shape)); }

  CLOPS_COLD NodePtr temporary(DType type, const View& view) {
    auto storage = make_ref<Storage>();
    storage->kind = Storage::Kind::Temporary;
    storage->bytes = view.shape.count() > 0 ? reach(view).end * facts(type).size : 0;
    has_temporaries_ = true;
    return leaf(type, view, std::move(storage));
  }

  /// Computes a node into a temporary, which stands in for it from now on.
  CLOPS_COLD NodePtr cut(const Node& node) {
    const Job job{temporary(node.type, node.shape), NodePtr::share(node)};
    write(job);
    replace(node, job.out);
    return job.out;
  }

  /// Lets another node with the same values stand in for a node from now on.
  void replace(const Node& node, NodePtr by) { substitutes_[node] = std::move(by); }

  /// What stands in for a node. It is a Composite only if that does not expand.
  CLOPS_OUTLINE const Node& expanded(const Node& given) {
    const Node& node = stand_in(given, substitutes_);
    if (node.kind != Node::Kind::Composite) return node;
    NodePtr by = procedure_of(node).expand(*this, node);
    return by ? expanded(*(substitutes_[node] = std::move(by))) : node;
  }

  /// False only if computing `root` reads no byte of the leaf `out`.
  CLOPS_COLD bool may_read(const Node& root, const Node& out) const {
    return any_step(root, [&](const Node& node) { return may_overlap(node, out); });
  }

  /// The next kernel, which is still empty.
  Listing& add_kernel(std::string_view title) {
    Listing& listing = *kernels_.add(make_ref<Listing>(extents_));
    listing.title = title;
    return listing;
  }

  const Target& target;
  const Advice* advice;  // none unless the context is tuned

 private:
  enum class Overlap { None, InPlace, Harmful };

  Planner(const Target& device, Extents extents, const Advice* given)
      : target(device), advice(given), extents_(extents) {}

  /// Plans a network from its inputs on, so that each driver finds its own ready, and runs once.
  CLOPS_COLD void plan_layers(std::span<const Job> jobs) {
    for (const auto& [node, forks, keeper] : layers_of(jobs)) {
      if (node->shape.count() == 0) continue;
      if (node->rule && node->rule->drives()) expanded(*node);
      // That one knows best in which type to keep it.
      if (forks && keeper != nullptr) expanded(*keeper);
      if (forks && !node->rim && has_driver(*node)) cut(narrowest(stand_in(*node, substitutes_)));
    }
  }

  [[nodiscard]] bool has_driver(const Node& root) const {
    return any_step(root, [](const Node& node) {
      return node.kind == Node::Kind::Driven || (node.rule && node.rule->drives());
    });
  }

  /// Whether a step that is still to be computed for `root`, or a leaf that it reads, passes a
  /// test.
  template <class Test>
  [[nodiscard]] bool any_step(const Node& root, Test passes) const {
    List<const Node*> found;
    found.add(&root);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const Node& node = stand_in(*found[i], substitutes_);
      if (passes(node)) return true;
      for (const NodePtr& input : node.inputs) {
        if (input && std::count(found.begin(), found.end(), input.get()) == 0)
          found.add(input.get());
      }
    }
    return false;
  }

  static const Procedure& procedure_of(const Node& node) {
    return static_cast<const Procedure&>(*node.rule);
  }

  static bool has_valid_pixels(const Job& job) {
    const Rim& rim = job.root->rim;
    const PerAxis<s64>& sizes = job.out->shape.padded();
    const bool all_rim = rim && (2 * rim.x >= sizes[rim.axes.w] || 2 * rim.y >= sizes[rim.axes.h]);
    return job.out->shape.count() > 0 && !all_rim;
  }

  /// Whether to try one kernel for a group of jobs and the next.
  CLOPS_COLD static bool may_share(std::span<const Job> group, const Job& next) {
    return next.with_previous || std::all_of(group.begin(), group.end(), [&](const Job& job) {
             return job.out->shape == next.out->shape && job.root->rim == next.root->rim &&
                    !may_overlap(*job.out, *next.out);
           });
  }

  /// Lets later jobs read what a spatial operator has just written, as a pyramid's levels do.
  CLOPS_COLD void reuse(const Job& done, std::span<const Job> later) {
    const auto spoils = [&](const Job& job) { return may_overlap(*job.out, *done.out); };
    if (stand_in(*done.root, substitutes_).spatial && !done.root->rim &&
        done.root->shape == done.out->shape && std::none_of(later.begin(), later.end(), spoils)) {
      replace(*done.root, done.out);
    }
  }

  /// Lets the jobs run one after another, although one reads what an earlier one writes.
  CLOPS_COLD void isolate(std::span<const Job> jobs) {
    for (std::size_t later = 1; later < jobs.size(); ++later) {
      for (const Job& earlier : jobs.first(later)) {
        if (may_read(*jobs[later].root, *earlier.out)) cut(*jobs[later].root);
      }
    }
  }

  void write(std::span<const Job> jobs, const Rim& rim) {
    for (bool tabulates = jobs.size() == 1;;) {
      const Job alone = tabulates ? Tabulation::of(jobs[0], substitutes_) : Job{};
      const Fusion fusion(alone.root ? std::span(&alone, 1) : jobs, substitutes_);
      const Item& misfit = fusion.misfit;
      if (fusion.wanted != nullptr) {
        cut(*fusion.wanted);
        continue;
      }
      if (misfit.node != nullptr) {
        if (&expanded(*misfit.node) != misfit.node) continue;
        const bool assembles = misfit.node->kind == Node::Kind::Composite && misfit.scope == 0 &&
                               misfit.extents == misfit.domain && !rim;
        if (assembles && jobs.size() > 1) break;
        if (assembles && procedure_of(*misfit.node).assemble(*this, misfit, jobs[0])) return;
        cut(*misfit.node);
        continue;
      }
      if (!fusion.outputs_agree()) break;
      const Node* driven = fusion.driven.node;
      const Overlap overlap = overlap_in(fusion);
      const bool in_place = overlap == Overlap::InPlace;
      if (driven != nullptr && tabulates && alone.root.get() != jobs[0].root.get()) {
        tabulates = false;  // only the map driver fills tables
      } else if (driven != nullptr && rim) {
        cut(*driven);
      } else if (overlap == Overlap::Harmful) {
        for (const Job& job : jobs) cut(*job.root);
      } else if (driven != nullptr) {
        return static_cast<const Driver&>(*driven->rule)
            .write({fusion, substitutes_, target, in_place, add_kernel(driven->name)});
      } else {
        return MapKernel::write(fusion, rim, target, in_place, add_kernel(jobs[0].root->name));
      }
    }
    isolate(jobs);
    for (const Job& job : jobs) write({&job, 1}, rim);
  }

  /// Reading an output is harmless only if each element is read just where it is written.
  [[nodiscard]] Overlap overlap_in(const Fusion& fusion) const {
    Overlap overlap = Overlap::None;
    for (const Item& out : fusion.outputs()) {
      if (fusion.driven.node != nullptr && may_read(*fusion.driven.node, *out.node))
        return Overlap::Harmful;
      for (const Item& item : fusion.items) {
        if (item.written || !may_overlap(*item.node, *out.node)) continue;
        bool same =
            item.scope == 0 && !item.node->rule && bytes_of(*item.node) == bytes_of(*out.node);
        for (int axis = 0; axis < max_rank; ++axis) {
          same = same && (out.domain[axis] == 1 || item.strides[axis] == out.strides[axis]);
        }
        if (!same) return Overlap::Harmful;
        overlap = Overlap::InPlace;
      }
    }
    return overlap;
  }

  Extents extents_;
  Substitutes substitutes_;
  bool has_temporaries_ = false;
  List<Ref<Listing>> kernels_;
};

}  // namespace clops::detail
