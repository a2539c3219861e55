#pragma once

#include "fleetfft/options.hpp"

namespace fleetfft {

// All that the planner knows of a device. The defaults are an H100's, whose schedules the CPU executor also runs.
struct DeviceLimits {
  Index l2_bytes = Index{50} << 20;
  int multiprocessors = 132;
  int shared_bytes_a_block = 227 << 10;
  int shared_bytes_an_sm = 228 << 10;
};

struct Knobs {
  int thread_bytes = 256;
  int segment_bytes = 0;
  int least_threads = 128;
  int registers = 0;
  int variant = 0;
  int twiddle_products = 1;
  int slack_kib = 8192;
  int group_kib = 1024;
  int fuse = 1;
  int ring = 0;
  int caching[4] = {1, 0, 0, 1};
  int row_rounds = 1;
  int warp_local = 1;
};

// How to solve a Problem.
struct Strategy {
  Grid grid{1, 1};
  DeviceLimits limits;
  Knobs lone{.caching = {0, 0, 0, 0}};
  Knobs pair{};
};

}  // namespace fleetfft
