// The check of an expression that is bad whatever it is assigned to.
#pragma once

#include <string>

#include "rig.hpp"

namespace clops::test {

/// Neither a one-off call nor a plan accepts `x`; both name the cause, and write nothing.
template <Expression E>
void refused(const Rig& rig, const E& x, const std::string& cause) {
  const auto out = rig.output(Kind<u8>{}, {1, 2, 3, 1});
  CHECK_THROWS_AS(out.assign(x), Error);
  CHECK_THROWS_WITH(prepare(out, x), CLOPS_CONTAINS(cause));
  expect_untouched(out);
}

}  // namespace clops::test
