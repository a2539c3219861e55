// The weights of the cost model. They were fitted to an H100; scripts/fit_tilings.py writes this file anew.
#pragma once

#include "plan/cost/tile_terms.hpp"

namespace fleetfft::tuning {

// clang-format off
inline constexpr std::array<Terms, kModelCount> kWeights{
    weights_of({  // kLonePass
        {kLoadRequests, 0.033},
        {kStoreRequests, 0.025},
        {kShortRuns, 0.023},
        {kInstructions, 0.075},
        {kExposed, 0.9},
        {kSharedTrips, 0.013},
        {kRaggedTrips, 0.012},
        {kLongCode, 0.01},
        {kBusyLoneBlock, 0.1},
        {kFewThreads, 0.003},
        {kBusyFewThreads, 0.05},
        {kFewBytes, 0.01},
        {kSmallTile, 0.002},
        {kConflicts, 0.03},
    }),
    weights_of({  // kL2FusedPass
        {kLoadRequests, 0.123},
        {kStoreRequests, 0.114},
        {kInstructions, 0.012},
        {kExposed, 0.134},
        {kSharedTrips, 0.002},
        {kLongCode, 0.039},
        {kBusyLoneBlock, 0.09},
        {kFewThreads, 0.007},
        {kBusyFewThreads, 0.099},
        {kFewBytes, 0.351},
        {kSmallTile, 0.141},
        {kUnevenSweeps, 0.126},
        {kFewBlocks, 0.183},
        {kConflicts, 0.03},
        {kBlockBarriers, 0.016},
        {kSmallRadix, 0.035},
        {kLargeRadix, 0.042},
        {kBytesInFlight, 0.577},
        {kBlockThreads, 0.231},
    }),
    weights_of({  // kClusterFusedPass
        {kLoadRequests, 0.01},
        {kStoreRequests, 0.02},
        {kShortRuns, 0.021},
        {kInstructions, 0.44},
        {kExposed, 0.06},
        {kRaggedTrips, 0.067},
        {kLongCode, 0.056},
        {kLoneBlock, 0.07},
        {kBusyLoneBlock, 0.066},
        {kFewBytes, 0.033},
        {kUnevenSweeps, 0.42},
        {kFewBlocks, 0.18},
        {kConflicts, 0.02},
    }),
    weights_of({  // kPassWithOp
        {kLoadRequests, 0.01},
        {kStoreRequests, 0.02},
        {kShortRuns, 0.021},
        {kInstructions, 0.44},
        {kExposed, 0.06},
        {kRaggedTrips, 0.067},
        {kLongCode, 0.056},
        {kLoneBlock, 0.07},
        {kBusyLoneBlock, 0.066},
        {kFewBytes, 0.033},
        {kUnevenSweeps, 0.42},
        {kFewBlocks, 0.18},
        {kConflicts, 0.02},
    }),
};
// clang-format on

}  // namespace fleetfft::tuning
