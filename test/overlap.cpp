// Outputs that share memory with an input.
#include <functional>
#include <numeric>

#include "support/rig.hpp"

namespace clops::test {
namespace {

using enum On;

/// An output with guard bytes, which holds random elements to begin with.
Input<u8, NHWC, Unquantized> guarded_input(Rig& rig, s64 channels) {
  const Size size = simulated() ? Size{45, 23} : Size{611, 131};
  const auto [x, values] = rig.input(pixels, {1, size.height, size.width, channels});
  const auto image = rig.output(pixels, values.shape);
  image.assign(x);
  return {image, values};
}

TEST_CASE("a pointwise expression runs in place", "[overlap][oclgrind]") {
  for (Rig& rig : rigs()) {
    const auto [image, values] = guarded_input(rig, 3);
    const Counters before = rig.context.counters();
    image.assign(image + image);
    CHECK(rig.context.counters().launches == before.launches + 1);
    expect_values(image, reference::arithmetic(Operation::Add, values, values, pixels.format()));
  }
}

TEST_CASE("a filter may write its own input", "[overlap][oclgrind]") {
  for (Rig& rig : rigs(Gpu)) {
    const auto [image, values] = guarded_input(rig, 3);
    const Ranges blurred =
        reference::filter(values, reference::gaussian3(), border_of(Undefined{}, {}), 0);
    image.assign(gaussian<3>(image, Undefined{}));
    const auto or_kept = [](const Range& range, Value old) {
      return range.empty() ? reference::around(old) : range;
    };
    expect_values(image, reference::zip(blurred, values, or_kept), {Rounding::HalfUp});
  }
}

TEST_CASE("a shift into its own source is the same as into a fresh tensor", "[overlap]") {
  const Affine shift{1, 0, -20, 0, 1, -20};
  for (Rig& rig : rigs(Cpu)) {
    const auto [image, values] = guarded_input(rig, 1);
    image.assign(warp_affine<Nearest>(image, shift, image.size()));
    expect_values(
        image, reference::warp(values, shift, values.width(), values.height(), sampling_of<Nearest>,
                               border_of(Constant{}, pixels.format())));
  }
}

TEST_CASE("views of one buffer that overlap in other ways", "[overlap]") {
  constexpr s64 count = 90000;
  std::vector<s32> ramp(count);
  std::iota(ramp.begin(), ramp.end(), 0);
  const auto check = [&](const Tensor<s32>& tensor, const std::function<s64(s64)>& source) {
    std::vector<s32> expected;
    for (s64 i = 0; i < count; ++i) expected.push_back(static_cast<s32>(source(i)));
    CHECK((tensor.download() == expected));
    tensor.write(ramp);
  };
  for (const Context& context : contexts(Cpu)) {
    const auto all = context.upload<s32>(ramp, {count});
    all.slice(0, 1, count).assign(all.slice(0, 0, count - 1));
    check(all, [](s64 i) { return std::max<s64>(i - 1, 0); });

    all.assign(all.with_view({{count}, {-1}, count - 1}));
    check(all, [](s64 i) { return count - 1 - i; });

    const auto square = all.with_view(View::dense({300, 300}));
    square.assign(all.with_view({{300, 300}, {1, 300}}));
    check(all, [](s64 i) { return i % 300 * 300 + i / 300; });

    square.assign(square + square.slice(0, 0, 1));
    check(all, [](s64 i) { return i + i % 300; });

    cl::Buffer whole = all.buffer();
    const cl_buffer_region tail{4096, sizeof(s32) * count - 4096};
    const cl::Buffer part =
        whole.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &tail);
    Tensor<s32>::wrap(context, part, View::dense({count - 1024}))
        .assign(all.slice(0, 0, count - 1024));
    check(all, [](s64 i) { return i < 1024 ? i : i - 1024; });
  }
}

TEST_CASE("a plan notices that a binding makes its output an input", "[overlap]") {
  for (Rig& rig : rigs(Cpu)) {
    const auto [image, values] = guarded_input(rig, 1);
    const auto out = rig.output(pixels, values.shape);
    prepare(out, gaussian<3>(image), Extents::Arguments).run({{out, image}});
    expect_values(image, reference::filter(values, reference::gaussian3(), {}, 0),
                  {Rounding::HalfUp});
  }
}

}  // namespace
}  // namespace clops::test
