// A command queue with its device and context: allocation, transfers and launches, all counted.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>

#include "commands.hpp"
#include "device.hpp"

namespace clops {

/// What a context has done since it was made.
struct Counters {
  s64 launches = 0;         ///< kernels enqueued
  s64 compiles = 0;         ///< programs built from source
  s64 allocations = 0;      ///< device buffers made
  s64 allocated_bytes = 0;  ///< their total size
  s64 transfers = 0;        ///< copies to or from the host
  s64 loads = 0;            ///< programs taken from the cache on disk

  friend bool operator==(const Counters&, const Counters&) = default;
};

namespace detail {

CLOPS_COLD inline cl::CommandQueue make_queue(cl_context context, cl_device_id device,
                                              cl_command_queue_properties properties) {
  cl_int code = CL_SUCCESS;
  // The only way on an OpenCL 1.2 device, although later headers deprecate it.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  cl::CommandQueue queue(clCreateCommandQueue(context, device, properties, &code));
#pragma GCC diagnostic pop
  check(code, "create a command queue");
  return queue;
}

CLOPS_COLD inline cl::Context make_context(cl_device_id device) {
  cl_int code = CL_SUCCESS;
  cl::Context context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code));
  check(code, "create an OpenCL context");
  return context;
}

/// Its commands run in order: on an out-of-order queue, each waits for the event of the last.
class Queue {
 public:
  CLOPS_COLD Queue(cl::CommandQueue adopted, std::optional<DeviceClass> as)
      : handle(std::move(adopted)),
        context(info<cl_context>(CL_QUEUE_CONTEXT), true),
        device(info<cl_device_id>(CL_QUEUE_DEVICE)),
        target(describe(device, as)),
        ordered((info<cl_command_queue_properties>(CL_QUEUE_PROPERTIES) &
                 CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) {}

  CLOPS_COLD cl::Buffer allocate(s64 bytes, cl_mem_flags flags = 0, void* host = nullptr) {
    if (bytes == 0) return {};
    if (bytes > target.buffer_bytes) {
      fail("cannot allocate % bytes: the device's limit for one buffer is %",
           {bytes, target.buffer_bytes});
    }
    cl_int code = CL_SUCCESS;
    cl::Buffer buffer(clCreateBuffer(context(), CL_MEM_READ_WRITE | flags,
                                     static_cast<std::size_t>(bytes), host, &code));
    check(code, "allocate a buffer");
    ++allocations_;
    allocated_bytes_ += bytes;
    return buffer;
  }

  /// These three wait for the work before them, and return when they are done.
  CLOPS_OUTLINE void write(cl_mem buffer, s64 offset, s64 bytes, const void* from) {
    until_done([&](const WaitList& after, cl_event* done) {
      Transfer{buffer, offset, bytes}.write(handle(), from, after, done);
    });
    count_transfer();
  }

  CLOPS_OUTLINE void read(cl_mem buffer, s64 offset, s64 bytes, void* to) {
    until_done([&](const WaitList& after, cl_event* done) {
      Transfer{buffer, offset, bytes}.read(handle(), to, after, done);
    });
    count_transfer();
  }

  void* map(cl_mem buffer, s64 offset, s64 bytes, cl_map_flags flags) {
    void* place = nullptr;
    try {
      until_done([&](const WaitList& after, cl_event* done) {
        cl_int code = CL_SUCCESS;
        place =
            clEnqueueMapBuffer(handle(), buffer, done != nullptr ? CL_FALSE : CL_TRUE, flags,
                               static_cast<std::size_t>(offset), static_cast<std::size_t>(bytes),
                               after.size(), after.data(), done, &code);
        check(code, "map a buffer");
      });
    } catch (const Error&) {
      if (place != nullptr) unmap(buffer, place);
      throw;
    }
    return place;
  }

  /// Destructors call this, and a buffer that stays mapped is never freed, so it tries twice.
  void unmap(cl_mem buffer, void* place) {
    in_turn({}, [&](const WaitList& after, cl_event* done) {
      const auto attempt = [&] {
        return clEnqueueUnmapMemObject(handle(), buffer, place, after.size(), after.data(), done);
      };
      if (attempt() != CL_SUCCESS) check(attempt(), "unmap a buffer");
    });
  }

  CLOPS_OUTLINE void launch(cl_kernel kernel, std::size_t groups, std::size_t group_size) {
    in_turn({}, [&](const WaitList& after, cl_event* done) {
      enqueue(handle(), kernel, groups, group_size, after, done);
    });
    ++launches_;
  }

  /// An event for all the commands so far and for `events`. Later commands wait for it.
  cl::Event mark(WaitList events) {
    cl::Event marker;
    in_turn(std::move(events), [&](const WaitList& after, cl_event* done) {
      check(clEnqueueMarkerWithWaitList(handle(), after.size(), after.data(), &marker()),
            "wait for events");
      if (done != nullptr) clRetainEvent(*done = marker());
    });
    return marker;
  }

  void finish() const { check(clFinish(handle()), "finish the queue's work"); }

  /// Waits for the commands given here, after which none uses the host's memory.
  CLOPS_OUTLINE cl_int drain() {
    std::unique_lock lock(mutex_);
    const cl::Event last = last_;
    lock.unlock();
    if (last() == nullptr) return clFinish(handle());
    const cl_int code = clWaitForEvents(1, &last());
    if (code != CL_SUCCESS) clFinish(handle());
    return code;
  }

  void count_transfer() { ++transfers_; }
  void count_program(bool loaded) { ++(loaded ? loads_ : compiles_); }

  [[nodiscard]] Counters counters() const {
    return {launches_, compiles_, allocations_, allocated_bytes_, transfers_, loads_};
  }

  const cl::CommandQueue handle;
  const cl::Context context;
  cl_device_id device;
  const Target target;
  const bool ordered;

 private:
  template <class T>
  [[nodiscard]] T info(cl_command_queue_info key) const {
    return query<T>(clGetCommandQueueInfo, handle(), key);
  }

  template <class Command>
  void in_turn(WaitList after, const Command& command) {
    if (ordered) return command(after, nullptr);
    const std::lock_guard lock(mutex_);
    after.add(last_);
    cl::Event done;
    command(after, &done());
    last_ = std::move(done);
  }

  /// The command blocks if it is asked for no event. PoCL would then wait for the whole queue.
  template <class Command>
  void until_done(const Command& command) {
    in_turn({}, command);
    if (!ordered) check(drain(), "wait for a copy");
  }

  std::mutex mutex_;
  cl::Event last_;
  std::atomic<s64> launches_ = 0, compiles_ = 0, allocations_ = 0, allocated_bytes_ = 0,
                   transfers_ = 0, loads_ = 0;
};

/// A second queue on the device of another. It finishes its work before it goes.
struct SideQueue {
  explicit SideQueue(const Queue& main, cl_command_queue_properties properties = 0)
      : handle(make_queue(main.context(), main.device, properties)) {}
  SideQueue(const SideQueue&) = delete;
  SideQueue& operator=(const SideQueue&) = delete;
  ~SideQueue() { clFinish(handle()); }

  const cl::CommandQueue handle;
};

}  // namespace detail
}  // namespace clops
