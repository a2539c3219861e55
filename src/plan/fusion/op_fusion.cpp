#include "plan/fusion/op_fusion.hpp"

#include <algorithm>

#include "plan/cost/link_use.hpp"
#include "plan/cost/sweep_cost.hpp"
#include "plan/cost/tuning.hpp"
#include "plan/fusion/op_chain.hpp"
#include "plan/fusion/op_factoring.hpp"
#include "plan/fusion/register_ops.hpp"
#include "plan/fusion/solve_sweeps.hpp"

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;
using kernels::PrePost;

// Whether the sweep is the whole of an axis's transform, or a plain copy.
bool is_whole(const Sweep& sweep) {
  if (sweep.op || sweep.axis == kByBoxes) return false;
  return sweep.is_copy() ? sweep.recipe.maps[kIn].prepost == PrePost::none
                         : sweep.recipe.points == sweep.tables.root_order;
}

Sweep copy_beside(const State& state, int axis, bool paired) {
  Sweep copy = copy_sweep(axis, state, state);
  copy.paired = {paired, paired};
  return copy;
}

class OpFuser {
 public:
  // Without a rank, the sweeps are rank 0's for dense arrays. Every rank can work those out, and gets the same.
  OpFuser(const Pipeline& pipeline, const Strategy& strategy, std::optional<int> rank)
      : problem_(pipeline.input.problem), pipeline_(pipeline), strategy_(strategy), rank_(rank) {}

  // `factored` says of each stage whether it is a transform that takes in factors of the op beside it.
  std::vector<Sweep> run(const std::vector<bool>& factored) {
    std::vector<SweptStage> stages;
    for (auto stage = pipeline_.stages.begin(); stage != pipeline_.stages.end(); ++stage)
      stages.push_back({&*stage, stage->op, stage->op ? std::vector<Sweep>() : transform(stage)});
    for (std::size_t stage = factored.size(); stage-- > 0;)
      if (factored[stage]) factor_across_exchanges(stages, stage);

    for (auto stage = stages.begin(); stage != stages.end();) {
      const auto end = std::find_if(stage, stages.end(), [](const SweptStage& one) { return !one.op; });
      std::vector<Sweep> next = end == stages.end() ? std::vector<Sweep>() : end->sweeps;
      add_ops({&*stage, static_cast<std::size_t>(end - stage)}, next);
      sweeps_.insert(sweeps_.end(), next.begin(), next.end());
      stage = end == stages.end() ? end : end + 1;
    }
    return sweeps_;
  }

 private:
  std::vector<Sweep> transform(std::vector<PipelineStage>::const_iterator stage) const {
    Problem problem = stage->before.problem;
    const bool forward = stage->before.basis == Basis::field;
    const bool is_outermost = forward ? std::all_of(pipeline_.stages.begin(), stage, has_op)
                                      : std::all_of(stage + 1, pipeline_.stages.end(), has_op);
    const LocalArray field =
        is_outermost && rank_
            ? LocalArray(callers_array(forward ? pipeline_.input : pipeline_.output, strategy_.grid, *rank_))
            : dense_array(state_of({problem, Basis::field}, strategy_.grid), rank_.value_or(0));
    if (!forward) start_from_input_spectrum(problem);
    const Direction direction = direction_from(stage->before.basis);
    std::vector<Sweep> sweeps =
        make_sweeps(problem, strategy_, direction, make_route(problem, strategy_.grid, direction), field);
    sweeps.front().scale = static_cast<double>(stage->scale);
    return sweeps;
  }

  // The route of an output of another shape might start from another distribution than the one that the spectrum has.
  // It is then planned from the spectrum's boxes.
  void start_from_input_spectrum(Problem& problem) const {
    Distribution spectrum = state_of({pipeline_.input.problem, Basis::spectrum}, strategy_.grid).distribution;
    spectrum.shape[0] = problem.shape[0];
    if (spectrum != state_of({problem, Basis::spectrum}, strategy_.grid).distribution)
      problem.given_boxes[1] = std::make_shared<Boxes>(spectrum.all_boxes(), spectrum.shape);
  }

  static bool has_op(const PipelineStage& stage) { return stage.op != nullptr; }

  // Neighbouring ops share a pass. If that pass could not take in both transforms' sweeps, the ops before the first
  // that joins fields stay with the transform before them instead.
  void add_ops(std::span<const SweptStage> ops, std::vector<Sweep>& next) {
    std::vector<Sweep> none;
    while (!ops.empty()) {
      std::size_t count = chain_of(ops).steps.size();
      if (count > 1 && count == ops.size() && !sweeps_.empty() && !next.empty() && is_whole(sweeps_.back()) &&
          !fits_on_chip(sweeps_.back(), next.front(), chain_of(ops).recipe, false))
        for (count = 1; count + 1 < ops.size() && !ops[count].op->recipe.joins_fields();) ++count;
      add_op(chain_of(ops.first(count)), count == ops.size() ? next : none);
      ops = ops.subspan(count);
    }
  }

  // A chain of as many of the first ops as it takes.
  OpChain chain_of(std::span<const SweptStage> ops) const {
    OpChain chain;
    for (const SweptStage& stage : ops) {
      if (!chain.take(stage.op)) break;
      for (int array = 0; rank_ && array < stage.op->recipe.reads_stored; ++array)
        chain.stored_bytes += (chain.stored.back() = stored_array(*stage.origin, strategy_.grid, *rank_, array)).bytes;
    }
    return chain;
  }

  // Fuses the op with the last sweep so far and the first of `next`, or with as many of the two as fit on chip.
  void add_op(const OpChain& op, std::vector<Sweep>& next) {
    const kernels::OpRecipe& recipe = op.recipe;
    const State before = sweeps_.empty() ? state_of(pipeline_.input, strategy_.grid) : sweeps_.back().after;
    if (recipe.solves()) return add_solve(op, before, next);
    const bool suits_registers = suits_registers_of(op, strategy_.limits);
    if (suits_registers && apply_between_factors(sweeps_, op, next, problem_.arithmetic_bytes(), strategy_.limits))
      return;
    State after = before;
    if (recipe.joins_fields() || recipe.outputs == 0) after.distribution.shape[0] = recipe.outputs;

    const bool has_first =
        !sweeps_.empty() && is_whole(sweeps_.back()) && (!sweeps_.back().is_copy() || sweeps_.back().scale == 1);
    const bool has_second = !next.empty() && is_whole(next.front());
    for (const auto& [takes_first, takes_second] :
         {std::pair(true, true), {true, false}, {false, true}, {false, false}}) {
      if ((takes_first && !has_first) || (takes_second && !has_second)) continue;
      const int axis = takes_first ? sweeps_.back().axis : takes_second ? next.front().axis : problem_.axes - 1;
      const bool paired = takes_first ? sweeps_.back().paired[kOut] : takes_second && next.front().paired[kIn];
      const Sweep first = takes_first ? sweeps_.back() : copy_beside(before, axis, paired);
      const Sweep second = takes_second ? next.front() : copy_beside(after, axis, paired);
      // A copy that sends should take the op, rather than be left as a pass of its own.
      const bool stores_to_peers = next.size() > 1 && (takes_second || next[0].is_copy()) &&
                                   link_between(next[0], next[1], strategy_).aligns_runs;
      if (second.axis != axis || second.paired[kIn] != paired || !fits_on_chip(first, second, recipe, stores_to_peers))
        continue;
      if (takes_first) sweeps_.pop_back();
      if (takes_second) next.erase(next.begin());
      const std::optional<Sweep> one = suits_registers ? with_op_in_registers(first, second, op) : std::nullopt;
      sweeps_.push_back(one ? *one : op_fused(first, second, op));
      return;
    }
  }

  // With nothing to transform, a route is one idle copy, which the solve makes needless.
  void add_solve(const OpChain& op, const State& state, std::vector<Sweep>& next) {
    const auto is_idle = [&](const std::vector<Sweep>& sweeps) {
      return sweeps.size() == 1 && is_whole(sweeps[0]) && sweeps[0].is_copy() && sweeps[0].scale == 1 &&
             sweeps[0].before == sweeps[0].after;
    };
    if (is_idle(sweeps_)) sweeps_.clear();
    if (is_idle(next)) next.clear();
    for (const Sweep& sweep : solve_sweeps(problem_, op, state, rank_.value_or(0))) sweeps_.push_back(sweep);
  }

  bool fits_on_chip(const Sweep& first, const Sweep& second, const kernels::OpRecipe& op, bool stores_to_peers) const {
    if (first.is_copy() && second.is_copy()) return true;
    const Extents& shape = first.after.distribution.shape;
    const Index stored = shape[first.axis] / (first.paired[kOut] ? 2 : 1);
    const Index points = std::max<Index>({first.recipe.points, second.recipe.points, stored});
    const int fields = first.is_copy() ? 1 : second.is_copy() ? op.inputs : std::max(op.inputs, op.outputs);
    const int column_run = stores_to_peers && fields > 1 ? tuning::kShortestRemoteRun : tuning::kShortestRun;
    const int run = is_rows(shape, first.axis) ? 2 * problem_.arithmetic_bytes() : column_run;
    return static_cast<double>(fields * points * run) <= tuning::kTileShare * strategy_.limits.shared_bytes_per_block;
  }

  const Problem& problem_;
  const Pipeline& pipeline_;
  const Strategy& strategy_;
  std::optional<int> rank_;
  std::vector<Sweep> sweeps_;
};

}  // namespace

std::vector<Sweep> pipeline_sweeps(const Pipeline& pipeline, const Strategy& strategy, int rank) {
  std::vector<bool> factored(pipeline.stages.size());
  const auto cost = [&] { return cost_of_sweeps(OpFuser(pipeline, strategy, {}).run(factored), strategy); };
  for (std::size_t stage = 0; stage < factored.size() && strategy.grid != Grid{1, 1}; ++stage) {
    if (!has_op_to_factor(pipeline, stage)) continue;
    const double unfactored = cost();
    factored[stage] = true;
    factored[stage] = cost() < unfactored;
  }
  return OpFuser(pipeline, strategy, rank).run(factored);
}

}  // namespace fleetfft
