#pragma once

#include "bench/case.hpp"

namespace fleetfft::bench {

// The first multiple of `factor`, from `least` on, with no prime factor above 7.
Index next_smooth(Index least, Index factor);

// The transform lengths that are worth trying for a convolution's baseline, in ascending order. At each of them no
// output that the mode keeps is aliased. A circular convolution at any length but its own repeats the signal's last
// taps - 1 points in front of it.
std::vector<Index> padded_lengths(const Case& which);

}  // namespace fleetfft::bench
