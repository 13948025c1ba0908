// The checks that need no device.
#include <limits>

#include "support/rig.hpp"

namespace clops::test {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr s64 huge = std::numeric_limits<s64>::max();

using Bytes = TensorInfo<u8>;
using Image = TensorInfo<u8, NHWC>;

Image image() { return Image({2, 6, 8, 3}); }

template <class Out, class E>
void refused(const Out& out, const E& x, const std::string& cause) {
  const Status status = validate(out, x);
  CHECK_FALSE(status);
  CHECK_THAT(status.message(), CLOPS_CONTAINS(cause));
}

template <class E>
void refused(const E& x, const std::string& cause) {
  refused(image(), x, cause);
  CHECK_THROWS_WITH(x.shape(), CLOPS_CONTAINS(cause));
}

TEST_CASE("sound assignments are valid", "[validate][sanitize]") {
  const auto small = resize<Bilinear>(image(), {4, 5}) * per_channel({1, 2, 3});
  CHECK(small.shape() == Shape{2, 5, 4, 3});
  CHECK(validate(TensorInfo<s8, NCHW, Symmetric>({2, 3, 5, 4}, {0.5F}), small).message().empty());
  CHECK(validate(Bytes({7, 2, 5}), Bytes({2, 1}) + Bytes({5})).ok());
  CHECK(validate(Bytes({1 << 20, 1 << 20}), Bytes({{1 << 20}, {-1}, 1 << 20}, 1 << 21)).ok());
}

TEST_CASE("shapes that do not fit together", "[validate][sanitize]") {
  refused(Bytes({2, 3}) + Bytes({4}), "add: the shapes 2x3 and 4 do not broadcast");
  refused(gaussian<3>(image() * per_channel({1, 2})) + 1, "mul: the shapes 2x6x8x3 and 2 do not");
  refused(Image({1, 360, 640, 4}), resize<Nearest>(Image({1, 9, 9, 3}), {640, 360}),
          "resize: the output is 1x360x640x4 but the result is 1x360x640x3");
  refused(Bytes({3}), Bytes({2, 3}), "the output is 3 but the result is 2x3");
  refused(Image({6, 8, 3}), "an image has 4 axes, but this is 6x8x3");
  refused(image() + Bytes({2, 1, 1, 1, 1}), "an image has 4 axes");
  refused(image() + per_channel(Bytes({1, 3})), "per_channel: it takes a vector, not 1x3");
}

TEST_CASE("views that leave their buffer or overlap themselves", "[validate][sanitize]") {
  refused(Bytes({{4, 5}, {6, 1}, 1}, 23), "reaches elements 1 to 23, outside its buffer of 23");
  refused(Bytes({{4}, {-1}, 2}, 9), "reaches elements -1 to 2");
  refused(Bytes({{4, 5}, {1}}, 99), "needs 2 strides, not 1");
  refused(Bytes({{4, 5}, {4, 1}}, 99), Bytes({5}),
          "the output's strides make its elements overlap");
  refused(Bytes({{4}, {0}}, 99), Bytes({4}), "overlap");
}

TEST_CASE("sizes that overflow or are negative", "[validate][sanitize]") {
  constexpr s64 big = s64{1} << 32;
  refused(Bytes({big, big}), "overflows");
  refused(Bytes({huge, 0, huge}), "overflows");
  refused(Bytes({big, 1}) + Bytes({big}), "overflows");
  refused(Bytes({{3}, {-huge - 1}}, 9), "overflows");
  refused(Bytes({{3}, {1}, huge}, 9), "overflows");
  refused(Bytes({{big}, {big}}, 9), "outside its buffer");
  refused(Bytes({3, -1}), "3x-1 has a negative extent");
  refused(resize<Nearest>(image(), {-1, 4}), "resize: the size -1x4 is negative");
  refused(resize<Nearest>(image(), {huge, huge}), "resize: ");
  refused(resize<Nearest>(image(), {1 << 28, 1}), "under 2^29");
  refused(gaussian<3>(Image({1, 1 << 29, 1, 1})), "under 2^29");
  refused(resize<Nearest>(Image({1, 0, 8, 3}), {4, 4}), "has no pixels to sample");
}

TEST_CASE("scales and zero points that make no sense", "[validate][sanitize]") {
  for (const float scale : {0.0F, -1.0F, not_a_number, infinity, 1e-40F}) {
    refused(TensorInfo<u8, Plain, Asymmetric>({3}, {scale, 0}), "it must be positive");
    refused(quantize<s16>(image(), Symmetric{scale}), "quantize: the scale is");
    refused(TensorInfo<s8, Plain, PerChannel>({2}, {{1, scale}, 0}), "the scale is");
  }
  refused(quantize<s8>(image(), {1, 128}), "the zero point 128 does not fit s8");
  refused(quantize<s8>(image(), PerChannel{{1, 1}, 3}), "2 scales do not fit axis 3 of 2x6x8x3");
  refused(quantize<s8>(image(), PerChannel{{1, 1}, 4}), "do not fit axis 4");
  refused(TensorInfo<s8, Plain, PerChannel>({2}, {{1}, 7}), Bytes({2}), "do not fit axis 7");
}

TEST_CASE("weights that make no filter", "[validate][sanitize]") {
  refused(filter(image(), Weights<int>{2, 1, {1, 1}}), "2x1 but both sides must be odd");
  refused(filter(image(), Weights<int>{-1, -1, {1}}), "must be odd");
  refused(filter(image(), Weights<float>{3, 3, {1, 2, 3}}), "needs 9 weights, not 3");
  refused(filter(image(), Weights<int>{1, 1, {1}, 0}), "the divisor is 0");
  refused(filter(image(), Weights<float>{1, 1, {1}, not_a_number}), "the divisor is nan");
  refused(filter(cast<s64>(image()), Weights<int>{3, 1, {1, 2, 1}}), "overflows 64 bits");
  for (const int size : {0, 4, -3, 65537})
    refused(gaussian(image(), {.size = size}), "must be odd");
  for (const double sigma : {-1.0F, not_a_number, infinity}) {
    refused(gaussian(image(), {.size = 3, .sigma = sigma}), "gaussian: sigma is");
  }
}

TEST_CASE("samplers with bad maps or an undefined rim", "[validate][sanitize]") {
  using Map = TensorInfo<f32>;
  refused(remap<Nearest>(image(), Map({6, 8}), Map({6, 7})), "the maps differ: 1x6x8 and 1x6x7");
  refused(remap<Nearest>(image(), Map({3, 6, 8}), Map({3, 6, 8})), "3 maps for 2 images");
  refused(remap<Nearest>(image(), Map({8}), Map({8})), "a map is HxW or NxHxW, not 8");
  refused(resize<Nearest>(gaussian<3>(image(), Undefined{}), {8, 6}), "an Undefined border");
}

TEST_CASE("an expression that is too deep", "[validate][sanitize]") {
  Expr<u8, NHWC> x = image();
  for (int step = 0; step < 100000; ++step) x = x + 1;
  refused(x, "steps deep; assign a part of it to a tensor first");
}

}  // namespace
}  // namespace clops::test
