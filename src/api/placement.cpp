#include "api/placement.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "cuda/gpu.hpp"
#include "host/host_device.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft {
namespace {

struct Company {
  int before = 0;  // lower ranks with this rank's key
  int all = 0;
  bool any_shared = false;
  std::vector<int> lowest{};  // by rank: the lowest with its key
};

Company company_by(const Communicator& communicator, const std::string& key) {
  const std::vector<std::string> keys = communicator.gather_all(key);
  Company company{static_cast<int>(std::count(keys.begin(), keys.begin() + communicator.rank(), key)),
                  static_cast<int>(std::count(keys.begin(), keys.end(), key))};
  std::map<std::string, int> lowest;
  for (const std::string& each : keys)
    company.lowest.push_back(lowest.try_emplace(each, static_cast<int>(company.lowest.size())).first->second);
  company.any_shared = lowest.size() < keys.size();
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
  placement.nodes = node.lowest;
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
  free_abandoned_mappings(communicator);
  const Company gpu = company_by(communicator, placement.device->identity());
  placement.sharers = gpu.all;
  placement.gpus_shared = gpu.any_shared;
  // NCCL takes ranks with different NCCL_HOSTIDs for different machines.
  const char* host_id = std::getenv("NCCL_HOSTID");
  placement.nccl_refuses =
      company_by(communicator, placement.device->identity() + (host_id == nullptr ? "" : host_id)).any_shared;
  return placement;
}

}  // namespace fleetfft
