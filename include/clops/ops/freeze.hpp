// Constants: tensors that never change, so that whatever is made from them is made once.
#pragma once

#include <mutex>
#include <utility>

#include "../codegen/rearrangement.hpp"
#include "convert.hpp"

namespace clops {

namespace detail {

struct Frozen : Allocation {
  /// A tensor that was made from a view of this one.
  struct Form {
    View source;
    NodePtr made;
  };

  Frozen() { frozen = true; }

  mutable std::mutex mutex;
  mutable List<Form> forms;
};

/// A new frozen tensor that holds `value`, laid out as `view`.
CLOPS_COLD inline NodePtr frozen_copy(Engine& engine, const NodePtr& value, const View& view) {
  const s64 bytes = view.shape.count() > 0 ? reach(view).end * facts(value->type).size : 0;
  const cl::Buffer buffer = engine.queue.allocate(bytes);
  const Job job{
      leaf(value->type, view, storage_of(Ref<Engine>::share(engine), buffer, make_ref<Frozen>())),
      value};
  engine.run({&job, 1}, Extents::Arguments);
  return job.out;
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the analyzer does not count owners

/// A leaf that holds `value`, which depends only on the leaf `source`, laid out as `view`. If the
/// source is frozen, it is computed once: its type and its view must tell it from any other value.
CLOPS_COLD inline NodePtr made_from(Planner& planner, const Node& source, const NodePtr& value,
                                    const View& view) {
  if (!source.storage || !source.storage->frozen) {
    const Job job{planner.temporary(value->type, view), value};
    planner.write(job);
    return job.out;
  }
  const auto& frozen = static_cast<const Frozen&>(*source.storage);
  const std::lock_guard lock(frozen.mutex);
  for (const auto& [from, made] : frozen.forms) {
    if (from == source.view && made->view == view && made->type == value->type) return made;
  }
  return frozen.forms.add({source.view, frozen_copy(engine_of(source), value, view)}).made;
}

}  // namespace detail

/// The values that `x` has now, in memory that nothing can change. Freeze weights: an operator that
/// needs them in another form makes it once, when it is first prepared or assigned.
template <class T, class L, class Q>
[[nodiscard]] Expr<T, L, Q> freeze(const Expr<T, L, Q>& x) {
  using namespace detail;
  if (!x.node()->error.empty() || x.node()->context == nullptr) return x;
  if (x.node()->rim)
    return Expr<T, L, Q>(failure("freeze", "its input has an Undefined border; use another"),
                         x.quantization());
  const View view = View::dense(x.shape());
  return Expr<T, L, Q>(frozen_copy(engine_of(*x.node()), converted<T, T>(x.node()), view),
                       x.quantization());
}

}  // namespace clops
