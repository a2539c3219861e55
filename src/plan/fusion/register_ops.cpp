#include "plan/fusion/register_ops.hpp"

#include <algorithm>

#include "plan/algorithm/four_step.hpp"
#include "plan/cost/tuning.hpp"

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;
using kernels::Operation;
using kernels::Side;

// Whether the sweep's registers hold exactly the stored values on that side.
bool is_bare(const Sweep& sweep, Side side) {
  const kernels::MapRecipe& map = sweep.recipe.maps[side];
  return sweep.recipe.operation == Operation::dft && !sweep.op && map.prepost == kernels::PrePost::none &&
         (map.window | map.band | map.nyquist | map.half_spectrum | map.chirps) == 0 &&
         (side == kIn || sweep.scale == 1);
}

bool is_idle(const Sweep& sweep) { return sweep.is_copy() && sweep.scale == 1 && sweep.before == sweep.after; }

// Gives the sweep an op on the values that `seen` has on that side.
Sweep with_op(Sweep sweep, OpChain op, const Sweep& seen, Side side) {
  op.recipe.real = (side == kIn ? seen.before : seen.after).real;
  if (seen.paired[side]) op.recipe.pair_axis = seen.axis - 1;
  sweep.op = std::make_shared<OpChain>(std::move(op));
  return sweep;
}

bool are_two_factors(const Sweep& first, const Sweep& second) {
  const auto is_plain = [](const Sweep& sweep) {
    const kernels::MapRecipe* maps = sweep.recipe.maps;
    return sweep.recipe.operation == Operation::dft && sweep.recipe.type == 0 && !sweep.op && !sweep.before.real &&
           sweep.before.distribution == sweep.after.distribution && !sweep.after.real &&
           (maps[kIn].window | maps[kOut].window | maps[kIn].nyquist | maps[kOut].nyquist) == 0 &&
           sweep.before.distribution.shape[sweep.axis] == sweep.recipe.length;
  };
  return first.axis == second.axis && is_plain(first) && is_plain(second) && first.factor_loops.size() == 1 &&
         Index{first.recipe.points} * second.recipe.points == first.recipe.length;
}

// The outer factor shares a pass with the rows, which is faster the fewer rows it needs at a time.
std::vector<int> factors_around_op(const Sweep& first, const Sweep& second, const DeviceLimits& limits) {
  const int length = first.recipe.length;
  const int fitting = static_cast<int>(tuning::kTileShare * limits.shared_bytes_per_block / tuning::kShortestRun);
  int inner = std::min(tuning::kLongestInnerFactor, fitting);
  while (length % inner != 0) --inner;
  if (inner == length || inner < first.recipe.points) return {second.recipe.points, first.recipe.points};
  return {length / inner, inner};
}

// Lets L2 fusion pair the outer factor with the sweep beside it, which then takes the rows in the factor's order.
void stride_rows_for(Sweep& outer, const Sweep& beside, bool exchanges) {
  if (beside.axis > outer.axis && !exchanges) outer.row_stride = outer.recipe.length / outer.recipe.points;
}

}  // namespace

bool suits_registers_of(const OpChain& op, const DeviceLimits& limits) {
  const kernels::OpRecipe& recipe = op.recipe;
  return !recipe.joins_fields() && recipe.outputs != 0 && !recipe.sums_fields() &&
         (limits.is_gpu() || !op.has_batches());
}

std::optional<Sweep> with_op_in_registers(const Sweep& first, const Sweep& second, const OpChain& op) {
  if ((is_idle(first) && is_bare(second, kIn)) || (is_idle(second) && is_bare(first, kOut))) {
    const Side side = is_idle(first) ? kIn : kOut;
    Sweep sweep = side == kIn ? second : first;
    sweep.recipe.maps[side].applies_op = 1;
    return with_op(sweep, op, sweep, side);
  }
  if (!is_bare(first, kOut) || !is_bare(second, kIn) || first.recipe.length != second.recipe.length) return {};
  Sweep sweep = with_op(first, op, first, kOut);
  sweep.after = second.after;
  sweep.paired[kOut] = second.paired[kOut];
  sweep.recipe.operation = Operation::convolve;
  sweep.recipe.applies_op = 1;
  sweep.recipe.maps[kOut] = second.recipe.maps[kOut];
  sweep.scale = second.scale;
  return sweep;
}

bool apply_between_factors(std::vector<Sweep>& before, const OpChain& op, std::vector<Sweep>& after,
                           int arithmetic_bytes, const DeviceLimits& limits) {
  if (before.size() < 2 || after.size() < 2) return false;
  const Sweep start = before.end()[-2];
  const Sweep end = after[1];
  // Along rows, neighbouring threads would have modes that lie far apart in the op's tables and stored arrays.
  if (!are_two_factors(start, before.back()) || !are_two_factors(after[0], end) || start.axis != end.axis ||
      start.recipe.length != end.recipe.length || start.recipe.maps[kIn].swaps != 0 ||
      is_rows(start.before.distribution.shape, start.axis))
    return false;

  const kernels::SweepRecipe recipe{.length = start.recipe.length, .dft_length = start.recipe.length};
  const std::vector<int> factors = factors_around_op(start, before.back(), limits);
  Sweeps three = cyclic_convolution({start.axis, start.before, end.after, recipe}, factors, arithmetic_bytes);
  OpChain strided = op;
  strided.recipe.point_step = factors[0];
  three[1] = with_op(three[1], strided, three[1], kIn);
  three[1].recipe.applies_op = three[2].recipe.maps[kOut].swaps = 1;
  three[0].scale = start.scale;
  three[1].scale = after[0].scale;
  three[0].work_bytes = start.work_bytes;
  three[2].work_bytes = after[0].work_bytes;

  before.resize(before.size() - 2);
  after.erase(after.begin(), after.begin() + 2);
  if (!before.empty()) stride_rows_for(three[0], before.back(), exchange_between(before.back().after, start.before));
  if (!after.empty()) stride_rows_for(three[2], after[0], exchange_between(end.after, after[0].before));
  before.insert(before.end(), three.begin(), three.end());
  return true;
}

}  // namespace fleetfft
