// Colour, and the way from a frame to a network's input.
#include <map>
#include <memory>

#include "../trial.hpp"

namespace bench {
namespace {

using namespace clops;

YuvFrame as_nv12(const Tensor<u8, NHWC>& bytes) {
  const s64 width = bytes.size().width;
  const s64 rows = bytes.size().height;
  const s64 pitch = bytes.view().strides[1];
  const auto plane = [&](s64 row) {
    return YuvPlane{bytes.buffer(), row * pitch, pitch, rows * pitch};
  };
  return YuvFrame::wrap(bytes.context(), {}, {width, rows / 3 * 2}, {plane(0), plane(rows / 3 * 2)},
                        bytes.batch());
}

/// Wraps each tensor once, as a program does with its ring of buffers.
class Frames {
 public:
  const YuvFrame& operator()(const Tensor<u8, NHWC>& bytes) const {
    const auto found = known_->find(bytes.buffer()());
    if (found != known_->end()) return found->second;
    return known_->emplace(bytes.buffer()(), as_nv12(bytes)).first->second;
  }

 private:
  using Known = std::map<cl_mem, YuvFrame>;
  std::shared_ptr<Known> known_ = std::make_shared<Known>();
};

template <PixelFormat To>
Trial converting(const Context& context, const Job& job) {
  return Inputs<u8>(context, job).trial([](const auto& in) {
    return convert_colour(in[0], PixelFormat::RGB, To);
  });
}

Trial decoding(const Context& context, const Job& job) {
  return Inputs<u8>(context, job).trial([frame = Frames()](const auto& in) {
    return to_rgb(frame(in[0]));
  });
}

Trial encoding(const Context& context, const Job& job) {
  return Inputs<u8>(context, job)
      .writing<u8>({1, job.size.height * 3 / 2, job.size.width, 1},
                   [frame = Frames()](const auto& in, const auto& out, auto call) {
                     return call(frame(out), in[0]);
                   });
}

Trial preprocessing(const Context& context, const Job& job) {
  const Inputs<u8> inputs(context, job, 1, rows_read(job.size.height, job.to.height));
  return inputs.trial<f16, NCHW>([=](const auto& in) {
    return normalize(resize<Bilinear>(cast<f32>(in[0]), job.to), mean, deviation);
  });
}

template <class Out, class L, class Q = Unquantized>
Trial letterboxing(const Context& context, const Job& job) {
  const double luma = rows_read(job.size.height, letterbox_region(job.size, job.to).height);
  const Inputs<u8> inputs(context, job, 1, (2 * luma + std::min(2 * luma, 1.0)) / 3);
  return inputs.trial<Out, L, Q>([to = job.to, frame = Frames()](const auto& in) {
    return normalize(letterbox(to_rgb(frame(in[0])), to, 114), mean, deviation);
  });
}

Trial cropping(const Context& context, const Job& job) {
  const s64 count = job.side();
  std::vector<f32> edges(static_cast<std::size_t>(4 * count));
  for (s64 i = 0; i < 4 * count; ++i) edges[static_cast<std::size_t>(i)] = box_edge(i / 4, i % 4);
  const auto boxes = context.upload<f32>(edges, {count, 4});
  return Inputs<u8>(context, job).trial<f16, NCHW>([=, frame = Frames()](const auto& in) {
    return normalize(crop_and_resize(to_rgb(frame(in[0])), boxes, job.to), mean, deviation);
  });
}

}  // namespace

std::vector<Case> camera_cases() {
  constexpr Size net{640, 640};
  constexpr s64 to_2048 = 128;
  // clang-format off
  return {
      {"RGB to BGR 8K", {"bgr", "u8", k8, 3}, converting<PixelFormat::BGR>},
      {"RGB to grey 8K", {"grey", "u8", k8, 3}, converting<PixelFormat::Grey>},
      {"RGB to RGBA 8K", {"rgba", "u8", k8, 3}, converting<PixelFormat::RGBA>},
      {"NV12 to RGB 8K", {"decode", "nv12", k8}, decoding},
      {"RGB to NV12 8K", {"encode", "u8", k8, 3}, encoding},
      {"preprocess 32x1080p to 608x342", {"preprocess", "u8", hd, 3, 32, {608, 342}}, preprocessing},
      {"preprocess 1080p to 640x360", {"preprocess", "u8", hd, 3, 1, {640, 360}}, preprocessing, quick},
      {"camera 1080p to f16 NCHW", {"camera", "nv12", hd, 1, 1, net, to_2048}, letterboxing<f16, NCHW>, quick},
      {"camera 1080p to q8 NHWC", {"camera_q8", "nv12", hd, 1, 1, net, to_2048}, letterboxing<s8, NHWC, Asymmetric>},
      {"camera 32x1080p to f16 NCHW", {"camera", "nv12", hd, 1, 32, net, to_2048}, letterboxing<f16, NCHW>},
      {"camera 32x720p to 608x608", {"camera", "nv12", {1280, 720}, 1, 32, {608, 608}}, letterboxing<f16, NCHW>},
      {"crop 64 boxes to 224x224", with_values({"crop", "nv12", hd, 1, 1, small, to_2048}, {64}), cropping},
  };
  // clang-format on
}

}  // namespace bench
