#pragma once

#include "plan/problem.hpp"
#include "plan/schedule.hpp"
#include "plan/strategy.hpp"

namespace fleetfft {

// A pure function, with no MPI or CUDA in it: one process can plan for any rank of any job.
Schedule make_schedule(const Problem& problem, const Strategy& strategy, Direction direction, int rank);

}  // namespace fleetfft
