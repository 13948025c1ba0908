// A command queue with its device and context: allocation, transfers and launches, all counted.
#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <utility>

#include "device.hpp"

namespace clops {

/// What a context has done since it was made.
struct Counters {
  s64 launches = 0;         ///< kernels enqueued
  s64 compiles = 0;         ///< programs built from source
  s64 allocations = 0;      ///< device buffers made
  s64 allocated_bytes = 0;  ///< their total size
  s64 transfers = 0;        ///< copies to or from the host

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

CLOPS_COLD inline cl::CommandQueue make_queue(cl_device_id device) {
  cl_int code = CL_SUCCESS;
  const cl::Context context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code));
  check(code, "create an OpenCL context");
  return make_queue(context(), device, 0);
}

inline void enqueue(cl_command_queue queue, cl_kernel kernel, std::size_t groups,
                    std::size_t group_size, cl_event* event) {
  const std::size_t items = groups * group_size;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group_size, 0, nullptr, event),
        "launch a kernel");
}

class Queue {
 public:
  CLOPS_COLD Queue(cl::CommandQueue adopted, std::optional<DeviceClass> as)
      : handle(std::move(adopted)),
        context(info<cl_context>(CL_QUEUE_CONTEXT), true),
        device(info<cl_device_id>(CL_QUEUE_DEVICE)),
        target(describe(device, as)) {
    const auto properties = info<cl_command_queue_properties>(CL_QUEUE_PROPERTIES);
    if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
      fail("context: the command queue is out-of-order, but clops needs an in-order one");
    }
  }

  CLOPS_COLD cl::Buffer allocate(s64 bytes) {
    if (bytes > target.buffer_bytes) {
      fail("cannot allocate % bytes: the device's limit for one buffer is %",
           {bytes, target.buffer_bytes});
    }
    cl_int code = CL_SUCCESS;
    cl::Buffer buffer(clCreateBuffer(context(), CL_MEM_READ_WRITE, static_cast<std::size_t>(bytes),
                                     nullptr, &code));
    check(code, "allocate a buffer");
    ++allocations_;
    allocated_bytes_ += bytes;
    return buffer;
  }

  /// Both transfers wait for the work before them, and return when they are done.
  void write(cl_mem buffer, s64 offset, s64 bytes, const void* from) {
    check(clEnqueueWriteBuffer(handle(), buffer, CL_TRUE, static_cast<std::size_t>(offset),
                               static_cast<std::size_t>(bytes), from, 0, nullptr, nullptr),
          "copy to the device");
    ++transfers_;
  }

  void read(cl_mem buffer, s64 offset, s64 bytes, void* to) {
    check(clEnqueueReadBuffer(handle(), buffer, CL_TRUE, static_cast<std::size_t>(offset),
                              static_cast<std::size_t>(bytes), to, 0, nullptr, nullptr),
          "copy from the device");
    ++transfers_;
  }

  void launch(cl_kernel kernel, std::size_t groups, std::size_t group_size) {
    enqueue(handle(), kernel, groups, group_size, nullptr);
    ++launches_;
  }

  void count_compile() { ++compiles_; }

  [[nodiscard]] Counters counters() const {
    return {launches_, compiles_, allocations_, allocated_bytes_, transfers_};
  }

  const cl::CommandQueue handle;
  const cl::Context context;
  cl_device_id device;
  const Target target;

 private:
  template <class T>
  [[nodiscard]] T info(cl_command_queue_info key) const {
    return query<T>(clGetCommandQueueInfo, handle(), key);
  }

  std::atomic<s64> launches_ = 0, compiles_ = 0, allocations_ = 0, allocated_bytes_ = 0,
                   transfers_ = 0;
};

}  // namespace detail
}  // namespace clops
