// A shared pointer and a vector for the library's own use. Every file that includes clops compiles
// the whole planner, and with the standard ones that took 1.6 times as long.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "error.hpp"

namespace clops::detail {

/// The base of what a `Ref` points to.
class Counted {
 public:
  Counted() = default;
  Counted(const Counted& /*other*/) {}
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted() = default;

  CLOPS_OUTLINE static void retain(const Counted* object) noexcept {
    if (object != nullptr) object->owners_.fetch_add(1, std::memory_order_relaxed);
  }

  CLOPS_OUTLINE static void release(const Counted* object) noexcept {
    if (object != nullptr && object->owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete object;
    }
  }

  [[nodiscard]] bool is_shared() const { return owners_ > 1; }

 private:
  mutable std::atomic<int> owners_ = 1;
};

template <class T>
class Ref {
 public:
  Ref() = default;
  /// Takes over a new object.
  explicit Ref(T* object) : object_(object) {}
  Ref(const Ref& other) : object_(other.object_) { Counted::retain(object_); }
  Ref(Ref&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }
  template <class Derived>
  requires std::is_convertible_v<Derived*, T*> Ref(Ref<Derived> other) : object_(other.object_) {
    other.object_ = nullptr;
  }
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDelete): the analyzer does not count owners.
  ~Ref() { Counted::release(object_); }

  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  /// Another owner of an object that has one.
  static Ref share(T& object) {
    Counted::retain(&object);
    return Ref(&object);
  }

  [[nodiscard]] T* get() const { return static_cast<T*>(const_cast<Counted*>(object_)); }
  T* operator->() const { return get(); }
  T& operator*() const { return *get(); }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  template <class>
  friend class Ref;

  const Counted* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> make_ref(Arguments&&... arguments) {
  return Ref<T>(new T(std::forward<Arguments>(arguments)...));
}

/// A growing array of default-constructible elements.
template <class T>
class List {
 public:
  List() = default;
  List(const List&) = delete;
  List(List&& other) noexcept { swap(other); }
  List& operator=(List other) noexcept {
    swap(other);
    return *this;
  }
  CLOPS_OUTLINE ~List() { delete[] elements_; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* begin() { return elements_; }
  [[nodiscard]] T* end() { return elements_ + size_; }
  [[nodiscard]] const T* begin() const { return elements_; }
  [[nodiscard]] const T* end() const { return elements_ + size_; }
  T& operator[](std::size_t i) { return elements_[i]; }
  const T& operator[](std::size_t i) const { return elements_[i]; }

  T& add(T element) {
    if (size_ == capacity_) reserve(2 * size_ + 1);
    return elements_[size_++] = std::move(element);
  }

  CLOPS_OUTLINE void reserve(std::size_t capacity) {
    if (capacity <= capacity_) return;
    T* const wider = new T[capacity];
    for (std::size_t i = 0; i < size_; ++i) wider[i] = std::move(elements_[i]);
    delete[] elements_;
    elements_ = wider;
    capacity_ = capacity;
  }

 private:
  void swap(List& other) noexcept {
    std::swap(elements_, other.elements_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* elements_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace clops::detail
