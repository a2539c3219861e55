#pragma once

#include "plan/sweeps.hpp"

namespace fleetfft {

// Cuts the axis next to the rows into two digits, where that brings the transform nearer to two passes. One digit goes
// with the rows, in a brick or through L2. The other goes with the slowest of three axes, in a brick.
std::vector<Sweep> with_axis_cut(std::vector<Sweep> sweeps, const Problem& problem, const Strategy& strategy, int rank);

}  // namespace fleetfft
