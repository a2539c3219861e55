#pragma once

#include "bench/rig.hpp"

namespace fleetfft::bench {

// A solver job as a careful user writes it: cuFFT's own 3D plans, and one kernel between two transforms. Null where it
// does not fit.
std::unique_ptr<SolverBaseline> make_cufft_solver(const Case& which, const Allocate& allocate);

}  // namespace fleetfft::bench
