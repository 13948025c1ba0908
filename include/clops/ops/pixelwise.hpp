// What operators on whole pixels share: the nodes that pick, join and mix channels.
#pragma once

#include <array>
#include <span>
#include <utility>

#include "../codegen/rearrangement.hpp"
#include "convert.hpp"

namespace clops {

/// Picks or joins channels of T.
template <Element T>
struct MoveChannels {
  static constexpr std::string_view name = "channels";
  static constexpr Kernel kernel = registry.at("channels");
  static constexpr auto options = Options<16>{}.type<T>("T");
};

/// Multiplies each pixel by a matrix.
struct MixChannels : MoveChannels<f32> {
  static constexpr auto options = Options<16>{}.flag("MATRIX");
};

namespace detail {

class PixelRule : public Rule {
 public:
  explicit PixelRule(s64 channels) : channels_(channels) {}

  void infer(Node& node) const final {
    node.shape = with_extent(node.shape, node.channel_axis, channels_);
  }

  void emit(Lowering& kernel, const Item& item) const final {
    const auto count = [&](std::size_t input) {
      if (item.inputs[input] == Item::none) return 0;
      return kernel.frame.channels_of(kernel.fusion.items[item.inputs[input]]);
    };
    Listing& listing = kernel.listing;
    listing.open(item.node->stage, kernel.scope.lanes, Instance::Role::Pixelwise, item.node->type);
    listing.constant("COUNT_A", count(0));
    listing.constant("COUNT_B", count(1));
    add_settings(listing);
  }

 private:
  virtual void add_settings(Listing& /*listing*/) const {}

  s64 channels_;
};

// These are for recipes: they trust their arguments, and take the padded axis of the channels.

CLOPS_OUTLINE inline NodePtr pixelwise(const Stage& stage, Ref<const Rule> rule, int axis,
                                       const NodePtr& a, const NodePtr& b = {}) {
  auto node = make_ref<Node>();
  node->kind = Node::Kind::Pixelwise;
  node->name = a->name;
  node->type = a->type;
  node->stage = &stage;
  node->rule = std::move(rule);
  node->channel_axis = axis;
  node->inputs = {a, b};
  return inferred(std::move(node));
}

inline const Stage& moving_stage(DType type) {
  return *typed_stages<MoveChannels>[static_cast<std::size_t>(type)];
}

/// The listed channels of `x`, which has `most_channels` at most.
inline NodePtr picked(const NodePtr& x, int axis, std::span<const int> channels) {
  struct Picking : PixelRule {
    using PixelRule::PixelRule;
    void add_settings(Listing& listing) const override {
      listing.extent({"PICKS", static_cast<s64>(digits)}, true);
    }
    std::uint64_t digits = 0;
  };
  const auto rule = make_ref<Picking>(std::ssize(channels));
  for (std::size_t k = 0; k < channels.size(); ++k)
    rule->digits |= static_cast<std::uint64_t>(channels[k]) << (4 * k);
  return pixelwise(moving_stage(x->type), rule, axis, x);
}

/// The channels of `a`, and then those of `b`: `most_channels` at most. Other axes broadcast.
inline NodePtr joined(const NodePtr& a, const NodePtr& b, int axis) {
  const s64 channels = a->shape.padded()[axis] + b->shape.padded()[axis];
  return pixelwise(moving_stage(a->type), make_ref<PixelRule>(channels), axis, a, b);
}

/// A row for each channel of a result: a weight for each of up to four others, and then an offset.
struct ChannelMatrix {
  std::array<std::array<double, 5>, 4> rows{};
  std::size_t count = 0;
};

/// `x` is f32. Which weights are zero is compiled in.
inline NodePtr mixed(const NodePtr& x, int axis, const ChannelMatrix& matrix) {
  struct Mixing : PixelRule {
    explicit Mixing(const ChannelMatrix& given)
        : PixelRule(static_cast<s64>(given.count)), weights(given) {}

    void add_settings(Listing& listing) const override {
      static constexpr char names[][4] = {"M00", "M01", "M02", "M03", "M04", "M10", "M11",
                                          "M12", "M13", "M14", "M20", "M21", "M22", "M23",
                                          "M24", "M30", "M31", "M32", "M33", "M34"};
      s64 used = 0;
      for (std::size_t k = 0; k < 4; ++k) {
        for (std::size_t j = 0; j < 5; ++j) {
          const auto weight = static_cast<float>(weights.rows[k][j]);
          if (k >= weights.count || (j < 4 && weight == 0)) {
            listing.constant(names[5 * k + j], 0);
            continue;
          }
          listing.argument({names[5 * k + j], weight});
          if (j < 4) used |= s64{1} << (4 * k + j);
        }
      }
      listing.constant("USED", used);
    }

    ChannelMatrix weights;
  };
  return pixelwise(stage_of<MixChannels>, make_ref<Mixing>(matrix), axis, x);
}

}  // namespace detail
}  // namespace clops
