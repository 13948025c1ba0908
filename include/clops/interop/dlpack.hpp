// Tensors to and from DLPack, with no copy.
#pragma once

#include <dlpack/dlpack.h>

#include <memory>
#include <span>

#include "../runtime/host_memory.hpp"

namespace clops {

namespace detail {

template <class T>
constexpr DLDataType dlpack_type() {
  constexpr int bool_code = 6;  // kDLBool, which older headers lack
  const TypeFacts& type = facts(dtype<T>);
  const int code = std::is_same_v<T, bool> ? bool_code
                   : type.is_float         ? int{kDLFloat}
                                           : int{type.has_sign ? kDLInt : kDLUInt};
  return {static_cast<u8>(code), 8 * sizeof(T), 1};
}

template <class T>
View view_of_dlpack(const DLTensor& given) {
  const auto [code, bits, lanes] = given.dtype;
  if (code != dlpack_type<T>().code || bits != dlpack_type<T>().bits || lanes != 1) {
    fail("from_dlpack: its type (code %, % bits, % lanes) is not %",
         {code, bits, lanes, facts(dtype<T>).name});
  }
  if (given.ndim < 0 || given.ndim > max_rank)
    fail("from_dlpack: it has % axes, but the limit is %", {given.ndim, max_rank});
  if (given.byte_offset % sizeof(T) != 0)
    fail("from_dlpack: its offset of % bytes is not whole elements", {given.byte_offset});
  const auto rank = static_cast<std::size_t>(given.ndim);
  View view = View::dense(Shape(std::span<const s64>(given.shape, rank)));
  if (given.strides != nullptr) view.strides = Strides(std::span<const s64>(given.strides, rank));
  view.offset = static_cast<s64>(given.byte_offset / sizeof(T));
  return view;
}

}  // namespace detail

/// A view of a `DLManagedTensor` in an OpenCL buffer of this context, or in host memory, which it
/// borrows. It takes the tensor over, even if it throws: the deleter is called when the view is
/// gone.
template <Element T, Layout L = Plain, Quantization Q = Unquantized>
[[nodiscard]] Tensor<T, L, Q> from_dlpack(const Context& context, DLManagedTensor* managed,
                                          const Q& quantization = {}) {
  using namespace detail;
  if (managed == nullptr) fail("from_dlpack: the tensor is null");
  // The producer may use the memory again at once, so the work on it must be done.
  const std::shared_ptr<DLManagedTensor> owner(managed, [context](DLManagedTensor* self) {
    engine_of(context)->queue.drain();
    if (self->deleter != nullptr) self->deleter(self);
  });
  const DLTensor& given = managed->dl_tensor;
  View view = view_of_dlpack<T>(given);
  if (given.device.device_type == kDLOpenCL) {
    return Tensor<T, L, Q>::wrap(context, cl::Buffer(static_cast<cl_mem>(given.data), true), view,
                                 quantization, owner);
  }
  if (given.device.device_type != kDLCPU) {
    fail("from_dlpack: its device type is %, but must be kDLCPU or kDLOpenCL",
         {static_cast<int>(given.device.device_type)});
  }
  // Negative strides reach back before `data`.
  View centred = view;
  centred.offset = max_elements / 2;
  if (TensorInfo<T, L, Q>(centred, max_elements, quantization).shape().count() == 0)
    return {context, view.shape, quantization};
  const Interval used = reach(view);
  const s64 first = std::min<s64>(used.begin, 0);
  view.offset -= first;
  const std::span memory(static_cast<T*>(given.data) + first,
                         static_cast<std::size_t>(used.end - first));
  return borrow<T, L, Q>(context, memory, view, quantization, owner);
}

/// Waits for the context's work, and describes a tensor's stored elements as kDLOpenCL: `data` is
/// its `cl_mem`. The tensor lives until the consumer calls the deleter.
template <class T, class L, class Q>
[[nodiscard]] DLManagedTensor* to_dlpack(const Tensor<T, L, Q>& tensor) {
  struct Export {
    Tensor<T, L, Q> tensor;
    View view;
    DLManagedTensor managed{};
  };
  tensor.context().finish();
  auto* const made = new Export{tensor, tensor.view()};
  View& view = made->view;
  const bool scalar = view.shape.rank() == 0;
  made->managed = {
      .dl_tensor = {.data = tensor.buffer()(),
                    .device = {kDLOpenCL, 0},
                    .ndim = view.shape.rank(),
                    .dtype = detail::dlpack_type<T>(),
                    .shape = scalar ? nullptr : &view.shape[0],
                    .strides = scalar ? nullptr : &view.strides[0],
                    .byte_offset = static_cast<std::uint64_t>(view.offset) * sizeof(T)},
      .manager_ctx = made,
      .deleter = [](DLManagedTensor* self) { delete static_cast<Export*>(self->manager_ctx); }};
  return &made->managed;
}

}  // namespace clops
