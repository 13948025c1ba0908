#include "rig.hpp"

namespace clops::test {

void expect_stored(const Context& context, const Storage& storage, const Memory& memory,
                   const Ranges& reals, const Accuracy& accuracy) {
  const std::string faults =
      mismatch(context, storage, memory, reference::stored(reals, storage.format, accuracy));
  INFO((context.device_class() == DeviceClass::Gpu ? "the GPU class" : "the CPU class"));
  INFO(faults);
  CHECK(faults.empty());
}

std::vector<Rig> rigs(On classes, Placement placement, Call call) {
  std::vector<Rig> all;
  for (const Context& context : contexts(classes)) all.push_back({context, placement, call});
  return all;
}

}  // namespace clops::test
