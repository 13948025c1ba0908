// Contexts: the caller's OpenCL objects, lifetimes and threads.
#include <array>
#include <future>

#include "support/rig.hpp"

namespace clops::test {
namespace {

using Ints = std::vector<s32>;

cl::Device device_of(const Context& context) { return context.queue().getInfo<CL_QUEUE_DEVICE>(); }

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
  const cl::Device device = device_of(shared_context());
  if ((device.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) !=
      0) {
    const cl::CommandQueue unordered(shared_context().handle(), device,
                                     CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    CHECK_THROWS_WITH(Context(unordered), CLOPS_CONTAINS("needs an in-order one"));
  }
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

TEST_CASE("threads share a context", "[context][sanitize]") {
  // A fresh one, so that they also race to build its programs.
  const Context context = fresh_context();
  constexpr int rounds = 50;
  const auto work = [&](int step) {
    const auto x = context.upload<s32>(Ints(999), {999});
    const auto reversed = x.with_view({{999}, {-1}, 998});
    // Reading the output backwards takes a temporary, which all the threads share.
    const Plan plan = prepare(x, reversed + step, Extents::Arguments);
    for (int round = 0; round < rounds; ++round) {
      x.assign(reversed + step);
      plan.run();
    }
    return x.download() == Ints(999, 2 * rounds * step);
  };
  std::vector<std::future<bool>> results;
  for (int step = 1; step <= 4; ++step)
    results.push_back(std::async(std::launch::async, work, step));
  for (std::future<bool>& right : results) CHECK(right.get());
}

}  // namespace
}  // namespace clops::test
