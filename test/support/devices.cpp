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

Context fresh_context() { return fresh_context({}); }

Context fresh_context(const ContextOptions& options) {
  return Context(environment("CLOPS_TEST_DEVICE"), options);
}

cl::Device device_of(const Context& context) { return context.queue().getInfo<CL_QUEUE_DEVICE>(); }

std::vector<Context> contexts_on_each_queue() {
  std::vector<Context> all{fresh_context()};
  const cl::Device device = device_of(all[0]);
  constexpr cl_command_queue_properties unordered = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  if ((device.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & unordered) != 0)
    all.emplace_back(cl::CommandQueue(all[0].handle(), device, unordered));
  return all;
}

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
