// The loops that count a sweep's lines, and what its ports need to find them.
#pragma once

#include "plan/lowering.hpp"

namespace fleetfft {

// Fills in sweep `index` of a pass, but for its tiles. Axes before `plane_axis` count the planes of a shared pass.
void lower_sweep(const Problem& problem, const SweepJob& job, int plane_axis, Index strip_width, Pass& pass, int index);

}  // namespace fleetfft
