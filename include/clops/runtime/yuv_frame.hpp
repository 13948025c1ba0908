// Frames of 8-bit YUV on a device, as cameras and codecs lay them out.
#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "tensor.hpp"

namespace clops {

enum class YuvFormat {
  NV12,  ///< a plane of Y, and one of U and V in turn at half the width and height
  NV21,  ///< the same with V first
  I420,  ///< planes of Y, U and V, the last two at half the width and height
  YUYV,  ///< one plane, with Y U Y V for each two pixels
  UYVY,  ///< the same as U Y V Y
};

enum class YuvStandard { BT601, BT709 };

/// How bytes stand for colours.
struct YuvEncoding {
  YuvFormat format = YuvFormat::NV12;
  YuvStandard standard = YuvStandard::BT601;
  bool full_range = false;  ///< from 0 to 255, as in JPEG; otherwise Y is 16 to 235

  [[nodiscard]] bool is_packed() const {
    return format == YuvFormat::YUYV || format == YuvFormat::UYVY;
  }
  friend bool operator==(const YuvEncoding&, const YuvEncoding&) = default;
};

/// Where one plane lies in the caller's buffer, in bytes.
struct YuvPlane {
  cl::Buffer buffer;
  s64 offset = 0;
  s64 pitch = 0;        ///< from one row to the next
  s64 frame_pitch = 0;  ///< from one frame to the next, in a batch
};

/// A handle to a frame, or to a batch of them. Its copies and its crops share its bytes.
class YuvFrame {
 public:
  using Plane = Tensor<u8, NHWC>;

  /// New frames, whose bytes are not yet set.
  YuvFrame(const Context& context, const YuvEncoding& encoding, Size size, s64 batch = 1)
      : encoding_(encoding) {
    for (const Shape& shape : shapes(encoding, size, batch)) planes_.emplace_back(context, shape);
  }

  /// A view of the caller's planes, in the order of the format.
  static YuvFrame wrap(const Context& context, const YuvEncoding& encoding, Size size,
                       const std::vector<YuvPlane>& planes, s64 batch = 1) {
    const std::vector<Shape> needed = shapes(encoding, size, batch);
    if (planes.size() != needed.size())
      detail::fail("% has % planes, not %", {name(encoding), needed.size(), planes.size()});
    YuvFrame frame(encoding);
    for (std::size_t i = 0; i < planes.size(); ++i) {
      const auto& [buffer, offset, pitch, frame_pitch] = planes[i];
      const Shape& shape = needed[i];
      const s64 row = detail::capped_product(shape[2], shape[3]);
      if (pitch < row) {
        detail::fail("%: the pitch of plane % is % but its rows are % bytes long",
                     {name(encoding), i, pitch, row});
      }
      if (batch > 1 && frame_pitch < detail::capped_product(pitch, shape[1])) {
        detail::fail("%: the frame pitch of plane % is % but it has % rows of %",
                     {name(encoding), i, frame_pitch, shape[1], pitch});
      }
      try {
        frame.planes_.push_back(
            Plane::wrap(context, buffer, {shape, {frame_pitch, pitch, shape[3], 1}, offset}));
      } catch (const Error& error) {
        detail::fail("%, plane %: %", {name(encoding), i, error.what()});
      }
    }
    return frame;
  }

  /// A rectangle of each frame, whose corners are even where the chroma is halved.
  [[nodiscard]] YuvFrame crop(const Region& region) const {
    detail::require_inside(region, size(), "crop: ");
    shapes(encoding_, {region.x, region.y}, 1, "corner");
    shapes(encoding_, {region.width, region.height}, 1);
    YuvFrame part(encoding_);
    for (const Plane& plane : planes_) {
      const s64 by = part.planes_.empty() ? 1 : 2;
      part.planes_.push_back(
          plane.crop({region.x / by, region.y / by, region.width / by, region.height / by}));
    }
    return part;
  }

  /// Copies from the host each frame's planes, one after another and with no gaps, as in a raw
  /// file.
  void write(std::span<const u8> bytes) const {
    each_part(bytes, [](const Plane& plane, std::span<const u8> part) { plane.write(part); });
  }

  /// The same, to the host.
  [[nodiscard]] std::vector<u8> download() const {
    std::vector<u8> all(byte_count());
    each_part(std::span(all), [](const Plane& plane, std::span<u8> part) { plane.read(part); });
    return all;
  }

  [[nodiscard]] std::size_t byte_count() const {
    s64 count = 0;
    for (const Plane& plane : planes_) count += plane.shape().count();
    return static_cast<std::size_t>(count);
  }

  [[nodiscard]] const YuvEncoding& encoding() const { return encoding_; }
  [[nodiscard]] Size size() const { return planes_[0].size(); }
  [[nodiscard]] s64 batch() const { return planes_[0].batch(); }
  /// The plane of U and V, and a packed plane, have two channels.
  [[nodiscard]] const std::vector<Plane>& planes() const { return planes_; }

 private:
  explicit YuvFrame(const YuvEncoding& encoding) : encoding_(encoding) {}

  static const char* name(const YuvEncoding& encoding) {
    return std::array{"NV12", "NV21", "I420", "YUYV", "UYVY"}.at(
        static_cast<std::size_t>(encoding.format));
  }

  /// The shapes of the planes. Throws if the format cannot have that size.
  static std::vector<Shape> shapes(const YuvEncoding& encoding, Size size, s64 batch,
                                   const char* what = "size") {
    const auto [width, height] = size;
    const bool packed = encoding.is_packed();
    if (width < 0 || height < 0 || width % 2 != 0 || (!packed && height % 2 != 0)) {
      detail::fail("%: the % is %x% but % must be even and not negative",
                   {name(encoding), what, width, height, packed ? "the first" : "both"});
    }
    const Shape first{batch, height, width, packed ? 2 : 1};
    if (packed) return {first};
    if (encoding.format != YuvFormat::I420) return {first, {batch, height / 2, width / 2, 2}};
    return {first, {batch, height / 2, width / 2, 1}, {batch, height / 2, width / 2, 1}};
  }

  template <class Byte, class Transfer>
  void each_part(std::span<Byte> bytes, Transfer transfer) const {
    if (bytes.size() != byte_count()) {
      detail::fail("%: the frames have % bytes but the host has %",
                   {name(encoding_), byte_count(), bytes.size()});
    }
    for (s64 n = 0; n < batch(); ++n) {
      for (const Plane& plane : planes_) {
        const Plane part = plane.slice(0, n, n + 1);
        const auto count = static_cast<std::size_t>(part.shape().count());
        transfer(part, std::exchange(bytes, bytes.subspan(count)).first(count));
      }
    }
  }

  YuvEncoding encoding_;
  std::vector<Plane> planes_;
};

}  // namespace clops
