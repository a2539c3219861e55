// The cost of a tiling is a weighted sum of these terms. tile_weights.hpp has the weights.
#pragma once

#include <array>
#include <initializer_list>
#include <utility>

namespace fleetfft::tuning {

enum CostTerm {
  kLoadRequests,    // requests to L2, beyond one per 128 bytes
  kStoreRequests,   // the same for stores
  kShortRuns,       // for short runs of columns in memory: 1 at 128 bytes, 3 at 64
  kInstructions,    // the instructions, in units of kPassInstructions
  kExposed,         // those of them that memory's waits do not hide
  kSharedTrips,     // trips through shared memory
  kRaggedTrips,     // those by rows whose threads straddle the banks
  kLongCode,        // a thread's instructions, in units of 2000
  kLoneBlock,       // 1 / (blocks per SM)^2
  kBusyLoneBlock,   // that times the instructions
  kFewThreads,      // 1024 / (threads per SM)
  kBusyFewThreads,  // that times the instructions
  kFewBytes,        // 128 KiB / (the bytes in an SM's tiles)
  kSmallTile,       // (16 KiB / a tile's bytes)^2
  kUnevenSweeps,    // the share of a block's threads that the smaller of two sweeps leaves idle
  kFewBlocks,       // 1 / (blocks per SM)
  kConflicts,       // the extra trips that bank conflicts and idle lanes add
  kBlockBarriers,   // the trips that the whole block waits for
  kSmallRadix,      // 1 if a radix is 2 or 3
  kLargeRadix,      // 1 if a radix is 30 or more, in fp32
  kBytesInFlight,   // the bytes in an SM's tiles, in units of 128 KiB, which take room in L2
  kBlockThreads,    // a block's threads, in units of 512
  kTermCount
};
using Terms = std::array<double, kTermCount>;

// Each of these kinds of pass has its own weights.
enum CostModel { kLonePass, kL2FusedPass, kClusterFusedPass, kPassWithOp, kModelCount };

constexpr Terms weights_of(std::initializer_list<std::pair<CostTerm, double>> named) {
  Terms weights{};
  for (const auto& [term, weight] : named) weights[term] = weight;
  return weights;
}

}  // namespace fleetfft::tuning
