#include "host/lane_passes.hpp"

#include <algorithm>

#include "host/host_passes.hpp"
#include "host/lane_solver.hpp"
#include "host/lane_tiles.hpp"
#include "host/lone_prepost.hpp"

namespace fleetfft {
namespace {

using kernels::PassArguments;

constexpr int kBatchPoints = 1 << 13;  // enough to hide the cost of a call into Python

template <class T>
class LanePass {
 public:
  explicit LanePass(const Pass& pass)
      : recipe_(pass.recipe),
        op_{pass.op},
        points_(points_per_line(recipe_)),
        chunk_(chunk_points(recipe_)),
        solver_(recipe_) {
    const kernels::OpRecipe& op = recipe_.op;
    for (int index = 0; index < (op.outputs == 0 ? 1 : recipe_.sweep_count()); ++index)
      sweeps_.emplace_back(pass, index);
    if (recipe_.kind != kernels::PassKind::op_fused) return;
    tile_lines_ = std::min(sweeps_.front().most_lines(), sweeps_.back().most_lines());
    op_lines_ = tile_lines_ * (pass.op->has_batches() ? kernels::divide_up(kBatchPoints, tile_lines_ * chunk_) : 1);
    int fields = op.inputs;
    for (int formula = 0; formula < op.count; ++formula)
      fields = std::max(fields, op.formulas[formula].outputs * op.formulas[formula].repeats);
    op_values_.resize(fields * op_lines_ * chunk_);
  }

  void operator()(const PassArguments& arguments, Stream /*stream*/) {
    if (recipe_.kind == kernels::PassKind::op_fused) return run_op_fused(arguments);
    if (recipe_.kind == kernels::PassKind::l2_fused) return run_groups(arguments);
    run_lines(0, arguments, 0, arguments.sweeps[0].lines, {});
  }

 private:
  using Work = typename LaneTiles<T>::Work;

  template <class Body>
  void each_tile(const kernels::SweepArguments& sweep, unsigned begin, unsigned end, unsigned most_lines,
                 Body body) const {
    const bool is_padded = sweep.row_lines != 0;
    for (unsigned row = begin; row < end; row += is_padded ? sweep.padded_row.value : end - begin) {
      const auto nearest = [&](unsigned line) { return kernels::nearest_real_line(recipe_.sweeps[0], sweep, line); };
      const unsigned row_end = is_padded ? nearest(row + sweep.padded_row.value - 1) + 1 : end;
      for (unsigned line = is_padded ? nearest(row) : row; line < row_end; line += most_lines)
        for (Index point = 0; point < points_; point += chunk_)
          body(
              Work{line, static_cast<int>(std::min(most_lines, row_end - line)), static_cast<int>(point), {}, nullptr});
    }
  }

  void run_lines(int sweep, const PassArguments& arguments, unsigned begin, unsigned end,
                 std::array<unsigned, 2> shifts) {
    each_tile(arguments.sweeps[sweep], begin, end, sweeps_[sweep].most_lines(), [&](Work work) {
      work.shifts = shifts;
      sweeps_[sweep].run(arguments, work);
    });
  }

  // Runs an L2-fused pass. The second sweep takes each group of planes straight after the first, so one slot of the
  // ring is enough.
  void run_groups(const PassArguments& arguments) {
    for (unsigned group = 0; group < arguments.order.groups(); ++group) {
      for (const int sweep : {0, 1}) {
        const unsigned lines = arguments.order.group_lines[sweep];
        const unsigned begin = group * lines;
        std::array<unsigned, 2> shifts{};
        if (recipe_.ring != 0) shifts[1 - sweep] = 0U - begin;
        if (begin >= arguments.sweeps[sweep].lines) return;  // the groups from here on are idle
        run_lines(sweep, arguments, begin, begin + std::min(lines, arguments.sweeps[sweep].lines - begin), shifts);
      }
    }
  }

  void run_op_fused(const PassArguments& arguments) {
    const unsigned lines_per_field = arguments.sweeps[0].lines;
    each_tile(arguments.sweeps[0], 0, lines_per_field, op_lines_, [&](const Work& all) {
      const auto run_fields = [&](LaneTiles<T>& sweep, int fields) {
        for (int field = 0; field < fields; ++field) {
          for (int line = 0; line < all.lines; line += tile_lines_) {
            const unsigned shift = field * lines_per_field;
            sweep.run(arguments, {all.first_line + line,
                                  std::min(tile_lines_, all.lines - line),
                                  all.first_point,
                                  {shift, shift},
                                  &op_values_[(field * op_lines_ + line) * chunk_]});
          }
        }
      };
      run_fields(sweeps_.front(), recipe_.op.inputs);
      for (int formula = 0; formula < recipe_.op.count; ++formula) apply_formula(formula, arguments, all);
      if (recipe_.op.solve.role != kernels::SolveRole::condense) run_fields(sweeps_.back(), recipe_.op.outputs);
    });
  }

  void apply_formula(int formula, const PassArguments& arguments, const Work& work) {
    if (recipe_.op.solves()) return solve(arguments, work);
    const PointwiseOp& step = *op_.chain->steps[formula];
    if (!step.code.batch) return evaluate(formula, arguments, work, true);
    UserCalls& calls = op_.calls[formula];
    calls.start_batch();
    evaluate(formula, arguments, work, false);
    calls.run_batch(step, arguments.op.formulas[formula].results + step.recipe.first_sum);
    evaluate(formula, arguments, work, true);
  }

  void solve(const PassArguments& arguments, const Work& work) {
    const std::size_t count = std::min(chunk_, points_ - work.first_point);
    for (int line = 0; line < work.lines; ++line)
      solver_.solve(arguments.op, work.first_line + line, work.first_point, {&op_values_[line * chunk_], count});
  }

  void evaluate(int formula, const PassArguments& arguments, const Work& work, bool keeps_results) {
    const kernels::FormulaRecipe& own = recipe_.op.formulas[formula];
    const kernels::OpEvaluator<ScalarMachine<T>> evaluator{
        {{{recipe_.sweeps[0]}, nullptr, recipe_.op, arguments.op, &op_}}};
    const std::size_t field_stride = op_lines_ * chunk_;
    const int count = std::min(chunk_, points_ - work.first_point);
    const int outputs = keeps_results ? own.outputs * own.repeats : 0;
    Complex<T> in[kernels::kMaxFields] = {};
    Complex<T> out[kernels::kMaxFields] = {};
    for (int line = 0; line < work.lines; ++line) {
      kernels::OpLine<T> op_line = evaluator.line_numbered(work.first_line + line);
      for (int point = 0; point < count; ++point) {
        Complex<T>* const values = &op_values_[line * chunk_ + point];
        for (int field = 0; field < own.inputs * own.repeats; ++field) in[field] = values[field * field_stride];
        evaluator.apply_one(formula, op_line, work.first_point + point, 0, in, out);
        for (int field = 0; field < outputs; ++field) values[field * field_stride] = out[field];
      }
      evaluator.add_up(op_line);
    }
  }

  kernels::PassRecipe recipe_;
  HostOp op_;
  int points_;
  int chunk_;
  LaneSolver<T> solver_;
  std::vector<LaneTiles<T>> sweeps_;
  int tile_lines_ = 0;
  std::size_t op_lines_ = 0;           // that the op takes at a time, in one tile or several
  std::vector<Complex<T>> op_values_;  // the values of those lines, by field, line and point
};

}  // namespace

Launcher make_lane_launcher(const Pass& pass) {
  const kernels::PassRecipe& recipe = pass.recipe;
  const bool takes_planes = std::ranges::any_of(recipe.sweeps, &kernels::SweepRecipe::row_points);
  if (recipe.kind == kernels::PassKind::cluster_fused || takes_planes) return make_block_launcher(pass);
  if (recipe.kind == kernels::PassKind::single && is_lone_prepost(recipe.sweeps[0])) return make_prepost_launcher(pass);
  if (recipe.real_bytes == sizeof(float)) return LanePass<float>(pass);
  return LanePass<double>(pass);
}

}  // namespace fleetfft
