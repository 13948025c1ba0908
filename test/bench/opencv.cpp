#include "opencv.hpp"

#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>

#include "timing.hpp"

namespace bench {
namespace {

cv::Size size_of(clops::Size size) {
  return {static_cast<int>(size.width), static_cast<int>(size.height)};
}

/// The matrices of one image of a job. M is cv::Mat or cv::UMat.
template <class M>
struct Image {
  M in, other, out;
  M between{};
  std::vector<M> planes{}, scaled{};
};

template <class M>
using Route = std::function<void(Image<M>&)>;

template <class M>
using Blur = std::function<void(const M&, M&)>;

/// Each of OpenCV's ways to apply a Gaussian: they differ in speed, and in where they run.
template <class M>
std::vector<Blur<M>> blurs(int side) {
  constexpr int border = cv::BORDER_REPLICATE | cv::BORDER_ISOLATED;
  const cv::Mat line = cv::getGaussianKernel(side, 0, CV_32F);
  const cv::Mat square = line * line.t();
  return {[=](const M& in, M& out) {
            cv::GaussianBlur(in, out, {side, side}, 0, 0, border);
          },
          [=](const M& in, M& out) {
            cv::sepFilter2D(in, out, -1, line, line, {-1, -1}, 0, border);
          },
          [=](const M& in, M& out) {
            cv::filter2D(in, out, -1, square, {-1, -1}, 0, border);
          }};
}

template <class M>
Route<M> preprocessing(cv::Size to) {
  // Its OpenCL path needs cl_khr_fp16 to write halves, so it may write floats instead.
  constexpr int depth = std::is_same_v<M, cv::Mat> ? CV_16F : CV_32F;
  return [=](Image<M>& m) {
    cv::resize(m.in, m.between, to);
    cv::split(m.between, m.planes);
    m.scaled.resize(m.planes.size());
    for (std::size_t c = 0; c < m.planes.size(); ++c) {
      m.planes[c].convertTo(m.scaled[c], depth, 1 / deviation[c], -mean[c] / deviation[c]);
    }
  };
}

template <class M>
std::vector<Route<M>> routes(const Job& job) {
  const std::string& op = job.op;
  const cv::Size to = size_of(job.to);
  const cv::Mat values(job.values, true);
  constexpr int warp = cv::INTER_LINEAR | cv::WARP_INVERSE_MAP;
  if (op == "add" && job.type == "q8")
    return {[](Image<M>& m) { cv::addWeighted(m.in, 0.56, m.other, 0.78, -39, m.out); }};
  if (op == "add") return {[](Image<M>& m) { cv::add(m.in, m.other, m.out); }};
  if (op == "motion") {
    return {[](Image<M>& m) {
      cv::absdiff(m.in, m.other, m.between);
      cv::threshold(m.between, m.out, 25, 255, cv::THRESH_BINARY);
    }};
  }
  if (op == "scale") return {[](Image<M>& m) { m.in.convertTo(m.between, CV_32F, 1 / 255.0); }};
  if (op == "split") return {[](Image<M>& m) { cv::split(m.in, m.planes); }};
  if (op == "nearest")
    return {[=](Image<M>& m) { cv::resize(m.in, m.out, to, 0, 0, cv::INTER_NEAREST); }};
  if (op == "bilinear") return {[=](Image<M>& m) { cv::resize(m.in, m.out, to); }};
  if (op == "preprocess") return {preprocessing<M>(to)};
  if (op == "affine")
    return {[=](Image<M>& m) { cv::warpAffine(m.in, m.out, values.reshape(1, 2), to, warp); }};
  if (op == "perspective")
    return {[=](Image<M>& m) { cv::warpPerspective(m.in, m.out, values.reshape(1, 3), to, warp); }};
  if (op == "filter")
    return {[=](Image<M>& m) {
      cv::filter2D(m.in, m.out, -1, values.reshape(1, 5), {-1, -1}, 0, cv::BORDER_REPLICATE);
    }};
  std::vector<Route<M>> all;
  for (const Blur<M>& blur : blurs<M>(op == "gaussian3" ? 3 : 5)) {
    if (op.starts_with("gaussian")) all.push_back([=](Image<M>& m) { blur(m.in, m.out); });
    if (op != "sharpen") continue;
    all.push_back([=](Image<M>& m) {
      blur(m.in, m.between);
      cv::subtract(m.in, m.between, m.between);
      cv::add(m.in, m.between, m.out);
    });
  }
  return all;
}

int type_of(const Job& job) {
  return CV_MAKETYPE(job.type == "f32" ? CV_32F : CV_8U, static_cast<int>(job.channels));
}

template <class M>
M random_image(const Job& job, clops::Size size) {
  cv::Mat padded(size_of({size.width + job.padding, size.height}), type_of(job));
  cv::randu(padded.reshape(1), 0, 256);
  M copy;
  padded.copyTo(copy);
  return copy(cv::Rect({}, size_of(size)));
}

/// OpenCV falls back to the host in silence. With an input that the host may not read, it cannot.
bool stays_on_device(const clops::Context& context, const Job& job, const Route<cv::UMat>& route) {
  const cv::Size size = size_of(job.size);
  const auto row =
      static_cast<std::size_t>(size.width) * static_cast<std::size_t>(CV_ELEM_SIZE(type_of(job)));
  const cl::Buffer hidden(context.handle(), CL_MEM_HOST_NO_ACCESS,
                          row * static_cast<std::size_t>(size.height));
  Image<cv::UMat> image;
  cv::ocl::convertFromBuffer(hidden(), row, size.height, size.width, type_of(job), image.in);
  image.other = image.in;
  try {
    route(image);
    cv::ocl::finish();
    return true;
  } catch (const cv::Exception&) {
    return false;
  }
}

template <class M>
void time_routes(const Job& job, std::size_t sets, const std::vector<Route<M>>& all,
                 const std::string& name, Peers& peers) {
  if (all.empty()) return;
  const auto batch = static_cast<std::size_t>(job.batch);
  std::vector<Image<M>> images;
  for (std::size_t i = 0; i < sets * batch; ++i) {
    images.push_back({random_image<M>(job, job.size),
                      job.op == "add" || job.op == "motion" ? random_image<M>(job, job.size) : M{},
                      random_image<M>(job, job.to)});
  }
  for (const Route<M>& route : all) {
    const auto launch = [&](std::size_t set) {
      for (std::size_t i = 0; i < batch; ++i) route(images[set * batch + i]);
    };
    const double us = time_us(sets, launch, cv::ocl::finish);
    peers[name] = peers.contains(name) ? std::min(peers[name], us) : us;
  }
}

}  // namespace

std::string start_opencv(const clops::Context& context) {
  const cl::Device device = context.queue().getInfo<CL_QUEUE_DEVICE>();
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  cv::ocl::attachContext(platform.getInfo<CL_PLATFORM_NAME>(), platform(), context.handle()(),
                         device());
  return "OpenCV " CV_VERSION ": native on " + std::to_string(cv::getNumThreads()) +
         " threads, OpenCL on " + cv::ocl::Device::getDefault().name();
}

Peers time_opencv(const clops::Context& context, const Job& job, std::size_t sets) {
  Peers peers;
  std::vector<Route<cv::UMat>> on_device = routes<cv::UMat>(job);
  std::erase_if(on_device,
                [&](const auto& route) { return !stays_on_device(context, job, route); });
  time_routes(job, sets, routes<cv::Mat>(job), "opencv-native", peers);
  time_routes(job, sets, on_device, "opencv-opencl", peers);
  return peers;
}

}  // namespace bench
