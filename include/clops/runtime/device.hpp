// Finds a device, and describes it to code generation.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <string_view>

#include "../codegen/schedule.hpp"
#include "opencl.hpp"

namespace clops {

/// The two ways in which kernels are laid out. Either is right on any device.
enum class DeviceClass { Cpu, Gpu };

namespace detail {

template <class T>
T device_info(cl_device_id device, cl_device_info key) {
  return query<T>(clGetDeviceInfo, device, key);
}

inline std::string device_name(cl_device_id device) {
  return query_text(clGetDeviceInfo, device, cl_device_info{CL_DEVICE_NAME});
}

inline bool has_type(cl_device_id device, cl_device_type type) {
  return (device_info<cl_device_type>(device, CL_DEVICE_TYPE) & type) != 0;
}

CLOPS_COLD inline List<cl_device_id> all_devices() {
  // A loader with no drivers, or a driver with no devices, reports an error.
  constexpr cl_uint most = 64;
  std::array<cl_platform_id, most> platforms{};
  clGetPlatformIDs(most, platforms.data(), nullptr);
  List<cl_device_id> all;
  for (cl_platform_id platform : platforms) {
    std::array<cl_device_id, most> devices{};
    if (platform != nullptr)
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, most, devices.data(), nullptr);
    for (cl_device_id device : devices) {
      if (device != nullptr) all.add(device);
    }
  }
  return all;
}

CLOPS_COLD inline std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

/// The best device that fits `wanted`: "" for any, "gpu", "cpu", or a part of its name.
/// A GPU with its own memory is best, then any GPU; among equals, more compute units.
CLOPS_COLD inline cl_device_id find_device(std::string_view wanted) {
  const std::string word = lower_case(wanted);
  cl_device_id best = nullptr;
  s64 best_rank = -1;
  std::string names;
  for (cl_device_id device : all_devices()) {
    const std::string name = device_name(device);
    append(names, "%%", {names.empty() ? "" : ", ", name});
    const bool gpu = has_type(device, CL_DEVICE_TYPE_GPU);
    const bool fits = word == "gpu"   ? gpu
                      : word == "cpu" ? has_type(device, CL_DEVICE_TYPE_CPU)
                                      : lower_case(name).find(word) != std::string::npos;
    const bool unified = device_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
    const s64 kind = !gpu ? 0 : unified ? 1 : 2;
    const s64 rank = (kind << 32) + device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
    if (fits && rank > best_rank) {
      best = device;
      best_rank = rank;
    }
  }
  if (names.empty()) {
    fail(
        "no OpenCL device was found: install your GPU's OpenCL driver, or PoCL to run on the CPU "
        "(apt install pocl-opencl-icd)");
  }
  if (best == nullptr) fail("no OpenCL device matches \"%\"; there is: %", {wanted, names});
  return best;
}

CLOPS_COLD inline int nvidia_arch(cl_device_id device) {
  const std::string all = query_text(clGetDeviceInfo, device, cl_device_info{CL_DEVICE_EXTENSIONS});
  if (all.find("cl_nv_device_attribute_query") == std::string::npos) return 0;
  return 10 * device_info<cl_int>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
         device_info<cl_int>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
}

CLOPS_COLD inline Target describe(cl_device_id device, std::optional<DeviceClass> as) {
  if (device_info<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) == CL_FALSE) {
    fail("% is big-endian, which clops does not support", {device_name(device)});
  }
  const auto group = device_info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  return {
      .gpu = as ? *as == DeviceClass::Gpu : !has_type(device, CL_DEVICE_TYPE_CPU),
      .max_group = static_cast<int>(std::bit_floor(std::min<std::size_t>(group, 1024))),
      .compute_units = static_cast<int>(device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)),
      .local_bytes = static_cast<s64>(device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE)),
      .cache_bytes =
          static_cast<s64>(device_info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)),
      .argument_bytes = device_info<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE),
      .buffer_bytes = static_cast<s64>(device_info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
      .nvidia_arch = nvidia_arch(device),
  };
}

}  // namespace detail
}  // namespace clops
