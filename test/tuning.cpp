// Every tiling of a matrix product, the tuner, and its file.
#include <sstream>

#include "support/factors.hpp"
#include "support/scrap.hpp"

namespace clops::test {
namespace {

/// Checks `x` under each tiling that the device has, or in a quick run under a few. Of those that
/// cut k into parts, it takes the first.
template <class T, class L>
void check_tilings(const Rig& rig, const Expr<T, L>& x, const Ranges& reals) {
  const auto out = rig.output(Kind<T, L>{}, reals.shape);
  const detail::Job& job = Assignment(out, x);
  const detail::Interview interview;
  const auto& target = detail::engine_of(*job.out).queue.target;
  static_cast<void>(detail::Planner::plan({&job, 1}, target, Extents::Constant, &interview));
  REQUIRE(interview.asked.size() == 1);
  const auto [problem, ways] = *interview.asked.begin();
  bool wants_parts = true;
  for (std::size_t i = 0; i < ways.size(); i += thorough() ? 1 : 8) {
    if (!ways[i].ends_with("-1parts") && !std::exchange(wants_parts, false)) continue;
    INFO(ways[i]);
    Tuning one;
    one.set("", problem, ways[i]);
    const detail::Answers answers(one.str(), "");
    const auto fresh = rig.output(Kind<T, L>{}, reals.shape);
    const detail::Job& again = Assignment(fresh, x);
    Plan({&again, 1}, Extents::Constant, &answers).run();
    expect_values(fresh, reals);
  }
}

template <class A, class B = A>
void check_products(On classes) {
  for (Rig& rig : rigs(classes, Placement::Aligned)) {
    const s64 rows = thorough() ? 270 : 70;
    const auto a = factor(rig, Kind<A>{}, {rows, 3100}, Numbers::Whole);
    const auto b = factor(rig, Kind<B>{}, {3100, rows - 7}, Numbers::Whole);
    check_tilings(rig, matmul(a.tensor, freeze(b.tensor)),
                  results(reference::matmul(a.steps, b.steps), a, b));
  }
}

void check_convolutions(const auto& images, const auto& filters, s64 channels) {
  for (Rig& rig : rigs(On::Both, Placement::Dense)) {
    const auto x = factor(rig, images, {2, 13, 11, channels}, Numbers::Whole);
    const auto w = factor(rig, filters, {72, 5, 5, channels}, Numbers::Whole);
    const reference::Stepping axis{.before = 2, .after = 2};
    check_tilings(rig, convolve(x.tensor, freeze(w.tensor), {.padding{2, 2, 2, 2}}),
                  results(reference::convolve(x.steps, w.steps, {axis, axis}), x, w));
  }
}

TEST_CASE("every tiling of floats", "[tuning][sweep]") { check_products<f32>(On::Both); }

TEST_CASE("every tiling of halves", "[tuning][sweep]") {
  if (thorough()) check_products<f16>(On::Both);
}

TEST_CASE("every tiling of bytes", "[tuning][sweep]") {
  if (thorough()) check_products<s8, u8>(On::Both);
}

TEST_CASE("every tiling of a convolution", "[tuning][sweep]") {
  if (thorough()) check_convolutions(Kind<f16, NHWC>{}, Kind<f16, NHWC>{}, 88);
}

TEST_CASE("every tiling of a convolution with few channels", "[tuning][sweep]") {
  if (thorough()) check_convolutions(Kind<f16, NHWC>{}, Kind<f16, NHWC>{}, 3);
}

TEST_CASE("every tiling of a quantized convolution", "[tuning][sweep]") {
  if (thorough()) {
    check_convolutions(Kind<u8, NHWC, Asymmetric>{{0.05F, 119}}, Kind<s8, NHWC, Symmetric>{{0.02F}},
                       144);
  }
}

TEST_CASE("a tuning is measured, saved and followed", "[tuning][sanitize]") {
  Rig rig{fresh_context(), Placement::Dense};
  const auto a = factor(rig, Kind<f32>{}, {48, 48});
  const auto x = matmul(a.tensor, a.tensor);
  const std::vector<f32> before = a.tensor.download();
  const std::string built_in = prepare(a.tensor, x).source();

  std::ostringstream progress;
  const Tuning tuning = tune(a.tensor, x, {.seconds = 0, .progress = &progress});
  CHECK(a.tensor.download() == before);
  CHECK(tuning.size() == 1);
  CHECK(progress.str().starts_with("shape 1 of 1, 1x48x48x48 floats"));
  CHECK(tune(a.tensor, a.tensor + 1).size() == 0);
  const Scrap file;
  tuning.save(file.path);
  CHECK(Tuning::load(file.path) == tuning);

  const detail::Interview interview;
  const detail::Job& job = Assignment(a.tensor, x);
  static_cast<void>(Plan({&job, 1}, Extents::Constant, &interview));
  const auto [problem, ways] = *interview.asked.begin();
  const auto source_under = [&, key = problem](const std::string& device, const std::string& way) {
    Tuning one;
    one.set(device, key, way);
    Tuning merged = tuning;
    merged.merge(one);
    merged.apply(rig.context);
    return prepare(a.tensor, x).source();
  };
  CHECK((source_under("another device", ways.back()) == built_in));
  CHECK((source_under(rig.context.device_name(), "no such tiling") == built_in));
  const std::string tuned = source_under(rig.context.device_name(), ways.back());
  CHECK((tuned != built_in) == (ways.size() > 1));
  expect_result(rig, x, results(reference::matmul(a.steps, a.steps), a, a));

  const Scrap cache;
  const auto source_later = [&] {
    const Tensor<f32> b(fresh_context({.cache = cache.path}), {48, 48});
    return prepare(b, matmul(b, b)).source();
  };
  const auto keep = [&](const std::string& key, const std::string& way) {
    Tuning one;
    one.set(rig.context.device_name(), key, way);
    return one.keep(fresh_context({.cache = cache.path}));
  };
  CHECK_FALSE(tuning.keep(fresh_context({.cache = ""})));
  CHECK(keep(problem, ways.back()));
  CHECK(keep("another problem", "another way"));
  CHECK((source_later() == tuned));
  std::ofstream(cache.path / "tuning-1.txt") << "damaged";
  CHECK((source_later() == built_in));
  CHECK(keep(problem, ways.back()));
  CHECK(Tuning::load(cache.path / "tuning-1.txt").size() == 1);
}

TEST_CASE("tuning files", "[tuning][sanitize]") {
  const std::string entry =
      "A device\t1x4096x4096x4096 halves aligned "
      "across\t128x256x8-2x1warpgroup-4stages-1teams-1parts";
  Tuning expected;
  expected.set("A device", "1x4096x4096x4096 halves aligned across",
               entry.substr(entry.rfind('\t') + 1));
  CHECK(Tuning::load(Scrap("clops tuning, format 1\n" + entry + "\n").path) == expected);
  CHECK(Tuning::load(Scrap("\xEF\xBB\xBF"
                           "clops tuning, format 1\r\n\r\n" +
                           entry + " \r\n")
                         .path) == expected);

  CHECK_THROWS_WITH(Tuning::load(Scrap().path), CLOPS_CONTAINS("cannot read"));
  CHECK_THROWS_WITH(Tuning::load(Scrap("").path), CLOPS_CONTAINS("does not begin with"));
  CHECK_THROWS_WITH(Tuning::load(Scrap("clops tuning, format 2\n").path),
                    CLOPS_CONTAINS("format 1"));
  CHECK_THROWS_WITH(Tuning::load(Scrap("clops tuning, format 1\nA device\t1x4").path),
                    CLOPS_CONTAINS("line 2"));
  CHECK_THROWS_WITH(expected.save(Scrap().path / "inside"), CLOPS_CONTAINS("cannot write"));
}

}  // namespace
}  // namespace clops::test
