#include "plan/lowering/fused_lowering.hpp"

#include "plan/fusion/op_chain.hpp"
#include "plan/lowering/loops.hpp"
#include "plan/lowering/tile_layout.hpp"

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;

// A view of the lines of `outer` as they lie in shared memory, between the two parts of a fused sweep.
ArrayView chip_view(const ArrayView& outer, const Sweep& part, const State& state) {
  ArrayView view{{.box = outer.array.box, .real = state.real, .scalar_bytes = state.scalar_bytes}, {}};
  if (part.before.distribution.shape != part.after.distribution.shape)
    view.array.box[part.axis] = {0, state.distribution.shape[part.axis]};
  view.array.strides[part.axis] = 1;
  return view;
}

std::array<SweepJob, 2> jobs_of_parts(const SweepJob& job) {
  const std::vector<Sweep>& parts = job.sweep->parts;
  return {{{&parts[0], {job.views[kIn], chip_view(job.views[kIn], parts[0], parts[0].after)}},
           {&parts[1], {chip_view(job.views[kOut], parts[1], parts[1].before), job.views[kOut]}}}};
}

// Lowers both parts of an op-fused sweep. Returns the axis along which pairs of real lines are taken as one complex
// line, or kNoAxis.
int lower_parts(const Dataflow& flow, const SweepJob& job, Pass& pass) {
  const std::vector<Sweep>& parts = job.sweep->parts;
  const std::array<SweepJob, 2> jobs = jobs_of_parts(job);
  const std::array partners{partner_of_lines(flow, jobs[0], -1), partner_of_lines(flow, jobs[1], -1)};
  const bool transforms = !parts[0].is_copy() || !parts[1].is_copy();
  const int partner = transforms && partners[0] == partners[1] ? partners[0] : kernels::kNoAxis;
  kernels::OpRecipe& op = pass.recipe.op;
  for (int index = 0; index < (op.outputs == 0 ? 1 : 2); ++index) {
    lower_sweep(flow, jobs[index], {.partner = partner, .keeps_order = true, .padded_row = padded_row_of(flow, job)},
                pass, index);
    kernels::MapRecipe* maps = pass.recipe.sweeps[index].maps;
    maps[index == 0 ? kOut : kIn].mapping.along_points = maps[index == 0 ? kIn : kOut].mapping.along_points;
    if (op.joins_fields()) pass.arguments.sweeps[index].lines /= index == 0 ? op.inputs : op.outputs;
  }
  op.real = parts[0].after.real;
  op.length = pass.recipe.sweeps[0].maps[kOut].length;
  if (parts[0].paired[kOut]) op.pair_axis = op.axis;
  if (partner != kernels::kNoAxis) op.pair_axis = partner - 1;
  return partner;
}

kernels::FormulaArguments arguments_of(const PointwiseOp& op, const LocalArray& stored) {
  kernels::FormulaArguments arguments{.shift = static_cast<double>(op.shift),
                                      .scales = {op.scales[kIn], op.scales[kOut]},
                                      .stored_origin = stored.origin,
                                      .nyquist = op.nyquist,
                                      .shells = static_cast<unsigned>(op.squared_edges.empty() ? 0 : op.shells()),
                                      .mu_bins = static_cast<unsigned>(op.mu_bins),
                                      .copies = static_cast<unsigned>(op.copies)};
  std::ranges::copy(op.periods, arguments.periods);
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    arguments.stored_strides[axis] = stored.box[axis].size() > 1 ? stored.strides[axis] : 0;
    arguments.stored_origin -= stored.box[axis].begin * arguments.stored_strides[axis];
  }
  return arguments;
}

}  // namespace

void lower_cluster_fused(const Dataflow& flow, const SweepJob& job, Pass& pass) {
  const std::array<SweepJob, 2> jobs = jobs_of_parts(job);
  pass.recipe.cluster = job.sweep->cluster;
  // A tile of columns keeps its remote runs aligned by starting anew in each row.
  const bool pads_rows = jobs[0].sweep->recipe.layer_lines > 1 && !job.views[kOut].memory.peers.empty();
  const Index padded_row = pads_rows ? job.views[kOut].array.padded_row : 0;
  for (const int index : {0, 1}) {
    lower_sweep(flow, jobs[index], {.keeps_order = true, .padded_row = padded_row, .other = jobs[1 - index].sweep},
                pass, index);
    kernels::SweepRecipe& sweep = pass.recipe.sweeps[index];
    for (kernels::MapRecipe& map : sweep.maps)
      map.mapping.along_points = sweep.layer_lines == 1 && jobs[index].sweep->axis > jobs[1 - index].sweep->axis;
    // A cluster tile has a layout of its own, and needs no room for lines.
    sweep.maps[index == 0 ? kOut : kIn].length = 0;
    sweep.has_spare_layers =
        cluster_lines(pass.recipe, index) * pass.recipe.cluster != sweep.layers * sweep.layer_lines;
  }
}

void lower_op(const Dataflow& flow, const SweepJob& job, Pass& pass, int index) {
  const Sweep& sweep = *job.sweep;
  const OpChain& op = *(pass.op = sweep.op);
  pass.recipe.op = op.recipe;
  pass.recipe.op.axis = sweep.axis - 1;
  int partner = kernels::kNoAxis;
  if (sweep.kind == PassKind::single) {
    lower_sweep(flow, job, {.keeps_order = true, .padded_row = padded_row_of(flow, job)}, pass, index);
  } else {
    partner = lower_parts(flow, job, pass);
  }

  kernels::OpArguments& arguments = pass.arguments.op;
  arguments.solve = op.solve;
  const Box& box = job.views[kIn].array.box;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    arguments.begins[axis] = static_cast<int>(box[axis].begin);
    if (axis != sweep.axis)
      arguments.counts[axis < sweep.axis ? axis : axis - 1] =
          kernels::Divisor(box[axis].size() / (axis == partner ? 2 : 1));
  }
  if (pass.recipe.sweeps[index].padded_rows != 0)
    arguments.counts[flow.axes - 2] = pass.arguments.sweeps[index].padded_row;
  for (int formula = 0; formula < op.recipe.count; ++formula)
    arguments.formulas[formula] = arguments_of(*op.steps[formula], op.stored[formula]);
}

}  // namespace fleetfft
