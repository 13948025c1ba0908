// Reductions, softmax and the normalisations.
#pragma once

#include "../../ops/normalise.hpp"
#include "call.hpp"

namespace clops::detail::importer::reductions {

/// Some axes of `x`, as its node has them.
inline AxisSet set_of(const Value& x, const Integers& axes) {
  AxisSet set = 0;
  for (const s64 axis : axes) set |= 1U << x.padded(axis);
  return set;
}

/// The value of a reduction's node, which stays f32 in memory: a sum may pass the range of f16.
inline Value reduction_of(const Call& call, const Value& x, DType type, const NodePtr& node) {
  return {
      type, is_real(type) ? node : as_type(node, type), x.channels_last, {call.position, false}};
}

// These keep the axes.

template <Literal Fold>
Value total(const Call& call, const Value& x, const Integers& axes) {
  const AxisSet set = set_of(x, axes);
  if (set == 0) return x;
  const NodePtr node = x.origin.halves ? kept(x).node : x.node;
  return reduction_of(call, x, x.type,
                      is_real(x.type) ? reduced<Fold, f32>(as_type(node, DType::F32), set)
                                      : reduced<Fold, s64>(as_type(node, DType::S64), set));
}

template <bool Least>
Value extreme(const Call& call, const Value& x, const Integers& axes) {
  const AxisSet set = set_of(x, axes);
  if (set == 0) return x;
  if (count_along(x.node->shape, set) == 0) {
    const NodePtr none = with_type(x.type, [&]<class T>(T) {
      return scalar(nearest<Computed<T>>(Least ? HUGE_VAL : -HUGE_VAL));
    });
    return {x.type, spread(none, without(x.node->shape, set)), x.channels_last};
  }
  const NodePtr node = kept(x).node;
  return reduction_of(call, x, x.type,
                      is_real(x.type)
                          ? extreme_of<Least>(Expr<f32>(as_type(node, DType::F32)), set).node()
                          : extreme_of<Least>(Expr<s64>(as_type(node, DType::S64)), set).node());
}

/// A sum of halves or of narrow integers may not fit their type, where what is made of it does.
inline Value widened(const Value& x) { return cast(x, is_real(x.type) ? DType::F32 : DType::S64); }

inline Value mean(const Call& call, const Value& x, const Integers& axes) {
  const Value sum = total<"SUM">(call, widened(x), axes);
  return cast(sum / like(sum, static_cast<double>(count_along(x.node->shape, set_of(x, axes)))),
              x.type);
}

inline Value l1(const Call& call, const Value& x, const Integers& axes) {
  return total<"SUM">(call, applied(absolute, {kept(x)}), axes);
}

inline Value sum_of_squares(const Call& call, const Value& x, const Integers& axes) {
  const Value terms = kept(x);
  return total<"SUM">(call, terms * terms, axes);
}

inline Value l2(const Call& call, const Value& x, const Integers& axes) {
  return cast(applied(square_root, {cast(sum_of_squares(call, widened(x), axes), DType::F32)}),
              x.type);
}

inline Value log_sum(const Call& call, const Value& x, const Integers& axes) {
  return cast(applied(math<"log">, {total<"SUM">(call, floats(x), axes)}), x.type);
}

inline Value log_sum_exp(const Call& call, const Value& given, const Integers& axes) {
  const Value x = kept(floats(given));
  const double largest = std::numeric_limits<f32>::max();
  const Value top = kept(clipped(extreme<false>(call, x, axes), number(-largest), number(largest)));
  return cast(log_sum(call, applied(math<"exp">, {x - top}), axes) + top, given.type);
}

/// A result without the axes that were reduced, unless the step keeps them.
inline Value finished(const Call& call, const Value& result, const Integers& axes) {
  if (call.flag("keepdims", true)) return result;
  Integers extents;
  for (int axis = 0; axis < result.rank(); ++axis) {
    if (!has_axis(set_of(result, axes), result.padded(axis)))
      extents.push_back(result.extent(axis));
  }
  return reshaped(result, shape_from(extents));
}

using Reducer = Value (*)(const Call&, const Value&, const Integers&);

template <Reducer Reduce>
Values reduce(const Call& call) {
  Integers axes = call.listed("axes", 1).value_or(Integers{});
  if (axes.empty() && !call.flag("noop_with_empty_axes")) axes = axes_from(0, call[0].rank());
  return {finished(call, Reduce(call, call[0], axes), axes)};
}

template <Reducer Reduce>
Values global_pool(const Call& call) {
  return {Reduce(call, call[0], axes_from(2, call[0].rank()))};
}

template <bool Least>
Values arg(const Call& call) {
  const Value x = kept(call[0]);
  const Integers axes{call.integer("axis", 0)};
  const auto among = [&]<class T>(T) {
    const Expr<T> all(as_type(x.node, dtype<T>));
    return call.flag("select_last_index")
               ? place_of_extreme<Least, Last>(all, set_of(x, axes)).node()
               : place_of_extreme<Least>(all, set_of(x, axes)).node();
  };
  return {finished(call,
                   reduction_of(call, x, DType::S64, is_real(x.type) ? among(f32{}) : among(s64{})),
                   axes)};
}

/// The result is f32.
template <Literal Form>
Value normalised(const Call& call, const Value& x, const Integers& axes, f32 epsilon = 0) {
  const NodePtr node = as_type(kept(floats(x)).node, DType::F32);
  Value result = call.result(x.type, detail::normalised<Form>(node, set_of(x, axes), epsilon),
                             x.channels_last);
  result.type = DType::F32;
  return result;
}

template <Literal Form>
Values softmax(const Call& call) {
  Value x = call[0];
  const bool flattens = call.workshop.opset < 13;
  const int axis = x.axis(call.integer("axis", flattens ? 1 : -1));
  // A mask of -3.4e38 must stay finite in f16, or a row that has nothing else would give NaN.
  if (x.type == DType::F32 && x.origin.step > 0 && call.workshop.half) {
    const Value finite = clipped(x, number(-largest_half), number(largest_half));
    x = where(x < std::numeric_limits<f32>::lowest(), x, finite);
    x.origin.halves = true;
  }
  return {cast(normalised<Form>(call, x, axes_from(axis, flattens ? x.rank() : axis + 1)), x.type)};
}

/// `x` times input 1, plus any input 2, in the type of input 0.
inline Value rescaled(const Call& call, const Value& x, const auto& fitted) {
  Value y = x * floats(fitted(call[1], "scale"));
  if (call.has(2)) y = y + floats(fitted(call[2], "bias"));
  if (y.shape() != x.shape()) fail("the scale or the bias is larger than the input %", {x.shape()});
  return cast(y, call[0].type);
}

inline Value as_it_is(const Value& x, const char* /*role*/) { return x; }

inline Values layer_norm(const Call& call) {
  const Value x = kept(call[0]);
  const Integers axes = axes_from(x.axis(call.integer("axis", -1)), x.rank());
  const Value y = rescaled(call, normalised<"STANDARD">(call, x, axes, epsilon_of(call)), as_it_is);
  if (!call.wants(1) && !call.wants(2)) return {y};
  const Value centre = mean(call, floats(x), axes);
  const Value distance = floats(x) - centre;
  return {
      y, centre,
      number(1) / applied(square_root, {mean(call, distance * distance, axes) + epsilon_of(call)})};
}

inline Values rms_norm(const Call& call) {
  const Value x = floats(kept(call[0]));
  const Integers axes = axes_from(x.axis(call.integer("axis", -1)), x.rank());
  return {rescaled(call, x / applied(square_root, {mean(call, x * x, axes) + epsilon_of(call)}),
                   as_it_is)};
}

inline Values instance_norm(const Call& call) {
  const Value y =
      normalised<"STANDARD">(call, call[0], axes_from(2, call[0].rank()), epsilon_of(call));
  return {rescaled(
      call, y, [&](const Value& vector, const char* role) { return lined(vector, y, 1, role); })};
}

inline Values group_norm(const Call& call) {
  const Value x = kept(call[0]);
  const s64 groups = call.attribute<s64>("num_groups");
  const s64 channels = x.extent(1);
  if (groups < 1 || channels % groups != 0)
    fail("the % channels of % do not make % equal groups", {channels, x.shape(), groups});
  const Value split(
      x.type, reshaped(x.node, spliced(x.node->shape, x.place(1), 1, {groups, channels / groups})));
  Integers within = axes_from(1, split.rank());
  std::erase(within, x.place(1));
  Value y = normalised<"STANDARD">(call, split, within, epsilon_of(call));
  y = Value(y.type, reshaped(y.node, x.node->shape), x.channels_last, y.origin);
  return {rescaled(call, y, [&](const Value& vector, const char* role) {
    // Before opset 21 they had a value for each group.
    if (call.workshop.opset >= 21 || vector.count() != groups) return lined(vector, x, 1, role);
    return lined(
        reshaped(expanded(reshaped(vector, {groups, 1}), {groups, channels / groups}), {channels}),
        x, 1, role);
  })};
}

inline Values lp_norm(const Call& call) {
  const Value x = floats(kept(call[0]));
  const s64 p = call.integer("p", 2);
  if (p != 1 && p != 2) fail("p is %, but must be 1 or 2", {p});
  const Value norm = kept((p == 1 ? l1 : l2)(call, x, {call.integer("axis", -1)}));
  return {cast(x / where(number(0) < norm, norm, norm + 1), call[0].type)};
}

inline Values batch_norm(const Call& call) {
  const Value x = floats(call[0].rank() == 1 ? reshaped(call[0], {call[0].count(), 1}) : call[0]);
  const auto given = [&](s64 input, const char* role) {
    return lined(floats(call[input]), x, 1, role);
  };
  Value centre = given(3, "mean"), variance = given(4, "variance");
  Values results{x};
  if (call.flag("training_mode")) {
    Integers axes = axes_from(0, x.rank());
    std::erase(axes, 1);
    centre = mean(call, x, axes);
    const Value distance = kept(x) - centre;
    variance = mean(call, distance * distance, axes);
    const f32 momentum = call.real("momentum", 0.9F);
    for (const s64 input : {3, 4}) {
      const Value now = reshaped(input == 3 ? centre : variance, call[input].shape());
      results.push_back(
          cast(floats(call[input]) * momentum + now * (1 - momentum), call[input].type));
    }
  }
  const Value gain = given(1, "scale") / applied(square_root, {variance + epsilon_of(call)});
  results[0] =
      reshaped(cast((x - centre) * gain + given(2, "bias"), call[0].type), call[0].shape());
  return results;
}

inline constexpr std::string_view usual = "axes keepdims noop_with_empty_axes";

inline constexpr Operator operators[] = {
    {"ArgMax", arg<false>, 1, "axis keepdims select_last_index"},
    {"ArgMin", arg<true>, 1, "axis keepdims select_last_index"},
    {"BatchNormalization", batch_norm, 5, "epsilon momentum training_mode"},
    {"GlobalAveragePool", global_pool<mean>, 1},
    {"GlobalMaxPool", global_pool<extreme<false>>, 1},
    {"GroupNormalization", group_norm, 3, "epsilon num_groups stash_type"},
    {"InstanceNormalization", instance_norm, 3, "epsilon"},
    {"LayerNormalization", layer_norm, 3, "axis epsilon stash_type"},
    {"LogSoftmax", softmax<"LOG_SOFTMAX">, 1, "axis"},
    {"LpNormalization", lp_norm, 1, "axis p"},
    {"ReduceL1", reduce<l1>, 2, usual},
    {"ReduceL2", reduce<l2>, 2, usual},
    {"ReduceLogSum", reduce<log_sum>, 2, usual},
    {"ReduceLogSumExp", reduce<log_sum_exp>, 2, usual},
    {"ReduceMax", reduce<extreme<false>>, 2, usual},
    {"ReduceMean", reduce<mean>, 2, usual},
    {"ReduceMin", reduce<extreme<true>>, 2, usual},
    {"ReduceProd", reduce<total<"PRODUCT">>, 2, usual},
    {"ReduceSum", reduce<total<"SUM">>, 2, usual},
    {"ReduceSumSquare", reduce<sum_of_squares>, 2, usual},
    {"RMSNormalization", rms_norm, 2, "axis epsilon stash_type"},
    {"Softmax", softmax<"SOFTMAX">, 1, "axis"},
};

}  // namespace clops::detail::importer::reductions
