// From source to a program that a device can run.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "../codegen/listing.hpp"
#include "queue.hpp"

namespace clops::detail {

// Without -w, some drivers print warnings on the user's terminal.
inline constexpr const char* build_options = "-cl-std=CL1.2 -w";

CLOPS_COLD inline void build(const cl::Program& program, const Queue& queue) {
  const cl_int code = clBuildProgram(program(), 1, &queue.device, build_options, nullptr, nullptr);
  if (code == CL_BUILD_PROGRAM_FAILURE) {
    fail("a kernel failed to build on %. The driver's log:\n%",
         {device_name(queue.device), query_text(clGetProgramBuildInfo, program(), queue.device,
                                                cl_program_build_info{CL_PROGRAM_BUILD_LOG})});
  }
  check(code, "build a program");
}

CLOPS_COLD inline cl::Kernel kernel_of(const cl::Program& program) {
  cl_int code = CL_SUCCESS;
  cl::Kernel kernel(clCreateKernel(program(), "clops", &code));
  check(code, "create a kernel");
  return kernel;
}

CLOPS_COLD inline std::string binary_of(const cl::Program& program, cl_device_id device) {
  const auto count =
      query<cl_uint>(clGetProgramInfo, program(), cl_program_info{CL_PROGRAM_NUM_DEVICES});
  const auto fill = [&]<class T>(cl_program_info key, std::vector<T>& values) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle, which is a pointer.
    check(clGetProgramInfo(program(), key, count * sizeof(T), values.data(), nullptr),
          "read a binary");
  };
  std::vector<cl_device_id> devices(count);
  std::vector<std::size_t> sizes(count);
  fill(CL_PROGRAM_DEVICES, devices);
  fill(CL_PROGRAM_BINARY_SIZES, sizes);
  // PoCL writes every device's binary, even to a null pointer.
  std::vector<std::string> binaries(count);
  std::vector<char*> places(count);
  for (std::size_t i = 0; i < count; ++i) places[i] = binaries[i].assign(sizes[i], '\0').data();
  fill(CL_PROGRAM_BINARIES, places);
  const auto mine = std::find(devices.begin(), devices.end(), device) - devices.begin();
  return binaries.at(static_cast<std::size_t>(mine));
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

/// PoCL makes machine code at a kernel's first launch, and only then has it in the binary. So a
/// CPU's kernel is launched on two axes, which makes it return at once. The grid is the widest that
/// shares that code: PoCL 3.1 may abort if it meets a wider one while another context runs the
/// kernel.
CLOPS_COLD inline void rehearse(const cl::Kernel& kernel, const Listing& listing,
                                const Queue& queue) {
  if (listing.group_size > 1 ||
      lower_case(platform_version(queue.device)).find("pocl") == std::string::npos) {
    return;
  }
  constexpr std::string_view doing = "finish compiling a kernel";
  check(clSetKernelArg(kernel(), 0, listing.arguments.size(), listing.arguments.data()), doing);
  for (cl_uint i = 1; i <= listing.buffers.size(); ++i)
    check(clSetKernelArg(kernel(), i, sizeof(cl_mem), nullptr), doing);
  const std::array<std::size_t, 2> items{std::max<std::size_t>(listing.groups, 65534), 1};
  const std::array<std::size_t, 2> group{1, 1};
  const SideQueue side(queue);
  check(clEnqueueNDRangeKernel(side.handle(), kernel(), 2, nullptr, items.data(), group.data(), 0,
                               nullptr, nullptr),
        doing);
}

}  // namespace clops::detail
