// The caller's own world: its queue, its events and its memory.
#include <future>
#include <numeric>
#include <thread>

#include "support/rig.hpp"

namespace clops::test {
namespace {

using Ints = std::vector<s32>;

Ints ramp(std::size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

/// Whether an event stays incomplete for long enough that a free command would have run.
bool is_held_back(const cl::Event& event) {
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE;
}

TEST_CASE("events go in and come out", "[sharing][sanitize]") {
  for (const Context& context : contexts_on_each_queue()) {
    const auto x = context.upload<s32>(Ints(4), {4});
    const Plan plan = prepare(x, x * 10, Extents::Arguments);
    const cl::CommandQueue mine(context.handle(), device_of(context));
    cl::UserEvent gate(context.handle());
    const std::vector<cl::Event> closed{gate};
    Ints host{1, 2, 3, 4};
    cl::Event written;
    mine.enqueueWriteBuffer(x.buffer(), CL_FALSE, 0, 16, host.data(), &closed, &written);
    mine.flush();

    context.after({written, cl::Event()});
    plan.run();
    x.assign(x * 2);
    const std::vector<cl::Event> done{context.event()};
    CHECK(is_held_back(done[0]));
    gate.setStatus(CL_COMPLETE);
    mine.enqueueReadBuffer(x.buffer(), CL_TRUE, 0, 16, host.data(), &done);
    CHECK(host == Ints{20, 40, 60, 80});

    cl::UserEvent failed(context.handle());
    failed.setStatus(-1);
    CHECK_THROWS_WITH(context.after({failed}), CLOPS_CONTAINS("its command has failed"));
  }
}

TEST_CASE("an out-of-order queue does not hold clops behind other commands", "[sharing]") {
  const std::vector<Context> all = contexts_on_each_queue();
  if (all.size() == 1 || all[1].device_class() == DeviceClass::Gpu) return;  // it need not reorder
  const Context& context = all[1];
  cl::UserEvent gate(context.handle());
  const std::vector<cl::Event> closed{gate};
  const auto other = context.upload<s32>(Ints{0}, {1});
  cl::Event filled;
  context.queue().enqueueFillBuffer(other.buffer(), 7, 0, 4, &closed, &filled);
  const auto x = context.upload<s32>(Ints{1, 2}, {2});
  x.assign(x * 10);
  CHECK(x.download() == Ints{10, 20});
  gate.setStatus(CL_COMPLETE);
  context.after({filled});
  CHECK(other.download() == Ints{7});
}

TEST_CASE("copies run on queues of their own", "[sharing][sanitize]") {
  for (const Context& context : contexts_on_each_queue()) {
    const Tensor<s32> whole(context, {12});
    const auto x = whole.slice(0, 4, 12);
    const Plan plan = prepare(x, x * 10, Extents::Arguments);
    const Mapped<s32> in = pinned<s32>(context, 8), out = pinned<s32>(context, 8);
    std::iota(in.begin(), in.end(), 1);
    const CopyQueue up(context), down(context);
    cl::UserEvent gate(context.handle());
    context.after({up.write(x, in, {gate})});
    plan.run();
    const cl::Event back = down.read(x, out, {context.event()});
    CHECK(is_held_back(back));
    gate.setStatus(CL_COMPLETE);
    wait_for(back);
    CHECK(Ints(out.begin(), out.end()) == Ints{10, 20, 30, 40, 50, 60, 70, 80});

    wait_for(up.write(x.slice(0, 0, 0), {}, {back}));
    CHECK_THROWS_WITH(up.write(whole, in, {}), CLOPS_CONTAINS("the host has 8"));
    CHECK_THROWS_WITH(up.write(x.flip(0), in, {}), CLOPS_CONTAINS("not dense"));
    CHECK_THROWS_WITH(CopyQueue(shared_context()).read(x, out, {}),
                      CLOPS_CONTAINS("different context"));
    CHECK_THROWS_WITH(shared_context().after({back}), CLOPS_CONTAINS("cannot wait for events"));
  }
}

TEST_CASE("a mapped tensor is the host's to read and write", "[sharing][sanitize]") {
  for (const Context& context : contexts_on_each_queue()) {
    for (const auto& x : {host_tensor<s32>(context, {2, 3}), Tensor<s32>(context, {2, 3})}) {
      const s64 transfers = context.counters().transfers;
      Mapped whole(x);
      std::iota(whole.begin(), whole.end(), 0);
      whole.unmap();
      x.assign(x * 10);
      const Mapped pitched(x.slice(1, 1, 3));
      CHECK(Ints(pitched.begin(), pitched.end()) == Ints{10, 20, 30, 40, 50});
      CHECK(context.counters().transfers == transfers);
      CHECK(Mapped(x.slice(0, 0, 0)).size() == 0);
      CHECK_THROWS_WITH(Mapped(x.flip(0)), CLOPS_CONTAINS("run backwards"));
    }
  }
}

TEST_CASE("borrowed memory holds the results when its tensors are gone", "[sharing][sanitize]") {
  for (const Context& context : contexts_on_each_queue()) {
    Ints memory = ramp(8);
    const auto owner = std::make_shared<int>();
    {
      const auto x = borrow<s32>(context, memory, View::dense({8}), {}, owner).reshape({2, 4});
      CHECK(owner.use_count() > 1);
      x.assign(x * 10);
      {
        const Mapped mapped(x);
        CHECK(mapped.data() == memory.data());
        CHECK(memory[1] == 10);
        memory[0] = 5;
      }
      x.assign(x * 2);
    }
    CHECK(memory == Ints{10, 20, 40, 60, 80, 100, 120, 140});
    CHECK(owner.use_count() == 1);
  }
}

TEST_CASE("threads borrow memory of their own, or stripes of one piece", "[sharing][threads]") {
  const Context& context = shared_context();
  constexpr std::size_t stripe = 20'000;
  Ints common(4 * stripe);
  const auto work = [&](std::size_t which) {
    Ints own(stripe);
    const std::span memory(which < 4 ? common : own);
    const View view{{stripe}, {1}, which < 4 ? static_cast<s64>(which * stripe) : 0};
    const auto mine = memory.subspan(static_cast<std::size_t>(view.offset), stripe);
    for (int round = 0; round < 100; ++round) {
      std::fill(mine.begin(), mine.end(), round);
      borrow<s32>(context, memory, view).assign(borrow<s32>(context, memory, view) * 10);
      if (mine.front() != 10 * round || mine.back() != 10 * round) return false;
    }
    return true;
  };
  std::vector<std::future<bool>> results;
  for (std::size_t i = 0; i < 8; ++i) results.push_back(std::async(std::launch::async, work, i));
  for (std::future<bool>& right : results) CHECK(right.get());
}

TEST_CASE("host memory is not given up while a copy uses it", "[sharing][sanitize]") {
  const Context& context = shared_context();
  const CopyQueue copies(context);
  const Ints given = ramp(1 << 20);
  Ints memory(given.size());
  cl::Event done = copies.write(borrow<s32>(context, memory, View::dense({1 << 20})), given, {});
  CHECK((memory == given));
  const auto x = context.upload<s32>(given, {1 << 20});
  {
    const Mapped<s32> brief = pinned<s32>(context, 1 << 20);
    done = copies.read(x, brief, {});
  }
  CHECK(done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE);

  const auto takes = [&]<class Host>(Host&& host) {
    return requires { copies.write(x, std::forward<Host>(host), {}); };
  };
  CHECK(takes(given));
  CHECK_FALSE(takes(Ints()));
}

TEST_CASE("tensors in one piece of host memory know that they overlap", "[sharing][sanitize]") {
  const Context& context = shared_context();
  Ints memory = ramp(4096);
  const std::span all(memory);
  {
    const auto early = borrow<s32>(context, all.first(4000), View::dense({3999}));
    const auto late = borrow<s32>(context, all.subspan(1, 3999), View::dense({3999}));
    late.assign(early * 2);
    CHECK_THROWS_WITH(borrow<s32>(context, all.last(100), View::dense({100})),
                      CLOPS_CONTAINS("overlaps"));
    CHECK_THROWS_WITH(borrow<s32>(context, all.first(4), View::dense({5})),
                      CLOPS_CONTAINS("outside its buffer"));
  }
  Ints expected = ramp(4096);
  for (int i = 1; i < 4000; ++i) expected[static_cast<std::size_t>(i)] = 2 * (i - 1);
  CHECK((memory == expected));
  CHECK(borrow<s32>(context, {}, View::dense({0})).download().empty());
  CHECK_THROWS_WITH(borrow<s32>(contexts(On::Gpu).back(), all.subspan(1), View::dense({4})),
                    CLOPS_CONTAINS("a multiple of 16 bytes"));
}

}  // namespace
}  // namespace clops::test
