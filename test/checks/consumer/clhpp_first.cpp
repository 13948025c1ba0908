// With clops_first.cpp, a program that has its own settings for CLHPP, and its own queue.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <clops/clops.hpp>
#include <clops/core/version.hpp>
#include <iostream>

clops::Tensor<float> doubled(const clops::Context& context, const clops::Tensor<float>& x);

int main() try {
  const cl::CommandQueue queue(clops::Context{}.handle());
  const clops::Context context(queue);
  const auto x = context.upload<float>(std::vector{21.0F}, {1});
  std::cout << "version: " << CLOPS_VERSION_MAJOR << '.' << CLOPS_VERSION_MINOR << '.'
            << CLOPS_VERSION_PATCH << "\ndoubled: " << doubled(context, x).download()[0] << '\n';

  try {
    const cl::Buffer empty(context.handle(), CL_MEM_READ_WRITE, 0);
  } catch (const cl::Error& error) {
    std::cout << "cl::Error: " << error.what() << '\n';
  }
  try {
    const clops::Context none{cl::CommandQueue{}};
  } catch (const clops::Error&) {
    std::cout << "clops::Error\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
