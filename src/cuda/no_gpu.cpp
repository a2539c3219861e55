#include "cuda/gpu.hpp"
#include "support/fail.hpp"

namespace fleetfft {

std::string why_no_gpu() { return "fleetfft was built without CUDA"; }

std::shared_ptr<Device> make_gpu_device(int /*wanted*/, int /*local_rank*/) {
  fail(Status::unavailable, "{}", why_no_gpu());
}

std::unique_ptr<Wire> make_nccl_wire(const Communicator& /*communicator*/, MPI_Comm /*parent*/,
                                     const std::shared_ptr<Device>& /*device*/,
                                     const std::vector<const Exchange*>& /*exchanges*/) {
  fail(Status::unavailable, "{}", why_no_gpu());
}

std::unique_ptr<PeerWire> make_peer_wire(const Communicator& /*communicator*/,
                                         const std::shared_ptr<Device>& /*device*/, Index /*bytes*/,
                                         const std::vector<const Exchange*>& /*exchanges*/) {
  fail(Status::unavailable, "{}", why_no_gpu());
}

void free_abandoned_mappings(const Communicator& /*communicator*/) {}

}  // namespace fleetfft
