#include <clops/clops.hpp>
#include <iostream>
#include <vector>

int main() try {
  using namespace clops;
  const Context gpu;  // a GPU if there is one, otherwise the CPU

  // A grey 1080p camera frame: RGB bytes, interleaved.
  const Shape shape{1, 1080, 1920, 3};
  const auto frame = gpu.upload<u8, NHWC>(std::vector<u8>(shape.count(), 200), shape);

  // Operators are lazy: these lines run nothing.
  const auto small = resize<Bilinear>(cast<f32>(frame), {.width = 640, .height = 360});
  const auto mean = per_channel({123.7F, 116.3F, 103.5F});
  const auto stddev = per_channel({58.4F, 57.1F, 57.4F});

  // One kernel resizes, normalises, and stores planes of half floats.
  const Tensor<f16, NCHW> input(gpu, {1, 3, 360, 640});
  input.assign((small - mean) / stddev);

  std::cout << "device: " << gpu.device_name() << '\n'
            << "launches: " << gpu.counters().launches << '\n'  // 1
            << "first value: " << input.download()[0] << '\n';  // (200 - 123.7) / 58.4
} catch (const clops::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
