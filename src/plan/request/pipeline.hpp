// An operator as a checked request: its transforms and pointwise ops, in order.
#pragma once

#include "kernels/op_arguments.cuh"
#include "plan/request/layouts.hpp"
#include "plan/request/shell_op.hpp"

namespace fleetfft {

struct OperatorRequest {
  std::vector<Pointwise> steps;
  Ends ends{};
  std::optional<ShellOptions> shells{};  // if set, the operator ends in these sums and has no output
  // The options come from a plan, so they may describe arrays and directions that the operator lacks.
  bool has_plans_options = false;
  long double stored_unit = 1;  // the stored array's factors count in this unit
  // These two are for plane waves, on one rank. With the first, the spectra at the ends are packed lists, and a call
  // may have fewer fields. With the second, the output is one real field: the weighted sum of the fields' squared
  // magnitudes.
  bool has_lists = false;
  bool sums_power = false;
  // For streaming, on one rank and with no transform: the spectra hold only this box of their modes.
  std::optional<Box> part{};
};

// The data between two stages: a field or a spectrum of `problem`, whose first axis counts the fields at that point.
struct Phase {
  Problem problem;
  Basis basis = Basis::field;
};

inline Direction direction_from(Basis basis) { return basis == Basis::field ? Direction::forward : Direction::inverse; }

struct PipelineStage {
  Phase before;
  std::shared_ptr<PointwiseOp> op;  // null where the stage is the transform to the other basis
  long double scale = 1;  // a transform's scale: the norm's, times its share of the ops' units (see units.hpp)
  long double unit = 1;   // the values that a linear op reads must be multiplied by this to be the true ones
};

struct Pipeline {
  std::vector<PipelineStage> stages;
  Phase input;
  Phase output;

  int stored_arrays = 0;
  int sums = 0;  // of user code
  // The doubles that the ops leave for the host: a removed mean or shell sums first, and then the sums of user code.
  Index results = 0;

  // Each returns null if there is no such stage. The first reads that stored array, and the second reports a removed
  // mean or shell sums.
  const PipelineStage* storing_stage(int array = 0) const;
  const PipelineStage* reporting_stage() const;
  Index first_sum() const { return results - (sums == 0 ? 0 : kernels::kSumCopies * kernels::kMaxSums); }
};

// `problem` must have been made with an axis for its fields.
Pipeline make_pipeline(const Problem& problem, const OperatorRequest& request, int ranks);

// Refuses a shift for the stage's op, in the caller's units, that its kernels could not work with.
void check_shift(const PipelineStage& stage, Grid grid, double shift);

// The factor that turns the sums of power in a stage of shell sums into true ones.
long double power_scale(const PipelineStage& stage);

State state_of(const Phase& phase, Grid grid);
CallerArray callers_array(const Phase& phase, Grid grid, int rank);
// `number` counts among the stage's own.
CallerArray stored_array(const PipelineStage& stage, Grid grid, int rank, int number = 0);

}  // namespace fleetfft
