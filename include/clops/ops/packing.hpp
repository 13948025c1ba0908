// Chooses the form in which a matrix product reads its operands, and copies them to it if that
// pays.
#pragma once

#include "freeze.hpp"
#include "patching.hpp"
#include "tiling.hpp"

namespace clops::detail {

class Packing {
 public:
  /// Copies may take so many bytes of scratch memory, and those of weights any more.
  Packing(Planner& planner, const Problem& problem, s64 bytes)
      : room(bytes), planner_(planner), problem_(problem) {}

  void arrange(Patching& a, Patching& b, bool b_is_weights) {
    const bool gpu = planner_.target.gpu;
    const double products = static_cast<double>(problem_.count * problem_.rows * problem_.columns) *
                            static_cast<double>(b.taps() * b.run());
    const bool repays_a_launch = products > 2e6 * planner_.target.compute_units;

    // A few channels would be mostly padding, so a line of taps is one run.
    const s64 channels = a.channel.extent;
    const auto& [window, stride, dilation, padding, ceil] = a.sliding;
    a.merged = channels % problem_.chunk() != 0 && channels < 32 && window.width > 1 &&
               dilation.width == 1 &&
               a.x.extent + padding.left + a.positions.width * stride.width < 1 << 24;
    if (!a.merged || !a.has_runs())
      pack(a, repays_a_launch && (a.merged || b.rows() * b.taps() >= often), true);
    b.merged = a.merged = a.merged && a.has_runs();

    // Floats are multiplied fastest from chunks that lie across, and bytes only from ones along k.
    const bool pays = repays_a_launch && a.rows() >= often;
    const bool lies_across = b.image.stride == 1 && b.channel.stride != 1;
    b.across = !gpu || (!problem_.integers &&
                        (lies_across || (problem_.unit == Unit::Item && (pays || b.is_frozen()))));
    pack(b, pays || !b.has_runs(), !b_is_weights);

    // Matrices that all meet the same one are one tall matrix.
    for (std::size_t i = 0; i < a.batch.size(); ++i) {
      if (b.batch[i].extent > 1 || !a.batch[i].continues(a.image)) break;
      a.image.absorb(a.batch[i]);
    }
  }

  s64 room;

 private:
  static constexpr s64 often = 256;  // products that an element is in

  /// A frozen operand is always worth a copy, which takes no scratch memory.
  void pack(Patching& operand, bool pays, bool takes_room) {
    const int chunk = problem_.chunk();
    const bool suits = planner_.target.gpu ? operand.is_aligned(chunk) : operand.is_contiguous();
    if (suits && operand.has_runs()) return;
    const View view = operand.packed_view(chunk);
    if (!operand.is_frozen()) {
      const s64 bytes = takes_room ? reach(view).size() * facts(operand.tensor->type).size : 0;
      if (!pays || bytes > room) return;
      room -= bytes;
    }
    operand = operand.over(made_from(planner_, *operand.tensor, operand.tensor, view));
  }

  Planner& planner_;
  const Problem& problem_;
};

}  // namespace clops::detail
