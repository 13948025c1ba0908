// OpenCV's images as tensors, with no copy. Link with opencv_core.
#pragma once

#include <memory>
#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>
#include <span>

#include "../runtime/host_memory.hpp"

namespace clops {

namespace detail {

/// Of a `cv::Mat` or a `cv::UMat` that starts `offset` bytes into its memory.
template <class T, class Image>
View view_of_image(const Image& image, std::size_t offset) {
  static_assert(one_of<T, u8, s8, u16, s16, s32, f16, f32>, "clops: OpenCV has no such type");
  using Native = std::conditional_t<std::is_same_v<T, f16>, u16, T>;
  const int depth = std::is_same_v<T, f16> ? CV_16F : cv::traits::Depth<Native>::value;
  if (image.empty()) fail("as_tensor: the image is empty");
  if (image.dims != 2) fail("as_tensor: the image has % dimensions, not 2", {image.dims});
  if (image.depth() != depth) {
    fail("as_tensor: the image is %, which does not hold %",
         {cv::typeToString(image.type()), facts(dtype<T>).name});
  }
  return {{1, image.rows, image.cols, image.channels()},
          {0, static_cast<s64>(image.step1()), image.channels(), 1},
          static_cast<s64>(offset / sizeof(T))};
}

inline cl_command_queue opencv_queue() {
  if (!cv::ocl::useOpenCL())
    fail("OpenCV is not using OpenCL; for a CPU, set OPENCV_OPENCL_DEVICE=:CPU:");
  return static_cast<cl_command_queue>(cv::ocl::Queue::getDefault().ptr());
}

}  // namespace detail

/// A context on the queue that OpenCV uses in this thread, so that the work of both stays in order.
[[nodiscard]] inline Context opencv_context(const ContextOptions& options = {}) {
  return Context(cl::CommandQueue(detail::opencv_queue(), true), options);
}

/// The pixels of an image or a region of interest. They are borrowed: see `borrow`.
template <Element T, Quantization Q = Unquantized>
[[nodiscard]] Tensor<T, NHWC, Q> as_tensor(const Context& context, const cv::Mat& image,
                                           const Q& quantization = {}) {
  const auto offset = static_cast<std::size_t>(image.data - image.datastart);
  const View view = detail::view_of_image<T>(image, offset);
  const std::span whole(reinterpret_cast<T*>(image.data - offset),
                        static_cast<std::size_t>(image.dataend - image.datastart) / sizeof(T));
  return borrow<T, NHWC, Q>(context, whole, view, quantization, std::make_shared<cv::Mat>(image));
}

/// The same on the device, for an `opencv_context`. Make it again after the host has used the
/// image: that is how OpenCV learns which copy is the newer.
template <Element T, Quantization Q = Unquantized>
[[nodiscard]] Tensor<T, NHWC, Q> as_tensor(const Context& context, const cv::UMat& image,
                                           const Q& quantization = {}) {
  const View view = detail::view_of_image<T>(image, image.offset);
  if (context.queue()() != detail::opencv_queue())
    detail::fail(
        "as_tensor: a UMat needs the queue of OpenCV in this thread: use opencv_context()");
  if (image.u->refcount > 0) detail::fail("as_tensor: a Mat from the UMat's getMat still exists");
  auto* const buffer = static_cast<cl_mem>(image.handle(cv::ACCESS_RW));
  if (buffer == nullptr) detail::fail("as_tensor: the UMat was made while OpenCL was off");
  return Tensor<T, NHWC, Q>::wrap(context, cl::Buffer(buffer, true), view, quantization,
                                  std::make_shared<cv::UMat>(image));
}

}  // namespace clops
