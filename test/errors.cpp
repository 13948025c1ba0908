// Bad input on a device: each case names its cause and changes no output.
#include "support/refusal.hpp"

namespace clops::test {
namespace {

constexpr Kind<u8> bytes;

TEST_CASE("assignments that cannot run", "[errors][sanitize]") {
  const Rig rig;
  const Tensor<u8> x(rig.context, {3, 1});
  const Tensor<u8> foreign(fresh_context(), {3, 1});
  refused(rig, x + x.slice(0, 0, 2), "add: the shapes 3x1 and 2x1 do not broadcast");
  refused(rig, x.slice(0, 0, 2), "the output is 1x2x3x1 but the result is 2x1");
  refused(rig, x * foreign, "mul: its tensors belong to two different contexts");
  refused(rig, foreign, "the output and the input belong to two different contexts");
  refused(rig, quantize<u8>(x, {0, 0}), "the scale is 0");
  refused(rig, x.info() + x, "a TensorInfo has no elements");
}

TEST_CASE("a temporary that the device cannot allocate", "[errors][sanitize]") {
  const Rig rig;
  const Tensor<u8, NHWC> x(rig.context, {1, 2, 3, 1});
  refused(rig, resize<Nearest>(resize<Nearest>(x, {1 << 20, 1 << 19}), {3, 2}),
          "the device's limit for one buffer");
}

TEST_CASE("expressions that are too large for one kernel", "[errors][sanitize]") {
  const Rig rig;
  const Tensor<u8> x(rig.context, {1});
  Expr<u8> deep = x;
  for (int step = 0; step < 501; ++step) deep = deep + x;
  refused(rig, deep, "over 500 steps deep");

  std::vector<Expr<u8>> terms(4096, x);
  for (; terms.size() > 1; terms.erase(terms.begin(), terms.begin() + 2)) {
    terms.push_back(terms[0] + terms[1]);
  }
  refused(rig, terms[0], "assign a part of it to a tensor first");
}

TEST_CASE("a failed build reports the driver's log", "[errors][sanitize]") {
  static constexpr Stage broken{
      "broken", {"broken", "broken.cl", "constant int SELF(n) = a_misspelt_name;\n"}, {}};
  const Rig rig;
  const Tensor<u8> x(rig.context, {1});
  const Expr<u8> unbuildable(detail::pointwise(broken, detail::DType::U8, x.node()));
  refused(rig, unbuildable, "failed to build on " + rig.context.device_name());
  CHECK_THROWS_WITH(x.assign(unbuildable), CLOPS_CONTAINS("a_misspelt_name"));
}

TEST_CASE("tensors that cannot exist", "[errors][sanitize]") {
  const Context& context = shared_context();
  const Counters before = context.counters();
  CHECK_THROWS_WITH(Tensor<f32>(context, {s64{1} << 40, s64{1} << 40}),
                    CLOPS_CONTAINS("overflows"));
  CHECK_THROWS_WITH(Tensor<f32>(context, {s64{1} << 50}),
                    CLOPS_CONTAINS("cannot allocate 4503599627370496 bytes"));
  CHECK_THROWS_WITH(Tensor<f32>(context, {2, -2}), CLOPS_CONTAINS("negative extent"));
  CHECK_THROWS_WITH((Tensor<u8, NHWC>(context, {2, 2})), CLOPS_CONTAINS("an image has 4 axes"));
  CHECK_THROWS_WITH((Tensor<u8, Plain, Asymmetric>(context, {2})),
                    CLOPS_CONTAINS("the scale is 0"));
  CHECK(context.counters() == before);
}

TEST_CASE("views and transfers that do not fit their tensor", "[errors][sanitize]") {
  const auto out = Rig{}.output(bytes, {4, 5});
  std::vector<u8> host(19);
  CHECK_THROWS_WITH(out.write(host), CLOPS_CONTAINS("has 20 elements but the host has 19"));
  CHECK_THROWS_WITH(out.read(host), CLOPS_CONTAINS("has 20 elements but the host has 19"));
  CHECK_THROWS_WITH(out.with_view(View::dense({1000})), CLOPS_CONTAINS("outside its buffer"));
  CHECK_THROWS_WITH(Tensor<f32>::wrap(out.context(), out.buffer(), View::dense({100})),
                    CLOPS_CONTAINS("outside its buffer"));
  CHECK_THROWS_WITH(out.with_view({{4, 5}, {0, 1}}).fill(1), CLOPS_CONTAINS("overlap"));
  CHECK_THROWS_WITH(out.slice(1, 2, 6), CLOPS_CONTAINS("not a range of axis 1 of 4x5"));
  CHECK_THROWS_WITH(out.slice(0, 0, 4, 0), CLOPS_CONTAINS("in steps of 0"));
  CHECK_THROWS_WITH(out.slice(2, 0, 1), CLOPS_CONTAINS("no axis 2 at rank 2"));
  CHECK_THROWS_WITH(out.with_view<NCHW>(View::dense({1, 1, 4, 5})).crop({3, 0, 3, 4}),
                    CLOPS_CONTAINS("3x4 at 3,0 is not inside an image of 5x4"));
  expect_untouched(out);
}

}  // namespace
}  // namespace clops::test
