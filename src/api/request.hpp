#pragma once

#include "api/blueprint.hpp"
#include "transport/communicator.hpp"

namespace fleetfft {

// Collective: the problem, once it is known to be sound and the same on every rank, with all the ranks' boxes in it.
Problem agreed_problem(const Communicator& communicator, const ProblemOn& problem_on, const Options& options);

}  // namespace fleetfft
