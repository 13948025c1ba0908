// A kernel that works straight on memory, and fuses with nothing.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "../core/literal.hpp"
#include "planner.hpp"

namespace clops {

/// Running sums of T over work-items. Integers wrap.
template <Element T>
struct Prefix {
  static constexpr std::string_view name = "prefix";
  static constexpr Kernel kernel = registry.at("prefix");
  static constexpr std::string_view sum = Floating<T> ? "float" : sizeof(T) == 8 ? "ulong" : "uint";
  static constexpr auto options = Options<16>{}.set("T", sum);
};

namespace detail {

/// The work-items of a group that a device should have: 1 on a CPU.
inline int group_for(const Target& target, int wanted) {
  return target.gpu ? std::min(target.max_group, wanted) : 1;
}

/// Emits a `Prefix` for teams of so many work-items, and returns its instance.
inline int emit_prefix(Listing& listing, const Stage& prefix, int team) {
  listing.open(&prefix, 1);
  listing.constant("TEAM", team);
  return listing.last();
}

class Pass {
 public:
  /// The next kernel. With a `prefix`, its whole group is one team of that stage.
  CLOPS_COLD Pass(Planner& planner, const Stage& driver, int group, int lanes = 1,
                  const Stage* prefix = nullptr)
      : listing(planner.add_kernel(driver.name)), target_(planner.target), group_(group) {
    open_kernel(listing, target_, false);
    listing.constant("GROUP", group);
    const int support = prefix != nullptr ? emit_prefix(listing, *prefix, group) : Instance::none;
    listing.open(&driver, lanes);
    if (prefix != nullptr) listing.link("PREFIX", support);
  }

  /// `MEMORY(type, Name)` is the leaf's first element.
  template <Literal Name>
  void reads(const Node& leaf, Setting::Kind kind = Setting::Kind::Input) {
    static constexpr auto offset = [] {
      std::array<char, sizeof Name.characters + 3> name{};
      std::copy_n("_AT", 3, std::copy_n(Name.characters, Name.view().size(), name.begin()));
      return name;
    }();
    listing.buffer(Name.characters, Lowering::memory_of(leaf), kind);
    listing.offset(offset.data(), leaf);
  }

  template <Literal Name>
  void writes(const Node& leaf) {
    reads<Name>(leaf, Setting::Kind::Output);
  }

  /// An argument that fits in an int.
  void number(const char* name, s64 value) { listing.argument({name, static_cast<int>(value)}); }

  void close(s64 groups, const Shape& output) {
    close_kernel(listing, target_, groups, group_, output);
  }

  Listing& listing;

 private:
  const Target& target_;
  int group_;
};

}  // namespace detail
}  // namespace clops
