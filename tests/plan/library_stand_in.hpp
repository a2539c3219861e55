#pragma once

#include "plan/schedule.hpp"

namespace fleetfft::test {

// Does on the CPU what cuFFT does for a pass of the cufft engine, down to spoiling the input of a real inverse.
void run_library_call(const Pass& pass, const Addresses& addresses);

}  // namespace fleetfft::test
