#include "plan/fusion/axis_merge.hpp"

#include <algorithm>

#include "kernels/butterfly.cuh"
#include "plan/cost/tuning.hpp"
#include "plan/fusion/cluster_fusion.hpp"
#include "plan/fusion/l2_fusion.hpp"
#include "plan/fusion/packing.hpp"
#include "plan/schedule/passes.hpp"

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;

bool is_plain_dft(const Sweep& sweep) {
  return can_fuse(sweep) && sweep.before == sweep.after && sweep.recipe.points > 1 && sweep.recipe.type == 0 &&
         can_work_across_pieces(sweep, kIn) && can_work_across_pieces(sweep, kOut);
}

// Whether the points of each plane over `axis` and the next are evenly spaced, as those of a line must be.
bool has_even_planes(const LocalArray& array, int axis) {
  return array.strides[axis] == array.box[axis + 1].size() * array.strides[axis + 1];
}

std::optional<Sweep> merged(const Sweep& first, const Sweep& second, const Dataflow& flow, const DeviceLimits& limits) {
  const auto& [slow, fast] = first.axis < second.axis ? std::tie(first, second) : std::tie(second, first);
  if (!is_plain_dft(slow) || !is_plain_dft(fast) || slow.axis + 1 != fast.axis ||
      !has_even_planes(flow.input(), slow.axis) || !has_even_planes(flow.output(), slow.axis))
    return {};
  const int row = fast.recipe.points;
  const Index points = Index{row} * slow.recipe.points;
  const int bytes = fast.before.element_bytes();
  const double room = limits.shared_bytes_per_block;
  // The first radix stage reads a contiguous plane in runs of a row's length over its radix.
  const bool suits = fast.axis == flow.axes - 1
                         ? static_cast<double>(points * bytes) <= tuning::kMergedPlaneShare * room &&
                               row / kernels::smallest_prime_factor(row) * bytes >= tuning::kShortestRun
                         : static_cast<double>(points * tuning::kShortestRun) <= tuning::kTileShare * room &&
                               points <= tuning::kLongestFastColumn;
  if (!suits) return {};
  Sweep plane = slow;
  plane.recipe.row_points = row;
  plane.tables.root_order = plane.recipe.length = plane.recipe.dft_length = plane.recipe.points =
      static_cast<int>(points);
  plane.scale *= fast.scale;
  return plane;
}

}  // namespace

void merge_two_axes(Dataflow& flow, const Strategy& strategy, int rank) {
  std::vector<Sweep>& sweeps = flow.sweeps;
  const auto is_local = [&](int sweep) { return !link_after(sweeps, sweep, strategy).exists(); };
  // Temporary arrays may have padded rows. Under these conditions, contiguous planes go straight to the output.
  if (sweeps.size() != 3 || !is_local(0) || !is_local(1) || flow.is_half_precision() || flow.aligns_temporaries ||
      !output_spares_other_lines(flow))
    return;
  for (const int first : {0, 1}) {
    const std::optional<Sweep> plane = merged(sweeps[first], sweeps[first + 1], flow, strategy.limits);
    if (!plane) continue;
    const std::vector<Sweep> two = first == 0 ? std::vector{*plane, sweeps[2]} : std::vector{sweeps[0], *plane};
    const bool keeps_arrays = std::ranges::all_of(sweeps, is_plain_dft);
    if ((keeps_arrays || plane->axis + 2 < flow.axes) &&
        plane_groups(two[0], two[1], dense_array(two[0].after, rank), strategy.limits, false)) {
      sweeps = two;
      return;
    }
  }
}

}  // namespace fleetfft
