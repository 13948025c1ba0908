// A costly function of bytes, such as a quantized activation, becomes a table inside its kernel.
#pragma once

#include <utility>

#include "lowering.hpp"

namespace clops {

/// Every byte, in order.
template <Element T>
struct TableEntries {
  static constexpr std::string_view name = "tabulate";
  static constexpr Kernel kernel = registry.at("tabulate");
  static constexpr auto options = Options<32>{}.flag("ENTRIES").type<T>("T");
};

template <Element Out>
struct Tabulate : TableEntries<u8> {
  static constexpr auto options = Options<16>{}.type<Out>("OUT");
};

namespace detail {

class Tabulation {
 public:
  /// The job with a table in place of its last steps, if they gain from one.
  static Job of(const Job& job, const Substitutes& substitutes) {
    Tabulation steps(stand_in(*job.root, substitutes), substitutes);
    if (!steps.follow(steps.root_) || !steps.costly_ || steps.byte_ == nullptr) return job;
    return {job.out, steps.tabulated()};
  }

 private:
  static constexpr int most_steps = 64;

  struct Emitter : Rule {
    CLOPS_COLD void emit(Lowering& kernel, const Item& item) const override {
      const Node& node = *item.node;
      Listing& listing = kernel.listing;
      const int lanes = kernel.scope.lanes;
      if (node.kind == Node::Kind::Leaf) {
        listing.open(node.stage, lanes, Instance::Role::Load, node.type);
        return;
      }
      const int channels = std::exchange(listing.channels, 1);
      const auto function = kernel.input(item, kernel.target.gpu ? 2 : lanes, true, 1);
      listing.channels = channels;
      listing.open(node.stage, lanes, Instance::Role::Tabulated, node.type);
      listing.link("FUNCTION", function.instance);
      listing.constant("ENTRY_LANES", function.lanes);
      listing.constant("SIGNED_BYTES", node.inputs[0]->type == DType::S8);
      listing.shared("TABLE", table_bytes(node));
    }
  };

  Tabulation(const Node& root, const Substitutes& substitutes)
      : root_(root), substitutes_(substitutes) {}

  [[nodiscard]] bool is_byte(const Node& node) const {
    return &node != &root_ && node.shape.rank() > 0 &&
           (node.type == DType::U8 || node.type == DType::S8);
  }

  /// Whether a node is a function of just one byte.
  CLOPS_OUTLINE bool follow(const Node& given) {
    const Node& node = stand_in(given, substitutes_);
    if (is_byte(node) && byte_ == nullptr) byte_ = &node;
    if (is_byte(node)) return byte_ == &node;
    if (node.kind != Node::Kind::Pointwise || ++steps_ > most_steps) return false;
    const std::string_view file = node.stage->kernel.name;
    costly_ = costly_ || (node.type == DType::F32 &&
                          (file == "math" || file == "activation" || node.stage->name == "pow"));
    for (const NodePtr& input : node.inputs) {
      if (input && !follow(*input)) return false;
    }
    return true;
  }

  /// A node that was followed, as a function of the table's entries.
  [[nodiscard]] CLOPS_COLD NodePtr on_entries(const Node& given) const {
    const Node& node = stand_in(given, substitutes_);
    auto copy = is_byte(node) ? make_ref<Node>() : make_ref<Node>(node);
    copy->shape = {};
    copy->type = node.type;
    for (NodePtr& input : copy->inputs) {
      if (input) input = on_entries(*input);
    }
    if (is_byte(node)) {
      copy->stage =
          node.type == DType::U8 ? &stage_of<TableEntries<u8>> : &stage_of<TableEntries<s8>>;
      copy->rule = make_ref<Emitter>();
    }
    return copy;
  }

  [[nodiscard]] CLOPS_COLD NodePtr tabulated() const {
    auto node = make_ref<Node>(root_);
    node->kind = Node::Kind::Tabulated;
    node->stage = typed_stages<Tabulate>[static_cast<std::size_t>(root_.type)];
    node->rule = make_ref<Emitter>();
    node->inputs = {NodePtr::share(*byte_), on_entries(root_)};
    return node;
  }

  const Node& root_;
  const Substitutes& substitutes_;
  const Node* byte_ = nullptr;
  int steps_ = 0;
  bool costly_ = false;
};

}  // namespace detail
}  // namespace clops
