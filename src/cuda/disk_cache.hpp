// Compiled kernels under $XDG_CACHE_HOME/fleetfft. The cache only saves time: no trouble with it is an error.
#pragma once

#include <string>

namespace fleetfft {

// Empty where the entry is missing or damaged.
std::string read_cached(const std::string& stub);

void write_cached(const std::string& stub, const std::string& cubin);

}  // namespace fleetfft
