// CLBlast as a peer, on the queue that clops uses.
#pragma once

#include "report.hpp"

namespace bench {

/// The time of its SGEMM or its Convgemm, which is always NCHW. Nothing for any other job.
Peers time_clblast(const clops::Context& context, const Job& job, std::size_t sets);

}  // namespace bench
