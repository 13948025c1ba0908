// OpenCV's images as tensors.
#include <clops/interop/opencv.hpp>

#include "support/rig.hpp"

namespace clops::test {
namespace {

const cv::Rect left(1, 2, 17, 9), right(19, 3, 17, 9);

cv::Mat noise() {
  cv::Mat image(13, 37, CV_16SC3);
  cv::RNG(1).fill(image, cv::RNG::UNIFORM, -1000, 1000);
  return image;
}

/// `noise` with twice its left region in place of its right one.
bool is_doubled(const cv::Mat& image) {
  const cv::Mat expected = noise();
  cv::Mat(expected(left) * 2).copyTo(expected(right));
  return cv::norm(image, expected, cv::NORM_INF) == 0;
}

TEST_CASE("regions of a Mat are tensors", "[opencv]") {
  const Context& context = shared_context();
  const cv::Mat image = noise();
  const s64 transfers = context.counters().transfers;
  as_tensor<s16>(context, image(right)).assign(as_tensor<s16>(context, image(left)) * 2);
  CHECK(is_doubled(image));
  CHECK(context.counters().transfers == transfers);

  const auto survivor = as_tensor<u8>(context, cv::Mat(2, 1, CV_8U, cv::Scalar(7)));
  CHECK(survivor.download() == std::vector<u8>{7, 7});
  CHECK(as_tensor<f16>(context, cv::Mat(2, 3, CV_16FC4)).shape() == Shape{1, 2, 3, 4});
  CHECK_THROWS_WITH(as_tensor<u8>(context, image), CLOPS_CONTAINS("CV_16SC3"));
  CHECK_THROWS_WITH(as_tensor<u8>(context, cv::Mat()), CLOPS_CONTAINS("empty"));
  CHECK_THROWS_WITH(as_tensor<u8>(context, cv::Mat(std::vector{2, 2, 2}, CV_8U)),
                    CLOPS_CONTAINS("3 dimensions"));
}

TEST_CASE("regions of a UMat are tensors", "[opencv]") {
  const Context context = opencv_context();
  cv::UMat image;
  noise().copyTo(image);
  as_tensor<s16>(context, image(right)).assign(as_tensor<s16>(context, image(left)) * 2);
  CHECK(is_doubled(image.getMat(cv::ACCESS_READ)));
  CHECK(context.counters().allocations + context.counters().transfers <= 1);  // a temporary

  // Each library reads what the other wrote.
  cv::subtract(image, image, image);
  const auto tensor = as_tensor<s16>(context, image);
  tensor.assign(tensor + 3);
  CHECK(cv::sum(image)[2] == 3 * 13 * 37);

  CHECK_THROWS_WITH(as_tensor<s16>(shared_context(), image), CLOPS_CONTAINS("opencv_context"));
  const cv::Mat on_host = image.getMat(cv::ACCESS_READ);
  CHECK_THROWS_WITH(as_tensor<s16>(context, image), CLOPS_CONTAINS("getMat"));
}

}  // namespace
}  // namespace clops::test
