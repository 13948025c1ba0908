// Errors, and the text that they and the source writer are made of.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

// Every file that includes clops compiles the whole planner, so these keep that quick. COLD is for
// code that runs once or on failure, and OUTLINE for code that gains nothing from being inlined.
#if defined(__GNUC__)
#define CLOPS_COLD [[gnu::cold, gnu::noinline]]
#define CLOPS_OUTLINE [[gnu::noinline]]
#else
#define CLOPS_COLD
#define CLOPS_OUTLINE
#endif

namespace clops {

/// The one exception that clops throws. Unless the driver has failed, no tensor has changed.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The verdict of `validate`: true if all is well, otherwise a message that names the cause.
class [[nodiscard]] Status {
 public:
  Status() = default;
  explicit Status(std::string message) : message_(std::move(message)) {}

  [[nodiscard]] bool ok() const { return message_.empty(); }
  explicit operator bool() const { return ok(); }
  [[nodiscard]] const std::string& message() const { return message_; }

 private:
  std::string message_;
};

namespace detail {

/// Numbers ignore the locale.
template <class Number>
void append_number(std::string& out, Number number) {
  char digits[32];
  out.append(digits, static_cast<std::size_t>(
                         std::to_chars(digits, digits + sizeof digits, number).ptr - digits));
}

/// A word, a number, or anything with `str()`, in a text. It refers to its argument.
class Piece {
 public:
  Piece(const char* word) : put_(put_literal), data_(word) {}
  Piece(std::string_view word)
      : put_(put_word), data_(word.data()), number_(static_cast<std::int64_t>(word.size())) {}
  Piece(const std::string& word) : Piece(std::string_view(word)) {}
  template <std::integral I>
  Piece(I integer) : put_(put_integer), number_(static_cast<std::int64_t>(integer)) {}
  Piece(const float& real) : put_(put_real), data_(&real) {}
  template <class T>
  requires requires(const T& t) { t.str(); }
  Piece(const T& object) : put_(put_object<T>), data_(&object) {}

  void append_to(std::string& out) const { put_(out, *this); }

 private:
  static void put_literal(std::string& out, const Piece& piece) {
    out += static_cast<const char*>(piece.data_);
  }
  static void put_word(std::string& out, const Piece& piece) {
    out.append(static_cast<const char*>(piece.data_), static_cast<std::size_t>(piece.number_));
  }
  static void put_integer(std::string& out, const Piece& piece) {
    append_number(out, piece.number_);
  }
  static void put_real(std::string& out, const Piece& piece) {
    append_number(out, *static_cast<const float*>(piece.data_));
  }
  template <class T>
  static void put_object(std::string& out, const Piece& piece) {
    out += static_cast<const T*>(piece.data_)->str();
  }

  void (*put_)(std::string&, const Piece&);
  const void* data_ = nullptr;
  std::int64_t number_ = 0;
};

using Pieces = std::initializer_list<Piece>;

/// Appends `format`, with a piece in place of each %.
CLOPS_COLD inline void append(std::string& out, const char* format, Pieces pieces = {}) {
  for (const Piece* piece = pieces.begin(); *format != '\0'; ++format) {
    if (*format == '%' && piece != pieces.end()) {
      (piece++)->append_to(out);
    } else {
      out += *format;
    }
  }
}

CLOPS_COLD inline std::string text(const char* format, Pieces pieces = {}) {
  std::string out;
  append(out, format, pieces);
  return out;
}

[[noreturn]] CLOPS_COLD inline void fail(const char* format, Pieces pieces = {}) {
  throw Error(text(format, pieces));
}

}  // namespace detail
}  // namespace clops
