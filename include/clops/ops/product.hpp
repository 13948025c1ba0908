// Matrix products.
#pragma once

#include "factors.hpp"

namespace clops {

/// The numbers and the transposes of `gemm`.
struct Gemm {
  float alpha = 1, beta = 1;
  bool transpose_a = false, transpose_b = false;
};

namespace detail {

inline NodePtr swapped(const NodePtr& matrices) {
  return permuted(matrices, {0, 1, 2, 3, 5, 4}, matrices->shape.rank());
}

/// For recipes: NumPy's product, where either matrix may be transposed first.
inline NodePtr matrix_product(const Factors& factors, const NodePtr& a, const NodePtr& b,
                              bool transpose_a, bool transpose_b) {
  const bool a_vector = a->shape.rank() == 1;
  const bool b_vector = b->shape.rank() == 1;
  if (a->shape.rank() == 0 || b->shape.rank() == 0)
    fail("a is % and b is %, but each must have an axis", {a->shape, b->shape});
  const NodePtr rows = a_vector ? reshaped(a, {1, a->shape[0]}) : transpose_a ? swapped(a) : a;
  const NodePtr columns = b_vector ? reshaped(b, {1, b->shape[0]}) : transpose_b ? b : swapped(b);
  if (rows->shape[-1] != columns->shape[-1]) {
    fail("a is % with rows of %, but b is % with columns of %%",
         {a->shape, rows->shape[-1], b->shape, columns->shape[-1],
          transpose_a || transpose_b ? ", once transposed as asked" : ""});
  }
  for (int axis = 0; axis < max_rank - 2; ++axis) {
    const auto [least, most] =
        std::minmax(rows->shape.padded()[axis], columns->shape.padded()[axis]);
    if (least != most && least != 1 && most != 1)
      fail("the batches of a, %, and of b, %, do not broadcast", {a->shape, b->shape});
  }
  factors.check_depth(rows->shape[-1]);
  const NodePtr sums = contracted(factors, rows, columns);
  Shape shape = shape_of(sums);
  if (a_vector) shape = spliced(shape, shape.rank() - 2, 1, {});
  if (b_vector) shape = spliced(shape, shape.rank() - 1, 1, {});
  return reshaped(sums, shape);
}

template <class A, class B>
auto matrices(std::string_view name, const A& a, const B& b, bool transpose_a, bool transpose_b) {
  static_assert(std::is_same_v<typename A::layout_type, Plain> &&
                    std::is_same_v<typename B::layout_type, Plain>,
                "clops: a matrix product needs Plain operands; reshape or flatten an image");
  const bool is_vector = b.node()->shape.rank() < 2;
  return multiplied<Plain>(name, a, b, transpose_b || is_vector ? -2 : -1,
                           [=](const Factors& factors, const NodePtr& x, const NodePtr& y) {
                             return matrix_product(factors, x, y, transpose_a, transpose_b);
                           });
}

}  // namespace detail

/// NumPy's `matmul`: `{..., M, K}` times `{..., K, N}`. Batches broadcast, and either operand may
/// be a vector.
template <Expression A, Expression B>
[[nodiscard]] auto matmul(const A& a, const B& b) {
  return detail::matrices("matmul", a, b, false, false);
}

/// `alpha * matmul(a, b) + beta * c`, where `c` broadcasts. If `beta` is 0, `c` is not read.
template <Expression A, Expression B, Expression C>
[[nodiscard]] auto gemm(const A& a, const B& b, const C& c, const Gemm& options = {}) {
  using namespace detail;
  const auto product = matrices("gemm", a, b, options.transpose_a, options.transpose_b);
  using Result = decltype(product * options.alpha + c * options.beta);
  const auto recipe = [=, scheme = c.quantization()](const NodePtr& sums, const NodePtr& addend) {
    const auto scaled = std::remove_const_t<decltype(product)>(sums) * options.alpha;
    const Result total = scaled + ExprOf<C>(addend, scheme) * options.beta;
    if (!total.node()->error.empty() || total.shape() != sums->shape)
      fail("c is % but the product is %", {addend->shape, sums->shape});
    return options.beta == 0 ? scaled.node() : total.node();
  };
  return Result(derived("gemm", recipe, product.node(), c.node()));
}

/// `{..., inputs}` to `{..., outputs}`, by weights `{outputs, inputs}` and any bias `{outputs}`. An
/// image is flattened first, in storage order.
template <Expression X, Expression W, Expression... Bias>
requires(sizeof...(Bias) <= 1)
    [[nodiscard]] auto fully_connected(const X& x, const W& weights, const Bias&... bias) {
  using namespace detail;
  static_assert(std::is_same_v<typename W::layout_type, Plain>,
                "clops: fully_connected needs Plain weights");
  const auto build = [](const Factors& factors, NodePtr input, const NodePtr& matrix) {
    const Shape given = input->shape;
    if (ImageLayout<typename X::layout_type>)
      input = reshaped(input, {given[0], around(given, 2)[2]});
    if (matrix->shape.rank() != 2 || given.rank() == 0 || matrix->shape[1] != input->shape[-1]) {
      fail("the weights are % but the input % needs a matrix with rows of %",
           {matrix->shape, given, input->shape.padded()[max_rank - 1]});
    }
    return matrix_product(factors, input, matrix, false, true);
  };
  return multiplied<Plain>("fully_connected", x, weights, 0, build, bias...);
}

}  // namespace clops
