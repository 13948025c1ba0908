// The OpenCL headers, and OpenCL's error codes in words.
//
// CLHPP's classes own every handle. Calls that can fail go through the C interface under them,
// which reports errors the same way whether or not the program has turned on CLHPP's exceptions.
#pragma once

#ifndef CL_HPP_TARGET_OPENCL_VERSION
#ifdef CL_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION CL_TARGET_OPENCL_VERSION
#else
#define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#endif
#if !defined(CL_HPP_MINIMUM_OPENCL_VERSION) && CL_HPP_TARGET_OPENCL_VERSION == 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif

#include <CL/opencl.hpp>
#include <string>
#include <string_view>

#include "../core/error.hpp"

namespace clops::detail {

[[noreturn]] CLOPS_COLD inline void fail_call(cl_int code, std::string_view doing) {
  std::string_view cause = "the driver refused";
  switch (code) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE: cause = "the device is out of memory"; break;
    case CL_OUT_OF_HOST_MEMORY: cause = "the host is out of memory"; break;
    case CL_OUT_OF_RESOURCES: cause = "the device ran out of resources"; break;
    case CL_DEVICE_NOT_AVAILABLE: cause = "the device is not available"; break;
    case CL_INVALID_COMMAND_QUEUE: cause = "the command queue is not valid"; break;
    case CL_INVALID_MEM_OBJECT: cause = "the buffer is not valid"; break;
    case CL_INVALID_DEVICE: cause = "the device is not valid"; break;
    case CL_INVALID_CONTEXT: cause = "an object belongs to a different context"; break;
    case CL_INVALID_EVENT_WAIT_LIST: cause = "an event is not valid"; break;
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: cause = "earlier work failed"; break;
    default: break;
  }
  fail("cannot %: % (OpenCL error %)", {doing, cause, code});
}

inline void check(cl_int code, std::string_view doing) {
  if (code != CL_SUCCESS) fail_call(code, doing);
}

/// A property of fixed size: `query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE)`.
template <class T, class Getter, class... Keys>
CLOPS_COLD T query(Getter get, Keys... keys) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle, which is a pointer.
  check(get(keys..., sizeof value, &value, nullptr), "query OpenCL");
  return value;
}

template <class Getter, class... Keys>
CLOPS_COLD std::string query_text(Getter get, Keys... keys) {
  std::size_t size = 0;
  check(get(keys..., 0, nullptr, &size), "query OpenCL");
  std::string value(size, '\0');
  check(get(keys..., size, value.data(), nullptr), "query OpenCL");
  value.resize(std::string_view(value.c_str()).size());
  return value;
}

}  // namespace clops::detail
