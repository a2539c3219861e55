// From sweeps over views to a launch.
#pragma once

#include <span>

#include "plan/strategy.hpp"
#include "plan/view.hpp"

namespace fleetfft {

struct SweepJob {
  int axis = 0;
  kernels::Operation operation = kernels::Operation::copy;
  bool inverse = false;
  std::array<View, 2> views;  // by side
  double scale = 1;
};

// How two sweeps take the planes that they share: the axes from the slower of their two onwards.
struct PlaneGroups {
  Index planes = 0;
  Index planes_a_group = 0;
  double lag = 0;        // groups by which the second sweep trails the end of its group in the first
  Index ring_slots = 0;  // 0 where they meet in the second's destination
};

// One sweep, or two with their groups.
Pass lower(const Problem& problem, const Strategy& strategy, std::span<const SweepJob> jobs, const PlaneGroups& groups);

}  // namespace fleetfft
