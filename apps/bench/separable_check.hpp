#pragma once

#include "bench/case.hpp"
#include "bench/points.hpp"
#include "fleetfft/plan.hpp"

namespace fleetfft::bench {

// Collective. Checks the whole forward output where no baseline can hold the field. The input is a sum of outer
// products of random lines, whose spectrum is the same sum over the lines' DFTs; those are summed directly.
ErrorSums check_with_separable_field(const Case& which, Plan& plan);

}  // namespace fleetfft::bench
