// The steps that count and sum an image's values.
#include <clops/ops/extremes.hpp>
#include <clops/ops/histogram.hpp>

#include "step.hpp"

namespace example {
namespace {

using namespace clops;

/// Makes `x` the pipeline's result, in a shape that has as many elements.
template <class T, class L>
void tabulate(Pipeline& pipeline, const Expr<T, L>& x, const Shape& shape) {
  const Tensor<T, L> table(pipeline.context, x.shape());
  pipeline.passes.emplace_back([=] { table.assign(x); });
  pipeline.table = [=] { return download(table, shape); };
}

Step read_equalize(const Given& /*given*/) {
  return [](const Lazy& x, Pipeline& /*pipeline*/) -> Lazy {
    return equalize(require_bytes(x, "equalize"));
  };
}

Step read_histogram(const Given& given) {
  const std::vector<f32> range = given.numbers<f32>("--range", "0,256");
  if (range.size() != 2) given.expected("--range", "LOW,HIGH");
  const Bins bins{given.number("--bins", 256), range[0], range[1]};
  const bool ranged = given.has("--range");
  return [=](const Lazy& x, Pipeline& pipeline) {
    const auto* bytes = std::get_if<Pixels<u8>>(&x);
    if (bytes == nullptr && !ranged)
      throw std::runtime_error("histogram: the image is not u8, so it needs --range");
    const Expr<s32> counts = bytes != nullptr && !ranged && bins.count == 256
                                 ? histogram(*bytes)
                                 : histogram(as_reals(x), bins);
    tabulate(pipeline, counts, {counts.shape()[1], bins.count});
    return x;
  };
}

Step read_integral(const Given& /*given*/) {
  return [](const Lazy& x, Pipeline& pipeline) {
    const auto sum = [&]<class T>(const Pixels<T>& pixels) {
      const auto [width, height] = pixels.size();
      const s64 channels = pixels.channels();
      tabulate(pipeline, integral<std::conditional_t<Floating<T>, f32, s64>>(pixels),
               channels == 1 ? Shape{height, width} : Shape{height, width, channels});
    };
    std::visit(sum, x);
    return x;
  };
}

Step read_statistics(const Given& /*given*/) {
  return [](const Lazy& x, Pipeline& pipeline) {
    const Pixels<f32> values = as_reals(x);
    const s64 channels = values.channels();
    const auto column = [&](const auto& each, s64 width = 1) {
      return reshape(cast<f32>(each), {channels, width});
    };
    const Extreme<f32> least = find_min(values);
    const Extreme<f32> most = find_max(values);
    const Expr<f32> table = concatenate(
        1, column(mean(values, {1, 2})), column(deviation(values, {1, 2})), column(least.value),
        column(least.place, 2), column(most.value), column(most.place, 2));
    tabulate(pipeline, table, table.shape());
    return x;
  };
}

}  // namespace

std::vector<Recipe> statistic_steps() {
  return {
      {"equalize", "Flatten the histogram of each channel", {}, read_equalize},
      {"histogram",
       "A table of counts, with a row for each channel",
       {{"--bins", "N", "How many equal parts the range has. Default: 256"},
        {"--range", "LOW,HIGH", "HIGH itself is not counted. Default, for u8: 0,256"}},
       read_histogram,
       Recipe::Table},
      {"integral", "A table of the sums above and to the left", {}, read_integral, Recipe::Table},
      {"statistics",
       "A table, by channel, of mean, deviation, minimum, its x, y, maximum, its x, y",
       {},
       read_statistics,
       Recipe::Table},
  };
}

}  // namespace example
