#include "plan/fusion/cluster_fusion.hpp"

#include <algorithm>
#include <optional>

#include "plan/cost/tuning.hpp"
#include "plan/fusion/l2_fusion.hpp"
#include "plan/schedule/mapped_layout.hpp"

namespace fleetfft {
namespace {

using kernels::divide_up;
using kernels::kIn;
using kernels::kOut;

int convolved_points(const Sweep& sweep) {
  return sweep.recipe.operation == kernels::Operation::convolve ? sweep.recipe.points : 0;
}

// The smallest cluster whose blocks hold no more than `values`, and have nearly equal shares.
std::optional<ClusterTile> in_cluster(ClusterTile tile, double values, const DeviceLimits& limits) {
  for (; tile.cluster <= limits.cluster_blocks; tile.cluster *= 2)
    if (static_cast<double>(tile.values()) <= values && tile.waste() <= tuning::kMostClusterWaste) return tile;
  return {};
}

std::optional<ClusterTile> plane_tile(const Sweep& first, const Sweep& second, const LocalArray& between,
                                      int element_bytes, const DeviceLimits& limits) {
  if (between.bytes == 0 || !is_rows(first.after.distribution.shape, std::max(first.axis, second.axis))) return {};
  const ClusterTile whole{{edge_of(first, between), edge_of(second, between)}};
  const auto bytes = static_cast<double>(whole.values() * element_bytes);
  const double room = limits.shared_bytes_per_block;
  if (!stays_in_l2(first, between, limits)) {
    if (std::max(convolved_points(first), convolved_points(second)) > 0 || bytes > tuning::kLargestPlaneShare * room)
      return {};
    const std::optional<ClusterTile> small = in_cluster(whole, tuning::kSmallTileShare * room / element_bytes, limits);
    return small ? small : in_cluster(whole, tuning::kPairedTileShare * room / element_bytes, limits);
  }

  if (std::max(convolved_points(first), convolved_points(second)) > tuning::kLongestClusterConvolution) return {};

  // The array stays in L2 anyway, so fusing saves only a launch, while too few tiles leave SMs idle. Both are weighed
  // in the bytes that the busiest SM moves.
  const Index planes = between.box.points() / (whole.edges[0].stored * whole.edges[1].stored);
  std::optional<ClusterTile> best;
  double least = bytes * static_cast<double>(planes) / limits.multiprocessors + tuning::kLaunchBytes;
  for (ClusterTile tile = whole; tile.cluster <= limits.cluster_blocks; tile.cluster *= 2) {
    const auto block_bytes = static_cast<double>(tile.values() * element_bytes);
    const auto turns = static_cast<double>(divide_up<Index>(planes * tile.cluster, limits.multiprocessors));
    const double busiest = block_bytes * turns + (tile.cluster > 1 ? tuning::kClusterBytes * (turns + 1) : 0);
    if (busiest >= least || block_bytes > tuning::kLargestPlaneShare * room ||
        tile.values() > tuning::kMostClusterValues)
      continue;
    least = busiest;
    best = tile;
  }
  return best;
}

}  // namespace

Edge edge_of(const Sweep& sweep, const LocalArray& between) {
  const Index stored = between.box[sweep.axis].size();
  return {stored, std::max<Index>(stored, sweep.recipe.points)};
}

Index ClusterTile::values() const {
  return width * std::max(kernels::round_up(divide_up<Index>(edges[0].stored, cluster), grain) * edges[1].points,
                          divide_up<Index>(edges[1].stored, cluster) * edges[0].points);
}

double ClusterTile::waste() const {
  return static_cast<double>(values() * cluster) / static_cast<double>(ClusterTile{edges, width}.values()) - 1;
}

Index grain_for_link(const Sweep& sender, const LinkUse& link, int rows_axis) {
  if (!link.stores_directly() || sender.axis >= rows_axis) return 1;
  return remote_row_grain(sender.after.distribution.shape[rows_axis], sender.after.element_bytes());
}

bool can_fuse(const Sweep& sweep) {
  return sweep.kind == PassKind::single && !sweep.op && !sweep.is_copy() && sweep.recipe.tensor_cores == 0 &&
         sweep.recipe.row_points == 0 && sweep.recipe.points == sweep.tables.root_order &&
         !(sweep.before.real && sweep.after.real);
}

Sweep fused(Sweep first, Sweep second, const ClusterTile& shape, bool keeps_order) {
  Sweep tile{std::max(first.axis, second.axis), first.before, second.after};
  tile.recipe.operation = kernels::Operation::dft;
  tile.in_place = first.in_place && second.in_place;
  // A sweep of one radix stage needs no shared memory before it stores, so the shorter goes first if the two commute.
  if (!keeps_order && first.before == first.after && second.before == second.after &&
      second.recipe.points < first.recipe.points) {
    std::swap(first, second);
  } else {
    second.recipe.layer_grain = static_cast<int>(shape.grain);
  }
  first.recipe.maps[kOut].in_shared = second.recipe.maps[kIn].in_shared = 1;
  first.recipe.layer_lines = second.recipe.layer_lines = shape.width;
  tile.parts = {first, second};
  tile.kind = PassKind::cluster_fused;
  tile.cluster = shape.cluster;
  return tile;
}

// Beside an exchange it does not pay: a real 256^3 slab on 8 emulated ranks took 42 us with it, and 39 without.
void fuse_planes_in_clusters(Dataflow& flow, const Strategy& strategy, int rank) {
  std::vector<Sweep>& sweeps = flow.sweeps;
  const auto exchanges_after = [&](int sweep) { return link_after(sweeps, sweep, strategy).exists(); };
  for (int index = 0; index + 1 < std::ssize(sweeps); ++index) {
    if (!can_fuse(sweeps[index]) || !can_fuse(sweeps[index + 1]) || exchanges_after(index - 1) ||
        exchanges_after(index) || exchanges_after(index + 1))
      continue;
    const std::optional<ClusterTile> plane =
        plane_tile(sweeps[index], sweeps[index + 1], dense_array(sweeps[index].after, rank),
                   2 * flow.arithmetic_bytes(), strategy.limits);
    if (!plane) continue;
    sweeps[index] = fused(sweeps[index], sweeps[index + 1], *plane);
    sweeps.erase(sweeps.begin() + index + 1);
  }
}

}  // namespace fleetfft
