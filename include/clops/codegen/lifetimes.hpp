// Lets temporaries that are never needed at the same time share memory.
#pragma once

#include <algorithm>
#include <cstddef>

#include "listing.hpp"

namespace clops::detail {

class Lifetimes {
 public:
  CLOPS_COLD explicit Lifetimes(const List<Ref<Listing>>& kernels) : kernels_(kernels) {
    for (std::size_t k = 0; k < kernels.size(); ++k) {
      for (const Ref<const Storage>& storage : kernels[k]->buffers) {
        if (storage->kind != Storage::Kind::Temporary) continue;
        Life* life = lives_.begin();
        while (life != lives_.end() && life->storage != storage.get()) ++life;
        if (life == lives_.end())
          life = &lives_.add(
              {const_cast<Storage*>(storage.get()), ceil_div(storage->bytes, 256) * 256, k});
        life->last = k;
      }
    }
  }

  /// Gives each temporary a place in a block of at most `largest` bytes, and tells the kernels. The
  /// largest goes first, each to the lowest place that is free for all its life.
  CLOPS_COLD void place(s64 largest) {
    for (Life* life = lives_.begin(); life != lives_.end(); ++life) {
      std::swap(*life, *std::max_element(life, lives_.end(), [](const Life& a, const Life& b) {
        return a.bytes < b.bytes;
      }));
      Storage& storage = *life->storage;
      for (const Life* other = lives_.begin(); other != life;) {
        const Storage& taken = *other->storage;
        const bool clashes = other->first <= life->last && life->first <= other->last &&
                             taken.block == storage.block && other->room().meets(life->room());
        if (clashes) storage.origin = other->room().end;
        if (clashes && storage.origin + storage.bytes > largest)
          storage.origin = 0, ++storage.block;
        other = clashes ? lives_.begin() : other + 1;
      }
    }
    for (const Life& life : lives_) life.storage->block_bytes = end_of(life.storage->block);
    for (const Ref<Listing>& kernel : kernels_) kernel->move_temporaries();
  }

  /// The size of all the blocks, once the temporaries are placed.
  [[nodiscard]] s64 placed_bytes() const {
    s64 total = 0;
    for (std::size_t block = 0; end_of(block) > 0; ++block) total += end_of(block);
    return total;
  }

  /// The most that is needed at one time.
  [[nodiscard]] s64 live_bytes() const {
    s64 most = 0;
    for (const Life& born : lives_) {
      s64 total = 0;
      for (const Life& life : lives_)
        total += life.first <= born.first && born.first <= life.last ? life.storage->bytes : 0;
      most = std::max(most, total);
    }
    return most;
  }

 private:
  struct Life {
    Storage* storage = nullptr;
    s64 bytes = 0;                    // with room to keep the next aligned
    std::size_t first = 0, last = 0;  // kernels

    [[nodiscard]] Interval room() const { return {storage->origin, storage->origin + bytes}; }
  };

  [[nodiscard]] s64 end_of(std::size_t block) const {
    s64 end = 0;
    for (const Life& life : lives_) {
      if (life.storage->block == block)
        end = std::max(end, life.storage->origin + life.storage->bytes);
    }
    return end;
  }

  const List<Ref<Listing>>& kernels_;
  List<Life> lives_;
};

}  // namespace clops::detail
