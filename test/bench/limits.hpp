// What no operator can beat: a copy of its bytes, and a bare enqueue.
#pragma once

#include "report.hpp"

namespace bench {

/// The quicker of the driver's copy and a copy kernel, for `bytes` read and written in all.
double copy_us(const clops::Context& context, s64 bytes);

/// The host's time in one call of a short and of a long expression. Their limit is a bare enqueue.
std::vector<Result> overheads(const clops::Context& context);

}  // namespace bench
