// The programs that a context has built, found by the structure of their listings.
#pragma once

#include <array>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "../codegen/source.hpp"
#include "queue.hpp"

namespace clops::detail {

struct Program : Counted {
  std::array<std::string, 2> key;
  std::string source;
  cl::Program built;
  cl::Kernel kernel;  // for one-off calls; a plan makes its own

  [[nodiscard]] CLOPS_COLD cl::Kernel make_kernel() const {
    cl_int code = CL_SUCCESS;
    cl::Kernel made(clCreateKernel(built(), "clops", &code));
    check(code, "create a kernel");
    return made;
  }
};

class Programs {
 public:
  /// The result lives as long as the cache.
  const Program& get(const Listing& listing, Queue& queue) {
    const auto [instances, settings] = listing.key();
    Bucket& bucket = buckets_[listing.hash() % buckets_.size()];
    {
      const std::lock_guard lock(mutex_);
      for (const Ref<Program>& known : bucket) {
        if (known->key[0] == instances && known->key[1] == settings) return *known;
      }
    }
    return add(bucket, listing, queue);
  }

 private:
  using Bucket = List<Ref<Program>>;

  static constexpr std::string_view sm_90a_mark = "//sm_90a ";

  CLOPS_COLD static void build(const cl::Program& program, const Queue& queue) {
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

  /// NVIDIA's binary is PTX text, so it can be given the target that the driver's compiler never
  /// names, and the instructions that kernels/stages/tensor_tile.cl writes as comments.
  CLOPS_COLD static cl::Program for_sm_90a(const cl::Program& plain, const Queue& queue) {
    std::string ptx = binary_of(plain, queue.device);
    const std::size_t target = ptx.find(".target sm_90");
    if (target == std::string::npos) fail("the driver's binary is not PTX for sm_90");
    ptx.insert(ptx.find_first_of(",\n", target), "a");
    for (std::size_t mark = 0; (mark = ptx.find(sm_90a_mark, mark)) != std::string::npos;)
      ptx.replace(mark, sm_90a_mark.size(), sm_90a_mark.size(), ' ');
    const auto* bytes = reinterpret_cast<const unsigned char*>(ptx.c_str());
    const std::size_t size = ptx.size();
    cl_int code = CL_SUCCESS;
    cl::Program program(clCreateProgramWithBinary(queue.context(), 1, &queue.device, &size, &bytes,
                                                  nullptr, &code));
    check(code, "create a program");
    build(program, queue);
    return program;
  }

  CLOPS_COLD static std::string binary_of(const cl::Program& program, cl_device_id device) {
    const auto count =
        query<cl_uint>(clGetProgramInfo, program(), cl_program_info{CL_PROGRAM_NUM_DEVICES});
    const auto list = [&]<class T>(cl_program_info key, std::vector<T> values) {
      // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle, which is a pointer.
      check(clGetProgramInfo(program(), key, count * sizeof(T), values.data(), nullptr),
            "read a binary");
      return values;
    };
    const auto devices = list(CL_PROGRAM_DEVICES, std::vector<cl_device_id>(count));
    const auto mine = static_cast<std::size_t>(std::find(devices.begin(), devices.end(), device) -
                                               devices.begin());
    std::string binary(list(CL_PROGRAM_BINARY_SIZES, std::vector<std::size_t>(count)).at(mine),
                       '\0');
    std::vector<char*> places(count);
    places[mine] = binary.data();
    list(CL_PROGRAM_BINARIES, places);
    return binary;
  }

  /// Builds with the lock released, so that other threads keep launching.
  CLOPS_COLD const Program& add(Bucket& bucket, const Listing& listing, Queue& queue) {
    const auto made = make_ref<Program>();
    Program& program = *made;
    for (const std::size_t i : {0U, 1U}) program.key[i] = listing.key()[i];
    program.source = SourceWriter::write(listing);
    const char* source = program.source.c_str();
    cl_int code = CL_SUCCESS;
    program.built =
        cl::Program(clCreateProgramWithSource(queue.context(), 1, &source, nullptr, &code));
    check(code, "create a program");
    build(program.built, queue);
    if (program.source.find(sm_90a_mark) != std::string::npos && queue.target.nvidia_arch == 90)
      program.built = for_sm_90a(program.built, queue);
    program.kernel = program.make_kernel();
    queue.count_compile();
    const std::lock_guard lock(mutex_);
    return *bucket.add(made);
  }

  std::mutex mutex_;
  std::array<Bucket, 256> buckets_;
};

}  // namespace clops::detail
