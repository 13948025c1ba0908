// Splits an assignment into kernels.
#pragma once

#include "expr.hpp"
#include "lowering.hpp"

namespace clops::detail {

class Planner {
 public:
  /// The kernels that write `root` to the leaf `out`, in order. Only the last writes `out`.
  static List<Ref<Listing>> plan(const Node& out, const Node& root, const Target& target,
                                 Extents extents) {
    if (std::string fault = assignment_fault(out, root); !fault.empty()) throw Error(fault);
    Planner planner(target, extents);
    const Rim& rim = root.rim;
    const PerAxis<s64>& sizes = out.shape.padded();
    const bool all_rim = rim && (2 * rim.x >= sizes[rim.axes.w] || 2 * rim.y >= sizes[rim.axes.h]);
    if (out.shape.count() > 0 && !all_rim) planner.write(out, root, rim);
    return std::move(planner.kernels_);
  }

 private:
  enum class Overlap { None, InPlace, Harmful };

  Planner(const Target& target, Extents extents) : target_(target), extents_(extents) {}

  void write(const Node& out, const Node& root, const Rim& rim) {
    for (;;) {
      const Fusion fusion(out, root, cuts_);
      const Overlap overlap = fusion.wanted != nullptr ? Overlap::None : overlap_in(fusion);
      if (fusion.wanted != nullptr || overlap == Overlap::Harmful) {
        cut(fusion.wanted != nullptr ? *fusion.wanted : root);
        continue;
      }
      Lowering(fusion, rim, target_, overlap == Overlap::InPlace,
               *kernels_.add(make_ref<Listing>(extents_)));
      return;
    }
  }

  CLOPS_COLD void cut(const Node& node) {
    auto storage = make_ref<Storage>();
    storage->kind = Storage::Kind::Temporary;
    storage->bytes = node.shape.count() * facts(node.type).size;
    storage->slot = temporaries_++;
    const NodePtr temporary = leaf(node.type, View::dense(node.shape), std::move(storage));
    write(*temporary, node, {});
    cuts_.add({&node, temporary});
  }

  /// Reading the output is harmless only if each element is read just where it is written.
  static Overlap overlap_in(const Fusion& fusion) {
    const Item& out = fusion.output;
    Overlap overlap = Overlap::None;
    for (const Item& item : fusion.items) {
      if (!may_overlap(*item.node, *out.node)) continue;
      bool same = item.scope == 0 && bytes_of(*item.node) == bytes_of(*out.node);
      for (int axis = 0; axis < max_rank; ++axis) {
        same = same && (out.domain[axis] == 1 || item.strides[axis] == out.strides[axis]);
      }
      if (!same) return Overlap::Harmful;
      overlap = Overlap::InPlace;
    }
    return overlap;
  }

  const Target& target_;
  Extents extents_;
  List<Cut> cuts_;
  std::size_t temporaries_ = 0;
  List<Ref<Listing>> kernels_;
};

}  // namespace clops::detail
