// Code that must not compile. check.py builds each case alone, by defining CASE as its line, and
// looks for the comment on that line in the compiler's first error. With no CASE, this is the
// control, which is built with the tests.
#include <clops/clops.hpp>

using namespace clops;

void use(const auto& /*anything*/) {}

void attempt(const Context& context, Size size) {
  const Tensor<u8, NHWC> pixels(context, image_shape<NHWC>(size, 3));
  const Tensor<u8, NCHW> planes(context, image_shape<NCHW>(size, 3));
  const Tensor<f32, NHWC> floats(context, pixels.shape());
  const Tensor<u8> matrix(context, {size.width, 3});

#ifndef CASE
  use(add<Wrap>(pixels, to_layout<NHWC>(planes)) + matrix + per_channel({1, 2, 3}));
  use(dequantize(quantize<s8>(floats, Symmetric{1})));
  use(resize<Nearest, TopLeft>(cast<s32>(pixels), size));
  use(filter<StaticWeights<3, 1>{{1, 1, 1}, 3}>(pixels, Undefined{}));
  use(registry.at("resample"));
#elif CASE == __LINE__  // different image layouts
  use(pixels + planes);
#elif CASE == __LINE__  // per_channel needs an NHWC or NCHW operand
  use(matrix + per_channel({1, 2}));
#elif CASE == __LINE__  // no arithmetic on bools alone
  use(cast<bool>(pixels) + cast<bool>(pixels));
#elif CASE == __LINE__  // Wrap and Floor are for integers
  use(add<Wrap>(floats, floats));
#elif CASE == __LINE__  // Floor is for div
  use(mul<Floor>(pixels, pixels));
#elif CASE == __LINE__  // the policies of arithmetic are
  use(add<Truncate>(pixels, 1));
#elif CASE == __LINE__  // different image layouts
  use(where(pixels, 0, planes));
#elif CASE == __LINE__  // 64-bit integers would lose bits
  use(logistic(cast<s32>(pixels)));
#elif CASE == __LINE__  // bitwise operators are for integers and bools
  use(floats & 1);
#elif CASE == __LINE__  // a signature is like
  use(PerElement<"wide", double(f32), "return a;">{});
#elif CASE == __LINE__  // a stage takes 1 to 3 operands
  use(PerElement<"none", f32(), "return 0;">{});
#elif CASE == __LINE__  // name is letters, digits and underscores
  use(PerElement<"two words", f32(f32), "return a;">{});
#elif CASE == __LINE__  // the stage takes another number of operands
  use(PerVector<"same", f32(f32), "return a;">{}(floats, 1));
#elif CASE == __LINE__  // Asymmetric is for u8 and s8
  use(Tensor<f32, Plain, Asymmetric>(context, {1}, {1, 0}));
#elif CASE == __LINE__  // Symmetric for s8 and s16
  use(quantize<u8>(floats, Symmetric{1}));
#elif CASE == __LINE__  // Element
  use(Tensor<double>(context, {1}));
#elif CASE == __LINE__  // a float always saturates
  use(cast<u8, Wrap>(floats));
#elif CASE == __LINE__  // dequantize needs a quantized operand
  use(dequantize(pixels));
#elif CASE == __LINE__  // requantize needs a quantized operand
  use(requantize<u8>(floats, {1, 0}));
#elif CASE == __LINE__  // to_layout needs an NHWC or NCHW operand
  use(to_layout<NCHW>(matrix));
#elif CASE == __LINE__  // needs an NHWC or NCHW image
  use(gaussian<3>(matrix));
#elif CASE == __LINE__  // needs an NHWC or NCHW image
  use(resize<Nearest>(matrix, size));
#elif CASE == __LINE__  // interpolating 32- and 64-bit integers would lose bits
  use(resize<Bilinear>(cast<s32>(pixels), size));
#elif CASE == __LINE__  // choose either TopLeft or AlignCorners
  use(resize<Nearest, TopLeft, AlignCorners>(pixels, size));
#elif CASE == __LINE__  // Antialias is for Bilinear, Bicubic and Lanczos
  use(resize<Area, Antialias>(pixels, size));
#elif CASE == __LINE__  // Area takes neither
  use(resize<Area, AlignCorners>(pixels, size));
#elif CASE == __LINE__  // choose one of LikeOpenCV
  use(resize<Bicubic, LikeOpenCV, LikePillow>(pixels, size));
#elif CASE == __LINE__  // OpenCV has no antialiasing
  use(resize<Bicubic, LikeOpenCV, Antialias>(pixels, size));
#elif CASE == __LINE__  // PyTorch's Lanczos needs Antialias
  use(resize<Lanczos, LikePyTorch>(pixels, size));
#elif CASE == __LINE__  // a preset has its own grid
  use(resize<Bilinear, LikePillow, AlignCorners>(pixels, size));
#elif CASE == __LINE__  // Truncate is for plain Nearest and Bilinear
  use(resize<Bicubic, Truncate>(pixels, size));
#elif CASE == __LINE__  // take no border
  use(resize<Bilinear, Antialias>(pixels, size, Reflect{}));
#elif CASE == __LINE__  // the policies of resize are
  use(resize<Bicubic, Wrap>(pixels, size));
#elif CASE == __LINE__  // a warp's mode is Nearest or Bilinear
  use(warp_affine<Bicubic>(pixels, {}, size));
#elif CASE == __LINE__  // an Undefined border is for filters
  use(resize<Nearest>(pixels, size, Undefined{}));
#elif CASE == __LINE__  // PerChannel is for weights
  use(gaussian<3>(quantize<s8>(floats, PerChannel{})));
#elif CASE == __LINE__  // a warp's one policy is Truncate
  use(warp_affine<Nearest, TopLeft>(pixels, {}, size));
#elif CASE == __LINE__  // both sides of a filter must be odd
  use(filter<StaticWeights<2, 1>{{1, 1}}>(pixels));
#elif CASE == __LINE__  // divisor must be positive
  use(filter<StaticWeights<1, 1>{{1}, -1}>(pixels));
#elif CASE == __LINE__  // sum overflows 64 bits
  use(gaussian<3>(cast<s64>(pixels)));
#elif CASE == __LINE__  // float sums would lose bits
  use(gaussian<3, f32>(cast<s32>(pixels)));
#elif CASE == __LINE__  // gaussian<Side> is 3 or 5
  use(gaussian<7>(pixels));
#elif CASE == __LINE__  // a Sobel's side is 3, 5 or 7
  use(sobel_x<9>(pixels));
#elif CASE == __LINE__  // needs an NHWC or NCHW image
  use(erode(matrix, size));
#elif CASE == __LINE__  // needs an NHWC or NCHW image
  use(box(matrix, size));
#elif CASE == __LINE__  // the one policy of suppress_non_maxima is Strict
  use(suppress_non_maxima<Wrap>(pixels));
#elif CASE == __LINE__  // fast_score needs unquantized u8
  use(fast_score(cast<s16>(pixels), 20));
#elif CASE == __LINE__  // needs an NHWC or NCHW image
  use(max_pool(matrix, {size}));
#elif CASE == __LINE__  // the policy of average_pool is CountPadding
  use(average_pool<Wrap>(pixels, {size}));
#elif CASE == __LINE__  // would lose bits
  use(l2_pool(cast<s32>(pixels), {size}));
#elif CASE == __LINE__  // sample by Nearest or Bilinear
  use(letterbox<Bicubic>(pixels, size));
#elif CASE == __LINE__  // needs its Bins
  use(histogram(floats));
#elif CASE == __LINE__  // equalize needs unquantized u8
  use(equalize(floats));
#elif CASE == __LINE__  // an integral of integers is u32, s32 or s64
  use(integral<u16>(pixels));
#elif CASE == __LINE__  // a Laplacian pyramid needs bytes or reals
  use(laplacian_pyramid(cast<u16>(pixels), 2));
#elif CASE == __LINE__  // are unquantized s16 or floats
  use(reconstruct(gaussian_pyramid(pixels, 2)));
#elif CASE == __LINE__  // canny needs unquantized u8
  use(canny(floats, 1, 2));
#elif CASE == __LINE__  // harris_score needs u8 or reals
  use(harris_score(cast<s16>(pixels)));
#elif CASE == __LINE__  // track_points needs unquantized u8
  use(track_points(floats, floats, matrix));
#elif CASE == __LINE__  // a reduction takes KeepAxes
  use(sum<Last>(matrix));
#elif CASE == __LINE__  // needs an NHWC or NCHW operand
  use(global_average_pool(matrix));
#elif CASE == __LINE__  // a normalisation takes vectors
  use(instance_norm(floats, floats, floats));
#elif CASE == __LINE__  // a matrix product needs Plain operands
  use(matmul(floats, matrix));
#elif CASE == __LINE__  // a product of integers needs u8 or s8
  use(matmul(cast<s16>(matrix), cast<s16>(matrix)));
#elif CASE == __LINE__  // a convolution needs its input and its weights in NHWC or NCHW
  use(convolve(floats, matrix));
#elif CASE == __LINE__  // an axis is an integer
  use(layer_norm(matrix, 1e-6));
#elif CASE == __LINE__  // indices must be integers
  use(gather(matrix, 0, floats));
#elif CASE == __LINE__  // the parts must have one type
  use(concatenate(0, pixels, floats));
#elif CASE == __LINE__  // use tensor.assign(x)
  Tensor<u8>(Context{}, {1}) = cast<u8>(matrix);
#elif CASE == __LINE__  // no_kernel_has_this_name
  use(registry.at("misspelt"));
#endif
}
