// Where a plan's time goes.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "plan.hpp"

namespace clops {

class Profile {
 public:
  struct Kernel {
    std::string name;  ///< its main operator, and the shape of its output
    double start_us = 0, microseconds = 0;
  };

  /// Runs the plan a few times, and keeps the device's times for the quickest run.
  explicit Profile(const Plan& plan) {
    detail::Engine& engine = plan.engine();
    const std::lock_guard lock(engine.mutex);
    const detail::SideQueue queue(engine.queue, CL_QUEUE_PROFILING_ENABLE);
    engine.queue.finish();
    for (int run = 0; run < 4; ++run) {
      std::vector<Kernel> timed = time(plan, queue.handle);
      if (run == 0 || total_of(timed) < total_of(kernels)) kernels = std::move(timed);
    }
  }

  /// A line for each kernel, in order, and their total.
  [[nodiscard]] std::string table() const {
    const auto right = [](double value) {
      const auto tenths = std::llround(10 * value);
      const std::string digits = detail::text("%.%", {tenths / 10, tenths % 10});
      return std::string(10 - std::min<std::size_t>(digits.size(), 9), ' ') + digits;
    };
    const double total = total_of(kernels);
    std::string lines = "        us   percent  kernel\n";
    for (const Kernel& kernel : kernels) {
      const double share = total > 0 ? 100 * kernel.microseconds / total : 0;
      lines += right(kernel.microseconds) + right(share) + "  " + kernel.name + "\n";
    }
    return lines + right(total) + right(100) + "  total\n";
  }

  /// JSON for chrome://tracing and Perfetto.
  [[nodiscard]] std::string chrome_trace() const {
    std::string events;
    for (const Kernel& kernel : kernels) {
      detail::append(
          events, R"(%{"name": "%", "ph": "X", "pid": 0, "tid": 0, "ts": %, "dur": %})",
          {events.empty() ? "\n" : ",\n", kernel.name, static_cast<float>(kernel.start_us),
           static_cast<float>(kernel.microseconds)});
    }
    return "{\"traceEvents\": [" + events + "\n]}\n";
  }

  std::vector<Kernel> kernels;

 private:
  static double total_of(const std::vector<Kernel>& all) {
    double total = 0;
    for (const Kernel& kernel : all) total += kernel.microseconds;
    return total;
  }

  static std::vector<Kernel> time(const Plan& plan, const cl::CommandQueue& queue) {
    std::vector<cl::Event> events(plan.kernels());
    for (std::size_t i = 0; i < events.size(); ++i) {
      const Plan::Launch& launch = plan.bound_->launches[i];
      detail::enqueue(queue(), launch.kernel(), launch.groups, launch.group_size, {}, &events[i]());
    }
    detail::check(clFinish(queue()), "finish the queue's work");
    const auto clock = [&](std::size_t i, cl_profiling_info when) {
      return detail::query<cl_ulong>(clGetEventProfilingInfo, events[i](), when);
    };
    std::vector<Kernel> timed;
    for (std::size_t i = 0; i < events.size(); ++i) {
      const cl_ulong start = clock(i, CL_PROFILING_COMMAND_START);
      timed.push_back({plan.bound_->launches[i].name,
                       static_cast<double>(start - clock(0, CL_PROFILING_COMMAND_START)) / 1000,
                       static_cast<double>(clock(i, CL_PROFILING_COMMAND_END) - start) / 1000});
    }
    return timed;
  }
};

[[nodiscard]] inline Profile profile(const Plan& plan) { return Profile(plan); }

}  // namespace clops
