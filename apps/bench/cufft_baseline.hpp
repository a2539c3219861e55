#pragma once

#include <memory>
#include <string>

#include "bench/rig.hpp"

namespace fleetfft::bench {

// cuFFT's own multi-dimensional plan on this GPU, with nothing added: its inverse is unscaled, and for a real field
// destroys its input. Null for more than three axes, or where the whole field does not fit.
std::unique_ptr<Baseline> make_cufft_baseline(const Case& which, const Plan& plan, Rig& rig);

std::string cufft_version();

}  // namespace fleetfft::bench
