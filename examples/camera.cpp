// A camera loop: from a pitched NV12 frame to a detector's input in one kernel, and from a changing
// number of boxes to a classifier's batch in another. See docs/camera.md.
#include <CLI/CLI.hpp>
#include <chrono>
#include <clops/clops.hpp>
#include <iostream>

namespace {

using namespace clops;

constexpr s64 most_boxes = 16;
const std::vector<f32> mean{123.675F, 116.28F, 103.53F};
const std::vector<f32> deviation{58.395F, 57.12F, 57.375F};

/// Stands in for a camera or a decoder, whose buffer has padded rows. It shows plain orange.
YuvFrame capture(const Context& gpu) {
  constexpr Size size{1920, 1080};
  constexpr s64 pitch = 2048;
  const cl::Buffer buffer(gpu.handle(), CL_MEM_READ_WRITE, pitch * size.height * 3 / 2);
  YuvFrame frame = YuvFrame::wrap(gpu, {YuvFormat::NV12, YuvStandard::BT709}, size,
                                  {{buffer, 0, pitch}, {buffer, pitch * size.height, pitch}});
  const auto orange = gpu.upload<u8, NHWC>(std::vector<u8>{255, 128, 0}, {1, 1, 1, 3});
  assign(frame, resize<Nearest>(orange, size));
  return frame;
}

/// Stands in for a detector, which leaves rows of x0, y0, x1, y1 on the device.
Tensor<f32> detect(const Context& gpu) {
  std::vector<f32> corners;
  for (int i = 0; i < most_boxes; ++i) {
    const auto x = static_cast<f32>(100 * i);
    corners.insert(corners.end(), {x, x / 2, x + 150.5F, x / 2 + 300});
  }
  return gpu.upload<f32>(corners, {most_boxes, 4});
}

/// `input` is the detector's: it has 640x640 pixels, in any type and layout.
void run(const Context& gpu, const auto& input, s64 frames) {
  const YuvFrame frame = capture(gpu);
  const Tensor<f32> boxes = detect(gpu);
  const Tensor<f16, NCHW> crops(gpu, {most_boxes, 3, 224, 224});

  const auto rgb = to_rgb(frame);
  const Plan preprocess =
      prepare(input, normalize(letterbox(rgb, input.size(), 114), mean, deviation));
  const auto step = [&](s64 count) {
    preprocess.run();
    const auto found = crop_and_resize(rgb, boxes.slice(0, 0, count), crops.size());
    crops.slice(0, 0, count).assign(normalize(found, mean, deviation));
  };

  step(most_boxes);  // compiles
  gpu.finish();
  const Counters warm = gpu.counters();
  const auto start = std::chrono::steady_clock::now();
  for (s64 i = 0; i < frames; ++i) step(1 + i % most_boxes);
  gpu.finish();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;

  const Counters now = gpu.counters();
  std::cout << "device: " << gpu.device_name() << '\n'
            << "microseconds a frame: " << time.count() / static_cast<double>(frames) << '\n'
            << "launches: " << now.launches - warm.launches << '\n'
            << "compiles: " << now.compiles - warm.compiles << '\n'
            << "allocations: " << now.allocations - warm.allocations << '\n'
            << "transfers: " << now.transfers - warm.transfers << '\n'
            << "first crop's red: " << crops.download()[0] << '\n';  // (255 - 123.675) / 58.395
}

}  // namespace

int main(int argc, char** argv) try {
  std::string device;
  s64 frames = 200;
  bool int8 = false;
  CLI::App app("Times the preprocessing of 1080p NV12 frames.", "camera");
  app.add_option("--device", device, "cpu, gpu, or a part of a device's name");
  app.add_option("--frames", frames, "How many. Default: 200")->check(CLI::Range(1, 1'000'000));
  app.add_flag("--int8", int8, "Give the detector int8 NHWC instead of f16 NCHW");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  }
  const Context gpu(device);
  if (int8) {
    run(gpu, Tensor<s8, NHWC, Asymmetric>(gpu, {1, 640, 640, 3}, {0.0187F, -14}), frames);
  } else {
    run(gpu, Tensor<f16, NCHW>(gpu, {1, 3, 640, 640}), frames);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "camera: " << error.what() << '\n';
  return dynamic_cast<const CLI::ParseError*>(&error) != nullptr ? 2 : 1;
}
