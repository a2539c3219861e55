// The order of sweeps and exchanges. It is the same on every rank, and knows nothing of buffers or kernels.
#pragma once

#include <vector>

#include "geometry/distribution.hpp"
#include "kernels/recipe.cuh"
#include "plan/problem.hpp"

namespace fleetfft {

// The global array at some moment.
struct State {
  Distribution distribution;
  bool real = false;
};

// A sweep along an axis that every rank holds whole. Where one leg's `after` is not spread like the next leg's
// `before`, an exchange lies between them: it cuts the first leg's axis and gathers the second's.
struct Leg {
  int axis = 0;
  kernels::Operation operation = kernels::Operation::copy;
  State before;
  State after;
};

using Route = std::vector<Leg>;

Route make_route(const Problem& problem, Grid grid, Direction direction);

// Whether an exchange follows leg `index`.
bool exchange_follows(const Route& route, std::size_t index);

// Checks the caller's grid, or picks the one on which the largest rank has the least to do.
Grid choose_grid(const Problem& problem, int ranks, Decomposition decomposition, Grid wanted);

}  // namespace fleetfft
