// Finds a device, and describes it to code generation.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

inline std::string platform_version(cl_device_id device) {
  return query_text(clGetPlatformInfo, device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM),
                    cl_platform_info{CL_PLATFORM_VERSION});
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

/// A GPU with its own memory is best, then any GPU; among equals, more compute units.
CLOPS_COLD inline s64 merit_of(cl_device_id device) {
  const bool unified = device_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
  const s64 kind = !has_type(device, CL_DEVICE_TYPE_GPU) ? 0 : unified ? 1 : 2;
  return (kind << 32) + device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
}

/// As `devices`.
CLOPS_COLD inline List<cl_device_id> find_devices(std::string_view wanted) {
  // PoCL 3.1 may crash if two threads are the first to look for its devices.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const std::string word = lower_case(wanted);
  List<cl_device_id> found;
  std::string names;
  for (cl_device_id device : all_devices()) {
    const std::string name = device_name(device);
    append(names, "%%", {names.empty() ? "" : ", ", name});
    const bool fits = word == "gpu"   ? has_type(device, CL_DEVICE_TYPE_GPU)
                      : word == "cpu" ? has_type(device, CL_DEVICE_TYPE_CPU)
                                      : lower_case(name).find(word) != std::string::npos;
    if (!fits) continue;
    found.add(device);
    for (std::size_t i = found.size() - 1; i > 0 && merit_of(found[i - 1]) < merit_of(device); --i)
      std::swap(found[i - 1], found[i]);
  }
  if (names.empty()) {
    fail(
        "no OpenCL device was found: install your GPU's OpenCL driver, or PoCL to run on the CPU "
        "(apt install pocl-opencl-icd)");
  }
  if (found.size() == 0) fail("no OpenCL device matches \"%\"; there is: %", {wanted, names});
  return found;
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

/// The devices that fit "gpu", "cpu" or a part of a name, in either case, with the best first. It
/// is an error if there is none.
[[nodiscard]] inline std::vector<cl::Device> devices(std::string_view wanted = {}) {
  const auto found = detail::find_devices(wanted);
  return {found.begin(), found.end()};
}

}  // namespace clops
