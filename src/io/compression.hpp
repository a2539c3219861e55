// Shuffle and gzip, as HDF5's filters apply them, but on several threads.
#pragma once

#include <functional>

#include "io/descriptor.hpp"
#include "io/hdf5.hpp"

namespace fleetfft::io {

// Told how many more points are done.
using ProgressReport = std::function<void(Index points)>;

// Gives a dataset's creation list the chunks and filters of write_compressed().
void set_compression(hid_t storage, const Shape& shape, std::size_t element_bytes, int level);

// Fills such a dataset with the array that lies in `file` from `offset` on.
void write_compressed(hid_t dataset, const Descriptor& file, std::size_t offset, std::size_t element_bytes, int level,
                      const ProgressReport& report, const std::string& action);

}  // namespace fleetfft::io
