// Launches and copies, for any queue.
#pragma once

#include <cstddef>
#include <span>

#include "../core/containers.hpp"
#include "../core/types.hpp"
#include "opencl.hpp"

namespace clops::detail {

/// What a command is to wait for. An empty event stands for nothing.
class WaitList {
 public:
  WaitList() = default;
  explicit WaitList(std::span<const cl::Event> events) {
    for (const cl::Event& event : events) add(event);
    // PoCL would wait for ever.
    for (cl_event event : events_) {
      constexpr cl_event_info status = CL_EVENT_COMMAND_EXECUTION_STATUS;
      if (query<cl_int>(clGetEventInfo, event, status) < 0)
        fail("cannot wait for an event: its command has failed");
    }
  }

  void add(const cl::Event& event) {
    if (event() != nullptr) events_.add(event());
  }
  [[nodiscard]] cl_uint size() const { return static_cast<cl_uint>(events_.size()); }
  [[nodiscard]] const cl_event* data() const { return events_.begin(); }

 private:
  List<cl_event> events_;
};

inline void enqueue(cl_command_queue queue, cl_kernel kernel, std::size_t groups,
                    std::size_t group_size, const WaitList& after, cl_event* done) {
  const std::size_t items = groups * group_size;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group_size, after.size(),
                               after.data(), done),
        "launch a kernel");
}

/// Some bytes of a buffer, on their way to or from the host.
struct Transfer {
  cl_mem buffer;
  s64 offset, bytes;

  /// Each returns when it is done, unless `done` is to get an event.
  void write(cl_command_queue queue, const void* from, const WaitList& after,
             cl_event* done) const {
    check(clEnqueueWriteBuffer(queue, buffer, done != nullptr ? CL_FALSE : CL_TRUE,
                               static_cast<std::size_t>(offset), static_cast<std::size_t>(bytes),
                               from, after.size(), after.data(), done),
          "copy to the device");
  }

  void read(cl_command_queue queue, void* to, const WaitList& after, cl_event* done) const {
    check(clEnqueueReadBuffer(queue, buffer, done != nullptr ? CL_FALSE : CL_TRUE,
                              static_cast<std::size_t>(offset), static_cast<std::size_t>(bytes), to,
                              after.size(), after.data(), done),
          "copy from the device");
  }
};

}  // namespace clops::detail
