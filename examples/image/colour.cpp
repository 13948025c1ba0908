// The steps that change what the channels mean.
#include "../common/colour.hpp"

#include <clops/ops/yuv.hpp>
#include <optional>

#include "step.hpp"

namespace example {
namespace {

using namespace clops;

Choices<PixelFormat> pixel_formats() {
  using enum PixelFormat;
  return {{"grey", Grey}, {"rgb", RGB}, {"bgr", BGR}, {"rgba", RGBA}, {"bgra", BGRA}};
}

Choices<YuvFormat> yuv_formats() {
  using enum YuvFormat;
  return {{"nv12", NV12}, {"nv21", NV21}, {"i420", I420}, {"yuyv", YUYV}, {"uyvy", UYVY}};
}

Step read_colour(const Given& given) {
  const PixelFormat to = given.choice("--to", pixel_formats());
  std::optional<PixelFormat> from;
  if (given.has("--from")) from = given.choice("--from", pixel_formats());
  return step([=]<class T>(const Pixels<T>& x) {
    Pixels<T> result = from ? convert_colour(x, *from, to) : in_format(x, to, "colour");
    if (Floating<T> && x.channels() % 2 == 1 && result.channels() == 4)
      throw std::runtime_error("colour: f32 has no one value for an opaque alpha; cast first");
    return result;
  });
}

Step read_channel(const Given& given) {
  const int index = given.number<int>("--index");
  return step([=](const auto& x) { return extract_channel(x, index); });
}

YuvEncoding read_encoding(const Given& given) {
  return {given.choice("--format", yuv_formats()),
          given.text("--standard") == "709" ? YuvStandard::BT709 : YuvStandard::BT601,
          given.has("--full-range")};
}

/// The shape of the image that holds a frame, as in OpenCV: its planes follow with no gaps.
Shape stored_shape(const YuvEncoding& encoding, Size size) {
  if (encoding.is_packed()) return image_shape<NHWC>(size, 2);
  return image_shape<NHWC>({size.width, size.height / 2 * 3}, 1);
}

YuvFrame frame_in(const Tensor<u8, NHWC>& stored, const YuvEncoding& encoding, Size size) {
  const cl::Buffer& buffer = stored.buffer();
  const s64 area = size.width * size.height;
  std::vector<YuvPlane> planes{{buffer, 0, size.width * stored.channels()}};
  if (encoding.format == YuvFormat::I420) {
    planes.push_back({buffer, area, size.width / 2});
    planes.push_back({buffer, area + area / 4, size.width / 2});
  } else if (!encoding.is_packed()) {
    planes.push_back({buffer, area, size.width});
  }
  return YuvFrame::wrap(stored.context(), encoding, size, planes);
}

Step read_to_yuv(const Given& given) {
  return [encoding = read_encoding(given)](const Lazy& x, Pipeline& pipeline) -> Lazy {
    const Pixels<u8> rgb = in_format(require_bytes(x, "to-yuv"), PixelFormat::RGB, "to-yuv");
    const Tensor<u8, NHWC> stored(pipeline.context, stored_shape(encoding, rgb.size()));
    const YuvFrame frame = frame_in(stored, encoding, rgb.size());
    pipeline.passes.emplace_back([=] { assign(frame, rgb); });
    return stored;
  };
}

Step read_from_yuv(const Given& given) {
  return [encoding = read_encoding(given)](const Lazy& x, Pipeline& pipeline) -> Lazy {
    const Pixels<u8> bytes = require_bytes(x, "from-yuv");
    const auto [width, rows] = bytes.size();
    const Size size{width, encoding.is_packed() ? rows : rows / 3 * 2};
    if (bytes.shape() != stored_shape(encoding, size)) {
      throw std::runtime_error(
          "from-yuv: the image has " + std::to_string(rows) + " rows and " +
          std::to_string(bytes.channels()) + " channels, but this format has " +
          (encoding.is_packed() ? "2 channels" : "a multiple of 3 rows and 1 channel"));
    }
    const Tensor<u8, NHWC> stored(pipeline.context, bytes.shape());
    pipeline.passes.emplace_back([=] { stored.assign(bytes); });
    return to_rgb(frame_in(stored, encoding, size));
  };
}

}  // namespace

std::vector<Recipe> colour_steps() {
  const std::string formats = words_of(pixel_formats());
  const std::vector<Option> encoding{
      {"--format", words_of(yuv_formats()), "The order of the bytes", Option::Required},
      {"--standard", "601|709", "Default: 601"},
      {"--full-range", "", "Y is 0 to 255, not 16 to 235"}};
  return {
      {"colour",
       "Convert between grey, RGB and BGR, with or without alpha",
       {{"--to", formats, "The new format", Option::Required},
        {"--from", formats, "Default: grey, rgb or rgba, by the number of channels"}},
       read_colour},
      {"channel", "Keep one channel", {{"--index", "N", "From 0", Option::Required}}, read_channel},
      {"to-yuv", "Encode as a YUV frame, laid out as in OpenCV", encoding, read_to_yuv},
      {"from-yuv", "Decode such a frame to RGB", encoding, read_from_yuv},
  };
}

}  // namespace example
