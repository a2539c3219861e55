// The op that ends an operator in shell sums.
#pragma once

#include "fleetfft/shells.hpp"
#include "plan/request/pointwise_op.hpp"

namespace fleetfft {

// Refuses options that do not fit the problem, whose first axis counts the fields.
PointwiseOp make_shell_op(const ShellOptions& shells, const Problem& problem);
// Adds up the copies of one bin's sums, among the results that the op's kernels leave.
std::array<double, kernels::kShellSums> totals_of(Index bin, const PointwiseOp& op, const double* results);

}  // namespace fleetfft
