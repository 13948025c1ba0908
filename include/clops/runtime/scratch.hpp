// The device memory that a context keeps between calls, so that a steady loop allocates nothing.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "../codegen/node.hpp"
#include "queue.hpp"

namespace clops::detail {

struct Block {
  cl::Buffer buffer;
  s64 bytes = 0;
  std::string content;  // of a table
};

/// A block stays as it is for as long as someone outside the pool holds it. Not thread-safe.
class Scratch {
 public:
  /// The block for a temporary or a table.
  std::shared_ptr<const Block> get(const Storage& storage, Queue& queue) {
    return storage.kind == Storage::Kind::Table ? table(storage, queue) : temporary(storage, queue);
  }

  void clear() {
    temporaries_.clear();
    tables_.clear();
  }

 private:
  static constexpr std::size_t kept_tables = 32;

  CLOPS_COLD static std::shared_ptr<Block> allocate(s64 bytes, Queue& queue) {
    auto block = std::make_shared<Block>();
    block->buffer = queue.allocate(bytes);
    block->bytes = bytes;
    return block;
  }

  /// Every assignment uses the same temporaries: the queue runs one after another.
  std::shared_ptr<Block> temporary(const Storage& storage, Queue& queue) {
    if (storage.slot >= temporaries_.size()) temporaries_.resize(storage.slot + 1);
    std::shared_ptr<Block>& block = temporaries_[storage.slot];
    if (!block || block->bytes < storage.bytes) block = allocate(storage.bytes, queue);
    return block;
  }

  /// Tables are found by their content, and the one unused for longest is overwritten.
  std::shared_ptr<Block> table(const Storage& storage, Queue& queue) {
    auto found = tables_.begin();
    while (found != tables_.end() && (*found)->content != storage.content) ++found;
    std::shared_ptr<Block> block;
    if (found != tables_.end()) {
      block = *found;
    } else {
      if (tables_.size() == kept_tables) found = tables_.begin();
      const bool reusable =
          found != tables_.end() && found->use_count() == 1 && (*found)->bytes >= storage.bytes;
      block = reusable ? *found : allocate(storage.bytes, queue);
      block->content.clear();
      queue.write(block->buffer(), 0, storage.bytes, storage.content.data());
      block->content = storage.content;
    }
    if (found != tables_.end()) tables_.erase(found);
    return tables_.emplace_back(std::move(block));
  }

  std::vector<std::shared_ptr<Block>> temporaries_;
  std::vector<std::shared_ptr<Block>> tables_;  // the last is the most recently used
};

}  // namespace clops::detail
