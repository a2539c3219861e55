#pragma once

#include "kernels/recipe.cuh"
#include "plan/strategy.hpp"

namespace fleetfft {

// Completes a recipe whose operations, lengths and ports are set: radices, tiles, threads and cache hints.
void choose_tiles(const Strategy& strategy, kernels::PassRecipe& recipe);

}  // namespace fleetfft
