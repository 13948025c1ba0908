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

// For code that runs once or on failure: it is built small, and so builds quickly.
#if defined(__GNUC__)
#define CLOPS_COLD [[gnu::cold, gnu::noinline]]
#else
#define CLOPS_COLD
#endif

namespace clops {

/// The one exception that clops throws. An operation that throws it has changed no tensor.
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

/// A word or a number in a text. Numbers ignore the locale.
class Piece {
 public:
  Piece(std::string_view word) : word_(word) {}
  Piece(const char* word) : word_(word) {}
  Piece(const std::string& word) : word_(word) {}
  template <std::integral I>
  Piece(I integer) : kind_(Kind::Integer), integer_(static_cast<std::int64_t>(integer)) {}
  Piece(float real) : kind_(Kind::Real), real_(real) {}

  void append_to(std::string& out) const {
    char digits[32];
    char* const end = digits + sizeof digits;
    if (kind_ == Kind::Word) out += word_;
    if (kind_ == Kind::Integer) out.append(digits, std::to_chars(digits, end, integer_).ptr);
    if (kind_ == Kind::Real) out.append(digits, std::to_chars(digits, end, real_).ptr);
  }

 private:
  enum class Kind { Word, Integer, Real } kind_ = Kind::Word;
  std::string_view word_;
  std::int64_t integer_ = 0;
  float real_ = 0;
};

CLOPS_COLD inline void append(std::string& out, std::initializer_list<Piece> pieces) {
  for (const Piece& piece : pieces) piece.append_to(out);
}

CLOPS_COLD inline std::string text(std::initializer_list<Piece> pieces) {
  std::string out;
  append(out, pieces);
  return out;
}

[[noreturn]] CLOPS_COLD inline void fail(std::initializer_list<Piece> pieces) {
  throw Error(text(pieces));
}

}  // namespace detail
}  // namespace clops
