// The pre- and post-processing of cosine and sine transforms with SweepRecipe::packs_reals. The real line that
// prepost.cuh would give to a complex DFT is packed into m = dft_length points of two reals each, which halves the
// work. A step moves two such points, and up to four reals.
#pragma once

#include "prepost_step.cuh"

namespace fleetfft::kernels {

// The point of the line that real `p` of the packed line stands for, where only_packs().
KERNEL_INLINE int point_of_packed(const SweepRecipe& recipe, Side side, int p) {
  const int n = recipe.length;
  const int m = recipe.dft_length;
  if (recipe.type == 1) return recipe.sine != 0 && p == m ? kNoPoint : (p <= m ? p : 2 * m - p) - recipe.sine;
  if (recipe.type != 4) return p < m ? 2 * p : 2 * (n - p) - 1;
  const int point = p % 2 == 0 ? p : n - p;
  return recipe.sine != 0 && recipe.maps[side].prepost == PrePost::interleave ? n - 1 - point : point;
}

KERNEL_INLINE PrePostStep packed_step(const SweepRecipe& recipe, Side side, int k) {
  const int n = recipe.length;
  const int m = recipe.dft_length;
  const PrePost prepost = recipe.maps[side].prepost;
  // A step whose two points are one writes it once.
  const int mirror = recipe.only_packs(side) ? m - 1 - k : m - k;
  const auto if_apart = [&](int point) { return mirror != k ? point : kNoPoint; };
  if (recipe.only_packs(side)) {
    const auto real = [&](int p) { return point_of_packed(recipe, side, p); };
    if (prepost == PrePost::interleave || prepost == PrePost::extend)
      return {{real(2 * k), real(2 * k + 1), real(2 * mirror), real(2 * mirror + 1)},
              {k, if_apart(mirror), kNoPoint, kNoPoint}};
    return {{k, mirror, kNoPoint, kNoPoint},
            {real(2 * k), real(2 * k + 1), if_apart(real(2 * mirror)), if_apart(real(2 * mirror + 1))}};
  }
  const auto coefficient = [&](int j) { return j == n ? kNoPoint : recipe.sine != 0 ? n - 1 - j : j; };
  if (prepost == PrePost::unrotate)
    return {{coefficient(k), coefficient(n - k), coefficient(mirror), coefficient(n - mirror)},
            {k, k == 0 ? kNoPoint : if_apart(mirror), kNoPoint, kNoPoint}};
  const int wrapped = k == 0 ? 0 : mirror;
  if (prepost == PrePost::trim)
    return {
        {k, wrapped, kNoPoint, kNoPoint},
        {k - recipe.sine, kNoPoint, mirror - recipe.sine == n ? kNoPoint : if_apart(mirror - recipe.sine), kNoPoint}};
  return {{k, wrapped, kNoPoint, kNoPoint},
          {coefficient(k), coefficient(n - k), if_apart(coefficient(mirror)),
           k == 0 ? kNoPoint : if_apart(coefficient(n - mirror))}};
}

constexpr PrePostAngles packed_angles(const SweepRecipe& recipe, Side side) {
  const int m = recipe.dft_length;
  if (recipe.type == 4) return {8, 1, Offset{32} * m, m};
  if (recipe.only_packs(side)) return {};
  return recipe.type == 1 ? PrePostAngles{2, Offset(m), Offset{4} * m, m / 2 + 1}
                          : PrePostAngles{1, 0, Offset{8} * m, m + 1};
}

// The arithmetic of step k, in place on the values of its points. A real is the real part of its value.
template <class T, class Twiddle>
KERNEL_INLINE void packed_combine(const SweepRecipe& recipe, Side side, int k, Twiddle twiddle, Complex<T>* v) {
  using Value = Complex<T>;
  const int m = recipe.dft_length;
  const PrePost prepost = recipe.maps[side].prepost;
  const bool packs = prepost == PrePost::interleave || prepost == PrePost::extend || prepost == PrePost::unrotate;
  const int points[2] = {k, recipe.only_packs(side) ? m - 1 - k : m - k};
  Value z[2] = {v[0], v[1]};
  if (packs) z[0] = {v[0].re, v[1].re}, z[1] = {v[2].re, v[3].re};

  if (recipe.type == 4) {
    UNROLL
    for (int i = 0; i < 2; ++i) {
      z[i] = z[i] * twiddle(points[i]);
      if (!packs) z[i] = (recipe.sine != 0 ? z[i] : conjugate(z[i])) * T(2);
    }
  } else if (recipe.only_packs(side)) {
    // The second half of a sine's line is negated. An orthogonal cosine of type I weights the two end points.
    const auto weighted = [&](T real, int p) {
      if (recipe.sine != 0) return p >= m ? -real : real;
      return recipe.type == 1 && recipe.orthogonal != 0 && (p == 0 || p == m) ? real * T(kRootOfTwo) : real;
    };
    UNROLL
    for (int i = 0; i < 2; ++i) z[i] = {weighted(z[i].re, 2 * points[i]), weighted(z[i].im, 2 * points[i] + 1)};
  } else if (prepost == PrePost::trim) {
    untangle(z[0], z[1], twiddle(k));
    const T weight = recipe.orthogonal != 0 && k == 0 ? kRootOfTwo / 4 : 0.5;
    UNROLL
    for (int i = 0; i < 2; ++i) z[i] = (recipe.sine != 0 ? times_i(z[i]) : z[i]) * weight;
  } else {
    const Value root = times_i(twiddle(2 * k) * twiddle(2 * k)) * T(-1);
    const bool weighted_edge = recipe.orthogonal != 0 && k == 0;
    if (!packs) untangle(z[0], z[1], root);
    if (weighted_edge) z[0] = z[0] * T(packs ? kRootOfTwo : kRootOfTwo / 2);
    UNROLL
    for (int i = 0; i < 2; ++i) z[i] = conjugate(z[i] * twiddle(points[i]));
    if (packs) untangle(z[0], z[1], conjugate(root));
  }

  if (packs) {
    v[0] = z[0], v[1] = z[1];
  } else {
    v[0] = {z[0].re, 0}, v[1] = {z[0].im, 0}, v[2] = {z[1].re, 0}, v[3] = {z[1].im, 0};
  }
}

}  // namespace fleetfft::kernels
