// The state behind a context, and the way from an assignment to launches.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "../codegen/planner.hpp"
#include "answers.hpp"
#include "programs.hpp"
#include "scratch.hpp"

namespace clops {

struct ContextOptions {
  /// Lays kernels out for another class than the device's own.
  std::optional<DeviceClass> device_class{};
  /// The folder that keeps programs for later processes; empty for none.
  std::string cache = detail::default_cache();
  /// The most that they may take up there.
  s64 cache_bytes = s64{256} << 20;
};

namespace detail {

class Engine;
class Lease;

/// What uses the host's memory beside the queue.
struct Sharing {
  std::mutex mutex;
  std::vector<const Lease*> leases;
  std::vector<cl_command_queue> copy_queues;

  void finish_copies() {
    const std::lock_guard lock(mutex);
    for (cl_command_queue queue : copy_queues) clFinish(queue);
  }
};

/// A tensor's buffer. It keeps the engine alive, so a tensor may outlive its `Context`.
struct Allocation : Storage {
  cl::Buffer buffer;  // none if it has no bytes
  Ref<Engine> engine;
  std::shared_ptr<const void> owner;  // of memory that the caller lends
};

inline const Allocation& allocation_of(const Node& tensor) {
  return static_cast<const Allocation&>(*tensor.storage);
}

class Engine : public Counted {
 public:
  /// Scratch blocks that kernels point to.
  using Held = List<Ref<Block>>;

  CLOPS_COLD Engine(cl::CommandQueue handle, const ContextOptions& options, bool owns_queue)
      : queue(std::move(handle), options.device_class),
        folder{options.cache, options.cache_bytes},
        programs(queue, folder),
        owns_queue_(owns_queue),
        advice_(Answers::kept_in(folder, device_name(queue.device))) {}

  Engine(const Engine&) = delete;

  /// A driver may crash if the process exits while it works, and Intel's may hang if an
  /// out-of-order queue goes before its commands.
  CLOPS_COLD ~Engine() override {
    if (owns_queue_ || !queue.ordered) queue.drain();
  }

  /// Enqueues the kernels that do the jobs.
  CLOPS_OUTLINE void run(std::span<const Job> jobs, Extents extents) {
    const List<Ref<Listing>> listings = Planner::plan(jobs, queue.target, extents, advice().get());
    List<cl_kernel> kernels;
    kernels.reserve(listings.size());
    for (const Ref<Listing>& listing : listings) kernels.add(programs.get(*listing).kernel());
    const std::lock_guard lock(mutex);
    Held held;
    // Whatever can fail for want of memory does so before the first launch.
    for (std::size_t i = 1; i < listings.size(); ++i) set_arguments(kernels[i], *listings[i], held);
    for (std::size_t i = 0; i < listings.size(); ++i) {
      set_arguments(kernels[i], *listings[i], held);
      queue.launch(kernels[i], listings[i]->groups, listings[i]->group_size);
    }
  }

  /// The caller holds `mutex`, and keeps `held` until the kernel's last launch.
  void set_arguments(cl_kernel kernel, const Listing& listing, Held& held) {
    constexpr std::string_view doing = "set a kernel's arguments";
    cl_uint index = 0;
    check(clSetKernelArg(kernel, index++, listing.arguments.size(), listing.arguments.data()),
          doing);
    for (const Ref<const Storage>& storage : listing.buffers) {
      cl_mem buffer = storage->kind == Storage::Kind::Tensor
                          ? static_cast<const Allocation&>(*storage).buffer()
                          : held.add(scratch.get(*storage, queue))->buffer();
      check(clSetKernelArg(kernel, index++, sizeof(cl_mem), &buffer), doing);
    }
  }

  [[nodiscard]] Ref<const Advice> advice() {
    const std::lock_guard lock(mutex);
    return advice_;
  }

  void follow(Ref<const Advice> given) {
    const std::lock_guard lock(mutex);
    advice_ = std::move(given);
  }

  Queue queue;
  const Folder folder;
  Programs programs;
  Sharing sharing;
  // Keeps an assignment's launches together, and guards kernel arguments and all that follows.
  std::mutex mutex;
  Scratch scratch;

 private:
  bool owns_queue_;
  Ref<const Advice> advice_;
};

/// The engine of a node that has a tensor in it.
inline Engine& engine_of(const Node& node) {
  return *static_cast<Engine*>(const_cast<void*>(node.context));
}

/// The storage of a buffer that clops made or that the caller lends.
CLOPS_COLD inline Ref<const Storage> storage_of(const Ref<Engine>& engine, cl::Buffer buffer,
                                                Ref<Allocation> storage = make_ref<Allocation>()) {
  storage->context = engine.get();
  storage->engine = engine;
  if (cl_mem memory = buffer(); memory != nullptr) {
    const auto size = [&](cl_mem_info key) {
      return static_cast<s64>(query<std::size_t>(clGetMemObjectInfo, memory, key));
    };
    if (query<cl_context>(clGetMemObjectInfo, memory, cl_mem_info{CL_MEM_CONTEXT}) !=
        engine->queue.context()) {
      fail("tensor: the buffer belongs to a different context");
    }
    if (query<cl_mem_object_type>(clGetMemObjectInfo, memory, cl_mem_info{CL_MEM_TYPE}) !=
        CL_MEM_OBJECT_BUFFER) {
      fail("tensor: the memory is an OpenCL image, not a buffer");
    }
    auto* parent =
        query<cl_mem>(clGetMemObjectInfo, memory, cl_mem_info{CL_MEM_ASSOCIATED_MEMOBJECT});
    storage->memory = parent != nullptr ? parent : memory;
    storage->origin = size(CL_MEM_OFFSET);
    storage->bytes = size(CL_MEM_SIZE);
  }
  storage->buffer = std::move(buffer);
  return storage;
}

}  // namespace detail
}  // namespace clops
