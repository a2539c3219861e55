// The cost model that ranks tilings. A cost of 1 is the time of one copy of the data.
#pragma once

#include "plan/algorithm/radices.hpp"
#include "plan/cost/tile_terms.hpp"
#include "plan/strategy.hpp"

namespace fleetfft {

inline constexpr int kPlentyOfLines = 1 << 16;

// What a tiling depends on besides the recipe. It is coarse, so that uneven ranks mostly share kernels.
struct SweepFacts {
  // By side: the largest power of two, up to 128 bytes, to which all of its runs are aligned.
  std::array<int, 2> alignments{};
  int lines = 0;               // their number, rounded up to a power of two, and at most kPlentyOfLines
  bool has_neighbours = true;  // successive lines lie side by side in the input

  auto operator<=>(const SweepFacts&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

// One way to tile one sweep.
struct TileChoice {
  TileChoice(const kernels::PassRecipe& pass, int index, const SweepFacts& facts, const Factoring& factoring,
             int lines_per_block, int lines, int mover_ratio = 1);

  kernels::SweepRecipe sweep;
  int threads = 0;
  int registers = 0;  // those that each thread needs
  int shared_bytes = 0;
  int tile_bytes = 0;
  int remote_run = 128;  // the bytes that a warp stores side by side in another rank's memory, if it stores there
  double tiles = 0;
  double thread_instructions = 0;
  tuning::Terms terms{};  // the cost terms that do not depend on the pass's other sweep
};

struct TileCost {
  tuning::CostModel model;
  tuning::Terms terms;
  double unfitted;  // for spills, idle SMs, short stores to peers and the like, whose costs are in tuning.hpp

  double total() const;
};

// A pass of one sweep gives it as both `first` and `second`. `spilled` is the fraction of a thread's registers that do
// not fit.
TileCost cost_of(const kernels::PassRecipe& pass, const TileChoice& first, const TileChoice& second, int blocks_per_sm,
                 double spilled, const DeviceLimits& limits);

}  // namespace fleetfft
