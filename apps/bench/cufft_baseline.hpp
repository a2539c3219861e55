#pragma once

#include "bench/rig.hpp"

namespace fleetfft::bench {

// A case's whole arrays in cuFFT's basic layout, with no memory yet.
Numbers dense_field(const Case& which);
Numbers dense_spectrum(const Case& which);

// cuFFT's own batched, multi-dimensional plan on this GPU, with nothing added but one kernel to split or merge a split
// spectrum. Null where no single plan does the case, or the whole field does not fit.
std::unique_ptr<Baseline> make_cufft_baseline(const Case& which, const Allocate& allocate);

}  // namespace fleetfft::bench
