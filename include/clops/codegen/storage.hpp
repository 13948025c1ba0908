// What a leaf reads: a tensor's buffer, a temporary, or a table from the host.
#pragma once

#include <cstddef>
#include <string>
#include <type_traits>

#include "../core/containers.hpp"
#include "../core/types.hpp"

namespace clops::detail {

/// The memory behind a leaf, as far as code generation cares.
struct Storage : Counted {
  enum class Kind { Tensor, Temporary, Table } kind = Kind::Tensor;
  bool frozen = false;  // Tensor: nothing can change its elements
  const void* context = nullptr;
  const void* memory = nullptr;  // Tensor: storages can overlap only if this is the same
  s64 origin = 0;  // where it begins in a tensor's `memory`, or a temporary's block, in bytes
  s64 bytes = 0;
  std::size_t block = 0;  // Temporary: which of the scratch blocks it is in
  s64 block_bytes = 0;
  std::string content;  // Table: constants from the host, or a recipe for them
  std::string (*make)(const std::string& recipe) = nullptr;  // Table: called only to upload it
};

/// Constants that the runtime uploads when a kernel needs them.
inline Ref<const Storage> table(const void* data, std::size_t bytes) {
  auto storage = make_ref<Storage>();
  storage->kind = Storage::Kind::Table;
  storage->bytes = static_cast<s64>(bytes);
  if (bytes > 0) storage->content.assign(static_cast<const char*>(data), bytes);
  return storage;
}

/// A table of `bytes` that is slow to compute. `Recipe::make()` gives them, and is called only if
/// the context has no table from an equal recipe.
template <class Recipe>
Ref<const Storage> table_from(const Recipe& recipe, s64 bytes) {
  static_assert(std::has_unique_object_representations_v<Recipe>);
  auto storage = make_ref<Storage>();
  storage->kind = Storage::Kind::Table;
  storage->bytes = bytes;
  storage->content.assign(reinterpret_cast<const char*>(&recipe), sizeof recipe);
  storage->make = [](const std::string& content) {
    Recipe copy{};
    content.copy(reinterpret_cast<char*>(&copy), sizeof copy);
    return copy.make();
  };
  return storage;
}

}  // namespace clops::detail
