#pragma once

#include <vector>

namespace fleetfft {

// A line's stages, and the threads that share it.
struct Factoring {
  std::vector<int> radices;
  int lanes = 1;
  int points_a_thread = 1;
};

// The factoring with the fewest instructions, idle lanes included, that keeps to `most_points` a thread where any can.
// Fewer lanes than `fewest_lanes` count as an extra trip through shared memory on each side.
Factoring factor(int points, int most_points, int fewest_lanes);

}  // namespace fleetfft
