// Results, as a table and as JSON.
#pragma once

#include <cstdio>
#include <iomanip>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "case.hpp"

namespace bench {

/// Microseconds, by the peer's name.
using Peers = std::map<std::string, double>;

struct Result {
  std::string name;
  double us = 0;          ///< through a plan
  double one_off_us = 0;  ///< through `assign`; 0 if that was not timed
  double limit_us = 0;
  Peers peers{};
  std::optional<Job> job{};
  std::size_t sets = 0;

  [[nodiscard]] double gflops() const { return job ? job->operations() / us / 1000 : 0; }
};

inline void print_heading() {
  std::printf("%-44s %10s %10s %10s %10s  %s\n", "microseconds", "plan", "one-off", "limit",
              "GFLOP/s", "peers");
}

inline void print(const Result& result) {
  std::printf("%-44s", result.name.c_str());
  for (const double figure : {result.us, result.one_off_us, result.limit_us, result.gflops()}) {
    if (figure > 0)
      std::printf(" %10.1f", figure);
    else
      std::printf(" %10s", "");
  }
  for (const auto& [peer, us] : result.peers)
    std::printf("  %s %.1f (%.2fx)", peer.c_str(), us, us / result.us);
  std::puts("");
  std::fflush(stdout);
}

inline void write_json(std::ostream& out, const Product& product) {
  out << std::boolalpha << R"({"outputs": )" << product.outputs << R"(, "side": )" << product.side
      << R"(, "stride": )" << product.stride << R"(, "margin": )" << product.margin
      << R"(, "groups": )" << product.groups << R"(, "planar": )" << product.planar
      << R"(, "transposed": )" << product.transposed << R"(, "bias": )" << product.bias
      << R"(, "activation": )" << std::quoted(product.activation) << "}";
}

inline void write_json(std::ostream& out, const Job& job, std::size_t sets) {
  out << R"({"op": )" << std::quoted(job.op) << R"(, "type": )" << std::quoted(job.type)
      << R"(, "size": [)" << job.size.width << ", " << job.size.height << R"(], "channels": )"
      << job.channels << R"(, "batch": )" << job.batch << R"(, "to": [)" << job.to.width << ", "
      << job.to.height << R"(], "padding": )" << job.padding << R"(, "sets": )" << sets
      << R"(, "picture": )" << std::quoted(job.picture) << R"(, "values": [)";
  const char* comma = "";
  for (const double value : job.values) out << std::exchange(comma, ", ") << value;
  out << "]";
  if (job.product) write_json(out << R"(, "product": )", *job.product);
  out << "}";
}

inline void write_json(std::ostream& out, const std::string& device,
                       const std::vector<Result>& results) {
  const char* separator = "";
  out << std::setprecision(9) << "[";
  for (const Result& result : results) {
    out << std::exchange(separator, ",") << "\n"
        << R"({"case": )" << std::quoted(result.name) << R"(, "device": )" << std::quoted(device)
        << R"(, "us": )" << result.us << R"(, "one_off_us": )" << result.one_off_us
        << R"(, "limit_us": )" << result.limit_us << R"(, "gflops": )" << result.gflops()
        << R"(, "peers": {)";
    const char* comma = "";
    for (const auto& [peer, us] : result.peers)
      out << std::exchange(comma, ", ") << std::quoted(peer) << ": " << us;
    out << "}";
    if (result.job) write_json(out << R"(, "job": )", *result.job, result.sets);
    out << "}";
  }
  out << "\n]\n";
}

}  // namespace bench
