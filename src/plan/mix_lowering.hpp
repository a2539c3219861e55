#pragma once

#include "plan/lowering.hpp"

namespace fleetfft {

// Fills in a pass whose one job has a mix, but for its tiles.
void lower_mix(const Problem& problem, const SweepJob& job, Pass& pass);

}  // namespace fleetfft
