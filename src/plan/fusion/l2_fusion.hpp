// L2 fusion: one launch runs two sweeps, and the second takes each plane while the first's stores are still in L2.
#pragma once

#include <optional>

#include "plan/lowering/lowering.hpp"

namespace fleetfft {

// Whether `array`, which `sweep` writes or reads, is small enough to stay in L2 from one launch to the next.
bool stays_in_l2(const Sweep& sweep, const LocalArray& array, const DeviceLimits& limits);

// Says how to fuse two sweeps, if that pays: where the array `between` them is too large to stay in L2, but its planes
// are not. With `needs_ring`, larger planes are fused too. That saves no time, but it saves a whole array of workspace.
std::optional<PlaneGroups> plane_groups(const Sweep& first, const Sweep& second, const LocalArray& between,
                                        const DeviceLimits& limits, bool needs_ring);

// Returns the ring of a few planes that stands in for the whole of `between`, and sets its slots in `groups`.
LocalArray ring_array(LocalArray between, int last_axis, const DeviceLimits& limits, PlaneGroups& groups);

}  // namespace fleetfft
