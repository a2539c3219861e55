// From sweeps over views to a launch.
#pragma once

#include <span>

#include "plan/sweeps.hpp"
#include "plan/view.hpp"

namespace fleetfft {

struct SweepJob {
  const Sweep* sweep = nullptr;
  std::array<View, 2> views;  // by side
};

// How two sweeps take the planes that they share. A plane is the axes from the slower of their two onwards; or, for two
// digits of one axis, a strip of it that is `strip_width` neighbouring lines wide.
struct PlaneGroups {
  Index planes = 0;
  Index strip_width = 0;
  Index planes_a_group = 0;
  double group_bytes = 0;
  double most_lag_bytes = 0;  // by which the second sweep may trail the end of its group in the first
  Index ring_slots = 0;       // 0 where they meet in a whole array
};

// One sweep, or two with their groups.
Pass lower(const Problem& problem, const Strategy& strategy, std::span<const SweepJob> jobs, const PlaneGroups& groups);

}  // namespace fleetfft
