// The device memory that a context keeps between calls, so that a steady loop allocates nothing.
#pragma once

#include <algorithm>
#include <string>

#include "../codegen/node.hpp"
#include "queue.hpp"

namespace clops::detail {

struct Block : Counted {
  cl::Buffer buffer;
  s64 bytes = 0;
  // Of a table:
  std::string content;
  decltype(Storage::make) make = nullptr;
  s64 last_used = 0;
};

/// A block stays as it is for as long as someone outside the pool holds it. Not thread-safe.
class Scratch {
 public:
  /// The block for a temporary or a table.
  Ref<Block> get(const Storage& storage, Queue& queue) {
    return storage.kind == Storage::Kind::Table ? table(storage, queue) : temporary(storage, queue);
  }

  void clear() {
    temporaries_ = {};
    tables_ = {};
  }

 private:
  static constexpr std::size_t kept_tables = 32;

  CLOPS_COLD static Ref<Block> allocate(s64 bytes, Queue& queue) {
    auto block = make_ref<Block>();
    block->buffer = queue.allocate(bytes);
    block->bytes = bytes;
    return block;
  }

  /// Every assignment uses the same blocks for its temporaries: the queue runs one after another.
  CLOPS_COLD Ref<Block> temporary(const Storage& storage, Queue& queue) {
    while (storage.block >= temporaries_.size()) temporaries_.add({});
    Ref<Block>& block = temporaries_[storage.block];
    if (!block || block->bytes < storage.block_bytes) block = allocate(storage.block_bytes, queue);
    return block;
  }

  /// Tables are found by their content, and the one unused for longest is overwritten.
  Ref<Block> table(const Storage& storage, Queue& queue) {
    for (const Ref<Block>& block : tables_) {
      if (block->content != storage.content || block->make != storage.make) continue;
      block->last_used = ++uses_;
      return block;
    }
    return upload(storage, queue);
  }

  CLOPS_COLD Ref<Block> upload(const Storage& storage, Queue& queue) {
    if (tables_.size() < kept_tables) tables_.add(make_ref<Block>());
    Ref<Block>* oldest = tables_.begin();
    for (Ref<Block>& block : tables_) {
      if (block->last_used < (*oldest)->last_used) oldest = &block;
    }
    Ref<Block>& block = *oldest;
    if (block->is_shared() || block->bytes < storage.bytes) block = allocate(storage.bytes, queue);
    block->content.clear();
    const std::string bytes = storage.make ? storage.make(storage.content) : storage.content;
    queue.write(block->buffer(), 0, storage.bytes, bytes.data());
    block->make = storage.make;
    block->content = storage.content;
    block->last_used = ++uses_;
    return block;
  }

  List<Ref<Block>> temporaries_, tables_;
  s64 uses_ = 0;
};

}  // namespace clops::detail
