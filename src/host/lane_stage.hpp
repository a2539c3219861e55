// One radix stage of a bundle (see simd.hpp). It is the stage of kernels/stages.cuh, but goes from one array to
// another, so that a single thread needs only one butterfly's registers.
#pragma once

#include "kernels/butterfly.cuh"

namespace fleetfft {

template <class L>
struct LaneStage {
  const kernels::Complex<L>* from;
  kernels::Complex<L>* to;  // may be `from` in the last stage of a DFT
  const kernels::Complex<typename L::Scalar>* twiddles;
  int span;
  int done;
  bool swaps[2];  // by Side, as in MapRecipe
};

template <int Radix, class L>
void run_stage(const LaneStage<L>& stage) {
  const auto [from, to, twiddles, span, done, swaps] = stage;
  const L* const from_re = &from->re + swaps[kernels::kIn];
  const L* const from_im = &from->im - swaps[kernels::kIn];
  L* const to_re = &to->re + swaps[kernels::kOut];
  L* const to_im = &to->im - swaps[kernels::kOut];
  for (int first = 0; first < span; first += done) {
    for (int k = 0; k < done; ++k) {
      kernels::Complex<L> v[Radix];
      UNROLL_ON_BOTH
      for (int r = 0; r < Radix; ++r) {
        const std::ptrdiff_t point = first + k + r * span;
        v[r] = {from_re[2 * point], from_im[2 * point]};
      }
      if (k != 0) {
        UNROLL_ON_BOTH
        for (int r = 1; r < Radix; ++r) {
          const auto twiddle = twiddles[(r - 1) * done + k];
          v[r] = v[r] * kernels::Complex<L>{twiddle.re, twiddle.im};
        }
      }
      kernels::butterfly<Radix>(v);
      UNROLL_ON_BOTH
      for (int r = 0; r < Radix; ++r) {
        const std::ptrdiff_t point = first * Radix + k + r * done;
        to_re[2 * point] = v[r].re;
        to_im[2 * point] = v[r].im;
      }
    }
  }
}

template <class L>
using StageFunction = void (*)(const LaneStage<L>&);

}  // namespace fleetfft
