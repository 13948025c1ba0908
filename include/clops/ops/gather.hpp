// Operators whose indices are on the device: gather, scatter and look-up tables.
#pragma once

#include <limits>

#include "../codegen/pass.hpp"
#include "reshape.hpp"

namespace clops {

template <Element T>
struct Take {
  static constexpr std::string_view name = "gather";
  static constexpr Kernel kernel = registry.at("take");
  static constexpr auto options = Options<16>{}.type<T>("T");
};

namespace detail {

/// The rule of a leaf whose inputs are an index along one more axis, and the value where that is
/// out of range.
class IndexedLoad : public Rule {
 public:
  IndexedLoad(int extent, s64 stride, bool total)
      : extent_(extent), stride_(stride), total_(total) {}

  void emit(Lowering& kernel, const Item& item) const override {
    const Item& index = kernel.fusion.items[item.inputs[0]];
    const int indices = kernel.frame.channels_of(index);
    Listing& listing = kernel.listing;
    kernel.emit_load(item, Instance::Role::Support, stride_);
    const int input = listing.last();
    listing.open(typed_stages<Take>[static_cast<std::size_t>(item.node->type)], kernel.scope.lanes,
                 Instance::Role::Load, item.node->type);
    listing.link("IN", input);
    listing.extent({"EXTENT", extent_}, total_);
    kernel.index("STRIDE", stride_, stride_ == 1);
    listing.constant("INDICES", indices);
    listing.constant("OTHERS", kernel.frame.channels_of(kernel.fusion.items[item.inputs[1]]));
    listing.constant("UNIFORM", is_uniform(kernel, item.inputs[0]));
  }

 private:
  /// Whether an item is the same in every lane and channel.
  static bool is_uniform(const Lowering& kernel, std::size_t last) {
    List<bool> uniform;
    for (std::size_t i = 0; i <= last; ++i) {
      const Item& item = kernel.fusion.items[i];
      bool same = item.node->kind == Node::Kind::Pointwise;
      if (item.is_tensor()) {
        const Access access(kernel.frame, item, kernel.scope.lanes);
        same = access.broadcast && access.c == 0 && access.d == 0;
      }
      for (const std::size_t input : item.inputs)
        same = same && (input == Item::none || uniform[input]);
      uniform.add(same);
    }
    return uniform[last];
  }

  int extent_;
  s64 stride_;
  bool total_;  // the type of the index keeps it in range, which a constant extent lets a compiler
                // see
};

/// Its inputs are a tensor, an s32 index along one of its axes, and the value where that is out of
/// range. They broadcast on the other axes.
class Taking : public Procedure {
 public:
  Taking(int axis, bool total) : axis_(axis), total_(total) {}

  void infer(Node& node) const override {
    const s64 extent = node.shape.padded()[axis_];
    node.shape = with_extent(node.shape, axis_, 1);
    for (const std::size_t i : {1U, 2U}) broadcast(node, *node.inputs[i]);
    if (extent > std::numeric_limits<s32>::max())
      node.refuse("the axis has % elements, but the limit is 2^31 - 1", {extent});
  }

  NodePtr expand(Planner& planner, const Node& node) const override {
    const auto& [from, index, otherwise] = node.inputs;
    if (from->shape.count() == 0) return spread(otherwise, node.shape);
    const NodePtr whole = in_memory(planner, *from);
    PerAxis<s64> strides = located(*whole, same_axes, 0, node.shape.padded()).strides;
    strides[axis_] = 0;
    auto load = make_ref<Node>(*whole);
    load->shape = node.shape;
    load->view = {node.shape, Shape::from_padded(strides, node.shape.rank()), whole->view.offset};
    load->whole = whole;
    load->inputs = {index, otherwise};
    load->rule = make_ref<IndexedLoad>(static_cast<int>(from->shape.padded()[axis_]),
                                       whole->view.strides.padded()[axis_], total_);
    return load;
  }

 private:
  int axis_;
  bool total_;
};

/// For recipes; the axis is a padded one.
inline NodePtr taken(const NodePtr& x, int axis, const NodePtr& index, const NodePtr& otherwise,
                     bool total = false) {
  return composite("gather", make_ref<Taking>(axis, total), {x, index, otherwise});
}

/// For each index of an axis, the last position at which a vector of s32 has it, or else the lowest
/// s32.
class Inversion : public Procedure {
 public:
  explicit Inversion(s64 extent) : extent_(extent) {}

  void infer(Node& node) const override { node.shape = {extent_}; }

  NodePtr expand(Planner& planner, const Node& node) const override {
    static constexpr Stage stage{"scatter", registry.at("invert"), {}};
    const NodePtr indices = in_memory(planner, *node.inputs[0]);
    NodePtr inverse = planner.temporary(DType::S32, node.shape);
    planner.write({inverse, scalar(std::numeric_limits<s32>::min())});

    const int group = std::min(planner.target.max_group, 256);
    Pass pass(planner, stage, group);
    pass.reads<"INDICES">(*indices);
    pass.writes<"INVERSE">(*inverse);
    pass.listing.argument({"STRIDE", indices->view.strides[0]});
    pass.number("COUNT", indices->shape[0]);
    pass.number("EXTENT", extent_);
    pass.close(ceil_div(indices->shape[0], group), node.shape);
    return inverse;
  }

 private:
  s64 extent_;
};

/// Indices as s32. One that saturates stays out of range.
template <class I, class L, class Q>
NodePtr index_node(const Expr<I, L, Q>& indices) {
  static_assert(std::is_integral_v<I> && !std::is_same_v<I, bool> && !Quantized<Q>,
                "clops: indices must be integers");
  return cast<s32>(indices).node();
}

}  // namespace detail

/// `x` at each of the indices along an axis, whose place their axes take: NumPy's `take`. A
/// negative index counts from the end, and one out of range gives 0.
template <class T, class L, class Q>
[[nodiscard]] Expr<T, L, Q> gather(const Expr<T, L, Q>& x, int axis,
                                   const Expression auto& indices) {
  using namespace detail;
  const auto build = [=, scheme = x.quantization()](const NodePtr& input, const NodePtr& index) {
    const Shape& shape = input->shape;
    const int position = from_start(shape, axis);
    // A single index stands for a list of one.
    const Shape listed = index->shape.rank() > 0 ? index->shape : Shape{1};
    const auto ones = [](int rank) { return Shape::from_padded(Shape{}.padded(), rank); };
    const Shape lined = spliced(shape, position + 1, 0, ones(listed.rank() - 1));
    const NodePtr all = taken(reshaped(input, lined), lined.padded_axis(position),
                              reshaped(index, spliced(ones(shape.rank()), position, 1, listed)),
                              zero_of(input->type, scheme));
    return reshaped(all, spliced(shape, position, 1, index->shape));
  };
  return rearranged<L>("gather", x, build, index_node(indices));
}

/// `x`, with what lies at each of the indices along an axis replaced from `updates`, which has the
/// shape of `gather(x, axis, indices)`. Of equal indices the last wins; one out of range is
/// ignored.
template <class T, class L, class Q, class UT, class UL, class UQ>
[[nodiscard]] Expr<T, L, Q> scatter(const Expr<T, L, Q>& x, int axis,
                                    const Expression auto& indices,
                                    const Expr<UT, UL, UQ>& updates) {
  using namespace detail;
  const auto build = [=](const NodePtr& input, const NodePtr& index, const NodePtr& values) {
    const Shape& shape = input->shape;
    const int padded = padded_axis(shape, axis);
    const Shape needed = spliced(shape, from_start(shape, axis), 1, index->shape);
    if (values->shape != needed)
      fail("the updates are % but % needs %", {values->shape, shape, needed});
    if (needed.count() == 0 || shape.count() == 0) return input;
    const s64 extent = shape.padded()[padded];
    const s64 count = index->shape.count();
    if (extent > std::numeric_limits<s32>::max())
      fail("the axis has % elements, but the limit is 2^31 - 1", {extent});
    const NodePtr inverse =
        composite("scatter", make_ref<Inversion>(extent), {reshaped(index, {count})});
    return taken(reshaped(values, with_extent(shape, padded, count)), padded,
                 reshaped(inverse, with_extent({}, padded, extent)), converted<T, T>(input));
  };
  const NodePtr values = stored<T, UT>(laid_out<L, UL>(updates.node()), updates.quantization(),
                                       x.quantization(), updates.node()->shape);
  return rearranged<L>("scatter", x, build, index_node(indices), values);
}

/// `table[x]`, for stored elements of 8 or 16 bits: the table has an entry for each, and a negative
/// one counts from the end. For images it may be `{entries, C}`, with a column for each channel.
template <class I, class L, class IQ, class T, class Q>
[[nodiscard]] Expr<T, L, Q> look_up(const Expr<I, L, IQ>& x, const Expr<T, Plain, Q>& table) {
  using namespace detail;
  static_assert(one_of<I, u8, s8, u16, s16>, "clops: look_up takes 8- or 16-bit integers");
  const auto build = [](const NodePtr& entries, const NodePtr& index) {
    constexpr s64 count = s64{1} << (8 * sizeof(I));
    Shape lined = with_extent({}, 0, count);
    if constexpr (ImageLayout<L>) {
      const s64 channels = index->shape.padded()[L::axes.c];
      if (entries->shape == Shape{count, channels}) lined = with_extent(lined, L::axes.c, channels);
    }
    if (entries->shape.rank() == 0 || entries->shape[0] != count ||
        entries->shape.count() != lined.count())
      fail("the table is % but % needs % entries, or so many for each channel",
           {entries->shape, index->shape, count});
    const NodePtr none = zero_of(entries->type, Unquantized{});
    return reshaped(taken(reshaped(entries, lined), 0, index, none, true), index->shape);
  };
  return rearranged<L>("look_up", table, build, converted<s32, I>(x.node()));
}

}  // namespace clops
