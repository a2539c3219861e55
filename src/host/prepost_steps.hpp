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
    body(kernels::SweepRecipe{.length = given.length,
                              .dft_length = given.dft_length,
                              .type = given.type,
                              .sine = given.sine,
                              .orthogonal = given.orthogonal,
                              .maps = {{.prepost = kind}}});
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
  const bool has_pairs = recipe.prepost_width(kIn) == 2;
  const auto take = [&](int point) { return point == kNoPoint ? Value{0, 0} : load(point); };
  for (int k = begin; k < end; ++k) {
    const kernels::PrePostStep step = kernels::prepost_step(recipe, kIn, k);
    Value values[2] = {take(step.from[0]), take(has_pairs ? step.from[1] : kNoPoint)};
    kernels::prepost_combine(recipe, kIn, k, twiddle, values);
    store(step.to[0], values[0]);
    if (has_pairs && step.to[1] != kNoPoint) store(step.to[1], values[1]);
  }
}

}  // namespace fleetfft
