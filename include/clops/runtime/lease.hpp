// The caller's memory, lent to the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "engine.hpp"

namespace clops::detail {

/// One tensor's hold on the caller's memory. Its intervals are of addresses.
class Lease {
 public:
  /// OpenCL does not define two buffers over the same memory, so leases of it share one.
  struct Loan : Counted {
    Interval whole;
    cl::Buffer buffer;
    std::shared_ptr<const void> owner;
  };

  /// `used` counts bytes from the start of the memory.
  CLOPS_COLD Lease(Ref<Engine> engine, std::span<std::byte> memory, Interval used,
                   std::shared_ptr<const void> owner)
      : engine_(std::move(engine)), owner_(std::move(owner)) {
    const s64 start = address_of(memory.data());
    const Interval whole{start, start + std::ssize(memory)};
    used_ = {start + used.begin, start + used.end};
    Queue& queue = engine_->queue;
    const std::lock_guard lock(engine_->sharing.mutex);
    bool alone = true;
    for (const Lease* other : engine_->sharing.leases) {
      const Interval lent = other->loan_->whole;
      if (!lent.meets(whole)) continue;
      if (whole.begin < lent.begin || lent.end < whole.end)
        fail("borrow: the memory overlaps some that is borrowed; borrow the whole of it first");
      loan_ = other->loan_;
      alone = alone && !other->used_.meets(used_);
    }
    if (!loan_) {
      if (queue.target.gpu && start % 16 != 0)
        fail("borrow: a GPU needs memory that starts at a multiple of 16 bytes; a view need not");
      loan_ = make_ref<Loan>();
      loan_->whole = whole;
      loan_->owner = owner_;
      loan_->buffer = queue.allocate(whole.size(), CL_MEM_USE_HOST_PTR, memory.data());
    } else if (alone && queue.target.gpu) {
      // The host may have written this part since the device took its copy.
      queue.write(buffer()(), offset(), used.size(), memory.data() + used.begin);
    }
    engine_->sharing.leases.push_back(this);
  }

  Lease(const Lease&) = delete;

  /// Gives the memory back, with all that the device has written.
  CLOPS_COLD ~Lease() {
    Queue& queue = engine_->queue;
    engine_->sharing.finish_copies();
    try {
      queue.unmap(buffer()(), queue.map(buffer()(), offset(), used_.size(), CL_MAP_READ));
    } catch (const Error&) {
    }
    queue.drain();
    const std::lock_guard lock(engine_->sharing.mutex);
    std::erase(engine_->sharing.leases, this);
  }

  [[nodiscard]] const cl::Buffer& buffer() const { return loan_->buffer; }

  /// The bytes of the buffer that come before those in use.
  [[nodiscard]] s64 offset() const { return used_.begin - loan_->whole.begin; }

  static s64 address_of(const void* place) { return reinterpret_cast<std::intptr_t>(place); }

 private:
  Ref<Engine> engine_;
  std::shared_ptr<const void> owner_;
  Ref<Loan> loan_;
  Interval used_;
};

}  // namespace clops::detail
