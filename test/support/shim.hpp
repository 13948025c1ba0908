// Stands between the tests and OpenCL: it counts handles, makes a chosen call fail, and can lower
// the device's limits. It comes before anything else in every test file.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/opencl.h>

#include <tuple>
#include <type_traits>

namespace shim {

/// The references to OpenCL objects, and the mappings, that the program holds.
long handles();

/// Makes one call fail, after `calls` others. A negative number turns that off.
void fail_after(long calls, cl_int code = CL_OUT_OF_HOST_MEMORY);

/// Whether that call is still to come.
bool armed();

cl_int fault();
void count(long references);
cl_int unmap(cl_command_queue queue, cl_mem buffer, void* place, cl_uint waits,
             const cl_event* after, cl_event* done);

/// With CLOPS_TEST_LIMITS=1, these report and enforce 64 work-items and 16 KB of local memory.
cl_int device_info(cl_device_id device, cl_device_info key, size_t size, void* value, size_t* used);
cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
              const size_t* items, const size_t* group, cl_uint count, const cl_event* after,
              cl_event* done);

template <class Result, class... Arguments>
struct Fallible {
  template <Result (*function)(Arguments...)>
  static Result call(Arguments... arguments) {
    if (const cl_int code = fault(); code != CL_SUCCESS) {
      if constexpr (std::is_pointer_v<Result>) {
        cl_int* const status = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
        if (status != nullptr) *status = code;
        return nullptr;
      } else {
        return code;
      }
    }
    const Result result = function(arguments...);
    const bool succeeded = (result != Result{}) == std::is_pointer_v<Result>;
    if (succeeded) count(((std::is_pointer_v<Result> ? 1 : 0) + ... + is_event(arguments)));
    return result;
  }

  template <class T>
  static int is_event(T argument) {
    if constexpr (std::is_same_v<T, cl_event*>) return argument != nullptr ? 1 : 0;
    return 0;
  }
};

template <class Result, class... Arguments>
Fallible<Result, Arguments...> fallible_like(Result (*function)(Arguments...));

template <auto function>
inline constexpr auto& fallible = *&decltype(fallible_like(function))::template call<function>;

template <auto function, long references>
inline constexpr auto counted = [](auto handle) {
  count(references);
  return function(handle);
};

}  // namespace shim

#define clBuildProgram shim::fallible<::clBuildProgram>
#define clCreateBuffer shim::fallible<::clCreateBuffer>
#define clCreateCommandQueue shim::fallible<::clCreateCommandQueue>
#define clCreateContext shim::fallible<::clCreateContext>
#define clCreateKernel shim::fallible<::clCreateKernel>
#define clCreateProgramWithBinary shim::fallible<::clCreateProgramWithBinary>
#define clCreateProgramWithSource shim::fallible<::clCreateProgramWithSource>
#define clEnqueueMapBuffer shim::fallible<::clEnqueueMapBuffer>
#define clEnqueueMarkerWithWaitList shim::fallible<::clEnqueueMarkerWithWaitList>
#define clEnqueueNDRangeKernel shim::fallible<::shim::launch>
#define clEnqueueReadBuffer shim::fallible<::clEnqueueReadBuffer>
#define clEnqueueUnmapMemObject shim::fallible<::shim::unmap>
#define clEnqueueWriteBuffer shim::fallible<::clEnqueueWriteBuffer>
#define clFinish shim::fallible<::clFinish>
#define clFlush shim::fallible<::clFlush>
#define clGetCommandQueueInfo shim::fallible<::clGetCommandQueueInfo>
#define clGetDeviceIDs shim::fallible<::clGetDeviceIDs>
#define clGetDeviceInfo shim::fallible<::shim::device_info>
#define clGetEventInfo shim::fallible<::clGetEventInfo>
#define clGetEventProfilingInfo shim::fallible<::clGetEventProfilingInfo>
#define clGetMemObjectInfo shim::fallible<::clGetMemObjectInfo>
#define clGetPlatformIDs shim::fallible<::clGetPlatformIDs>
#define clGetPlatformInfo shim::fallible<::clGetPlatformInfo>
#define clGetProgramBuildInfo shim::fallible<::clGetProgramBuildInfo>
#define clGetProgramInfo shim::fallible<::clGetProgramInfo>
#define clSetKernelArg shim::fallible<::clSetKernelArg>
#define clWaitForEvents shim::fallible<::clWaitForEvents>

#define clReleaseCommandQueue shim::counted<::clReleaseCommandQueue, -1>
#define clReleaseContext shim::counted<::clReleaseContext, -1>
#define clReleaseEvent shim::counted<::clReleaseEvent, -1>
#define clReleaseKernel shim::counted<::clReleaseKernel, -1>
#define clReleaseMemObject shim::counted<::clReleaseMemObject, -1>
#define clReleaseProgram shim::counted<::clReleaseProgram, -1>
#define clRetainCommandQueue shim::counted<::clRetainCommandQueue, 1>
#define clRetainContext shim::counted<::clRetainContext, 1>
#define clRetainEvent shim::counted<::clRetainEvent, 1>
#define clRetainKernel shim::counted<::clRetainKernel, 1>
#define clRetainMemObject shim::counted<::clRetainMemObject, 1>
#define clRetainProgram shim::counted<::clRetainProgram, 1>
