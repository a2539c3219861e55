// The search for each kernel's tiling: it lists the radices and tile sizes that fit, and takes the cheapest.
#pragma once

#include <array>
#include <functional>

#include "kernels/recipe.cuh"
#include "plan/cost/tile_cost.hpp"

namespace fleetfft {

// As Strategy::tiling, it skips the search for tiles, which is most of the time that planning takes. The schedule then
// has all its steps, buffers and loops, and can be inspected but not run.
inline constexpr int kUntiled = -1;

// Completes a recipe whose operations, lengths and maps are set, by choosing its radices, tiles, threads and cache
// hints.
void choose_tiles(const Strategy& strategy, const std::array<SweepFacts, 2>& facts, kernels::PassRecipe& recipe);

// Calls `visit` for every tiling that choose_tiles() would compare. The fit of the cost model needs them.
void list_tilings(const DeviceLimits& limits, const std::array<SweepFacts, 2>& facts, kernels::PassRecipe recipe,
                  const std::function<void(const kernels::PassRecipe&, const TileCost&)>& visit);

}  // namespace fleetfft
