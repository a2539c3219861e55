#include "plan/fusion/l2_fusion.hpp"

#include <algorithm>
#include <cmath>

#include "plan/cost/tuning.hpp"
#include "plan/lowering/tile_layout.hpp"

namespace fleetfft {
namespace {

// For two sweeps along one axis, returns the count of the fastest loop if both have that loop, and else 0.
Index common_fastest_loop(const Sweep& second, const Box& box) {
  for (int axis = kMaxAxes - 1; axis > second.axis; --axis)
    if (box[axis].size() > 1) return box[axis].size();
  return second.last_factor_stays ? second.factor_loops.back().count : 0;
}

// Returns the widest strip of at most `wanted_bytes`, or failing that the narrowest that fills whole cache lines.
Index strip_width(Index count, double column_bytes, double wanted_bytes, int element_bytes) {
  Index best = 0;
  for (Index width = kLineBytes / element_bytes; width <= count; ++width) {
    if (static_cast<double>(width) * column_bytes > (best == 0 ? 8 : 1) * wanted_bytes) break;
    const bool keeps_alignment = best * element_bytes % kLineBytes != 0 || width * element_bytes % kLineBytes == 0;
    if (count % width == 0 && keeps_alignment) best = width;
  }
  return best;
}

}  // namespace

bool stays_in_l2(const Sweep& sweep, const LocalArray& array, const DeviceLimits& limits) {
  const double share = sweep.after.distribution.ranks() == 1 ? tuning::kResidentShare : tuning::kResidentShareOnRanks;
  return static_cast<double>(array.bytes) <= share * static_cast<double>(limits.l2_bytes);
}

std::optional<PlaneGroups> plane_groups(const Sweep& first, const Sweep& second, const LocalArray& between,
                                        const DeviceLimits& limits, bool needs_ring) {
  const auto of_l2 = [&](double share) { return share * static_cast<double>(limits.l2_bytes); };
  const auto bytes = static_cast<double>(between.bytes);
  if (first.is_copy() || second.is_copy() || stays_in_l2(first, between, limits)) return {};
  // A convolution is bound by its arithmetic, and the larger of two fused sweeps sets the registers of both. Lines of
  // 65551 points take 5.9 passes unfused, and 5.2 to 9 fused. A whole axis with an op gains, but only as the second
  // sweep: by 16% for a potential on bands of 180^3.
  const auto convolves = [](const Sweep& sweep) { return sweep.recipe.operation == kernels::Operation::convolve; };
  const bool second_suits = !convolves(second) || (second.op && second.factor_loops.empty());
  if (convolves(first) || !second_suits || first.kind != PassKind::single || second.kind != PassKind::single) return {};
  if (first.op && second.op) return {};  // a pass has one op

  // An op finds a line's place from its number, so the lines must come in order: not as strided rows, nor in strips.
  const bool may_reorder = !first.op && !second.op;
  const Index row_stride = may_reorder ? std::max(first.row_stride, second.row_stride) : 1;
  PlaneGroups groups{.planes = row_stride, .row_stride = row_stride};
  for (int axis = 0; axis < std::min(first.axis, second.axis); ++axis) groups.planes *= between.box[axis].size();
  const Index across = may_reorder && first.axis == second.axis ? common_fastest_loop(second, between.box) : 0;
  if (across != 0 && bytes / static_cast<double>(groups.planes) > of_l2(tuning::kStripShare)) {
    Index columns = between.box.points() / between.box[first.axis].size();
    if (second.last_factor_stays && columns == groups.planes) columns *= across;
    const double column_bytes = bytes / static_cast<double>(columns);
    const double wanted = std::clamp(column_bytes * 2 * kLineBytes / between.element_bytes(),
                                     of_l2(tuning::kStripShare), 2 * of_l2(tuning::kStripShare));
    groups.strip_width = strip_width(across, column_bytes, wanted, between.element_bytes());
    if (groups.strip_width != 0) groups.planes = columns / groups.strip_width;
  }
  const double plane_bytes = bytes / static_cast<double>(groups.planes);
  const bool fits = plane_bytes <= of_l2(tuning::kL2Share);
  if (!fits && !needs_ring) return {};
  const double halved_share = first.axis < second.axis ? tuning::kHalvedColumnsShare : tuning::kHalvedPlaneShare;
  groups.queues = plane_bytes <= of_l2(halved_share) ? limits.l2_halves : 1;
  groups.planes_per_group = std::max<Index>(1, static_cast<Index>(of_l2(tuning::kGroupShare) / plane_bytes));
  groups.group_bytes = static_cast<double>(groups.planes_per_group) * plane_bytes;
  groups.most_lag_bytes = of_l2(tuning::kPlaneAndLagShare) - (fits ? plane_bytes : 0);
  return groups;
}

// The ring's rows start on cache lines. Its slots cover the first sweep's lead, plus slack for the second to finish.
LocalArray ring_array(LocalArray between, int last_axis, const DeviceLimits& limits, PlaneGroups& groups) {
  between = with_aligned_rows(between, last_axis);
  const auto l2_bytes = static_cast<double>(limits.l2_bytes);
  groups.most_lag_bytes = std::min(groups.most_lag_bytes, tuning::kRingLagShare * l2_bytes);
  const double slots =
      std::ceil(2 + (groups.most_lag_bytes + tuning::kRingSlackShare * l2_bytes) / groups.queues / groups.group_bytes);
  groups.ring_slots =
      std::min(static_cast<Index>(slots), kernels::divide_up(groups.planes, groups.planes_per_group * groups.queues));
  const Index plane_bytes = between.bytes / groups.planes;
  between.bytes = groups.queues * groups.ring_slots * groups.planes_per_group * plane_bytes;
  return between;
}

}  // namespace fleetfft
