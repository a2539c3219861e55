// The planner's tuning constants, each with what was measured for it on an H100. Times are in passes, where 1 is a copy
// of the field from device memory to device memory. A "share" is a fraction, of L2 or of a block's shared memory.
#pragma once

#include "fleetfft/layout.hpp"

namespace fleetfft::tuning {

// An array of up to this share of L2 mostly stays there between launches, and is slower L2-fused. On an H200, real
// 180^3 fp32 (0.38 of L2) takes 39 us against 50, but complex 160^3 (0.52) takes 46 against 40.
inline constexpr double kResidentShare = 0.5;
// On several ranks fusion pays sooner, since a pass that sends then hides both of its sweeps behind the link.
inline constexpr double kResidentShareOnRanks = 1.0 / 3;
// L2 fusion takes planes of up to this share. One of that size (1024x1024 fp64) takes 1.68 fused, against 2.06 unfused.
inline constexpr double kL2Share = 1.0 / 3;
// Each half of L2 takes planes of its own if they are no more than this share (600x600 fp64: 1.44 against 1.52; but
// 1024x1024 fp32: 1.61 against 1.53).
inline constexpr double kHalvedPlaneShare = 0.12;
// The limit is this one if the columns come first (1024x1024 fp32: 1.52 against 1.60).
inline constexpr double kHalvedColumnsShare = 0.165;
// Small planes are taken in groups of this share of L2; at four times as much, 512x512 fp32 rises from 1.36 to 1.41.
inline constexpr double kGroupShare = 0.02;
// The second sweep trails by this share of the tiles that are in flight. With less, blocks wait (lines of 2^20: 1.68,
// and 1.88 at half the lag).
inline constexpr double kLagOfTiles = 0.55;
// But a plane and the lag must stay within this share of L2 (1024x1024 fp64: 1.64, and 1.75 at 0.5).
inline constexpr double kPlaneAndLagShare = 0.42;
// A ring is sized for a lag of this share of L2.
inline constexpr double kRingLagShare = 0.13;
// A ring's slot is reused this much later still; at 0.08, the inverse of real 512x512 fp32 rises from 1.66 to 1.79.
inline constexpr double kRingSlackShare = 0.16;

// Two axes of small fields become one sweep if a contiguous plane takes no more than this share of shared memory.
inline constexpr double kMergedPlaneShare = 0.4;

// Two factors of a long column are fused in strips of this share of L2, or of twice that if it makes runs of 256 bytes.
// 8192x8192 takes 1.37, and 1.48 with strips four times as large.
inline constexpr double kStripShare = 0.042;

// Where an op lies between the transforms of columns that are too long for a tile, this bounds the factor that it is
// in.
inline constexpr int kLongestInnerFactor = 512;

// Tridiagonal solves. A thread holds two weights for each point of its segment. On an H200, the solve of 384x512x1024
// in fp64 takes 1.60, 1.37 and 1.70 ms in segments of 8, 12 and 16 points. A part of the longest length leaves room for
// runs of 64 bytes.
inline constexpr int kSegmentPoints = 12;
inline constexpr Index kLongestPart = 1024;
inline constexpr int kSolveThreads = 192;   // per block, unless the runs would then be shorter
inline constexpr int kSolveRegisters = 96;  // per thread
// An fd2 problem is solved that way if the ranks have this many planes each, and this many bytes. The solve has four
// more launches than the transforms, which by the dry run's rates take as long as the bytes that it saves.
inline constexpr Index kLeastSolvedPlanes = 4;
inline constexpr Index kLeastSolvedBytes = Index{2} << 20;

// Shell sums. A block keeps totals of its own in shared memory, if they take no more than this share.
inline constexpr double kChipSumsShare = 0.075;

// Chunked exchanges. The times beside these constants are of one emulated rank of 8 at 450 GB/s, in fp32; see
// docs/scaling.md. None was measured on several GPUs. A chunk must be large enough to fill the GPU, and its messages to
// fill the link.
inline constexpr Index kLeastChunkBytes = Index{64} << 20;
inline constexpr Index kLeastMessageBytes = Index{1} << 20;
inline constexpr Index kMostPlainChunks = 4;  // without bands
inline constexpr int kMostChunks = 8;         // in a phase; complex 2048^3 takes 21.2 ms with 8 and with 12
// What one more chunk costs, in ms, as the count is chosen. Real 1024^3 takes 1.51, 1.46 and 1.48 ms forward in 2, 3
// and 4 chunks per phase. Each message adds the second, which is assumed.
inline constexpr double kChunkPause = 0.06;
inline constexpr double kMessagePause = 0.001;
inline constexpr double kChunkGap = 0.022;  // the part of that for which the link stands still
// The head counts for this much of its work; at 0.85, complex 2048^3 takes 3% longer.
inline constexpr double kHeadWeight = 0.55;
// What is left after each band falls with this power. The inverse of real 1024^3 takes 1.58 ms, and 1.61 at 1.
inline constexpr double kBandTaper = 1.3;
inline constexpr Index kLinesOfAWideBand = 8;
// A sweep takes this many copies of its bytes alone (1.03 to 1.3). L2-fused, it takes the second, plus the third times
// the plane's share of L2 (0.74 on planes of 4 MiB, and 0.87 on 16 MiB).
inline constexpr double kLoneSweepCost = 1.15;
inline constexpr double kFusedSweepCost = 0.7;
inline constexpr double kFusedPlaneCost = 0.6;
inline constexpr double kSecondTransformCost = 0.5;  // along one axis; the Poisson solver's pass over two takes 1.65
// Added, in passes, where bands end in ragged rows: if they are straight (1.95 against 1.16), and if they are skewed,
// for each cache line in the fraction of a row that it is.
inline constexpr double kRaggedBandCost = 0.7;
inline constexpr double kSkewedBandCost = 6;
inline constexpr double kMessageCost = 0.6;  // the passes that the copying of messages takes from the kernels

// A pass that stores chunks to peers gets this many times the SMs that its share of the time would need. Complex 2048^3
// takes 21.2 ms on 60% of the SMs, and 21.5 on 55%; it took 1.6% longer on 44% than on 55%.
inline constexpr double kSenderMargin = 1.85;
inline constexpr double kOpSenderPasses = 1.15;  // how much longer a sender with an op takes
inline constexpr double kLeastSenderShare = 0.1;
inline constexpr double kMostSenderShare = 0.6;
inline constexpr double kMostWorkspaceShares = 2.1;  // that overlap may take, of the rank's largest array

// Stores to pinned host memory reach 96% of a copy's rate in aligned runs of 128 bytes, 83% of 64, and 35% of 32. So a
// tiling with shorter runs is the last resort, and one with 64 costs a little less than a spill.
inline constexpr int kShortestRemoteRun = 64;
inline constexpr double kShortRemoteRunCost = 10;
inline constexpr double kHalfLineRemoteRunCost = 0.45;

// Of the kernels' time and the links', this share of the shorter is not hidden behind the longer.
inline constexpr double kUnhiddenShare = 0.5;
// An L2-fused pass takes about 1.4 passes instead of 2, so it saves moving its array this many times.
inline constexpr double kL2FusedSaving = 1.2;

// Cluster fusion. If a block's part of the tile is at most this share, two blocks fit an SM's registers.
inline constexpr double kPairedTileShare = 0.335;
inline constexpr double kSmallTileShare = 0.2;
inline constexpr double kMostClusterWaste = 0.15;
inline constexpr Index kMostClusterValues = 1 << 14;
// A plane of 128x128 fp32 takes 1.30 cluster-fused, against 1.43 L2-fused. One of 192x192 takes 1.85, against 1.5.
inline constexpr double kLargestPlaneShare = 0.6;
// For data that stays in L2, overheads are counted as the bytes of a tile that an SM transforms in the same time. The
// first is a launch's. The second is that of starting a cluster, or of one block's cluster barriers.
inline constexpr double kLaunchBytes = 24 << 10;
inline constexpr double kClusterBytes = 5 << 10;
// Bluestein's algorithm on more points is slower cluster-fused (9x216x111, 7 fields: 46 us against 30).
inline constexpr int kLongestClusterConvolution = 128;

// What splitting the middle axis costs beyond two passes, estimated from about 1600 timings of cluster-fused passes on
// 50 shapes. Here "the share" is a block's part of the tile, as a fraction of its shared memory.
inline constexpr double kDearestSplit = 1;
inline constexpr double kLargestTileShare = 0.565;
inline constexpr double kLargestQuickFactorBytes = 256;
inline constexpr double kWasteCost = 0.2;
inline constexpr double kTinyTileCost = 0.0014;    // divided by the share
inline constexpr double kLoneTileCost = 0.06;      // if only one block fits an SM
inline constexpr double kThinLoneTileCost = 0.45;  // then also times the share that it leaves unused
inline constexpr double kAwkwardLoneCost = 0.2;    // then also, unless it has columns and only powers of two
inline constexpr double kSecondStageCost = 0.22;   // for a factor that takes more than one butterfly
inline constexpr double kLargeFactorCost = 0.07;   // for a factor of up to 1.5 times the largest quick one
inline constexpr double kColumnFactorCost = 0.05;  // for the largest quick factor of a tile of columns
inline constexpr double kIdleLaneCost = 2;         // the same for rows, times the square of the fraction of idle lanes
inline constexpr double kHalfLineCost = 0.35;      // times the share, for runs of half a cache line
inline constexpr double kRaggedShareCost = 0.07;   // if a cluster's blocks divide a row within a cache line
inline constexpr double kLongRowsCost = 0.8;       // times the share, for rows of three radix stages or more
inline constexpr double kOddClusterCost = 0.25;    // times the share, if the cluster is no power of two
inline constexpr double kRowsClusterCost = 0.03;   // for each doubling of a cluster of rows
inline constexpr double kClusterCost = 0.28;       // times the share, for a cluster of columns
// What the alternatives cost. An L2-fused pass takes 1.19 on planes of 1 MiB, 1.38 on 4 MiB and 1.58 on 8 MiB.
inline constexpr double kL2FusedCost = 0.15;
inline constexpr double kPlaneCost = 2.6;  // times the plane's share of L2
inline constexpr double kSmallPlaneShare = 0.0205;
inline constexpr double kRealL2FusedCost = 0.17;
inline constexpr double kRaggedColumnsCost = 0.3;  // for complex rows that are no multiple of half a cache line
inline constexpr double kNarrowTileBytes = 4096;   // columns of this size pay all of that
inline constexpr double kLoneColumnsCost = 0.08;
inline constexpr double kRoughSplitCost = 0.04;     // per 8 bytes of a point, for two tiles with a prime above 3
inline constexpr double kNarrowColumnsCost = 0.45;  // 4096 points of fp32 take 1.5
inline constexpr double kStridedRowsCost = 0.04;    // for each doubling of the row stride
inline constexpr double kRaggedStrideCost = 0.1;    // added if rows are not whole cache lines
inline constexpr double kSplitSectorCost = 0.3;     // added instead if complex rows are not whole sectors

// With fewer points per SM than this, a butterfly of a prime above kLargestQuickPrime, which one thread computes, takes
// longer than Bluestein's algorithm does on many threads.
inline constexpr Index kFewPointsPerSm = 2048;
inline constexpr int kLargestQuickPrime = 19;

// Lines on chip. A tile takes at most this share of a block's shared memory, which leaves room for any padding.
inline constexpr double kTileShare = 0.6;
// A tile of columns for a peer may take up to half of an SM's registers, if that is no more than this share.
inline constexpr Index kWideTileBytes = 128 << 10;
inline constexpr double kWideTileShare = 0.8;
// Columns are moved in runs of at least one 32-byte sector, and lose little up to 1024 points (1.11).
inline constexpr int kShortestRun = 32;
inline constexpr Index kLongestFastColumn = 1024;
// An SM issues about this many instructions, at a usual rate, while memory moves an fp32 point in and out.
inline constexpr double kPassInstructions = 110;

// Up to this fraction of those instructions is hidden behind the waits for memory.
inline constexpr double kHiddenShare = 0.7;

// On little data, a pass takes as long as one thread does, at about this many cycles per instruction.
inline constexpr double kLoneThreadCycles = 4;
inline constexpr double kCyclesPerWarp = 1.7;       // or this many per warp of its scheduler, if that is more
inline constexpr double kStagingInstructions = 15;  // to find and move one point through shared memory
inline constexpr double kSpillCost = 0.5;
// An fp64 point has twice the bytes, and arithmetic at half the rate.
inline constexpr double kDoubleInstruction = 0.7;
// The cost of too few tiles, times (2 SMs / tiles - 1).
inline constexpr double kIdleSmCost = 0.1;
inline constexpr double kManyWaves = 7;  // the weights already allow for the last of so many waves of blocks

// A thread needs 1.5 times the registers that its butterflies' points fill, plus some spare ones, or it spills. An
// L2-fused or op-fused pass needs this many spare, a plain DFT none, and any other sweep half.
inline constexpr int kSpareRegisters = 16;
inline constexpr int kMatrixRegisters = 24;  // added for a radix stage on tensor cores
inline constexpr int kFewestSpareRegisters = 24;
inline constexpr int kMostDataRegisters = 128;

}  // namespace fleetfft::tuning
