// A hash table from nodes to values, which is quick to compile and costs nothing while it is empty.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "node.hpp"

namespace clops::detail {

/// It keeps its nodes alive, so that no other can take the address of one.
template <class Value>
class NodeMap {
 public:
  [[nodiscard]] const Value* find(const Node& node) const {
    if (count_ == 0) return nullptr;
    const Entry& entry = entries_[place_of(node)];
    return entry.node ? &entry.value : nullptr;
  }

  /// A new node starts with an empty value. The result is valid until the next is added.
  CLOPS_OUTLINE Value& operator[](const Node& node) {
    if (2 * count_ >= entries_.size()) grow();
    Entry& entry = entries_[place_of(node)];
    if (!entry.node) entry.node = NodePtr::share(node), ++count_;
    return entry.value;
  }

 private:
  struct Entry {
    NodePtr node;
    Value value{};
  };

  [[nodiscard]] std::size_t place_of(const Node& node) const {
    const std::uint64_t hash = reinterpret_cast<std::uintptr_t>(&node) * 0x9e3779b97f4a7c15U;
    for (auto place = static_cast<std::size_t>(hash >> 32U);; ++place) {
      place &= entries_.size() - 1;
      if (!entries_[place].node || entries_[place].node.get() == &node) return place;
    }
  }

  CLOPS_OUTLINE void grow() {
    List<Entry> old = std::exchange(entries_, {});
    const std::size_t size = old.size() > 0 ? 4 * old.size() : 16;
    entries_.reserve(size);
    while (entries_.size() < size) entries_.add({});
    for (Entry& entry : old) {
      if (entry.node) entries_[place_of(*entry.node)] = std::move(entry);
    }
  }

  List<Entry> entries_;
  std::size_t count_ = 0;
};

}  // namespace clops::detail
