#pragma once

#include <nccl.h>

#include <memory>
#include <mutex>

#include "cuda/gpu_device.hpp"

namespace fleetfft {

void check_nccl(ncclResult_t status, const char* call);

// Making one takes seconds and much memory, so it is kept with the caller's MPI communicator for later plans.
// Destroying one may wait for other ranks, so that happens only inside collective calls: once its MPI communicator is
// freed and its plans are closed, or else in MPI_Finalize.
class NcclCommunicator {
 public:
  // Collective.
  static std::shared_ptr<NcclCommunicator> of(MPI_Comm parent, const Communicator& communicator, const GpuDevice& gpu);
  // Collective: gives up a reference, and destroys the communicator if no rank has another.
  static void close(std::shared_ptr<NcclCommunicator> reference, const Communicator& communicator);

  ncclComm_t handle = nullptr;
  CUctx_st* context = nullptr;
  std::mutex mutex;  // NCCL allows one thread at a time
};

}  // namespace fleetfft
