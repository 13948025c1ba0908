#include "opencv.hpp"

#include <clops/ops/preprocess.hpp>
#include <map>
#include <opencv2/core/ocl.hpp>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "picture.hpp"
#include "timing.hpp"

namespace bench {
namespace {

constexpr int border = cv::BORDER_REPLICATE | cv::BORDER_ISOLATED;

cv::Size size_of(clops::Size size) {
  return {static_cast<int>(size.width), static_cast<int>(size.height)};
}

/// The matrices of one image of a job. M is cv::Mat or cv::UMat.
template <class M>
struct Image {
  M in, other, out;
  M between{}, second{};
  std::vector<M> planes{}, scaled{};
};

template <class M>
using Route = std::function<void(Image<M>&)>;

template <class M>
using Blur = std::function<void(const M&, M&)>;

/// Each of OpenCV's ways to apply a Gaussian: they differ in speed, and in where they run.
template <class M>
std::vector<Blur<M>> blurs(int side) {
  const cv::Mat line = cv::getGaussianKernel(side, 0, CV_32F);
  const cv::Mat square = line * line.t();
  std::vector<Blur<M>> all{[=](const M& in, M& out) {
                             cv::GaussianBlur(in, out, {side, side}, 0, 0, border);
                           },
                           [=](const M& in, M& out) {
                             cv::sepFilter2D(in, out, -1, line, line, {-1, -1}, 0, border);
                           },
                           [=](const M& in, M& out) {
                             cv::filter2D(in, out, -1, square, {-1, -1}, 0, border);
                           }};
  if (side > 5) all.pop_back();
  return all;
}

template <class M>
void normalise(const M& pixels, Image<M>& m) {
  // Its OpenCL path needs cl_khr_fp16 to write halves, so it may write floats instead.
  constexpr int depth = std::is_same_v<M, cv::Mat> ? CV_16F : CV_32F;
  cv::split(pixels, m.planes);
  m.scaled.resize(m.planes.size());
  for (std::size_t c = 0; c < m.planes.size(); ++c) {
    m.planes[c].convertTo(m.scaled[c], depth, 1 / deviation[c], -mean[c] / deviation[c]);
  }
}

cv::Rect box_of(s64 n) {
  const auto corner = [&](s64 k) { return cv::Point2f(box_edge(n, k), box_edge(n, k + 1)); };
  return {corner(0), corner(2)};
}

/// OpenCV's one way to do each of these.
template <class M>
std::map<std::string, Route<M>> plain_routes(const Job& job) {
  const cv::Size to = size_of(job.to);
  const cv::Mat values(job.values, true);
  const int side = job.values.size() == 1 ? job.side() : 1;
  const cv::Mat square = cv::Mat::ones(side, side, CV_8U);
  cv::Mat table(1, 256, CV_8U);
  cv::randu(table, 0, 256);
  const clops::Region shown = clops::letterbox_region(job.size, job.to);
  const bool quantized = job.type == "q8";
  constexpr int warp = cv::INTER_LINEAR | cv::WARP_INVERSE_MAP;
  const auto resize = [=](int mode) {
    return [=](Image<M>& m) { cv::resize(m.in, m.out, to, 0, 0, mode); };
  };
  const auto colour = [](int code) {
    return [=](Image<M>& m) { cv::cvtColor(m.in, m.out, code); };
  };
  // clang-format off
  return {
      {"add", [=](auto& m) { quantized ? cv::addWeighted(m.in, 0.56, m.other, 0.78, -39, m.out) : cv::add(m.in, m.other, m.out); }},
      {"scale", [](auto& m) { m.in.convertTo(m.between, CV_32F, 1 / 255.0); }},
      {"motion", [](auto& m) {
         cv::absdiff(m.in, m.other, m.between);
         cv::threshold(m.between, m.out, 25, 255, cv::THRESH_BINARY);
       }},
      {"weighted", [](auto& m) { cv::addWeighted(m.in, 0.95, m.other, 0.05, 0, m.out); }},
      {"look_up", [=](auto& m) { cv::LUT(m.in, table, m.out); }},
      {"exp", [](auto& m) { cv::exp(m.in, m.out); }},
      {"log", [](auto& m) { cv::log(m.in, m.out); }},
      {"magnitude", [](auto& m) { cv::magnitude(m.in, m.other, m.out); }},
      {"phase", [](auto& m) { cv::phase(m.in, m.other, m.out); }},

      {"split", [](auto& m) { cv::split(m.in, m.planes); }},
      {"transpose", [](auto& m) { cv::transpose(m.in, m.out); }},
      {"mirror", [](auto& m) { cv::flip(m.in, m.out, 1); }},
      {"pad", [](auto& m) { cv::copyMakeBorder(m.in, m.out, 7, 9, 7, 9, border); }},
      {"tile", [](auto& m) { cv::repeat(m.in, 2, 2, m.out); }},

      {"nearest", resize(cv::INTER_NEAREST)},
      {"bilinear", resize(cv::INTER_LINEAR)},
      {"bicubic", resize(cv::INTER_CUBIC)},
      {"area", resize(cv::INTER_AREA)},
      {"affine", [=](auto& m) { cv::warpAffine(m.in, m.out, values.reshape(1, 2), to, warp); }},
      {"perspective", [=](auto& m) { cv::warpPerspective(m.in, m.out, values.reshape(1, 3), to, warp); }},

      {"filter", [=](auto& m) { cv::filter2D(m.in, m.out, -1, values.reshape(1, 5), {-1, -1}, 0, border); }},
      {"box", [=](auto& m) { cv::blur(m.in, m.out, square.size(), {-1, -1}, border); }},
      {"erode", [=](auto& m) { cv::erode(m.in, m.out, square); }},
      {"median", [=](auto& m) { cv::medianBlur(m.in, m.out, side); }},
      {"sobel", [](auto& m) {
         cv::Sobel(m.in, m.between, CV_16S, 1, 0, 3, 1, 0, border);
         cv::Sobel(m.in, m.second, CV_16S, 0, 1, 3, 1, 0, border);
       }},
      {"fast", [](auto& m) {
         std::vector<cv::KeyPoint> corners;
         cv::FastFeatureDetector::create(20)->detect(m.in, corners);
       }},

      {"bgr", colour(cv::COLOR_RGB2BGR)},
      {"grey", colour(cv::COLOR_RGB2GRAY)},
      {"rgba", colour(cv::COLOR_RGB2RGBA)},
      {"decode", colour(cv::COLOR_YUV2RGB_NV12)},
      {"encode", colour(cv::COLOR_RGB2YUV_I420)},  // the nearest that it has
      {"preprocess", [=](auto& m) {
         cv::resize(m.in, m.between, to);
         normalise(m.between, m);
       }},
      {"camera", [=](auto& m) {
         const cv::Size margin = size_of({shown.x, shown.y});
         cv::cvtColor(m.in, m.between, cv::COLOR_YUV2RGB_NV12);
         cv::resize(m.between, m.second, size_of({shown.width, shown.height}));
         cv::copyMakeBorder(m.second, m.out, margin.height, margin.height, margin.width, margin.width, cv::BORDER_CONSTANT);
         normalise(m.out, m);
       }},
      {"crop", [=](auto& m) {
         cv::cvtColor(m.in, m.between, cv::COLOR_YUV2RGB_NV12);
         for (s64 n = 0; n < side; ++n) {
           cv::resize(m.between(box_of(n)), m.second, to);
           normalise(m.second, m);
         }
       }},
  };
  // clang-format on
}

template <class M>
Route<M> vision_route(const Job& job) {
  const std::vector<double> values = job.values;
  const int count = values.size() == 1 ? job.side() : 1;
  M points;
  cv::Mat(scattered_points(job.size, count), true).reshape(2, 1).copyTo(points);
  // clang-format off
  const std::map<std::string, Route<M>> all{
      {"histogram", [](auto& m) { cv::calcHist(std::vector{m.in}, {0}, cv::noArray(), m.between, {256}, {0, 256}); }},
      {"equalize", [](auto& m) { cv::equalizeHist(m.in, m.out); }},
      {"integral", [](auto& m) { cv::integral(m.in, m.between, CV_32S); }},
      {"extremes", [](auto& m) {
         double least = 0, greatest = 0;
         cv::Point low, high;
         cv::minMaxLoc(m.in, &least, &greatest, &low, &high);
       }},
      {"deviation", [](auto& m) {
         cv::Scalar average, spread;
         cv::meanStdDev(m.in, average, spread);
       }},
      {"pyramid_down", [](auto& m) { cv::pyrDown(m.in, m.out); }},
      {"pyramid_up", [](auto& m) { cv::pyrUp(m.in, m.out); }},
      {"canny", [=](auto& m) { cv::Canny(m.in, m.out, values[0], values[1]); }},
      {"harris", [=](auto& m) { cv::goodFeaturesToTrack(m.in, m.between, count, 0.01, 0, cv::noArray(), 3, true); }},
      {"track", [=](auto& m) {
         m.planes.resize(1);
         cv::calcOpticalFlowPyrLK(m.in, m.other, points, m.between, m.second, m.planes[0]);
       }},
  };
  // clang-format on
  return all.at(job.op);
}

template <class M>
std::vector<Route<M>> routes(const Job& job) {
  const std::string& op = job.op;
  if (!job.picture.empty()) return {vision_route<M>(job)};
  if (job.type == "f16") return {};
  if (const auto plain = plain_routes<M>(job); plain.contains(op)) return {plain.at(op)};
  std::vector<Route<M>> all;
  for (const Blur<M>& blur : blurs<M>(op == "gaussian" ? job.side() : op == "gaussian3" ? 3 : 5)) {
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
  cv::randu(padded.reshape(1), 0, job.type == "f32" ? 1 : 256);
  M copy;
  padded.copyTo(copy);
  return copy(cv::Rect({}, size_of(size)));
}

/// OpenCV falls back to the host in silence. With an input that the host may not read, it cannot.
bool stays_on_device(const clops::Context& context, const Job& job, const Route<cv::UMat>& route) {
  const cv::Size size = size_of(job.stored());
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
    image.in.u->mapcount = 0;  // it counts the mapping that failed, and would abort on that
    return false;
  }
}

template <class M>
void time_routes(const Job& job, std::size_t sets, std::size_t inputs,
                 const std::vector<Route<M>>& all, const std::string& name, Peers& peers) {
  if (all.empty()) return;
  const auto batch = static_cast<std::size_t>(job.batch);
  auto input = [&, frames = std::map<s64, cv::Mat>()](s64 i, clops::Size size) mutable {
    if (job.picture.empty()) return random_image<M>(job, size);
    if (!frames.contains(i))
      frames[i] = cv::Mat(draw(job, i), true).reshape(1, size_of(size).height);
    M copy;
    frames[i].copyTo(copy);
    return copy;
  };
  std::vector<Image<M>> images;
  for (std::size_t i = 0; i < sets * batch; ++i) {
    images.push_back({input(0, job.stored()), inputs > 1 ? input(1, job.size) : M{},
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

Peers time_opencv(const clops::Context& context, const Job& job, std::size_t sets,
                  std::size_t inputs) {
  Peers peers;
  std::vector<Route<cv::UMat>> on_device = routes<cv::UMat>(job);
  // These would take minutes, as their cost grows with the window's area.
  if ((job.op == "box" || job.op == "erode") && job.side() > 100) on_device.clear();
  std::erase_if(on_device,
                [&](const auto& route) { return !stays_on_device(context, job, route); });
  time_routes(job, sets, inputs, routes<cv::Mat>(job), "opencv-native", peers);
  time_routes(job, sets, inputs, on_device, "opencv-opencl", peers);
  return peers;
}

}  // namespace bench
