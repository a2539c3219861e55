#pragma once

#include "transport/device.hpp"

namespace fleetfft {

// Runs the GPU's kernel bodies on the calling thread: tiles in ticket order, and a block's threads a phase at a time.
Launcher make_host_launcher(const Pass& pass);

}  // namespace fleetfft
