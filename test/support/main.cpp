// Catch2's runner, around the lifetime of the contexts that the tests share.
#define CATCH_CONFIG_RUNNER
#include "catch.hpp"
#include "devices.hpp"

int main(int argc, char** argv) {
  const int failures = Catch::Session().run(argc, argv);
  clops::test::close_contexts();
  return failures == 0 ? 0 : 1;
}
