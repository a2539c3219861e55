// The benchmark's own kernels. They run on the default stream; the caller checks for launch errors.
#pragma once

#include "bench/points.hpp"
#include "fleetfft/options.hpp"

namespace fleetfft::bench {

void launch_fill(void* field, const Layout& layout, Precision precision, int scalars_per_point);

// Adds to `sums` the comparison of one rank's part of a spectrum with the `whole` one, which is dense.
void launch_compare(const void* spectrum, const Layout& layout, const void* whole, Precision precision,
                    ErrorSums* sums);

}  // namespace fleetfft::bench
