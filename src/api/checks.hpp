// Refusals that plans and convolutions share.
#pragma once

#include <string>
#include <vector>

#include "transport/device.hpp"

namespace fleetfft {

// Collective: every rank must give rank 0's terms, each as it would read in a message.
void check_agreement(const Communicator& communicator, const std::vector<std::string>& terms);

// A buffer that a call is given.
struct Extent {
  const char* role;
  const void* memory;
  std::size_t bytes;

  bool overlaps(const Extent& other) const;
  void check(const Device& device, std::size_t alignment) const;
};

}  // namespace fleetfft
