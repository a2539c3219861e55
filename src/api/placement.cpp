#include "api/placement.hpp"

#include <algorithm>
#include <cstdlib>

#include "cuda/gpu.hpp"
#include "host/host_device.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"
#include "transport/mpi_wire.hpp"

namespace fleetfft {
namespace {

struct Company {
  int before = 0;  // lower ranks with this rank's key
  int all = 0;
  bool any_shared = false;
};

Company company_by(const Communicator& communicator, const std::string& key) {
  const std::vector<std::string> keys = communicator.gather_all(key);
  Company company{static_cast<int>(std::count(keys.begin(), keys.begin() + communicator.rank(), key)),
                  static_cast<int>(std::count(keys.begin(), keys.end(), key))};
  company.any_shared = communicator.reduce_all(company.all, MPI_MAX) > 1;
  return company;
}

// The launcher's count comes first, since it also tells apart the ranks of different communicators.
int node_local_rank(int in_communicator) {
  for (const char* variable : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"})
    if (const char* value = std::getenv(variable)) return std::abs(static_cast<int>(std::strtol(value, nullptr, 10)));
  return in_communicator;
}

}  // namespace

std::string Placement::summary() const {
  return fmt::format("{} ({})", name_of(backend()), remark.empty() ? device->name() : remark);
}

Placement place(const Communicator& communicator, const Options& options) {
  Placement placement;
  placement.device = make_host_device();
  const Company node = company_by(communicator, placement.device->identity());
  placement.sharers = node.all;
  if (options.backend == Backend::host) return placement;

  const std::string obstacle = why_no_gpu();
  if (options.backend == Backend::automatic && communicator.reduce_all(obstacle.empty() ? 1 : 0, MPI_MAX) == 0) {
    placement.remark = obstacle;
    return placement;
  }
  communicator.agree([&] {
    if (!obstacle.empty()) fail(Status::unavailable, "the cuda back end cannot run: {}. Use the host one.", obstacle);
    placement.device = make_gpu_device(options.device, node_local_rank(node.before));
  });
  const Company gpu = company_by(communicator, placement.device->identity());
  placement.sharers = gpu.all;
  placement.gpus_shared = gpu.any_shared;
  // NCCL takes ranks with different NCCL_HOSTIDs for different machines.
  const char* host_id = std::getenv("NCCL_HOSTID");
  placement.nccl_refuses =
      company_by(communicator, placement.device->identity() + (host_id == nullptr ? "" : host_id)).any_shared;
  return placement;
}

Connection connect(const Communicator& communicator, MPI_Comm parent, const Placement& placement, Transport wanted,
                   const std::vector<const Exchange*>& exchanges) {
  const bool on_gpu = placement.device->ordinal() >= 0;
  if (wanted == Transport::nccl && !on_gpu)
    fail(Status::unavailable, "the nccl transport needs the cuda back end, and this plan runs on the host{}. Use mpi.",
         placement.remark.empty() ? "" : fmt::format(" ({})", placement.remark));
  if (exchanges.empty()) return {Transport::mpi, nullptr, "no exchange"};
  if (wanted == Transport::nccl && placement.nccl_refuses)
    fail(Status::unavailable, "the nccl transport needs a GPU for each rank, and some ranks share one. Use mpi.");

  std::string reason = wanted == Transport::automatic && placement.gpus_shared ? " (ranks share a GPU)" : "";
  if (on_gpu && wanted != Transport::mpi && reason.empty()) {
    try {
      return {Transport::nccl, make_nccl_wire(communicator, parent, placement.device, exchanges), "nccl"};
    } catch (const Error& error) {
      if (wanted == Transport::nccl) throw;
      reason = fmt::format(" ({})", error.what());
    }
  }
  Connection connection{Transport::mpi, nullptr, on_gpu ? "mpi staged through the host" + reason : "mpi"};
  communicator.agree([&] { connection.wire = make_mpi_wire(communicator, *placement.device, exchanges); });
  return connection;
}

}  // namespace fleetfft
