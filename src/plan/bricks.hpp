// Which sweeps meet on chip, in the shared memory of a block or of a cluster of blocks.
#pragma once

#include "plan/sweeps.hpp"

namespace fleetfft {

// Where a plane fits, its two sweeps become one. Three axes that are too large for that may still take two passes with
// no trip through L2: the middle one is cut into two digits, and each joins its neighbour.
std::vector<Sweep> with_bricks(std::vector<Sweep> sweeps, const Problem& problem, const Strategy& strategy, int rank);

}  // namespace fleetfft
