// From source to a program that a device can run.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "queue.hpp"

namespace clops::detail {

CLOPS_COLD inline void build(const cl::Program& program, const Queue& queue) {
  // Without -w, some drivers print warnings on the user's terminal.
  const cl_int code =
      clBuildProgram(program(), 1, &queue.device, "-cl-std=CL1.2 -w", nullptr, nullptr);
  if (code == CL_BUILD_PROGRAM_FAILURE) {
    fail("a kernel failed to build on %. The driver's log:\n%",
         {device_name(queue.device), query_text(clGetProgramBuildInfo, program(), queue.device,
                                                cl_program_build_info{CL_PROGRAM_BUILD_LOG})});
  }
  check(code, "build a program");
}

CLOPS_COLD inline std::string binary_of(const cl::Program& program, cl_device_id device) {
  const auto count =
      query<cl_uint>(clGetProgramInfo, program(), cl_program_info{CL_PROGRAM_NUM_DEVICES});
  const auto list = [&]<class T>(cl_program_info key, std::vector<T> values) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle, which is a pointer.
    check(clGetProgramInfo(program(), key, count * sizeof(T), values.data(), nullptr),
          "read a binary");
    return values;
  };
  const auto devices = list(CL_PROGRAM_DEVICES, std::vector<cl_device_id>(count));
  const auto mine =
      static_cast<std::size_t>(std::find(devices.begin(), devices.end(), device) - devices.begin());
  std::string binary(list(CL_PROGRAM_BINARY_SIZES, std::vector<std::size_t>(count)).at(mine), '\0');
  std::vector<char*> places(count);
  places[mine] = binary.data();
  list(CL_PROGRAM_BINARIES, places);
  return binary;
}

CLOPS_COLD inline cl::Program from_binary(const std::string& binary, const Queue& queue) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.c_str());
  const std::size_t size = binary.size();
  cl_int code = CL_SUCCESS;
  cl::Program program(
      clCreateProgramWithBinary(queue.context(), 1, &queue.device, &size, &bytes, nullptr, &code));
  check(code, "create a program");
  build(program, queue);
  return program;
}

CLOPS_COLD inline cl::Program built(const std::string& source, const Queue& queue) {
  const char* start = source.c_str();
  cl_int code = CL_SUCCESS;
  cl::Program program(clCreateProgramWithSource(queue.context(), 1, &start, nullptr, &code));
  check(code, "create a program");
  build(program, queue);
  if (queue.target.nvidia_arch != 90 || source.find("#define WARPGROUPS 1") == std::string::npos)
    return program;

  // NVIDIA's binary is PTX text, so it can be given the target that the driver's compiler never
  // names, and the instructions that kernels/stages/tensor_tile.cl writes as comments.
  constexpr std::string_view target = ".target sm_90", mark = "//sm_90a ";
  std::string ptx = binary_of(program, queue.device);
  if (ptx.find(target) == std::string::npos || ptx.find(mark) == std::string::npos)
    fail("the driver's binary is not the PTX for sm_90 that tensor cores need");
  ptx.insert(ptx.find(target) + target.size(), 1, 'a');
  for (std::size_t at = 0; (at = ptx.find(mark, at)) != std::string::npos;)
    std::fill_n(&ptx[at], mark.size(), ' ');
  return from_binary(ptx, queue);
}

}  // namespace clops::detail
