// Each call to OpenCL fails in turn.
#include <optional>

#include "support/rig.hpp"
#include "support/scrap.hpp"

namespace clops::test {
namespace {

using Ints = std::vector<s32>;

/// Runs `work` with its first call failing, then its second, and so on until none is left. It must
/// be right or throw a clear error; then it must be right with no fault; and it must leak nothing.
/// `start` gives what both runs share. Returns how many calls there were.
long fail_each_call(const auto& start, const auto& work) {
  for (long call = 0;; ++call) {
    INFO("call " << call);
    const long held = shim::handles();
    bool reached = false;
    {
      auto state = start();
      std::string message;
      bool right = false;
      shim::fail_after(call, call % 2 == 0 ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES);
      try {
        right = work(state);
      } catch (const Error& error) {
        message = error.what();
      }
      reached = !shim::armed();
      shim::fail_after(-1);
      if (!right) {
        REQUIRE_THAT(message, CLOPS_CONTAINS("out of memory") ||
                                  CLOPS_CONTAINS("out of resources") ||
                                  CLOPS_CONTAINS("no OpenCL device"));
        REQUIRE(work(state));
      }
    }
    REQUIRE(shim::handles() == held);
    if (!reached) return call;
  }
}

bool multiplies(const Context& context) {
  const auto x = context.upload<s32>(Ints{1, 2, 3}, {3});
  x.assign(x * 10);
  return x.download() == Ints{10, 20, 30};
}

TEST_CASE("faults as a context starts and loads a program", "[faults][sanitize]") {
  const Scrap cache;
  REQUIRE(multiplies(fresh_context({.cache = cache.path})));
  const auto work = [&](std::optional<Context>& context) {
    if (!context) context = fresh_context({.cache = cache.path});
    return multiplies(*context);
  };
  CHECK(fail_each_call([] { return std::optional<Context>(); }, work) > 30);
}

TEST_CASE("faults as a program is compiled and stored", "[faults]") {
  const Scrap cache;
  const cl::CommandQueue& queue = shared_context().queue();
  const auto start = [&] {
    std::filesystem::remove_all(cache.path);
    return Context(queue, {.cache = cache.path});
  };
  const auto work = [&](const Context& context) {
    const Tensor<s32> x(context, {3});
    return prepare(x, x * 10, Extents::Arguments).kernels() == 1;
  };
  CHECK(fail_each_call(start, work) > 10);
}

TEST_CASE("faults in calls, plans, copies and shared memory", "[faults][sanitize]") {
  const auto work = [](const Context& context) {
    const auto x = context.upload<s32>(Ints{1, 2, 3}, {3});
    // A temporary and a table.
    const auto table = per_channel({1, 2, 3});
    const auto image = x.reshape<NHWC>({1, 1, 1, 3});
    image.assign(image.flip(3) * table);
    const Plan plan = prepare(x, x * 10, Extents::Arguments);
    bool right = Profile(prepare(x, x * 1, Extents::Arguments)).kernels.size() == 1;
    Ints memory(3);
    const auto lent = borrow<s32>(context, memory, View::dense({3}));
    plan.run();
    lent.assign(x * 2);
    right = right && Mapped(lent)[1] == 80;

    const Mapped<s32> staged = pinned<s32>(context, 3);
    const CopyQueue copies(context);
    context.after({copies.read(x, staged, {context.event()})});
    wait_for(copies.write(x, staged, {context.event()}));
    right = right && x.download() == Ints{30, 40, 30};
    context.finish();
    return right;
  };
  for (const Context& context : contexts_on_each_queue()) {
    REQUIRE(work(context));
    context.release_scratch();
    const auto start = [&] {
      return std::shared_ptr<const Context>(&context, [](auto* used) { used->release_scratch(); });
    };
    CHECK(fail_each_call(start, [&](const auto& shared) { return work(*shared); }) > 50);
  }
}

}  // namespace
}  // namespace clops::test
