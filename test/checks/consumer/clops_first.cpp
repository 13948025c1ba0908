// See clhpp_first.cpp.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <clops/clops.hpp>
// The order is the point.
#include <CL/opencl.hpp>

static_assert(CL_TARGET_OPENCL_VERSION == 300);

clops::Tensor<float> doubled(const clops::Context& context, const clops::Tensor<float>& x) {
  clops::Tensor<float> result(context, x.shape());
  result.assign(x + x);
  return result;
}
