#pragma once

#include "bench/rig.hpp"

namespace fleetfft::bench {

// Pad, transform at `length`, multiply, invert and crop, with one kernel for each pointwise step. Null for f16, for
// signals along any axis but the last, or where it does not fit.
std::unique_ptr<ConvolutionBaseline> make_cufft_convolution(const Case& which, Index length, const Allocate& allocate);

}  // namespace fleetfft::bench
