// Finds the fastest tiles for the matrix products and convolutions of an assignment, by trying
// them.
#pragma once

#include <algorithm>
#include <chrono>
#include <iostream>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "plan.hpp"
#include "tuning.hpp"

namespace clops {

struct TuneOptions {
  double seconds = 5;                   ///< for each shape; the trial in progress is finished
  std::ostream* progress = &std::clog;  ///< gets a line for each trial, unless it is null
  Extents extents = Extents::Constant;  ///< as the plan will have; one-off calls have `Arguments`
};

namespace detail {

/// Notes the questions, and leaves each to the built-in rule.
struct Interview : Advice {
  mutable std::map<std::string, std::vector<std::string>> asked;

  [[nodiscard]] std::size_t choose(const std::string& problem,
                                   std::span<const std::string> offered) const override {
    asked.try_emplace(problem, offered.begin(), offered.end());
    return 0;
  }
};

inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Seconds for a run: the least of three batches that take a few milliseconds each.
inline double seconds_of(const Plan& plan, const Context& context) {
  const auto batch = [&](int runs) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < runs; ++i) plan.run();
    context.finish();
    return seconds_since(start) / runs;
  };
  batch(1);  // a driver may compile at the first launch
  const auto runs = static_cast<int>(std::clamp(0.005 / batch(1), 1.0, 500.0));
  return std::min({batch(runs), batch(runs), batch(runs)});
}

CLOPS_COLD inline Tuning tuned(const Context& context, const Job& job, const TuneOptions& options) {
  const std::string device = context.device_name();
  const Interview interview;
  static_cast<void>(Plan({&job, 1}, options.extents, &interview));
  const auto& problems = interview.asked;
  Tuning tuning;
  for (const auto& [problem, ways] : problems) {
    const auto start = std::chrono::steady_clock::now();
    double least = std::numeric_limits<double>::infinity();
    std::string best;
    for (const std::string& way : ways) {
      tuning.set(device, problem, way);
      const Answers answers(tuning.str(), device);
      const double seconds = seconds_of(Plan({&job, 1}, options.extents, &answers), context);
      if (seconds < least) least = seconds, best = way;
      if (options.progress != nullptr) {
        const float us = static_cast<float>(std::round(seconds * 1e7) / 10);
        *options.progress << text("shape % of %, %: % takes % us%\n",
                                  {tuning.size(), problems.size(), problem, way, us,
                                   way == best ? ", the best so far" : ""})
                          << std::flush;
      }
      if (!(seconds_since(start) < options.seconds)) break;
    }
    tuning.set(device, problem, best);
  }
  return tuning;
}

}  // namespace detail

/// Times the assignment of `x` to a tensor like `out` with other tiles, the likeliest first. It
/// changes neither `out` nor the context: `apply` the result.
template <class T, class L, class Q, Expression E>
[[nodiscard]] Tuning tune(const Tensor<T, L, Q>& out, const E& x, const TuneOptions& options = {}) {
  const Tensor<T, L, Q> spare(out.context(), out.shape(), out.quantization());
  return detail::tuned(out.context(), Assignment(spare, x), options);
}

}  // namespace clops
