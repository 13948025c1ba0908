// Tensors to and from DLPack.
#include <clops/interop/dlpack.hpp>

#include "support/rig.hpp"

namespace clops::test {
namespace {

using Ints = std::vector<s32>;

/// Another library's 2x2 tensor in host memory, with its rows backwards.
struct Producer {
  Ints memory{1, 2, 3, 4, 5, 6, 7, 8};
  std::array<s64, 2> shape{2, 2}, strides{-4, 1};
  int deleted = 0;
  DLManagedTensor managed{
      {&memory[4], {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape.data(), strides.data(), 4},
      this,
      [](DLManagedTensor* self) { ++static_cast<Producer*>(self->manager_ctx)->deleted; }};
};

TEST_CASE("a DLPack tensor in host memory is borrowed", "[dlpack][sanitize]") {
  Producer producer;
  {
    const auto x = from_dlpack<s32>(shared_context(), &producer.managed);
    CHECK(x.download() == Ints{6, 7, 2, 3});
    x.assign(x * 10);
    CHECK(producer.deleted == 0);
  }
  CHECK(producer.deleted == 1);
  CHECK(producer.memory == Ints{1, 20, 30, 4, 5, 60, 70, 8});

  producer.managed.dl_tensor.strides = nullptr;
  producer.managed.dl_tensor.byte_offset = 0;
  CHECK(from_dlpack<s32>(shared_context(), &producer.managed).download() == Ints{5, 60, 70, 8});
}

TEST_CASE("a view goes through DLPack and back", "[dlpack][sanitize]") {
  const Context& context = shared_context();
  const auto x = context.upload<s32>(Ints{1, 2, 3, 4, 5, 6}, {2, 3});
  DLManagedTensor* const managed = to_dlpack(x.slice(1, 1, 3));
  const DLTensor& described = managed->dl_tensor;
  CHECK(described.data == x.buffer()());
  CHECK(described.device.device_type == kDLOpenCL);
  CHECK(described.byte_offset == 4);
  CHECK(std::vector(described.strides, described.strides + 2) == std::vector<s64>{3, 1});
  const auto back = from_dlpack<s32>(context, managed);
  back.assign(back * 10);
  CHECK(x.download() == Ints{1, 20, 30, 4, 50, 60});
  CHECK(from_dlpack<f16>(context, to_dlpack(Tensor<f16>(context, {}))).shape().rank() == 0);
  CHECK(from_dlpack<bool>(context, to_dlpack(Tensor<bool>(context, {0}))).shape() == Shape{0});
}

TEST_CASE("a bad DLPack tensor is refused, and deleted", "[dlpack][sanitize]") {
  const auto refused = [](const char* cause, void (*spoil)(DLTensor&)) {
    Producer producer;
    spoil(producer.managed.dl_tensor);
    CHECK_THROWS_WITH(from_dlpack<s32>(shared_context(), &producer.managed), CLOPS_CONTAINS(cause));
    CHECK(producer.deleted == 1);
  };
  refused("is not s32", [](DLTensor& x) { x.dtype.code = kDLFloat; });
  refused("7 axes", [](DLTensor& x) { x.ndim = 7; });
  refused("whole elements", [](DLTensor& x) { x.byte_offset = 2; });
  refused("negative extent", [](DLTensor& x) { x.shape[0] = -2; });
  refused("overflows", [](DLTensor& x) { x.strides[0] = INT64_MIN; });
  refused("kDLCPU or kDLOpenCL", [](DLTensor& x) { x.device.device_type = kDLCUDA; });
}

}  // namespace
}  // namespace clops::test
