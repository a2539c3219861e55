// Lowers the sweeps that have two parts or a pointwise op.
#pragma once

#include "plan/lowering/lowering.hpp"

namespace fleetfft {

// Each function fills in the recipe and arguments of a pass, apart from its tile sizes.
void lower_cluster_fused(const Dataflow& flow, const SweepJob& job, Pass& pass);
// `index` is the sweep's place in its pass.
void lower_op(const Dataflow& flow, const SweepJob& job, Pass& pass, int index);

}  // namespace fleetfft
