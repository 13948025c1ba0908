// Catch2's runner, around the lifetime of the contexts that the tests share.
#define CATCH_CONFIG_RUNNER
#include <cstdlib>

#include "catch.hpp"
#include "devices.hpp"

int main(int argc, char** argv) {
  // Oclgrind cannot run some intrinsics that LLVM's optimiser and inliner emit, such as uadd.sat.
  setenv("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable -Dalways_inline=unused", 0);
  setenv("CLOPS_CACHE", "off", 0);
  setenv("OPENCV_OPENCL_DEVICE", ":CPU|GPU:", 0);

  Catch::Session session;
#if defined(CATCH_VERSION_MAJOR) && CATCH_VERSION_MAJOR == 2
  // Later versions fail by themselves if a misspelt tag selects nothing.
  session.configData().warnings = Catch::WarnAbout::NoTests;
#endif
  const int failures = session.run(argc, argv);
  clops::test::close_contexts();
  return failures == 0 ? 0 : 1;
}
