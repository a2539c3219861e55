#pragma once

#include "fleetfft/options.hpp"

namespace fleetfft {

// All that the planner knows of a device. The defaults are an H100's, whose schedules the CPU executor also runs.
struct DeviceLimits {
  Index l2_bytes = Index{50} << 20;
  int multiprocessors = 132;
  int shared_bytes_a_block = 227 << 10;
  int shared_bytes_an_sm = 228 << 10;

  auto operator<=>(const DeviceLimits&) const = default;
};

// How to solve a Problem.
struct Strategy {
  Grid grid{1, 1};
  DeviceLimits limits;
  int tiling = 0;  // 0 takes each pass's best tiling by the cost model, 1 its second best, and so on
};

}  // namespace fleetfft
