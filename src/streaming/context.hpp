#pragma once

#include "runtime/placement.hpp"
#include "streaming/pieces.hpp"
#include "streaming/staging.hpp"

namespace fleetfft {

// What the streamed passes of one job share. It must outlive them.
struct StreamingContext {
  const Communicator& world;
  Placement placement;
  std::size_t memory_limit = 0;  // bytes of device memory per rank; 0 leaves only the device's own limit
  ProgressReport report{};       // optional; it follows the second pass, whose slabs the caller never sees
  Staging staging{placement.device};

  // The options of a plan that runs on this rank alone, within its share of the device.
  Options on_own_device(Options options) const;
  // Collective. Throws out_of_memory if a rank's share of the host's memory is less.
  void require_host_memory(double bytes) const;
  std::string summary() const;
};

// Loads a slab onto the device, or stores it from there. Every rank calls it equally often, so it may be collective,
// and the slab may be empty. It must throw on all ranks or on none.
using SlabTransfer = std::function<void(const Region& slab)>;

}  // namespace fleetfft
