// Contexts: the caller's OpenCL objects, lifetimes and threads.
#include <unistd.h>

#include <array>
#include <future>

#include "support/rig.hpp"
#include "support/scrap.hpp"

namespace clops::test {
namespace {

using Ints = std::vector<s32>;

TEST_CASE("a device is found by a part of its name, in either case", "[context][sanitize]") {
  const std::string name = shared_context().device_name();
  std::string part = name.substr(1);
  for (char& c : part) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  CHECK(Context(part).device_name() == name);
  CHECK(Context(name, DeviceClass::Gpu).device_class() == DeviceClass::Gpu);
  CHECK(Context(name, DeviceClass::Cpu).device_class() == DeviceClass::Cpu);
  CHECK_THROWS_WITH(Context("abacus"),
                    CLOPS_CONTAINS("no OpenCL device matches \"abacus\"") && CLOPS_CONTAINS(name));
}

TEST_CASE("a context works on the caller's queue and buffer", "[context][sanitize]") {
  const cl::Device device = device_of(shared_context());
  const cl::Context own(device);
  const cl::CommandQueue queue(own, device);
  Ints host{1, 2, 3, 4, 5, 6, 7, 8};
  const cl::Buffer buffer(own, host.begin(), host.end(), false);

  const Context context(queue);
  CHECK(context.queue()() == queue());
  CHECK(context.handle()() == own());
  const auto middle = Tensor<s32>::wrap(context, buffer, {{3}, {1}, 2});
  middle.assign(middle * 10);
  REQUIRE(cl::copy(queue, buffer, host.begin(), host.end()) == CL_SUCCESS);
  CHECK(host == Ints{1, 2, 30, 40, 50, 6, 7, 8});
  CHECK(context.counters().allocations == 0);

  CHECK_THROWS_WITH(Tensor<s32>::wrap(shared_context(), buffer, View::dense({8})),
                    CLOPS_CONTAINS("the buffer belongs to a different context"));
}

TEST_CASE("a queue that cannot serve is refused", "[context][sanitize]") {
  CHECK_THROWS_WITH(Context(cl::CommandQueue{}), CLOPS_CONTAINS("queue is not valid"));
}

TEST_CASE("tensors and expressions outlive their context", "[context][sanitize]") {
  const auto tensor = fresh_context().upload<s32>(Ints{1, 2, 3}, {3});
  const auto scaled = tensor.context().upload<s32>(Ints{4, 5, 6}, {3}) * 10;
  tensor.assign(scaled);
  CHECK(tensor.download() == Ints{40, 50, 60});
}

TEST_CASE("counters record transfers and allocations", "[context][sanitize]") {
  const Context context = fresh_context();
  const std::array flags{true, false, true};
  const auto tensor = context.upload<bool>(flags.data(), {3});
  std::array<bool, 3> back{};
  tensor.read(back);
  context.finish();
  CHECK(back == flags);
  CHECK(context.counters() == Counters{.allocations = 1, .allocated_bytes = 3, .transfers = 2});
}

/// Adds `step` to a tensor many times, by one-off calls and a plan in turn.
bool counts_up(const Context& context, int step, int rounds) {
  const auto count = static_cast<std::size_t>(step - 1) * 40'000 + 999;
  const auto x = context.upload<s32>(Ints(count), {static_cast<s64>(count)});
  // Reading the output backwards takes a temporary, which all of a context's threads share.
  const auto reversed = x.flip(0);
  const Plan plan = prepare(x, reversed + step, Extents::Arguments);
  for (int round = 0; round < rounds; ++round) {
    x.assign(reversed + step);
    plan.run();
  }
  return x.download() == Ints(count, 2 * rounds * step);
}

/// Eight threads at once, on each of the contexts in turn.
void check_threads(const std::vector<Context>& all) {
  std::vector<std::future<bool>> results;
  for (std::size_t i = 0; i < 8; ++i)
    results.push_back(std::async(std::launch::async, counts_up, all[i % all.size()], i + 1, 50));
  for (std::future<bool>& right : results) CHECK(right.get());
}

TEST_CASE("threads share a context", "[context][sanitize][threads]") {
  // They also race to build its programs.
  for (const Context& context : contexts_on_each_queue()) {
    check_threads({context});
    CHECK(context.counters().compiles + context.counters().loads == 2);
  }
}

TEST_CASE("threads race to make a process's first contexts", "[.][first]") {
  std::array<std::future<Context>, 4> made;
  for (auto& context : made)
    context = std::async(std::launch::async, [] { return fresh_context(); });
  for (auto& context : made) CHECK_FALSE(context.get().device_name().empty());
}

TEST_CASE("threads use every device at once, and one cache", "[context][threads]") {
  const Scrap cache;
  std::vector<Context> all;
  for (const cl::Device& device : devices()) {
    for (int i = 0; i < 2; ++i) all.emplace_back(device, ContextOptions{.cache = cache.path});
  }
  CHECK(all[0].device_name() == Context().device_name());
  check_threads(all);
}

/// The pages of the process that are in memory.
s64 resident_bytes() {
  s64 size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

TEST_CASE("contexts and launches leak nothing", "[context][sanitize]") {
  const Scrap cache;
  const long held = shim::handles();
  const int made = full_run() ? 1000 : 2, rounds = full_run() ? 2500 : 1;
  for (int i = 0; i < made; ++i) REQUIRE(counts_up(fresh_context({.cache = cache.path}), 1, 1));
  for (const Context& context : contexts_on_each_queue()) {
    s64 settled = 0;
    for (int batch = 0; batch < 100; ++batch) {
      REQUIRE(counts_up(context, 1, rounds));
      if (batch == 20) settled = resident_bytes();
    }
    CHECK(context.counters().launches == s64{400} * rounds);
    // The smallest leak in each of a million launches would be more.
    if (full_run()) CHECK(resident_bytes() - settled < 8 << 20);
  }
  CHECK(shim::handles() == held);
}

}  // namespace
}  // namespace clops::test
