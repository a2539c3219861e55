// The arrays that callers see.
#pragma once

#include "fleetfft/layout.hpp"
#include "plan/route.hpp"

namespace fleetfft {

// A rank's box of the global array, as it lies in memory.
struct LocalArray {
  Box box;
  Strides strides{};
  bool real = false;
  Index bytes = 0;
};

LocalArray dense_array(const Problem& problem, const State& state, int rank);

// Whether real rows carry FFTW's padding, so that each becomes its half spectrum where it lies.
bool pads_rows(const Problem& problem);

struct CallerArrays {
  LocalArray field;
  LocalArray spectrum;
};

CallerArrays caller_arrays(const Problem& problem, Grid grid, int rank);

Layout public_layout(const Problem& problem, const LocalArray& array, bool is_spectrum);

}  // namespace fleetfft
