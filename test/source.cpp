// The OpenCL C that plans are built from.
#include <clocale>
#include <filesystem>
#include <fstream>
#include <locale>
#include <sstream>

#include "support/rig.hpp"

namespace clops::test {
namespace {

/// The options of each stage that is a copy of `kernel`, in the form of `Options::text`.
std::vector<std::string> options_in(const std::string& source, const std::string& kernel) {
  std::vector<std::string> sets;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("// ==== " + kernel) || !std::getline(lines, line)) continue;
    std::string& set = sets.emplace_back();
    if (line != "// options") continue;
    for (std::string word, name, value;
         lines >> word >> name && word == "#define" && lines >> value;) {
      set.append(name).append("=").append(value).append(" ");
    }
  }
  return sets;
}

template <class... Operators>
std::vector<std::string> options_of() {
  return {std::string(Operators::options.text())...};
}

TEST_CASE("each stage has its own constexpr options", "[source][oclgrind]") {
  constexpr StaticWeights<3, 1> slope{{-1, 0, 2}, 3};
  for (Rig& rig : rigs()) {
    const auto [x, values] = rig.input(pixels, {1, 7, 21, 3});
    const auto out = rig.output(pixels, values.shape);
    const Plan plan = prepare(out, gaussian<3>(x) - filter<slope>(x, Reflect{}));
    REQUIRE(plan.kernels() == 1);
    const std::string source = plan.source();
    CHECK(options_in(source, "window") ==
          options_of<Gaussian<u8, NHWC, Unquantized, 3>, Filter<u8, NHWC, Unquantized, slope>>());
    CHECK(options_in(source, "border") == options_of<Extend<u8, Replicate>, Extend<u8, Reflect>>());
    CHECK(options_in(source, "arithmetic") == options_of<Arithmetic<Sub, u8>>());

    plan.run();
    const Format format = pixels.format();
    const Ranges blur = reference::filter(values, reference::gaussian3(), {}, 0);
    const Ranges edge =
        reference::filter(values, {3, 1, {-1, 0, 2}, 3}, border_of(Reflect{}, format), 0);
    expect_values(out, reference::arithmetic(Operation::Sub, reference::settled(blur, format),
                                             reference::settled(edge, format), format));
  }
}

TEST_CASE("a shared node is emitted once", "[source][sanitize]") {
  const auto tensor = shared_context().upload<s64>(std::vector<s64>{1, -3}, {2});
  Expr<s64> x = tensor;
  for (int step = 0; step < 40; ++step) x = add<Wrap>(x, x);
  const Plan plan = prepare(tensor, x);
  CHECK(options_in(plan.source(), "arithmetic").size() == 40);
  CHECK(options_in(plan.source(), "load").size() == 1);
  plan.run({{tensor, tensor}});
  CHECK(tensor.download() == std::vector<s64>{s64{1} << 40, -3 * (s64{1} << 40)});
}

/// While it lives, the program writes 1234.5 as 1.234,5.
class CommaLocale {
 public:
  CommaLocale() : previous_(std::locale::global(std::locale(std::locale::classic(), new Commas))) {
    // The C library's own locale changes only where one of these is installed.
    for (const char* name : {"de_DE.UTF-8", "fr_FR.UTF-8"}) std::setlocale(LC_NUMERIC, name);
  }
  CommaLocale(const CommaLocale&) = delete;
  CommaLocale& operator=(const CommaLocale&) = delete;
  ~CommaLocale() { std::locale::global(previous_); }

 private:
  struct Commas : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };

  std::locale previous_;
};

TEST_CASE("sources and messages ignore the locale", "[source][sanitize]") {
  const auto texts = [] {
    const Tensor<u8, Plain, Asymmetric> x(fresh_context(), {12345}, {1234.5F, 3});
    return prepare(x, x * 0.25).source() + validate(x, quantize<u8>(x, {-1234.5F, 0})).message();
  };
  const std::string usual = texts();
  CHECK(usual.find("the scale is -1234.5") != std::string::npos);
  const CommaLocale commas;
  CHECK((texts() == usual));
}

/// Kernels that take each stage down its main paths.
std::vector<Plan> sample_plans(const Context& context) {
  const Tensor<u8, NHWC> frame(context, {1, 32, 64, 3});
  const Tensor<u8, NCHW> plane(context, {1, 1, 31, 63});
  const Tensor<u8, NCHW> blurred(context, plane.shape());
  const Tensor<s8, NCHW, Asymmetric> input(context, {1, 3, 16, 32}, {0.02F, 0});
  const Tensor<f16, NHWC> turned(context, frame.shape());
  const auto warp = warp_affine<Bilinear>(frame, rotation(30, 32, 16), frame.size());
  constexpr PerElement<"halve", f32(f32), "return a / 2;"> halve;
  const YuvFrame yuv(context, {}, frame.size());
  const Tensor<s32> order(context, {31});
  const Tensor<f32> matrix(context, {24, 24}), points(context, {1, 9, 3});
  return {
      prepare(matrix, matmul(freeze(matrix), freeze(matrix))),
      prepare(input, letterbox(to_rgb(yuv), input.size())),
      prepare(blurred, pad(crop(plane, {0, 0, 60, 31}), {.left = 3}) + range<u8>(0, 63)),
      prepare(blurred, scatter(plane, 2, order, plane)),
      prepare(turned, where(frame > 9, relu(frame), halve(sqrt(frame)))),
      prepare(blurred, sqrt(plane)),
      prepare(input, resize<Bilinear>(frame, input.size()) * 0.5),
      prepare(input, resize<Area>(frame, input.size())),
      prepare(turned, resize<Bicubic>(input, frame.size(), Constant{1})),
      prepare(blurred, gaussian<3>(plane, Reflect{})),
      prepare(blurred, median(plane, {3, 3}) - median(plane, {17, 3})),
      prepare(order, fast_corners(plane, 20, 9).totals),
      prepare(blurred, canny(pyramid_up(pyramid_down(equalize(plane)), plane.size()), 9, 90)),
      prepare(points, track_points(plane, blurred, harris_corners(plane, 9).points, {.levels = 2})),
      prepare(blurred, erode(plane, {17, 1})),
      prepare(turned, softmax(frame, 2)),
      prepare(order, arg_max(plane, {0, 1, 3})),
      prepare(blurred, max_pool(plane, {.window{3, 1}, .padding{1, 0}})),
      prepare(turned, warp, Extents::Arguments)};
}

/// The source of a product of halves on a device with tensor cores, which only NVIDIA can build.
std::string tensor_core_source(const Context& context) {
  const Tensor<f16> a(context, {64, 64});
  const detail::Job& job = Assignment(Tensor<f16>(context, a.shape()), matmul(a, a));
  detail::Target target = detail::engine_of(*job.out).queue.target;
  target.gpu = true;
  target.max_group = 1024;
  target.nvidia_arch = 90;
  return detail::SourceWriter::write(
      *detail::Planner::plan({&job, 1}, target, Extents::Constant)[0]);
}

TEST_CASE("plans use every kernel in the registry", "[source][opencl-c]") {
  const std::filesystem::path folder = environment("CLOPS_TEST_SOURCES");
  if (!folder.empty()) std::filesystem::create_directories(folder);
  std::string all = tensor_core_source(shared_context());
  for (const DeviceClass as : {DeviceClass::Cpu, DeviceClass::Gpu}) {
    int number = 0;
    for (const Plan& plan : sample_plans(Context(shared_context().queue(), as))) {
      all += plan.source();
      for (std::size_t k = 0; k < plan.kernels() && !folder.empty(); ++k) {
        const std::string name =
            (as == DeviceClass::Cpu ? "cpu-" : "gpu-") + std::to_string(number++);
        std::ofstream file(folder / (name + ".cl"));
        CHECK((file << plan.source(k)).flush().good());
      }
    }
  }
  for (const Kernel& kernel : registry) {
    CAPTURE(kernel.path);
    CHECK(all.find('"' + std::string(kernel.path) + "\"\n") != std::string::npos);
  }
}

}  // namespace
}  // namespace clops::test
