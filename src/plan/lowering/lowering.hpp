// Lowering turns sweeps and their array views into one launch: a recipe for the kernel, and its arguments.
#pragma once

#include <span>

#include "plan/cost/tile_cost.hpp"
#include "plan/schedule/array_view.hpp"
#include "plan/schedule/dataflow.hpp"

namespace fleetfft {

// A sweep, and the memory that it reads and writes in one launch.
struct SweepJob {
  const Sweep* sweep = nullptr;
  std::array<ArrayView, 2> views;  // by side
  // For a band whose edges follow the cache lines of the rows that it stores; see kernels::RowSkew.
  struct Skew {
    int grain = 0;  // 0 if it has straight edges
    int lead = 0;
    bool ends_rows = false;
  } skew{};
};

// How the two sweeps of an L2-fused pass take turns. A "plane" is the least data that the first must finish before the
// second can start. It is usually all the axes from the slower sweep's onward, or every `row_stride`-th row of that.
// For two factors of one axis, it is a strip of `strip_width` neighbouring lines. Small planes are taken in groups.
struct PlaneGroups {
  Index planes = 0;
  Index row_stride = 1;
  Index strip_width = 0;
  Index planes_per_group = 0;
  double group_bytes = 0;
  // The most by which the second sweeps of all queues together may trail the first.
  double most_lag_bytes = 0;
  int queues = 1;
  Index ring_slots = 0;  // the groups that the ring holds per queue; 0 if there is no ring

  bool are_whole() const { return row_stride == 1 && strip_width == 0; }
};

// Lowers one sweep, or the two of an L2-fused pass. Its blocks keep to `share_of_sms` of the GPU.
Pass lower(const Dataflow& flow, const Strategy& strategy, std::span<const SweepJob> jobs, const PlaneGroups& groups,
           double share_of_sms = 1);

std::array<SweepFacts, 2> facts_of(const Pass& pass);

// Shortens a launch of the pass to its first `fields`, of Pass::most_fields.
void keep_first_fields(const Pass& pass, Index fields, kernels::PassArguments& arguments);

}  // namespace fleetfft
