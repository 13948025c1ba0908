#include "photo.hpp"

#include <clops/ops/preprocess.hpp>
#include <clops/ops/reshape.hpp>
#include <clops/ops/resize.hpp>
#include <iomanip>
#include <numeric>
#include <sstream>

#include "../common/program.hpp"
#include "../common/upload.hpp"

namespace example {
namespace {

using namespace clops;

/// The least size in the photo's proportions that covers `size / crop`, rounded down.
Size covering(Size photo, Size size, double crop) {
  const auto grown = [&](s64 side) { return static_cast<s64>(static_cast<double>(side) / crop); };
  const s64 width = grown(size.width);
  const s64 height = grown(size.height);
  return {std::max(width, photo.width * height / photo.height),
          std::max(height, photo.height * width / photo.width)};
}

template <class T>
Expr<f32, NHWC> prepared_from(const Tensor<T, NHWC>& pixels, Size size,
                              const Preparation& preparation) {
  const auto colour = pixels.slice(3, 0, pixels.channels() < 3 ? 1 : 3);
  const Size whole = covering(pixels.size(), size, preparation.crop);
  const auto resized = preparation.bicubic ? resize<Bicubic, LikePillow>(colour, whole)
                                           : resize<Bilinear, LikePillow>(colour, whole);
  const auto centre = crop(resized, {(whole.width - size.width) / 2,
                                     (whole.height - size.height) / 2, size.width, size.height});
  // Three factors make three channels of a grey photo's one.
  const std::vector<f32> to_unit(3, 1.0F / std::numeric_limits<T>::max());
  return normalize(cast<f32>(centre) * per_channel(to_unit), preparation.mean,
                   preparation.deviation);
}

/// An editor may have added a byte order mark, carriage returns, and blank lines at the end.
std::vector<std::string> lines_of(std::string text) {
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos)
    throw std::runtime_error("--labels: the file is not UTF-8 text");
  std::erase(text, '\r');
  text.erase(text.find_last_not_of('\n') + 1);
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

void make_probabilities(std::vector<float>& scores) {
  const auto sum = [&] { return std::accumulate(scores.begin(), scores.end(), 0.0F); };
  const auto [least, most] = std::minmax_element(scores.begin(), scores.end());
  if (*least >= 0 && std::abs(sum() - 1) < 0.01F) return;
  for (const float top = *most; float& score : scores) score = std::exp(score - top);
  for (const float total = sum(); float& score : scores) score /= total;
}

}  // namespace

Expr<f32, NHWC> prepared(const Context& context, const Image& photo, Size size,
                         const Preparation& preparation) {
  if (photo.bytes.empty() || photo.channels > 4 || photo.type > Type::U16) {
    throw std::runtime_error(
        "--image: a photo has at least a pixel, of 1 to 4 channels of u8 or u16");
  }
  return photo.type == Type::U8 ? prepared_from(upright<u8>(context, photo), size, preparation)
                                : prepared_from(upright<u16>(context, photo), size, preparation);
}

std::string top_classes(std::vector<float> scores, const std::string& labels) {
  const std::vector<std::string> names = lines_of(labels);
  if (!names.empty() && names.size() != scores.size()) {
    throw std::runtime_error("--labels: there are " + std::to_string(names.size()) +
                             " labels but the model has " + std::to_string(scores.size()) +
                             " classes");
  }
  make_probabilities(scores);
  if (std::any_of(scores.begin(), scores.end(), [](float x) { return std::isnan(x); })) {
    throw std::runtime_error("the model's scores are not finite");
  }

  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return scores[a] > scores[b]; });
  order.resize(std::min<std::size_t>(order.size(), 5));
  std::ostringstream lines;
  for (const std::size_t index : order) {
    lines << std::setw(5) << index << std::fixed << std::setprecision(2) << std::setw(8)
          << 100 * scores[index] << '%' << (names.empty() ? "" : "  " + printable(names[index]))
          << '\n';
  }
  return lines.str();
}

}  // namespace example
