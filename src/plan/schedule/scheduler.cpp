#include "plan/schedule/scheduler.hpp"

#include <algorithm>

#include "plan/cost/tuning.hpp"
#include "plan/fusion/axis_merge.hpp"
#include "plan/fusion/axis_split.hpp"
#include "plan/fusion/cluster_fusion.hpp"
#include "plan/fusion/op_chain.hpp"
#include "plan/fusion/packing.hpp"
#include "plan/schedule/interfaces.hpp"
#include "plan/schedule/steps.hpp"

namespace fleetfft {
namespace {

// A share is the rank's part of the largest array of the call, even if that one never leaves the chip.
Index overlap_budget(const Dataflow& flow, const Strategy& strategy, int rank) {
  Index share = 0;
  const auto include = [&](const Sweep& sweep) {
    share = std::max({share, dense_array(sweep.before, rank).bytes, dense_array(sweep.after, rank).bytes});
  };
  for (const Sweep& sweep : flow.sweeps) {
    include(sweep);
    std::ranges::for_each(sweep.parts, include);
  }
  return std::max(static_cast<Index>(tuning::kMostWorkspaceShares * static_cast<double>(share)),
                  2 * share + strategy.limits.l2_bytes);  // which has room for a ring
}

// Keeps the buffers of each side of each chunked exchange to themselves, as far as the budget allows.
MemoryPlan place_within(Index budget, const Passes& passes, const Assignment& assignment) {
  std::vector<Reservation> reservations(passes.links.size());
  MemoryPlan best = place_buffers(passes, assignment, reservations);
  for (bool Reservation::*side : {&Reservation::after, &Reservation::before}) {
    for (int sweep = 0; sweep < passes.last(); ++sweep) {
      const std::optional<Transpose>& transpose = passes.links[sweep].transpose;
      if (!transpose || transpose->stores_directly() || transpose->chunks().size() == 1) continue;
      reservations[sweep].*side = true;
      MemoryPlan memory = place_buffers(passes, assignment, reservations);
      if (memory.bytes() <= std::max(budget, best.bytes())) {
        best = std::move(memory);
      } else {
        reservations[sweep].*side = false;
      }
    }
  }
  return best;
}

Traffic traffic_of(const Passes& passes) {
  Traffic traffic;
  for (int sweep = 0; sweep <= passes.last(); ++sweep) {
    const Sweep& own = passes.flow.sweeps[sweep];
    if (!passes.is_second_of_pass(sweep)) traffic.read_bytes += dense_array(own.before, passes.rank).bytes;
    if (own.op) traffic.read_bytes += own.op->stored_bytes;
    if (!passes.links[sweep].fusion) traffic.written_bytes += dense_array(own.after, passes.rank).bytes;
  }
  if (passes.flow.output().adds) traffic.read_bytes += dense_array(passes.flow.sweeps.back().after, passes.rank).bytes;
  return traffic;
}

}  // namespace

Schedule make_schedule(Dataflow flow, const Strategy& strategy, int rank) {
  const bool has_clusters = strategy.limits.is_gpu() && flow.allows_cluster_fusion;
  if (has_clusters) merge_two_axes(flow, strategy, rank);
  if (has_clusters) split_middle_axis(flow, strategy, rank);
  flow.sweeps = without_packing_copies(std::move(flow.sweeps), strategy, tuning::kShortestRemoteRun);
  if (has_clusters) fuse_planes_in_clusters(flow, strategy, rank);
  // A lone sweep that cannot work in place goes by way of a temporary array.
  if (flow.sweeps.size() == 1 && !first_sweep_may_write_output(flow))
    flow.sweeps.push_back(copy_sweep(flow.sweeps[0].axis, flow.sweeps[0].after, flow.sweeps[0].after));

  const Passes passes(flow, strategy, rank);
  const Index budget = overlap_budget(flow, strategy, rank);
  MemoryPlan memory = place_within(std::min(budget, strategy.spare_bytes), passes, assign_buffers(passes));
  const bool is_within_budget = memory.bytes() <= budget;
  place_interfaces(passes, memory);
  return {flow.call,
          flow.signature,
          make_steps(make_tasks(passes, memory)),
          memory.workspace_bytes,
          memory.mapped_bytes,
          traffic_of(passes),
          is_within_budget};
}

}  // namespace fleetfft
