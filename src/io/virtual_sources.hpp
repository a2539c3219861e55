// HDF5 reads a missing piece of a virtual dataset as its fill value, and says nothing.
#pragma once

#include <filesystem>
#include <vector>

#include "io/hdf5.hpp"

namespace fleetfft::io {

// The files from which `wanted` of a virtual dataset comes; none for any other dataset. Refuses a source that is
// missing, unwritten or too small, and points that have no source.
std::vector<std::filesystem::path> checked_sources(hid_t dataset, const Hyperslab& wanted);

}  // namespace fleetfft::io
