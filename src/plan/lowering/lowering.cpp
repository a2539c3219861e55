#include "plan/lowering/lowering.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/pass.cuh"
#include "plan/algorithm/cufft_sweeps.hpp"
#include "plan/cost/tuning.hpp"
#include "plan/fusion/op_chain.hpp"
#include "plan/lowering/fused_lowering.hpp"
#include "plan/lowering/loops.hpp"
#include "plan/lowering/tile_layout.hpp"
#include "plan/lowering/tiling.hpp"

namespace fleetfft {
namespace {

using kernels::divide_up;
using kernels::kIn;
using kernels::kOut;
using kernels::Side;

constexpr Index kFarLines = 4;  // lines that start further apart than this many elements are not neighbours

SweepFacts facts_of_sweep(const Pass& pass, int index) {
  const kernels::SweepRecipe& recipe = pass.recipe.sweeps[index];
  const kernels::SweepArguments& arguments = pass.arguments.sweeps[index];
  SweepFacts facts{.lines = static_cast<int>(std::bit_ceil(std::min<unsigned>(arguments.lines, kPlentyOfLines)))};
  for (const Side side : {kIn, kOut}) {
    if (recipe.loops == 0) break;
    const bool rows = recipe.maps[side].mapping.along_points != 0;
    const bool cut_along = recipe.maps[side].pieces != 0 && recipe.maps[side].point_step != 0;
    const Index piece = recipe.maps[side].outer_points != 0 ? pass.memory[index][side].pieces[0].points : 1;
    const Index stride = rows ? recipe.maps[side].length : arguments.maps[side].point_stride * piece;
    const Index next_line =
        recipe.layers != 0 ? arguments.maps[side].layer_stride : arguments.loops[recipe.loops - 1].step.offsets[side];
    const Index pitch = rows && !cut_along ? next_line : stride;
    const int bytes = access_bytes(recipe.maps[side], pass.recipe.real_bytes);
    facts.alignments[side] = static_cast<int>(std::gcd(pitch * bytes, kLineBytes));
  }
  facts.has_neighbours = recipe.loops != 0 && arguments.loops[recipe.loops - 1].step.offsets[kIn] <= kFarLines;
  return facts;
}

void group_lines(const PlaneGroups& groups, Pass& pass) {
  kernels::L2Order& order = pass.arguments.order;
  const auto count = static_cast<unsigned>(divide_up(groups.planes, groups.planes_per_group));
  order.queue_groups[0] = divide_up<unsigned>(count, groups.queues);
  order.queue_groups[1] = count - order.queue_groups[0];
  for (const int sweep : {0, 1})
    order.group_lines[sweep] = pass.arguments.sweeps[sweep].lines / groups.planes * groups.planes_per_group;
  order.slots = kernels::Divisor(std::max<Index>(groups.ring_slots, 1));
}

void interleave(const PlaneGroups& groups, const DeviceLimits& limits, Pass& pass) {
  kernels::L2Order& order = pass.arguments.order;
  const int queues = order.queues();
  for (const int sweep : {0, 1})
    order.group_tiles[sweep] =
        kernels::Divisor(divide_up<unsigned>(order.group_lines[sweep], pass.recipe.sweeps[sweep].lines));
  const unsigned first_tiles = order.group_tiles[0].value;
  order.period = kernels::Divisor(first_tiles + order.group_tiles[1].value);
  // The groups whose tiles are running at one time.
  const double in_flight = 2.0 * pass.recipe.blocks_per_sm * limits.multiprocessors / order.period.value;
  const double lag = std::min(tuning::kLagOfTiles * in_flight, groups.most_lag_bytes / groups.group_bytes) / queues;
  order.lead =
      std::min(first_tiles + static_cast<unsigned>(lag * first_tiles), order.queue_groups[queues - 1] * first_tiles);
  pass.arguments.tiles = order.groups() * order.period.value;
}

// An odd real line takes the whole of a complex DFT only if it is a factor, or if its modes go to a peer. Half of them
// would be stored in falling order, which does not make aligned runs.
void halve_if_real(kernels::SweepRecipe& sweep) {
  auto& [in, out] = sweep.maps;
  const bool inverse = in.half_spectrum != 0;
  const kernels::MapRecipe& modes = inverse ? in : out;
  if (sweep.operation != kernels::Operation::dft || sweep.points != sweep.length || sweep.length % 2 == 0 ||
      (sweep.type | sweep.tensor_cores | in.twiddled | out.twiddled | modes.remote) != 0 || modes.window == 0 ||
      modes.window > sweep.length / 2 + 1 || (inverse ? out : in).element != kernels::Element::real)
    return;
  sweep.hermitian = 1;
  in.half_spectrum = 0;
}

// The count is rounded up, so that similar sets of shells share a kernel.
int chip_sums_for(const PointwiseOp& op, const DeviceLimits& limits) {
  const auto sums = std::bit_ceil<std::size_t>(std::max<Index>(2, op.shells() * op.mu_bins * op.recipe.power_sums()));
  const bool fits =
      static_cast<double>(sums * sizeof(double)) <= tuning::kChipSumsShare * limits.shared_bytes_per_block;
  return fits ? static_cast<int>(sums) : 0;
}

// For any pass but an L2-fused one.
unsigned count_tiles(const kernels::PassRecipe& recipe, const kernels::PassArguments& arguments) {
  const kernels::SweepRecipe& sweep = recipe.sweeps[0];
  const unsigned lines = arguments.sweeps[0].lines;
  if (recipe.kind == PassKind::cluster_fused) return divide_up<unsigned>(lines, sweep.layer_lines) * recipe.cluster;
  if (recipe.kind != PassKind::op_fused)
    return divide_up<unsigned>(lines, sweep.lines) * kernels::chunks_per_line(sweep);
  const unsigned together = recipe.op.sums_fields() ? arguments.op.lines_per_field() : lines;
  return lines / together * divide_up<unsigned>(together, recipe.op.lines) * recipe.tiles_for_the_same_lines();
}

}  // namespace

std::array<SweepFacts, 2> facts_of(const Pass& pass) { return {facts_of_sweep(pass, 0), facts_of_sweep(pass, 1)}; }

Pass lower(const Dataflow& flow, const Strategy& strategy, std::span<const SweepJob> jobs, const PlaneGroups& groups,
           double share_of_sms) {
  if (jobs[0].sweep->kind == PassKind::cufft) return lower_cufft_call(flow, jobs[0]);
  Pass pass;
  pass.recipe.real_bytes = flow.arithmetic_bytes();
  pass.recipe.kind = jobs.size() == 2 ? PassKind::l2_fused : jobs[0].sweep->kind;
  pass.recipe.ring = groups.ring_slots != 0;
  const auto with_op = std::ranges::find_if(jobs, [](const SweepJob& job) { return job.sweep->op != nullptr; });
  pass.name = with_op != jobs.end() ? with_op->sweep->op->name : jobs[0].sweep->is_copy() ? "copy" : "transform";
  const int plane_axis = jobs.size() == 2 ? std::min(jobs[0].sweep->axis, jobs[1].sweep->axis) : -1;
  for (int index = 0; index < std::ssize(jobs); ++index) {
    const Sweep& sweep = *jobs[index].sweep;
    pass.name += index == 0 ? ' ' : ',';
    if (sweep.recipe.row_points != 0) pass.name += flow.axis_name(sweep.axis + 1) + ',';
    pass.name += sweep.kind != PassKind::cluster_fused
                     ? flow.axis_name(sweep.axis)
                     : flow.axis_name(sweep.parts[0].axis) + ',' + flow.axis_name(sweep.parts[1].axis);
    if (sweep.kind == PassKind::cluster_fused) {
      lower_cluster_fused(flow, jobs[index], pass);
    } else if (sweep.op) {
      lower_op(flow, jobs[index], pass, index);
    } else {
      const int partner = sweep.is_copy() ? kernels::kNoAxis : partner_of_lines(flow, jobs[index], plane_axis);
      const LineOrder order{.partner = sweep.recipe.type != 0 ? partner : kernels::kNoAxis,
                            .keeps_order = plane_axis >= 0,
                            .strip_width = groups.strip_width,
                            .padded_row = groups.strip_width == 0 ? padded_row_of(flow, jobs[index]) : 0,
                            .row_stride = plane_axis >= 0 && sweep.axis != plane_axis ? groups.row_stride : 1,
                            .strided_axis = plane_axis};
      lower_sweep(flow, jobs[index], order, pass, index);
    }
  }
  pass.recipe.sweeps[pass.recipe.sweep_count() - 1].maps[kOut].remote = !jobs.back().views[kOut].memory.peers.empty();
  std::ranges::for_each(pass.recipe.sweeps, halve_if_real);
  const bool sums_fields = pass.recipe.op.sums_fields();
  pass.recipe.persistent = sums_fields || (share_of_sms < 1 && pass.recipe.kind != PassKind::cluster_fused);
  if (flow.signature.takes_fewer_fields) pass.most_fields = flow.input().box[0].size();
  pass.recipe.has_idle_groups = pass.most_fields != 0 && pass.recipe.kind == PassKind::l2_fused;
  if (pass.recipe.kind == PassKind::l2_fused) group_lines(groups, pass);
  if (pass.recipe.op.sums_shells()) pass.recipe.op.chip_sums = chip_sums_for(*pass.op->steps.back(), strategy.limits);
  if (strategy.tiling == kUntiled) return pass;
  choose_tiles(strategy, facts_of(pass), pass.recipe);
  if (pass.recipe.kind == kernels::PassKind::l2_fused) {
    interleave(groups, strategy.limits, pass);
  } else {
    pass.arguments.tiles = count_tiles(pass.recipe, pass.arguments);
  }
  // Persistent blocks take equal numbers of tiles, or the last few would run alone.
  const double resident = share_of_sms * strategy.limits.multiprocessors * pass.recipe.blocks_per_sm;
  const auto turns = sums_fields ? pass.arguments.op.counts[0].value
                                 : static_cast<unsigned>(std::max(1.0, std::round(pass.arguments.tiles / resident)));
  pass.arguments.blocks = divide_up(pass.arguments.tiles, pass.recipe.persistent != 0 ? turns : 1);
  return pass;
}

// The slowest loop counts the fields, so theirs are the first lines. An L2-fused pass keeps all of its tickets, because
// each of its counters must go round with every launch.
void keep_first_fields(const Pass& pass, Index fields, kernels::PassArguments& arguments) {
  for (kernels::SweepArguments& sweep : arguments.sweeps) sweep.lines = sweep.lines / pass.most_fields * fields;
  if (pass.recipe.kind == PassKind::l2_fused) return;
  arguments.tiles = count_tiles(pass.recipe, arguments);
  arguments.blocks = std::min(arguments.blocks, arguments.tiles);
}

}  // namespace fleetfft
