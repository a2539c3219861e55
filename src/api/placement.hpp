// Which device each rank uses. All ranks come to the same back end.
#pragma once

#include "transport/device.hpp"

namespace fleetfft {

struct Placement {
  std::shared_ptr<Device> device;
  int sharers = 1;           // ranks that use this rank's memory, itself included
  bool gpus_shared = false;  // by any two ranks
  std::vector<int> nodes;    // by rank: the lowest rank on its node
  bool nccl_refuses = false;
  std::string remark;  // why the automatic choice is the host

  Backend backend() const { return device->ordinal() >= 0 ? Backend::cuda : Backend::host; }
  std::string summary() const;
};

// Collective.
Placement place(const Communicator& communicator, const Options& options);

}  // namespace fleetfft
