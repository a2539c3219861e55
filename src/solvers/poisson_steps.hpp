#pragma once

#include "fleetfft/solvers.hpp"

namespace fleetfft {

// The operator that make_poisson() plans.
struct PoissonSteps {
  std::vector<Pointwise> steps;
  Options options;  // with the kind of each axis
};

// It is empty if an axis is free, as such a solver is more than steps.
std::optional<PoissonSteps> poisson_steps(const Shape& shape, const PoissonOptions& poisson, const Options& options);

}  // namespace fleetfft
