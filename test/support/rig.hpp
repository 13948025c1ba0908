// What a test works with: it makes inputs, runs an expression and compares the result.
#pragma once

#include <utility>

#include "catch.hpp"
#include "devices.hpp"
#include "memory.hpp"
#include "random.hpp"

namespace clops::test {

enum class Call { OneOff, Prepared };

/// A tensor, and the real values that it holds.
template <class T, class L, class Q>
struct Input {
  Tensor<T, L, Q> tensor;
  Array values;
};

/// Fails the test unless the view holds `reals` and all else in its buffer is poison.
void expect_stored(const Context& context, const Storage& storage, const Memory& memory,
                   const Ranges& reals, const Accuracy& accuracy);

template <class T, class L, class Q>
void expect_values(const Tensor<T, L, Q>& out, const Ranges& reals, const Accuracy& accuracy = {}) {
  expect_stored(out.context(), Kind<T, L, Q>{out.quantization()}.storage(),
                {out.buffer(), out.view()}, reals, accuracy);
}

/// Fails the test if anything was written to a tensor from `Rig::output`.
template <class T, class Q>
void expect_untouched(const Tensor<T, Plain, Q>& out) {
  const Indices shape(out.shape().begin(), out.shape().end());
  expect_values(out, {shape, std::vector<Range>(reference::count(shape))});
}

struct Rig {
  Context context = shared_context();
  Placement placement = Placement::Odd;
  Call call = Call::OneOff;
  Random random{1};

  /// A tensor that stores `elements`.
  template <class T, class L, class Q>
  [[nodiscard]] Input<T, L, Q> given(const Kind<T, L, Q>& kind, const Array& elements) const {
    const Format format = kind.format();
    return {wrapped(kind, filled_memory(context, kind.storage(), elements, placement)),
            reference::map(elements, [&](Value element) { return format.real(element); })};
  }

  /// A tensor of random elements.
  template <class T, class L, class Q>
  [[nodiscard]] Input<T, L, Q> input(const Kind<T, L, Q>& kind, const Indices& shape,
                                     Data data = Data::Finite) {
    return given(kind, random.elements(kind.format(), shape, data));
  }

  /// A tensor with guard bytes all round it.
  template <class T, class L, class Q>
  [[nodiscard]] Tensor<T, L, Q> output(const Kind<T, L, Q>& kind, const Indices& shape) const {
    return wrapped(kind, poisoned_memory(context, kind.storage(), shape, placement));
  }

  /// Assigns `x` to a new output, which must then hold `reals`. Returns the kernels that it took.
  template <class T, class L, class Q, class XT, class XL, class XQ>
  s64 expect(const Kind<T, L, Q>& kind, const Expr<XT, XL, XQ>& x, const Ranges& reals,
             const Accuracy& accuracy = {}) const {
    const Tensor<T, L, Q> out = output(kind, reals.shape);
    const s64 before = context.counters().launches;
    if (call == Call::Prepared) {
      prepare(out, x).run();
    } else {
      out.assign(x);
    }
    INFO((call == Call::Prepared ? "a plan" : "a one-off call"));
    expect_values(out, reals, accuracy);
    return context.counters().launches - before;
  }

 private:
  template <class T, class L, class Q>
  [[nodiscard]] Tensor<T, L, Q> wrapped(const Kind<T, L, Q>& kind, const Memory& memory) const {
    return Tensor<T, L, Q>::wrap(context, memory.buffer, memory.view, kind.quantization);
  }
};

/// A rig for each context that a test should run on.
std::vector<Rig> rigs(On classes = On::Both, Placement placement = Placement::Odd,
                      Call call = Call::OneOff);

}  // namespace clops::test
