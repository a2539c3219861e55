// Pre- and post-processing, which makes a complex DFT compute the real, cosine and sine transforms. Step k reads one or
// two points, combines them, and writes one or two. If the line fits on chip, the side that faces the DFT is shared
// memory. For a longer line, the processing is a pass of its own.
//
// The steps for cosine and sine transforms are linear over the complex numbers, so a line may be complex, or two real
// lines at once. Types II and III use Makhoul's algorithm. A sine transform is the cosine transform with one side
// reversed and alternating signs on the other.
#pragma once

#include "packed_prepost.cuh"

namespace fleetfft::kernels {

KERNEL_INLINE PrePostStep prepost_step(const SweepRecipe& recipe, Side side, int k) {
  if (recipe.packs_reals_on(side)) return packed_step(recipe, side, k);
  const int n = recipe.length;
  const int mirror = recipe.dft_length - k;
  const int inner_mirror = k == 0 ? kNoPoint : mirror;
  const int interleaved = k % 2 == 0 ? k / 2 : n - 1 - k / 2;
  const int coefficient = recipe.sine != 0 ? n - 1 - k : k;
  const int partner = recipe.type == 4 ? n - 1 - coefficient : recipe.sine != 0 ? k - 1 : inner_mirror;
  switch (recipe.maps[side].prepost) {
    case PrePost::pack:
      return {{2 * k, 2 * k + 1}, {k, kNoPoint}};
    case PrePost::unpack:
      return {{k, kNoPoint}, {2 * k, 2 * k + 1}};
    case PrePost::real_post:
      return {{k, k == 0 ? 0 : mirror}, {k, mirror}};
    case PrePost::real_pre:
      return {{k, mirror}, {k, inner_mirror}};
    case PrePost::interleave:
      return {{k, kNoPoint}, {interleaved, kNoPoint}};
    case PrePost::deinterleave:
      return {{interleaved, kNoPoint}, {k, kNoPoint}};
    case PrePost::rotate:
      return {{k, recipe.type == 4 ? mirror - 1 : k == 0 ? 0 : mirror}, {coefficient, partner}};
    case PrePost::unrotate:
      return {{coefficient, partner}, {k, inner_mirror}};
    case PrePost::extend:
      if (recipe.sine == 0) return {{k, kNoPoint}, {k, inner_mirror}};
      return {{k == 0 ? kNoPoint : k - 1, kNoPoint}, {k, k == 0 ? n + 1 : mirror}};
    case PrePost::trim:
      return {{k + recipe.sine, kNoPoint}, {k, kNoPoint}};
    default:
      return {{k, kNoPoint}, {k, kNoPoint}};
  }
}

constexpr PrePostAngles prepost_angles(const SweepRecipe& recipe, Side side) {
  const Offset n = recipe.length;
  const PrePost prepost = recipe.maps[side].prepost;
  const int steps = recipe.prepost_items(side);
  if (recipe.packs_reals_on(side)) return packed_angles(recipe, side);
  if (prepost == PrePost::real_post || prepost == PrePost::real_pre) return {4, n, 4 * n, steps};
  if (prepost == PrePost::rotate || prepost == PrePost::unrotate) return {2, recipe.type == 4 ? 1 : 0, 8 * n, steps};
  if (prepost == PrePost::interleave && recipe.type == 4) return {1, 0, 2 * n, steps};  // indexed by the point written
  return {};
}

// The arithmetic of step k, in place on v[0] and v[1]. twiddle(k) reads the table that prepost_angles() describes.
template <class T, class Twiddle>
KERNEL_INLINE void prepost_combine(const SweepRecipe& recipe, Side side, int k, Twiddle twiddle, Complex<T>* v) {
  using Value = Complex<T>;
  const PrePost prepost = recipe.maps[side].prepost;
  if (recipe.packs_reals_on(side)) return packed_combine(recipe, side, k, twiddle, v);
  const bool weighted_edge = recipe.orthogonal != 0 && recipe.type != 4 &&
                             (recipe.type == 1 ? recipe.sine == 0 && (k == 0 || k == recipe.length - 1) : k == 0);
  if (prepost == PrePost::pack) {
    v[0].im = v[1].re;
  } else if (prepost == PrePost::unpack) {
    v[1] = swapped(v[0]);
  } else if (prepost == PrePost::real_post || prepost == PrePost::real_pre) {
    if (prepost == PrePost::real_pre && k == 0)
      v[0].im = v[1].im = 0;  // as NumPy does with a spectrum that is not Hermitian
    const T weight = prepost == PrePost::real_post ? 0.5 : 1;
    untangle(v[0], v[1], prepost == PrePost::real_post ? twiddle(k) : conjugate(twiddle(k)));
    v[0] = v[0] * weight;
    v[1] = v[1] * weight;
  } else if (prepost == PrePost::interleave || prepost == PrePost::deinterleave) {
    if ((recipe.sine != 0) != (recipe.type == 4) && k % 2 == 1) v[0] = v[0] * T(-1);
    if (recipe.type == 4) v[0] = v[0] * twiddle(prepost_step(recipe, side, k).to[0]);
  } else if (prepost == PrePost::rotate) {
    const Value root = twiddle(k);
    const Value rising = v[0] * root;
    const Value falling = v[1] * conjugate(root);
    v[0] = (rising + falling) * T(weighted_edge ? kRootOfTwo / 2 : 1);
    v[1] = times_i(rising - falling);
  } else if (prepost == PrePost::unrotate) {
    const Value root = twiddle(k);
    const Value first = v[0] * T(weighted_edge ? kRootOfTwo : 1);
    v[0] = (first - times_i(v[1])) * conjugate(root);
    v[1] = (first + times_i(v[1])) * root;
  } else if (prepost == PrePost::extend) {
    v[0] = v[0] * T(weighted_edge ? kRootOfTwo : 1);
    v[1] = v[0] * T(recipe.sine != 0 ? -1 : 1);
  } else if (prepost == PrePost::trim) {
    v[0] = recipe.sine != 0 ? times_i(v[0]) : v[0] * T(weighted_edge ? kRootOfTwo / 2 : 1);
  }
}

}  // namespace fleetfft::kernels
