// The planner's tuning constants, each with what was measured for it on an H100. Times are in passes: copies of the
// field from device memory to device memory.
#pragma once

#include "fleetfft/layout.hpp"

namespace fleetfft::tuning {

// Sharing a pass. Data under a third of L2 stays there between launches. A plane of a third of L2 (1024x1024 fp64)
// takes 1.68 shared, against 2.06 apart.
inline constexpr double kL2Share = 1.0 / 3;
// Small planes are taken in groups of this share of L2; at four times as much, 512x512 fp32 rises from 1.36 to 1.41.
inline constexpr double kGroupShare = 0.02;
// The second sweep trails by this share of L2. At half as much blocks wait (1024x1024 fp64: 1.71 against 1.63); at
// twice as much the planes leave the cache (2.10).
inline constexpr double kLagShare = 0.13;
// A ring's slot is reused this much later still; at 0.08, the inverse of real 512x512 fp32 rises from 1.66 to 1.79.
inline constexpr double kRingSlackShare = 0.16;

// Two digits of a long column are taken in strips of this share of L2.
inline constexpr double kStripShare = 0.08;

// Lines on chip. A tile takes at most this share of a block's shared memory, which leaves room for any padding.
inline constexpr double kTileShare = 0.6;
// Columns come in runs of a sector at least, and lose little up to 1024 points (1.11).
inline constexpr int kShortestRun = 32;
inline constexpr Index kLongestFastColumn = 1024;
// An SM issues about this many instructions, at a usual rate, while memory moves an fp32 point in and out.
inline constexpr double kPassInstructions = 110;

// Up to this share of them hides behind the memory's waits.
inline constexpr double kHiddenShare = 0.7;

// The cost of a tiling, fitted to 134 timings of 15 plane sizes. A shared pass is bound by L2, whose floor is 1.30, and
// pays for each request beyond one for every 128 bytes. A lone pass is bound by memory, which wants runs of 256 bytes.
struct Weights {
  double request;        // each extra request for 128 bytes, on each side of each sweep
  double short_run;      // a run of 128 bytes in memory, against one of 256
  double lone_block;     // nothing hides the waits of a block that has an SM to itself
  double few_threads;    // times 1024 over the threads of an SM
  double few_bytes;      // times 128 KiB over the tiles' bytes in an SM
  double instruction;    // each instruction for 8 bytes
};
inline constexpr Weights kSharedPass{0.06, 0, 0.22, 0.035, 0.08, 0.0012};
inline constexpr Weights kLonePass{0.04, 0.06, 0.01, 0.005, 0.02, 0.0015};

// For each time that two tiles an SM exceed those there are.
inline constexpr double kIdleSmCost = 0.1;

// A thread needs half as many registers again as its points fill, and these; with fewer it spills.
inline constexpr int kSpareRegisters = 16;
inline constexpr int kMostDataRegisters = 128;

}  // namespace fleetfft::tuning
