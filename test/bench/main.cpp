// clops-bench: times each case beside the copy limit and its peers, and checks its output.
#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>

#include "check.hpp"
#include "clblast.hpp"
#include "limits.hpp"
#include "opencv.hpp"
#include "timing.hpp"

namespace bench {
namespace {

constexpr bool with_opencv = CLOPS_BENCH_OPENCV;
constexpr bool with_clblast = CLOPS_BENCH_CLBLAST;

struct Request {
  std::string device, json;
  std::vector<std::string> filters;
  std::vector<std::size_t> shard{0, 1};  ///< which, and of how many
  bool quick = false, brief = false, no_peers = false;
};

Result measure(const clops::Context& context, const Case& subject, const Request& request) {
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
    if (!request.brief) result.one_off_us = timed(trial.assign);
    bytes = trial.bytes;
    operands = inputs.size();
    result.sets = trial.sets;
  }
  result.limit_us = copy_us(context, bytes);
  if constexpr (with_opencv) {
    if (!request.no_peers && !subject.job.product)
      result.peers = time_opencv(context, subject.job, result.sets, operands);
  }
  if constexpr (with_clblast) {
    if (!request.no_peers) result.peers.merge(time_clblast(context, subject.job, result.sets));
  }
  return result;
}

/// Leaves the cases that this process times. A CPU takes a large product only if it is named.
void keep_share(std::vector<Case>& cases, const clops::Context& context, const Request& request) {
  if (context.device_class() == clops::DeviceClass::Cpu && request.filters.empty())
    std::erase_if(cases, [](const Case& c) { return c.job.operations() > 4e9; });
  std::vector<Case> share;
  for (std::size_t i = request.shard[0]; i < cases.size(); i += request.shard[1])
    share.push_back(cases[i]);
  cases = std::move(share);
}

void run(const Request& request) {
  const auto wanted = [&](const std::string& name) {
    const auto fits = [&](const std::string& text) { return name.find(text) != std::string::npos; };
    return request.filters.empty() || std::ranges::any_of(request.filters, fits);
  };
  std::vector<Case> cases;
  for (const auto list : {pointwise_cases, movement_cases, sampling_cases, window_cases, pool_cases,
                          camera_cases, product_cases, reduction_cases, vision_cases}) {
    for (const Case& subject : list()) cases.push_back(subject);
  }
  std::erase_if(cases,
                [&](const Case& c) { return !wanted(c.name) || (request.quick && !c.quick); });
  const bool with_overheads = wanted("host time");
  if (cases.empty() && !with_overheads)
    throw std::runtime_error("no case has \"" + request.filters.at(0) + "\" in its name");
  std::ofstream json;
  if (!request.json.empty()) json.open(request.json, std::ios::app);
  if (!json) throw std::runtime_error("cannot write " + request.json);
  if (request.brief) batch_us = 2'000;

  const clops::Context context(request.device);
  keep_share(cases, context, request);
  std::cout << "clops on " << context.device_name() << "\n";
  if constexpr (with_opencv) {
    if (!request.no_peers) std::cout << start_opencv(context) << "\n";
  }
  print_heading();
  std::vector<Result> results;
  for (const Case& subject : cases) {
    try {
      print(results.emplace_back(measure(context, subject, request)));
    } catch (const std::exception& error) {
      std::cerr << subject.name << ": " << error.what() << "\n";
    }
  }
  const std::size_t failed = cases.size() - results.size();
  if (with_overheads && request.shard[0] == 0) {
    for (const Result& result : overheads(context)) print(results.emplace_back(result));
  }
  if (!request.json.empty()) {
    json = std::ofstream(request.json);
    write_json(json, context.device_name(), results);
    if (!json.flush()) throw std::runtime_error("cannot write " + request.json);
  }
  if (failed > 0) throw std::runtime_error(std::to_string(failed) + " of the cases failed");
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  bench::Request request;
  CLI::App app("Times clops beside the device's copy rate, OpenCV and CLBlast.", "clops-bench");
  app.add_flag("--quick", request.quick, "Only a few small cases");
  app.add_flag("--brief", request.brief, "Short batches, and no one-off calls");
  app.add_option("--filter", request.filters,
                 "Only the cases with one of these texts in their names");
  app.add_option("--device", request.device, "cpu, gpu, or a part of a device's name");
  app.add_option("--json", request.json, "Also write the results to this file");
  app.add_flag("--no-peers", request.no_peers, "Do not time OpenCV or CLBlast");
  app.add_option("--shard", request.shard, "Only every Nth case, counting from the Ith and from 0")
      ->delimiter('/')
      ->expected(2)
      ->option_text("I/N");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  }
  if (request.shard[0] >= request.shard[1])
    throw CLI::ValidationError("--shard", "I must be less than N");
  bench::run(request);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "clops-bench: " << error.what() << "\n";
  return dynamic_cast<const CLI::ParseError*>(&error) != nullptr ? 2 : 1;
}
