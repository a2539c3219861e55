#pragma once

#include "plan/pipeline.hpp"
#include "transport/communicator.hpp"

namespace fleetfft {

// Collective: the problem, once it is known to be sound and the same on every rank, with all the ranks' boxes in it,
// and an operator's pipeline.
Problem agreed_problem(const Communicator& communicator, const Shape& shape, Domain domain, Precision precision,
                       const Options& options, const OperatorRequest* request);

}  // namespace fleetfft
