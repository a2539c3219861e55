// Which device each rank uses, and which transport joins them. All ranks come to the same choice.
#pragma once

#include "transport/device.hpp"
#include "transport/wire.hpp"

namespace fleetfft {

struct Placement {
  std::shared_ptr<Device> device;
  int sharers = 1;           // ranks that use this rank's memory, itself included
  bool gpus_shared = false;  // by any two ranks
  bool nccl_refuses = false;
  std::string remark;  // why the automatic choice is the host

  Backend backend() const { return device->ordinal() >= 0 ? Backend::cuda : Backend::host; }
  std::string summary() const;
};

// Collective.
Placement place(const Communicator& communicator, const Options& options);

struct Connection {
  Transport transport = Transport::mpi;
  std::unique_ptr<Wire> wire;  // null where there is nothing to exchange
  std::string summary;
};

// Collective.
Connection connect(const Communicator& communicator, MPI_Comm parent, const Placement& placement, Transport wanted,
                   const std::vector<const Exchange*>& exchanges);

}  // namespace fleetfft
