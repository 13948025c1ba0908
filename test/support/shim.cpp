#include "shim.hpp"

#include <atomic>

#include "devices.hpp"

#undef clEnqueueNDRangeKernel
#undef clEnqueueUnmapMemObject
#undef clGetDeviceInfo

namespace shim {
namespace {

// Relaxed, so that they hide no race from ThreadSanitizer.
constexpr auto relaxed = std::memory_order_relaxed;
std::atomic<long> held = 0, countdown = -1;
std::atomic<cl_int> failure = CL_SUCCESS;

constexpr size_t most_items = 64;
constexpr cl_ulong most_local_bytes = 16384;

bool lowered() {
  static const bool asked = clops::test::environment("CLOPS_TEST_LIMITS") == "1";
  return asked;
}

}  // namespace

long handles() { return held; }
void count(long references) { held.fetch_add(references, relaxed); }
bool armed() { return countdown.load(relaxed) >= 0; }
cl_int fault() { return armed() && countdown-- == 0 ? failure.load() : CL_SUCCESS; }

void fail_after(long calls, cl_int code) {
  failure = code;
  countdown = calls;
}

cl_int unmap(cl_command_queue queue, cl_mem buffer, void* place, cl_uint waits,
             const cl_event* after, cl_event* done) {
  count(-1);
  return clEnqueueUnmapMemObject(queue, buffer, place, waits, after, done);
}

cl_int device_info(cl_device_id device, cl_device_info key, size_t size, void* value,
                   size_t* used) {
  const cl_int code = clGetDeviceInfo(device, key, size, value, used);
  if (code != CL_SUCCESS || value == nullptr || !lowered()) return code;
  if (key == CL_DEVICE_MAX_WORK_GROUP_SIZE) *static_cast<size_t*>(value) = most_items;
  if (key == CL_DEVICE_LOCAL_MEM_SIZE) *static_cast<cl_ulong*>(value) = most_local_bytes;
  return code;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
              const size_t* items, const size_t* group, cl_uint count, const cl_event* after,
              cl_event* done) {
  if (lowered()) {
    cl_ulong bytes = 0;
    clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes,
                             nullptr);
    if (group[0] > most_items) return CL_INVALID_WORK_GROUP_SIZE;
    if (bytes > most_local_bytes) return CL_OUT_OF_RESOURCES;
  }
  return clEnqueueNDRangeKernel(queue, kernel, axes, offset, items, group, count, after, done);
}

}  // namespace shim
