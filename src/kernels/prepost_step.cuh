// What the two families of pre- and post-processing, in prepost.cuh and packed_prepost.cuh, have in common.
#pragma once

#include "recipe.cuh"

namespace fleetfft::kernels {

inline constexpr int kNoPoint = -1;
inline constexpr int kWidestStep = 4;
inline constexpr double kRootOfTwo = 1.41421356237309504880;

// The points that one step reads and writes, of which the first prepost_width() count. An unused entry is kNoPoint.
struct PrePostStep {
  int from[kWidestStep];
  int to[kWidestStep];
};

// Entry k of a table of `count` twiddles is exp(-2 pi i (k * step + first) / order).
struct PrePostAngles {
  Offset step = 0;
  Offset first = 0;
  Offset order = 0;
  int count = 0;
};

// Turns modes k and m - k of a line of m packed points into twice those of its 2 m reals, with `root` as
// -i exp(-pi i k / m). With the conjugate root, it turns the reals' modes back.
template <class T>
KERNEL_INLINE void untangle(Complex<T>& rising, Complex<T>& falling, Complex<T> root) {
  const Complex<T> even = rising + conjugate(falling);
  const Complex<T> odd = (rising - conjugate(falling)) * root;
  rising = even + odd;
  falling = conjugate(even - odd);
}

}  // namespace fleetfft::kernels
