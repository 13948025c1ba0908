// Quantizing and dequantizing. A dequantized value remembers its codes, for products to read.
#pragma once

#include "call.hpp"

namespace clops::detail::importer::quantization {

/// The zero point, if it is a constant that is the same everywhere.
inline std::optional<int> uniform_zero(const std::optional<Value>& zero) {
  if (!zero) return 0;
  if (!zero->host || zero->count() == 0 || is_real(zero->type)) return {};
  const Row<int> all = zero->host->numbers<int>();
  return std::count(all.begin(), all.end(), all[0]) == all.count() ? std::optional(all[0])
                                                                   : std::nullopt;
}

/// The scales, if they are f32 constants that the library's stages take; otherwise none.
inline Row<f32> known_scales(const Value& scale) {
  if (!scale.host || scale.type != DType::F32) return {};
  const Row<f32> all = scale.host->numbers<f32>();
  return std::all_of(all.begin(), all.end(), [](f32 one) { return scale_fault(one).empty(); })
             ? all
             : Row<f32>{};
}

/// A scale or a zero point as it lines up with `x`: one for all, for each index, or for each block.
inline Value parameter(const Call& call, const Value& x, s64 input) {
  const Value& given = call[input];
  const char* role = input == 1 ? "scale" : "zero point";
  if (given.count() == 1) return reshaped(given, {});
  const int axis = x.axis(call.integer("axis", 1));
  const s64 block = std::min(call.integer("block_size", 0), max_elements);
  if (block < 1) return lined(given, x, axis, role);
  Shape needed = x.shape();
  needed[axis] = ceil_div(needed[axis], block);
  if (given.shape() != needed)
    fail("the % is % but blocks of % in % need %", {role, given.shape(), block, x.shape(), needed});
  return picked(given, axis, index_table(x.extent(axis), [&](s64 i) { return i / block; }),
                like(given, 0));
}

/// `round(x / scale) + zero`, saturated to a type. `precision` is that of the quotient.
inline Value quantized(const Value& x, const Value& scale, const std::optional<Value>& zero,
                       DType type, DType precision = DType::F32) {
  if (is_real(type) || type == DType::Bool || facts(type).size > 2)
    fail("it does not quantize to %", {name_of(type)});
  const Row<f32> scales = known_scales(scale);
  const auto offset = uniform_zero(zero);
  const Value real = cast(x, DType::F32);
  if (scales.count() == 1 && offset && facts(type).size == 1 && precision == DType::F32) {
    if (x.codes && x.codes->elements.type == type && x.codes->scales == scales &&
        x.codes->zero == *offset)
      return x.codes->elements;
    const NodePtr node = as_type(real.node, DType::F32);
    const Asymmetric scheme{scales[0], *offset};
    return {type,
            type == DType::U8 ? stored<u8, f32>(node, Unquantized{}, scheme, node->shape)
                              : stored<s8, f32>(node, Unquantized{}, scheme, node->shape),
            x.channels_last, x.origin};
  }
  Value steps = applied(rounded_to_even, {floats(cast(real / cast(scale, DType::F32), precision))});
  if (zero) steps = steps + cast(*zero, DType::F32);
  const auto [least, most] = limits_of(type);
  return cast(clipped(steps, number(least), number(most)), type);
}

inline std::optional<Value> zero_point(const Call& call) {
  return call.has(2) ? std::optional(parameter(call, call[0], 2)) : std::nullopt;
}

/// The type that an attribute names, unless it is 0.
inline DType chosen_type(const Call& call, const char* name, DType usual) {
  return call.flag(name) ? type_from(call.attribute<s64>(name)) : usual;
}

inline Values quantize(const Call& call) {
  const DType type = call.has(2) ? call[2].type : chosen_type(call, "output_dtype", DType::U8);
  const DType precision =
      chosen_type(call, "precision", is_real(call[1].type) ? call[1].type : DType::F32);
  return {quantized(call[0], parameter(call, call[0], 1), zero_point(call), type, precision)};
}

inline Values dequantize(const Call& call) {
  const Value& x = call[0];
  if (is_real(x.type)) fail("it does not take %", {name_of(x.type)});
  const DType type = chosen_type(call, "output_dtype", call[1].type);
  const Value scale = floats(parameter(call, x, 1));
  const auto zero = zero_point(call);
  if (zero) require_same_type(x, *zero);
  const auto offset = uniform_zero(zero);
  Codes codes{x, known_scales(scale), offset.value_or(0)};
  const bool is_known =
      offset && !codes.scales.empty() && type == DType::F32 && x.type != DType::Bool;
  if (is_known && codes.are_uniform_bytes()) return {dequantized(codes)};
  const Value steps =
      offset == 0 ? cast(x, DType::F32) : cast(x, DType::F32) - cast(zero.value(), DType::F32);
  Value real = cast(steps * scale, type);
  if (scale.rank() > 0) codes.axis = x.axis(call.integer("axis", 1));
  real.codes = is_known ? std::make_shared<const Codes>(std::move(codes)) : nullptr;
  return {real};
}

inline constexpr Operator operators[] = {
    {"DequantizeLinear", dequantize, 3, "axis block_size output_dtype"},
    {"QuantizeLinear", quantize, 3, "axis block_size output_dtype precision saturate"},
};

}  // namespace clops::detail::importer::quantization
