// The device under test, and how much is asked of it.
#pragma once

#include <string>
#include <vector>

namespace cl {
class Device;
}

namespace clops {
class Context;
struct ContextOptions;
}  // namespace clops

namespace clops::test {

/// The device classes in which a test runs on a CPU, unless the run is a full one.
enum class On {
  Cpu,
  Gpu,
  Both,
  Neither,  ///< for a long sweep, or a combination whose parts other tests cover
};

/// The value of an environment variable; empty if it is not set.
std::string environment(const char* name);

/// Whether CLOPS_TEST_FULL asks for the exhaustive sweeps.
bool full_run();

/// Whether the run is a full one or on a real GPU, which builds kernels quickly and has paths of
/// its own.
bool thorough();

/// Whether the device is Oclgrind, for which large images take too long.
bool simulated();

/// Contexts that all tests share, so that each kernel is built once. A GPU runs only its own class.
std::vector<Context> contexts(On classes = On::Both);

/// The shared context in the device's own class.
const Context& shared_context();

/// A context that has done nothing yet.
Context fresh_context();
Context fresh_context(const ContextOptions& options);

cl::Device device_of(const Context& context);

/// A new context on an out-of-order queue, if the device has them, and one on an ordinary queue.
std::vector<Context> contexts_on_each_queue();

/// Reports the work of the shared contexts, and frees them while the driver is still loaded.
void close_contexts();

}  // namespace clops::test
