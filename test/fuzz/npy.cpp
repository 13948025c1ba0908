// Any bytes are refused, or give an array that fills its shape and survives being written.
// Flags: examples/common/npy.cpp
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "../../examples/common/formats.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace example;
  Array array;
  try {
    array = decode_npy({reinterpret_cast<const char*>(data), size});
  } catch (const std::runtime_error&) {
    return 0;
  }
  const auto count = static_cast<std::size_t>(array.shape.count());
  if (array.bytes.size() != count * facts(array.type).size) std::abort();
  const Array again = decode_npy(encode_npy(array));
  if (again.type != array.type || again.shape != array.shape || again.bytes != array.bytes)
    std::abort();
  return 0;
}
