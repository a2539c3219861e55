#include "plan/request/pipeline.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "plan/request/fd2_solve.hpp"
#include "plan/request/tridiagonal.hpp"
#include "plan/request/units.hpp"
#include "plan/route/box_route.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft {
namespace {

void set_fields(Problem& problem, Index fields) {
  problem.shape[0] = problem.lengths[0] = problem.spectrum_shape[0] = fields;
}

bool acts_on_modes(const Pointwise& step) { return step.basis == Basis::spectrum; }

// A derivative needs no transform along the axes where its order is 0. If the halved axis is one of those, the last
// remaining dft axis is halved in its place.
void drop_idle_axes(Problem& problem, const std::vector<Pointwise>& steps) {
  const auto is_derivative = [&](const Pointwise& step) {
    return step.rule == Pointwise::Rule::derivative && std::ssize(step.orders) == problem.axes - 1;
  };
  if (!std::ranges::all_of(steps, is_derivative)) return;  // other steps may depend on which axis is halved
  const auto is_idle = [&](int axis) {
    return problem.lengths[axis] == problem.shape[axis] && problem.spectrum_shape[axis] == problem.modes(axis) &&
           problem.cutoffs[axis] < 0 &&
           std::ranges::all_of(steps, [&](const Pointwise& step) { return step.orders[axis - 1] == 0; });
  };
  Problem lean = problem;
  lean.real_axis = -1;
  for (int axis = 1; axis < problem.axes; ++axis) {
    if (is_idle(axis)) lean.kinds[axis].reset();
    if (lean.real && lean.kinds[axis] == Kind::dft) lean.real_axis = axis;
    if (lean.kinds[axis] && problem.spectrum_shape[axis] != problem.modes(axis)) return;
  }
  for (int axis = 1; axis < problem.axes; ++axis) lean.spectrum_shape[axis] = lean.modes(axis);
  problem = lean;
}

// Returns the problem with the same transforms and spectrum, for a field of another shape.
Problem reshaped(const Problem& problem, const Shape& shape) {
  if (std::ssize(shape) != problem.axes - 1 || problem.options.in_place)
    refuse("the output's shape {} needs as many axes as the input's, and cannot be made in place", name_of(shape));
  Options options = problem.options;
  options.fields = problem.shape[0];
  Problem other =
      make_problem({shape, problem.real ? Domain::real : Domain::complex, problem.precision, options}, true);
  if (other.spectrum_shape != problem.spectrum_shape)
    refuse("a field of {} has other modes than the input; give cutoffs or lengths that suit both", name_of(shape));
  for (int axis = 1; axis < problem.axes; ++axis)
    if (other.shape[axis] > problem.shape[axis])
      other.options.field = {.split = options.field.split};  // a longer field would not fit the caller's strides
  other.given_boxes = problem.given_boxes;
  if (problem.given_boxes[0]) other.given_boxes[0] = stretched(*problem.given_boxes[0], other.shape);
  return other;
}

class PipelineBuilder {
 public:
  PipelineBuilder(const Problem& problem, const OperatorRequest& request, int ranks)
      : options_(problem.options),
        kinds_(problem.kinds),
        request_(request),
        steps_(request.steps),
        now_{problem, request.ends.input} {
    const Ends& ends = request.ends;
    if (!ends.output_shape.empty() && ends.output != Basis::field)
      refuse("the operator has an output shape, but gives a spectrum");
    const bool reshapes = !ends.output_shape.empty() && ends.input == Basis::field;
    if (!request.shells && (reshapes || (steps_.empty() && ends.input == ends.output)) &&
        std::ranges::none_of(steps_, acts_on_modes))
      steps_.push_back({.rule = Pointwise::Rule::separable});
    if (!request.has_plans_options) refuse_idle_options();
    if (has_field_ends() && options_.norm == Norm::none) now_.problem.options.norm = Norm::backward;
    if (!shows(Basis::spectrum)) {
      if (options_.spectrum_boxes == SpectrumBoxes::natural)
        now_.problem.options.spectrum_boxes = SpectrumBoxes::transposed;
      now_.problem.given_boxes[1] = nullptr;
      now_.problem.options.spectrum = {};
      if (!options_.in_place && ends.output_shape.empty() && !request.shells) drop_idle_axes(now_.problem, steps_);
      if (ends.output_shape.empty()) solve_cut_axis_by_elimination(now_.problem, steps_, ranks);
    }
    if (request.part) hold_only(*request.part);
    pipeline_.input = now_;
  }

  Pipeline build() {
    const auto last_on_modes = std::find_if(steps_.rbegin(), steps_.rend(), acts_on_modes).base();
    for (auto step = steps_.begin(); step != steps_.end(); ++step) {
      if (step == last_on_modes) take_output_shape();
      enter(step->basis);
      Problem seen = now_.problem;
      if (step->basis == Basis::field) seen.kinds = kinds_;
      add(make_op(*step, seen));
    }
    if (last_on_modes == steps_.end()) take_output_shape();
    enter(request_.ends.output);
    if (request_.shells) add(make_shell_op(*request_.shells, now_.problem));
    if (request_.sums_power) add({"density", {.form = kernels::OpForm::power, .on_field = 1}});
    pipeline_.output = now_;
    if (!request_.has_plans_options) check_directions();
    place_results();
    apply_units(pipeline_.stages, request_.stored_unit);
    return pipeline_;
  }

 private:
  bool has_field_ends() const { return request_.ends.input == Basis::field && request_.ends.output == Basis::field; }

  void hold_only(const Box& part) {
    Box box = whole_box(now_.problem.spectrum_shape);
    for (int axis = 1; axis < now_.problem.axes; ++axis) box[axis] = part[axis - 1];
    now_.problem.given_boxes[1] = std::make_shared<Boxes>(std::vector{box}, now_.problem.spectrum_shape);
  }

  // Whether the caller holds an array in that basis.
  bool shows(Basis basis) const {
    const auto is_stored = [&](const Pointwise& step) {
      return (step.rule == Pointwise::Rule::stored || !step.code.stored.empty()) && step.basis == basis;
    };
    // The second spectrum of cross sums lies as an output would.
    const bool has_output = !request_.shells || request_.shells->cross;
    return request_.ends.input == basis || std::ranges::any_of(steps_, is_stored) ||
           (has_output && request_.ends.output == basis);
  }

  void refuse_idle_options() const {
    if (request_.ends.adds && options_.in_place) refuse("an operator that adds to its output cannot work in_place");
    if (has_field_ends() && options_.norm == Norm::none)
      refuse("an operator from a field to a field undoes its own transforms, so its norm cannot be none");
    if (!shows(Basis::spectrum) && (has_own_strides(options_.spectrum) || options_.spectrum.box))
      refuse("the options say how the spectrum lies, but this operator neither takes nor gives one");
    // A field's box is not refused here, as it still decides how the spectrum is split among the ranks.
    if (!shows(Basis::field) && has_own_strides(options_.field))
      refuse("the options say how the field lies, but this operator neither takes nor gives one");
  }

  void check_directions() const {
    for (const PipelineStage& stage : pipeline_.stages)
      if (const Direction needed = direction_from(stage.before.basis);
          !stage.op && !includes(options_.directions, needed))
        refuse("the operator needs the {} transform, which the option `directions` leaves out", name_of(needed));
  }

  void take_output_shape() {
    if (!request_.ends.output_shape.empty()) now_.problem = reshaped(now_.problem, request_.ends.output_shape);
  }

  void enter(Basis basis) {
    if (now_.basis != basis)
      pipeline_.stages.push_back({now_, nullptr, now_.problem.scale(direction_from(now_.basis))});
    now_.basis = basis;
  }

  void add(PointwiseOp op) {
    if (!pipeline_.stages.empty() && pipeline_.stages.back().op && absorb_projection(*pipeline_.stages.back().op, op))
      return;
    if (op.recipe.reads_stored != 0) op.recipe.first_stored = pipeline_.stored_arrays;
    if (op.recipe.sums != 0) op.recipe.first_sum = pipeline_.sums;
    if ((pipeline_.stored_arrays += op.recipe.reads_stored) > kMostStored)
      refuse("the steps read more than {} stored arrays, which is the limit", kMostStored);
    if (op.recipe.sums > kMostSums - pipeline_.sums)
      refuse("the user code has more than {} sums, which is the limit", kMostSums);
    pipeline_.sums += op.recipe.sums;
    // Only the first inverse Laplacian reports a mean, and only where the operator has no shell sums to report.
    // One with a shift reports only in case set_shift() removes it, which needs it to be alone.
    const auto inverts = [](const Pointwise& step) {
      return step.rule == Pointwise::Rule::inverse_helmholtz || step.rule == Pointwise::Rule::tridiagonal;
    };
    op.recipe.records &= pipeline_.reporting_stage() == nullptr && !request_.shells &&
                         (op.shift == 0 || std::ranges::count_if(steps_, inverts) == 1);
    const kernels::FormulaRecipe recipe = op.recipe;
    pipeline_.stages.push_back({now_, std::make_shared<PointwiseOp>(std::move(op))});
    if (recipe.joins_fields() || recipe.outputs == 0) set_fields(now_.problem, recipe.outputs);
  }

  void place_results() {
    if (const PipelineStage* stage = pipeline_.reporting_stage()) {
      const PointwiseOp& op = *stage->op;
      pipeline_.results = op.recipe.records != 0 ? 2 * stage->before.problem.shape[0]
                                                 : op.shells() * op.mu_bins * op.copies * op.recipe.sums_per_shell();
    }
    if (pipeline_.sums == 0) return;
    for (const PipelineStage& stage : pipeline_.stages)
      if (stage.op && stage.op->recipe.sums != 0) stage.op->first_result = pipeline_.results;
    pipeline_.results += Index{kernels::kSumCopies} * kernels::kMaxSums;
  }

  const Options& options_;
  // As the caller gave them. They place a field's points even along an axis whose transform is left out.
  const std::array<std::optional<Kind>, kMaxAxes>& kinds_;
  const OperatorRequest& request_;
  std::vector<Pointwise> steps_;
  Phase now_;
  Pipeline pipeline_;
};

template <class Test>
const PipelineStage* find_op(const std::vector<PipelineStage>& stages, Test test) {
  const auto found =
      std::ranges::find_if(stages, [&](const PipelineStage& stage) { return stage.op && test(*stage.op); });
  return found == stages.end() ? nullptr : &*found;
}

}  // namespace

const PipelineStage* Pipeline::storing_stage(int array) const {
  return find_op(stages, [&](const PointwiseOp& op) {
    return array >= op.recipe.first_stored && array < op.recipe.first_stored + op.recipe.reads_stored;
  });
}

const PipelineStage* Pipeline::reporting_stage() const {
  return find_op(stages, [](const PointwiseOp& op) { return op.recipe.records != 0 || op.recipe.outputs == 0; });
}

Pipeline make_pipeline(const Problem& problem, const OperatorRequest& request, int ranks) {
  if (problem.precision == Precision::f16 || problem.options.engine != Engine::fleetfft)
    refuse("operators need f32 or f64 and the fleetfft engine; this is {} with {}", name_of(problem.precision),
           name_of(problem.options.engine));
  return PipelineBuilder(problem, request, ranks).build();
}

void check_shift(const PipelineStage& stage, Grid grid, double shift) {
  const PointwiseOp& op = *stage.op;
  const auto scaled = static_cast<double>(shift * op.shift_factor);
  const bool is_narrow = op.rows.empty() && stage.before.problem.precision == Precision::f32;
  const double largest = (is_narrow ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max()) / 8;
  if (!(std::abs(scaled) <= largest) || (shift != 0 && std::abs(scaled) < 1 / largest))
    refuse("the shift {} is too far from the eigenvalues for this precision; plan the operator with it", shift);
  if (!op.rows.empty())
    check_pivots(op, scaled, partition_of(state_of(stage.before, grid).distribution, op.solved_axis + 1));
}

long double power_scale(const PipelineStage& stage) {
  const kernels::FormulaRecipe& recipe = stage.op->recipe;
  if (recipe.on_field != 0) return stage.unit;
  // The first spectrum's values count in the stage's unit, but the caller's second spectrum has its true size.
  const long double amplitude = stage.before.problem.amplitude_scale();
  return amplitude * amplitude * stage.unit * (recipe.reads_stored != 0 ? 1 : stage.unit);
}

State state_of(const Phase& phase, Grid grid) {
  const Route route = make_route(phase.problem, grid, Direction::forward);
  return phase.basis == Basis::field ? route.front().before : route.back().after;
}

CallerArray callers_array(const Phase& phase, Grid grid, int rank) {
  if (phase.problem.shape[0] > 0) return caller_arrays(phase.problem, grid, rank)[static_cast<int>(phase.basis)];
  // Shell sums have an output of no fields. The router cannot plan for an array without points, so this takes the array
  // of one field and empties it.
  Phase one = phase;
  set_fields(one.problem, 1);
  one.problem.options.spectrum = {};
  CallerArray array = caller_arrays(one.problem, grid, rank)[static_cast<int>(phase.basis)];
  array.layout.fields = array.box[0].end = array.bytes = 0;
  return array;
}

CallerArray stored_array(const PipelineStage& stage, Grid grid, int rank, int number) {
  const kernels::FormulaRecipe& recipe = stage.op->recipe;
  Phase phase = stage.before;
  if (recipe.outputs != 0) set_fields(phase.problem, 1);
  CallerArray array = callers_array(phase, grid, rank);
  if (array.split) refuse("a stored array cannot be split into real and imaginary parts");
  if (recipe.even != 0) {
    const State state = state_of(phase, grid);
    for (int axis = 1; axis < kMaxAxes; ++axis) {
      if ((recipe.even >> (axis - 1) & 1) == 0) continue;
      if (state.distribution.given || state.distribution.dimension_of(axis) != Distribution::kWhole)
        refuse("the stored factors cannot be even along axis {}, which is cut among ranks", axis - 1);
      array.layout.shape[axis - 1] = array.layout.box[axis - 1].end = array.box[axis].end = array.box[axis].end / 2 + 1;
      array.layout.period[axis - 1] = 0;
    }
    array.strides = dense_strides(extents_of(array.box));
    std::copy_n(array.strides.begin() + 1, array.layout.axes, array.layout.strides);
    array.layout.field_stride = array.strides[0];
    array.layout.origin = array.origin = 0;
  }
  array.real = (recipe.real_factors >> number & 1) != 0;
  array.alignment = array.element_bytes();
  const Index span = array.origin + span_of(extents_of(array.box), array.strides);
  array.bytes = array.box.points() == 0 ? 0 : span * array.element_bytes();
  return array;
}

}  // namespace fleetfft
