// A batch of small 3D fields can take one trip through memory, as each field fits L2. An L2-fused pass has two sweeps,
// so two of the three axes become one sweep, whose lines are whole planes.
#pragma once

#include "plan/schedule/dataflow.hpp"

namespace fleetfft {

// Replaces two neighbouring sweeps by one, if the flow is such a batch.
void merge_two_axes(Dataflow& flow, const Strategy& strategy, int rank);

}  // namespace fleetfft
