// Random expressions give what their references allow, both fused and with each step stored.
#include <random>
#include <variant>

#include "reference/movement.hpp"
#include "reference/reduce.hpp"
#include "support/rig.hpp"

namespace clops::test {
namespace {

using reference::roundoff;

/// An expression as one tree, and as the tensor that holds it when each step is stored.
template <class T, class L>
struct Forms {
  Expr<T, L> fused;
  Tensor<T, L> stored;
};

struct Term {
  std::variant<Forms<u8, NHWC>, Forms<u8, NCHW>, Forms<s16, NHWC>, Forms<f16, NHWC>,
               Forms<f32, NCHW>>
      forms;
  Ranges bounds;
  std::string text;
  bool integers;  // no step of it has a float result

  [[nodiscard]] const Indices& shape() const { return bounds.shape; }
  [[nodiscard]] std::array<Array, 2> ends() const {
    return {reference::map(bounds, [](const Range& range) { return range.low; }),
            reference::map(bounds, [](const Range& range) { return range.high; })};
  }
  [[nodiscard]] bool exact() const { return ends()[0].values == ends()[1].values; }
};

Ranges hull(const Ranges& a, const Ranges& b) {
  return reference::zip(a, b, [](Range both, const Range& other) {
    both.include(other);
    return both;
  });
}

/// The results of a function whose extremes lie at the ends of its operands' bounds.
Ranges over(const Term& a, const std::function<Ranges(const Array&)>& function) {
  const auto [low, high] = a.ends();
  return hull(function(low), function(high));
}

Ranges over(const Term& a, const Term& b,
            const std::function<Ranges(const Array&, const Array&)>& function) {
  return over(
      a, [&](const Array& x) { return over(b, [&](const Array& y) { return function(x, y); }); });
}

/// What a step hands on. An integer is rounded; a float may be, to f32 and then to its own type.
Ranges handed_on(const Ranges& reals, const Format& format, const Accuracy& accuracy) {
  if (!format.is_float()) return reference::stored(reals, format, accuracy);
  const Ranges wide = hull(reals, reference::stored(reals, format_of<f32>(), {}));
  return hull(wide, reference::stored(wide, format, {}));
}

/// Where an axis of `{N, H, W, C}` is in storage.
template <class L>
int place(std::size_t axis) {
  return (has<L, NHWC> ? std::array{0, 1, 2, 3} : std::array{0, 2, 3, 1}).at(axis);
}

class Grower {
 public:
  Grower(const Rig& rig, unsigned seed, int steps) : rig_(rig), engine_(seed), left_(steps) {}

  void check() {
    const Indices shape{pick({1, 2}), pick({2, 7, 20}), pick({16, 37, 64}), pick({1, 3, 4, 5})};
    Term root = of_any_kind([&](auto kind) { return leaf(kind, shape); });
    while (left_ > 0) root = grown(root);
    const auto any = [&] { return output(terms_[below(terms_.size())]); };
    if (below(3) > 0) return run(output(root));
    const Output first = any(), second = any();
    run(first, output(root), second);
  }

 private:
  /// A tensor for a fused term, and the check of what it comes to hold.
  struct Output {
    Assignment assignment;
    std::string text;
    std::function<void()> check;
  };

  std::size_t below(std::size_t count) { return engine_() % count; }
  s64 pick(std::initializer_list<s64> choices) { return choices.begin()[below(choices.size())]; }

  Term of_any_kind(const auto& make) {
    switch (below(5)) {
      case 0: return make(pixels);
      case 1: return make(planes);
      case 2: return make(Kind<s16, NHWC>{});
      case 3: return make(Kind<f16, NHWC>{});
      default: return make(Kind<f32, NCHW>{});
    }
  }

  [[nodiscard]] Output output(const Term& term) const {
    const auto of = [&]<class T, class L>(const Forms<T, L>& forms) -> Output {
      const auto out = rig_.output(Kind<T, L>{}, term.shape());
      const auto verify = [=] {
        expect_values(out, term.bounds);
        // The references leave bilinear sampling a choice, which fusing must not change.
        if constexpr (!Floating<T>) {
          if (term.integers && !term.exact()) CHECK(out.download() == forms.stored.download());
        }
      };
      return {{out, forms.fused}, term.text, verify};
    };
    return std::visit(of, term.forms);
  }

  void run(const auto&... outputs) const {
    INFO("fused:" << ((" " + outputs.text) + ...));
    rig_.call == Call::Prepared ? prepare({outputs.assignment...}).run()
                                : assign({outputs.assignment...});
    (outputs.check(), ...);
  }

  template <class T, class L>
  Term leaf(Kind<T, L> kind, const Indices& shape) {
    const auto [x, values] = rig_.input(kind, shape);
    const std::string text = std::string(kind.format().name) + " " + x.shape().str();
    return terms_.emplace_back(Term{Forms<T, L>{x, x}, exactly(values), text, !Floating<T>});
  }

  /// Applies a step to both forms, and checks the stored one. A step that overflows a float is
  /// left out. `b` is `a` if there is one operand.
  template <class Operands>
  Term step(const std::string& name, const Term& a, const Term& b, const auto& operation,
            const Ranges& reals, const Accuracy& accuracy = {}) {
    const auto &x = std::get<Operands>(a.forms), &y = std::get<Operands>(b.forms);
    const auto finish = [&]<class T, class L>(const Expr<T, L>& fused) {
      const Ranges bounds = handed_on(reals, format_of<T>(), accuracy);
      const auto finite = [](const Range& range) { return std::isfinite(range.high - range.low); };
      if (!std::all_of(bounds.values.begin(), bounds.values.end(), finite)) return a;
      const std::string text = name + "(" + a.text + (&a == &b ? "" : ", " + b.text) + ")";
      INFO("stored: " << text);
      const auto out = rig_.output(Kind<T, L>{}, bounds.shape);
      out.assign(operation(x.stored, y.stored));
      expect_values(out, bounds);
      return terms_.emplace_back(
          Term{Forms<T, L>{fused, out}, bounds, text, a.integers && b.integers && !Floating<T>});
    };
    return finish(operation(x.fused, y.fused));
  }

  template <class Operand>
  Term unary(const std::string& name, const Term& a, const auto& operation,
             const std::function<Ranges(const Array&)>& plain, const Accuracy& accuracy = {}) {
    return step<Operand>(
        name, a, a, [&](const auto& x, const auto&) { return operation(x); }, over(a, plain),
        accuracy);
  }

  template <class T, class L>
  Term converted(const Term& a, Kind<T, L> kind) {
    const auto convert = [&]<class From>(const From&) {
      if constexpr (has<From, Forms<T, L>>) return a;
      return unary<From>(
          std::string(kind.format().name) + (has<L, NHWC> ? "_nhwc" : "_nchw"), a,
          [](const auto& x) { return to_layout<L>(cast<T>(x)); }, exactly);
    };
    return std::visit(convert, a.forms);
  }

  /// A second operand: an earlier term or a new tensor, perhaps after a step of its own.
  template <class T, class L>
  Term partner(const Indices& shape, bool broadcasts) {
    const auto fits = [&](const Term& term) {
      return std::equal(shape.begin(), shape.end(), term.shape().begin(), [&](s64 own, s64 other) {
        return own == other || (broadcasts && (own == 1 || other == 1));
      });
    };
    Indices narrow = shape;
    for (s64& extent : narrow) extent = broadcasts ? pick({1, extent}) : extent;
    Term b = terms_[below(terms_.size())];
    if (!fits(b) || below(4) == 0) b = leaf(Kind<T, L>{}, narrow);
    if (left_ > 0 && below(2) == 0) {
      if (const Term branch = grown(b); fits(branch)) b = branch;
    }
    b = converted(b, Kind<T, L>{});
    return std::holds_alternative<Forms<T, L>>(b.forms) ? b : leaf(Kind<T, L>{}, narrow);
  }

  template <class T, class L>
  Term elementwise(const Term& a) {
    const Term b = partner<T, L>(a.shape(), true);
    const auto apply = [&](const char* name, Operation plain, const auto& operation,
                           bool wrap = false) {
      return step<Forms<T, L>>(name, a, b, operation, over(a, b, [&](const auto& x, const auto& y) {
                                 return reference::arithmetic(plain, x, y, format_of<T>(), wrap);
                               }));
    };
    if constexpr (!Floating<T>) {
      // These have extremes anywhere, so they take only exact operands.
      const std::size_t choice = a.exact() && b.exact() ? below(5) : 2;
      const auto wrapping = [](const auto& x, const auto& y) { return add<Wrap>(x, y); };
      if (choice == 0) return apply("wrapping_add", Operation::Add, wrapping, true);
      if (choice == 1) return apply("div", Operation::Div, std::divides{});
    }
    switch (below(4)) {
      case 0: return apply("add", Operation::Add, std::plus{});
      case 1: return apply("sub", Operation::Sub, std::minus{});
      case 2: return apply("mul", Operation::Mul, std::multiplies{});
      default:
        return apply("min", Operation::Min, [](const auto& x, const auto& y) { return min(x, y); });
    }
  }

  template <class T, class L>
  Term moved(const Term& a) {
    const std::size_t axis = below(4);
    const int at = place<L>(axis);
    const s64 extent = a.shape()[axis];
    const std::string where = "_" + std::string(1, "nhwc"[axis]);
    const auto apply = [&](const std::string& name, const auto& operation, const auto& plain) {
      return unary<Forms<T, L>>(name, a, operation,
                                [&](const Array& x) { return exactly(plain(x)); });
    };
    switch (below(4)) {
      case 0:
        return apply(
            "transpose", [](const auto& x) { return transpose(x); },
            [](const Array& x) {
              return reference::permute(x, {0, 2, 1, 3});
            });
      case 1: {
        const s64 stride = pick({1, 2, -1});
        const s64 begin = stride > 0 ? extent / 3 : extent - 1, end = stride > 0 ? extent : -1;
        return apply(
            "slice" + where + std::to_string(stride),
            [&](const auto& x) { return slice(x, at, begin, end, stride); },
            [&](const Array& x) { return reference::slice(x, axis, begin, end, stride); });
      }
      case 2:
        return apply(
            "pad" + where, [&](const auto& x) { return pad(x, at, 2, 1, Constant{7}); },
            [&](const Array& x) {
              return reference::pad(x, axis, 2, 1, border_of(Constant{7}, format_of<T>()));
            });
      default: {
        const Term b = partner<T, L>(a.shape(), false);
        return step<Forms<T, L>>(
            "concatenate" + where, a, b,
            [&](const auto& x, const auto& y) { return concatenate(at, x, y); },
            over(a, b, [&](const Array& x, const Array& y) {
              return exactly(reference::concatenate(x, y, axis));
            }));
      }
    }
  }

  template <class T, class L>
  Term filtered(const Term& a) {
    const auto apply = [&](const char* name, const reference::Window& window, const auto& border,
                           const auto& operation) {
      const Value error = Floating<T> ? Value(window.weights.size() + 8) * roundoff : 0;
      return unary<Forms<T, L>>(
          name, a, [&](const auto& x) { return operation(x, border); },
          [&](const Array& x) {
            return reference::filter(x, window, border_of(border, format_of<T>()), error);
          },
          {Rounding::HalfUp});
    };
    if (below(2) == 0) {
      return apply("gaussian", reference::gaussian3(), Reflect{},
                   [](const auto& x, auto border) { return gaussian<3>(x, border); });
    }
    return apply("box", reference::box(3, 2), Constant{3}, [](const auto& x, auto border) {
      return box(x, {3, 2}, border);
    });
  }

  template <class T, class L, Sampling Mode>
  Term resized(const Term& a) {
    const Size size{pick({a.shape()[2], 9, 32, 75}), pick({a.shape()[1], 5, 18})};
    return unary<Forms<T, L>>(
        (has<Mode, Nearest> ? "nearest_" : "bilinear_") + Shape{size.height, size.width}.str(), a,
        [&](const auto& x) { return resize<Mode>(x, size); },
        [&](const Array& x) {
          return reference::resize(x, size.width, size.height, sampling_of<Mode>);
        },
        within_a_step);
  }

  template <class T, class L>
  Term summed(const Term& a) {
    const std::size_t axis = below(4);
    const auto total = [](const reference::Set& set) {
      const Value size = reference::sum_of(set, [](Value x) { return std::abs(x); });
      return reference::around(reference::sum(set), Floating<T> ? reference::sum_error * size : 0);
    };
    return unary<Forms<T, L>>(
        "sum_" + std::string(1, "nhwc"[axis]), a,
        [&](const auto& x) { return cast<T>(sum<KeepAxes>(x, place<L>(axis))); },
        [&](const Array& x) { return reference::reduce(x, {static_cast<int>(axis)}, total); });
  }

  Term grown(const Term& a) {
    --left_;
    const auto grow = [&]<class T, class L>(const Forms<T, L>&) {
      switch (below(10)) {
        case 0: return of_any_kind([&](auto kind) { return converted(a, kind); });
        case 1: return filtered<T, L>(a);
        case 2: return below(2) == 0 ? resized<T, L, Nearest>(a) : resized<T, L, Bilinear>(a);
        case 3: return summed<T, L>(a);
        case 4:
        case 5:
        case 6: return moved<T, L>(a);
        default: return elementwise<T, L>(a);
      }
    };
    return std::visit(grow, a.forms);
  }

  Rig rig_;
  std::mt19937 engine_;
  int left_;  // steps
  std::vector<Term> terms_;
};

TEST_CASE("random trees agree fused, stored and in the references", "[trees]") {
  using enum Placement;
  const unsigned count = full_run() ? 100 : thorough() ? 30 : 4;
  for (unsigned seed = 0; seed < count; ++seed) {
    const Placement placement = std::array{Dense, Odd, Aligned, Dense, Reversed}[seed % 5];
    const Call call = seed % 3 == 2 ? Call::Prepared : Call::OneOff;
    for (const Rig& rig : rigs(seed % 2 == 0 ? On::Cpu : On::Gpu, placement, call)) {
      CAPTURE(seed);
      Grower(rig, seed, 4 + static_cast<int>(seed % 7)).check();
    }
  }
}

TEST_CASE("an output may follow two that are reductions", "[trees]") {
  const Rig rig;
  const auto x = rig.given(Kind<s64>{}, {{2, 2}, {1, 2, 3, 4}}).tensor;
  const auto output = [&] { return rig.output(Kind<s64>{}, {2}); };
  const auto columns = output(), rows = output(), first = output();
  assign({{columns, sum(x, 0)}, {rows, sum(x, 1)}, {first, reshape(slice(x, 0, 0, 1), {2})}});
  expect_values(columns, exactly({{2}, {4, 6}}));
  expect_values(rows, exactly({{2}, {3, 7}}));
  expect_values(first, exactly({{2}, {1, 2}}));
}

}  // namespace
}  // namespace clops::test
