#pragma once

#include "bench/case.hpp"

namespace fleetfft::bench {

// The transform lengths that are worth trying for a convolution's baseline, in ascending order. At each of them no
// output that the mode keeps is aliased. A circular convolution at any length but its own repeats the signal's last
// taps - 1 points in front of it.
std::vector<Index> padded_lengths(const Case& which);

}  // namespace fleetfft::bench
