// The loop over the steps of kernels/prepost.cuh on the CPU, for a bundle or for one long line.
#pragma once

#include <utility>

#include "kernels/prepost.cuh"

namespace fleetfft {

// Calls body(recipe) with a recipe that has this side's processing on its load map. The kind of processing is a
// constant there, so that the formulas of the other kinds leave the loop.
template <class Body>
void with_constant_prepost(const kernels::SweepRecipe& given, kernels::Side side, Body body) {
  using kernels::PrePost;
  const auto call_if = [&](PrePost kind) {
    if (given.maps[side].prepost != kind) return;
    const auto call = [&](bool packs_reals) {
      body(kernels::SweepRecipe{.length = given.length,
                                .dft_length = given.dft_length,
                                .type = given.type,
                                .sine = given.sine,
                                .orthogonal = given.orthogonal,
                                .packs_reals = packs_reals,
                                .maps = {{.prepost = kind}}});
    };
    kind >= PrePost::interleave&& given.packs_reals != 0 ? call(true) : call(false);
  };
  [&]<int... Kinds>(std::integer_sequence<int, Kinds...>) { (call_if(static_cast<PrePost>(Kinds + 1)), ...); }
  (std::make_integer_sequence<int, static_cast<int>(PrePost::trim)>{});
}

// Runs the steps from `begin` up to `end`, with load(point), twiddle(index) and store(point, value).
template <class Load, class Twiddle, class Store>
void run_prepost_steps(const kernels::SweepRecipe& recipe, int begin, int end, Load load, Twiddle twiddle,
                       Store store) {
  using kernels::kIn;
  using kernels::kNoPoint;
  using Value = decltype(load(0));
  const int width = recipe.prepost_width(kIn);
  for (int k = begin; k < end; ++k) {
    const kernels::PrePostStep step = kernels::prepost_step(recipe, kIn, k);
    Value values[kernels::kWidestStep];
    UNROLL_ON_BOTH
    for (int i = 0; i < kernels::kWidestStep; ++i)
      values[i] = i >= width || step.from[i] == kNoPoint ? Value{0, 0} : load(step.from[i]);
    kernels::prepost_combine(recipe, kIn, k, twiddle, values);
    UNROLL_ON_BOTH
    for (int i = 0; i < kernels::kWidestStep; ++i)
      if (i < width && step.to[i] != kNoPoint) store(step.to[i], values[i]);
  }
}

}  // namespace fleetfft
