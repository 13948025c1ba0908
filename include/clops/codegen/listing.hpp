// One kernel as a list of configured stages. Its source, its cache key and its arguments all come
// from this list, so they cannot disagree.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <string>

#include "node.hpp"

namespace clops {

/// How a plan's kernels learn their extents and strides.
enum class Extents {
  Constant,   ///< compiled in: the fastest code, for these sizes alone
  Arguments,  ///< passed at each run: one program serves every size
};

namespace detail {

/// One copy of a stage's text, or a function that joins such copies.
struct Instance {
  enum class Role : u8 {
    Load,   // the first seven give values to an expression
    Given,  // by a driver, to its epilogue
    Pointwise,
    Tabulated,  // a pointwise stage that first fills local memory
    Pixelwise,
    Spatial,
    Sharing,  // a spatial stage that first fills local memory
    Store,
    Support,  // called by name from other stages
    Walk,     // joins the expression that the driver walks
    Input,    // joins an expression that a spatial stage reads
  };
  static constexpr int none = -1;

  const Stage* stage = nullptr;
  std::array<int, Node::max_inputs> inputs{none, none, none};  // of a join: its result
  int first_setting = 0;
  int joined_by = none;
  Role role = Role::Support;
  DType type = DType::U8;
  u8 lanes = 0, channels = 1;
};

/// A macro that a stage gets beyond its options.
struct Setting {
  enum class Kind : s64 { Int, Long, Float, Constant, LongConstant, Link, Input, Output, Shared };

  const char* name;
  Kind kind;
  s64 value;  // of a constant; or which instance, buffer or byte of local memory
};

class Listing : public Counted {
 public:
  explicit Listing(Extents extents) : extents_(extents) {
    instances.reserve(16);
    settings.reserve(128);
    buffers.reserve(8);
    arguments.reserve(256);
  }

  /// Starts an instance, which owns the settings until the next one.
  CLOPS_OUTLINE int open(const Stage* stage, int lanes,
                         Instance::Role role = Instance::Role::Support, DType type = DType::U8) {
    instances.add({.stage = stage,
                   .first_setting = static_cast<int>(settings.size()),
                   .role = role,
                   .type = type,
                   .lanes = static_cast<u8>(lanes),
                   .channels = static_cast<u8>(channels)});
    mix(reinterpret_cast<std::uintptr_t>(stage));
    return last();
  }

  [[nodiscard]] int last() const { return static_cast<int>(instances.size()) - 1; }
  Instance& at(int id) { return instances[static_cast<std::size_t>(id)]; }
  [[nodiscard]] bool specialised() const { return extents_ == Extents::Constant; }

  /// A number in the source.
  void constant(const char* name, s64 value) { add(name, Setting::Kind::Constant, value); }

  /// A kernel argument.
  CLOPS_OUTLINE void argument(const Argument& given) {
    if (given.name == nullptr) return;
    add(given.name, static_cast<Setting::Kind>(given.kind), 0);
    if (given.kind == Argument::Kind::Long) align_arguments();
    pass(given.bits, given.kind == Argument::Kind::Long ? 8 : 4);
  }

  /// An integer that follows from shapes: a constant or an argument, as `Extents` says.
  CLOPS_OUTLINE void extent(const Argument& given, bool always_constant = false) {
    if (!specialised() && !always_constant) return argument(given);
    const bool is_long = given.kind == Argument::Kind::Long;
    add(given.name, is_long ? Setting::Kind::LongConstant : Setting::Kind::Constant, given.bits);
  }

  /// An extent of the kernel's type `Index`.
  CLOPS_OUTLINE void index(const char* name, s64 value, bool is_long, bool always_constant) {
    extent(is_long ? Argument{name, value} : Argument{name, static_cast<int>(value)},
           always_constant);
  }

  /// `name(function)` calls a function of an earlier instance.
  void link(const char* name, int instance) { add(name, Setting::Kind::Link, instance); }

  CLOPS_OUTLINE void buffer(const char* name, const Ref<const Storage>& storage,
                            Setting::Kind kind = Setting::Kind::Input) {
    add(name, kind, static_cast<s64>(buffers.size()));
    buffers.add(storage);
  }

  /// The elements of its buffer that come before a leaf's first.
  CLOPS_OUTLINE void offset(const char* name, const Node& leaf) {
    argument({name, leaf.view.offset});
    if (leaf.storage && leaf.storage->kind == Storage::Kind::Temporary)
      movable_.add({leaf.storage.get(), arguments.size() - sizeof(s64), leaf.view.offset,
                    facts(leaf.type).size});
  }

  /// Adds to each such offset in a temporary the place that it has been given.
  void move_temporaries() {
    for (const auto& [storage, position, offset, size] : movable_) {
      const s64 moved = offset + storage->origin / size;
      std::memcpy(&arguments[position], &moved, sizeof moved);
    }
  }

  /// A piece of the work-group's local memory.
  void shared(const char* name, s64 bytes) {
    add(name, Setting::Kind::Shared, shared_bytes);
    shared_bytes += ceil_div(bytes, 64) * 64;
  }

  /// Ends the listing, with the size of its launch.
  void finish(s64 group_count, int items_in_group) {
    groups = static_cast<std::size_t>(group_count);
    group_size = static_cast<std::size_t>(items_in_group);
    align_arguments();
  }

  /// Listings with equal keys have equal sources, and equal hashes.
  [[nodiscard]] std::array<std::string_view, 2> key() const {
    return {bytes_of(instances), bytes_of(settings)};
  }
  [[nodiscard]] std::size_t hash() const { return static_cast<std::size_t>(hash_ >> 32U); }

  List<Instance> instances;  // the first is the frame, whose settings all the others see
  List<Setting> settings;
  List<Ref<const Storage>> buffers;
  std::string arguments;  // the bytes of the kernel's first parameter, a struct
  int channels = 1;       // of the instances that are opened next
  s64 shared_bytes = 0;
  std::size_t groups = 0, group_size = 0;
  std::string_view title;  // its main operator
  Shape output;

 private:
  struct Movable {
    const Storage* storage = nullptr;
    std::size_t position = 0;  // among the arguments
    s64 offset = 0, size = 0;
  };

  CLOPS_OUTLINE void add(const char* name, Setting::Kind kind, s64 value) {
    settings.add({name, kind, value});
    mix(static_cast<std::uint64_t>(value));
  }

  /// Pads the arguments as a struct of them is padded, before a long and at its end.
  void align_arguments() {
    if (arguments.size() % 8 != 0) pass(0, 4);
  }

  void mix(std::uint64_t bits) { hash_ = (hash_ + bits + 1) * 0x9e3779b97f4a7c15U; }

  template <class T>
  static std::string_view bytes_of(const List<T>& list) {
    static_assert(std::has_unique_object_representations_v<T>);
    return {reinterpret_cast<const char*>(list.begin()), list.size() * sizeof(T)};
  }

  /// The low `bytes` of a number, which come first: hosts and devices are little-endian.
  CLOPS_OUTLINE void pass(s64 bits, std::size_t bytes) {
    static_assert(std::endian::native == std::endian::little);
    arguments.append(reinterpret_cast<const char*>(&bits), bytes);
  }

  Extents extents_;
  List<Movable> movable_;
  std::uint64_t hash_ = 0;
};

}  // namespace detail
}  // namespace clops
