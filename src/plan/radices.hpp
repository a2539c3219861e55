#pragma once

#include <vector>

namespace fleetfft {

// A line's stages, and the threads that share it.
struct Factoring {
  std::vector<int> radices;
  int lanes = 1;
  int points_a_thread = 1;
  double instructions = 0;  // for each point, idle lanes included
};

// For each count of lanes, the factorings that no other beats in both instructions and points a thread.
std::vector<Factoring> factorings_of(int points, int most_points_a_thread);

}  // namespace fleetfft
