#include "devices.hpp"

#include <clops/clops.hpp>
#include <cstdlib>
#include <iostream>

namespace clops::test {
namespace {

/// The first is in the device's own class.
std::vector<Context>& pool() {
  static std::vector<Context> open;
  return open;
}

}  // namespace

std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one
  return value != nullptr ? value : "";
}

bool full_run() { return environment("CLOPS_TEST_FULL") == "1"; }

bool thorough() { return full_run() || shared_context().device_class() == DeviceClass::Gpu; }

bool simulated() { return shared_context().device_name().starts_with("Oclgrind"); }

Context fresh_context() { return Context(environment("CLOPS_TEST_DEVICE")); }

const Context& shared_context() {
  if (pool().empty()) {
    const Context own = fresh_context();
    std::cout << "Device: " << own.device_name() << '\n' << std::flush;
    pool().push_back(own);
    if (own.device_class() == DeviceClass::Cpu) pool().emplace_back(own.queue(), DeviceClass::Gpu);
  }
  return pool().front();
}

std::vector<Context> contexts(On classes) {
  shared_context();  // fills the pool
  if (classes == On::Both || thorough()) return pool();
  if (classes == On::Neither) return {};
  return {classes == On::Cpu ? pool().front() : pool().back()};
}

void close_contexts() {
  s64 compiles = 0;
  for (const Context& context : pool()) compiles += context.counters().compiles;
  if (compiles > 0) std::cout << "Kernels built by the shared contexts: " << compiles << '\n';
  pool().clear();
}

}  // namespace clops::test
