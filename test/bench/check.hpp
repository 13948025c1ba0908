// Checks what was timed against the plain references of the tests.
#pragma once

#include "case.hpp"

namespace bench {

/// Throws if any of a few thousand elements of the output, its edges among them, is wrong.
void check(const Job& job, const std::vector<Pixels>& inputs, const Pixels& output);

/// The same for a job with a picture.
void check_vision(const Job& job, const Pixels& input, const Pixels& output);

}  // namespace bench
