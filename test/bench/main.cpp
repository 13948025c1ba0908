// clops-bench: times each case beside the copy limit and OpenCV, and checks its output.
#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>

#include "check.hpp"
#include "limits.hpp"
#include "opencv.hpp"
#include "timing.hpp"

namespace bench {
namespace {

constexpr bool with_opencv = CLOPS_BENCH_OPENCV;

struct Request {
  std::string device, filter, json;
  bool quick = false, no_peers = false;
};

Result measure(const clops::Context& context, const Case& subject, bool with_peers) {
  Result result{.name = subject.name, .job = subject.job};
  s64 bytes = 0;
  std::size_t operands = 0;
  {
    const Trial trial = subject.make(context, subject.job);
    const std::vector<Pixels> inputs = trial.inputs();
    const auto timed = [&](const std::function<void(std::size_t)>& launch) {
      const double us = time_us(trial.sets, launch, [&] { context.finish(); });
      check(subject.job, inputs, trial.take_output());
      return us;
    };
    std::vector<clops::Plan> plans;
    for (std::size_t set = 0; set < trial.sets; ++set) plans.push_back(trial.prepare(set));
    result.us = timed([&](std::size_t set) { plans[set].run(); });
    result.one_off_us = timed(trial.assign);
    bytes = trial.bytes;
    operands = inputs.size();
    result.sets = trial.sets;
  }
  result.limit_us = copy_us(context, bytes);
  if constexpr (with_opencv) {
    if (with_peers) result.peers = time_opencv(context, subject.job, result.sets, operands);
  }
  return result;
}

void run(const Request& request) {
  const auto wanted = [&](const std::string& name) {
    return name.find(request.filter) != std::string::npos;
  };
  std::vector<Case> cases;
  for (const auto list :
       {pointwise_cases, movement_cases, sampling_cases, window_cases, camera_cases}) {
    for (const Case& subject : list()) cases.push_back(subject);
  }
  std::erase_if(cases,
                [&](const Case& c) { return !wanted(c.name) || (request.quick && !c.quick); });
  const bool with_overheads = wanted("host time");
  if (cases.empty() && !with_overheads)
    throw std::runtime_error("no case has \"" + request.filter + "\" in its name");
  std::ofstream json;
  if (!request.json.empty()) json.open(request.json, std::ios::app);
  if (!json) throw std::runtime_error("cannot write " + request.json);

  const clops::Context context(request.device);
  std::cout << "clops on " << context.device_name() << "\n";
  if constexpr (with_opencv) {
    if (!request.no_peers) std::cout << start_opencv(context) << "\n";
  }
  print_heading();
  std::vector<Result> results;
  for (const Case& subject : cases)
    print(results.emplace_back(measure(context, subject, !request.no_peers)));
  if (with_overheads) {
    for (const Result& result : overheads(context)) print(results.emplace_back(result));
  }
  if (request.json.empty()) return;
  json = std::ofstream(request.json);
  write_json(json, context.device_name(), results);
  if (!json.flush()) throw std::runtime_error("cannot write " + request.json);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  bench::Request request;
  CLI::App app("Times clops beside the device's copy rate and OpenCV.", "clops-bench");
  app.add_flag("--quick", request.quick, "Only a few 1080p cases");
  app.add_option("--filter", request.filter, "Only the cases with this text in their names");
  app.add_option("--device", request.device, "cpu, gpu, or a part of a device's name");
  app.add_option("--json", request.json, "Also write the results to this file");
  app.add_flag("--no-peers", request.no_peers, "Do not time OpenCV");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  }
  bench::run(request);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "clops-bench: " << error.what() << "\n";
  return dynamic_cast<const CLI::ParseError*>(&error) != nullptr ? 2 : 1;
}
