// Tensors on the host: a model's weights, and the shapes that it computes.
#pragma once

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "../../core/view.hpp"

namespace clops::detail::importer {

/// A vector whose indices are signed, as axes and extents are.
template <class T>
struct Row : std::vector<T> {
  Row() = default;
  Row(std::initializer_list<T> items) : std::vector<T>(items) {}
  template <std::input_iterator Iterator>
  Row(Iterator first, Iterator last) : std::vector<T>(first, last) {}

  static Row of(s64 count, const T& value = {}) {
    Row row;
    row.assign(static_cast<std::size_t>(count), value);
    return row;
  }

  [[nodiscard]] s64 count() const { return static_cast<s64>(this->size()); }
  T& operator[](s64 i) { return this->data()[i]; }
  const T& operator[](s64 i) const { return this->data()[i]; }
};

using Integers = Row<s64>;

inline bool is_real(DType type) { return facts(type).is_float; }

/// `visit(T{})`, for the C++ type T of some elements.
template <std::size_t First = 0, class Visit>
auto with_type(DType type, const Visit& visit) {
  if constexpr (First + 1 < type_facts.size()) {
    if (static_cast<std::size_t>(type) != First) return with_type<First + 1>(type, visit);
  }
  return visit(std::tuple_element_t<First, Elements>{});
}

/// The same shape, unless no tensor can have it.
inline Shape sound(const Shape& shape) {
  if (const std::string fault = shape_fault(shape); !fault.empty()) throw Error(fault);
  return shape;
}

inline Shape shape_from(const Integers& extents) { return sound(Shape(extents)); }

/// Where each element of a view lies, in storage order.
inline Integers offsets_of(const View& view) {
  Integers offsets = Integers::of(view.shape.count(), view.offset);
  s64 inner = 1;
  for (int axis = view.shape.rank() - 1; axis >= 0; inner *= view.shape[axis--]) {
    const s64 extent = view.shape[axis];
    const s64 stride = view.strides[axis];
    for (s64 i = 0; i < offsets.count(); ++i) offsets[i] += i / inner % extent * stride;
  }
  return offsets;
}

struct Array {
  DType type = DType::F32;
  Shape shape;
  std::string bytes;

  /// From numbers that the type can hold.
  template <class From>
  static Array of(DType type, const Shape& shape, const Row<From>& numbers) {
    Array array{type, shape, {}};
    with_type(type, [&]<class T>(T) {
      for (const From number : numbers) {
        const T element(static_cast<std::conditional_t<Floating<T>, f32, T>>(number));
        array.bytes.append(reinterpret_cast<const char*>(&element), sizeof element);
      }
    });
    return array;
  }

  template <class To>
  [[nodiscard]] Row<To> numbers() const {
    Row<To> all;
    // A caller's bool may be any byte.
    with_type(type == DType::Bool ? DType::U8 : type, [&]<class T>(T element) {
      for (std::size_t at = 0; at < bytes.size(); at += sizeof element) {
        std::memcpy(static_cast<void*>(&element), &bytes[at], sizeof element);
        all.push_back(static_cast<To>(element));
      }
    });
    return all;
  }

  /// The elements at some offsets.
  [[nodiscard]] Array picked(const Shape& to, const Integers& offsets) const {
    const auto size = static_cast<std::size_t>(facts(type).size);
    Array array{type, to, {}};
    for (const s64 offset : offsets)
      array.bytes.append(bytes, static_cast<std::size_t>(offset) * size, size);
    return array;
  }

  [[nodiscard]] Array seen(const View& view) const { return picked(view.shape, offsets_of(view)); }
};

using ArrayPtr = std::shared_ptr<const Array>;

}  // namespace clops::detail::importer
