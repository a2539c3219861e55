// The pointwise steps of the solvers' baselines, one kernel each, on whole arrays of three axes in f32 or f64. They run
// on the default stream; the caller checks for launch errors.
#pragma once

#include "bench/points.hpp"

namespace fleetfft::bench {

inline constexpr Index kMostPlanes = 65535;  // and fields: CUDA's limit on a grid
inline constexpr Index kMostPlanePoints = Index{1} << 31;

// Multiplies by -scale / k^2.
void launch_inverse_laplacian(const Numbers& spectrum, double scale);

// Three spectra to six: themselves and their curl. Modes with 3|n| >= N, for the N of `field`, become zero.
void launch_with_curl(const Numbers& velocity, const Numbers& both, const Layout& field);
// The first three of six real fields become the cross product of those with the others.
void launch_cross_product(const Numbers& both);
// Scales, masks and projects three spectra.
void launch_projection(const Numbers& term, const Layout& field, double scale);

// Copies the box that two arrays have in common.
void launch_copy_corner(const Numbers& target, const Numbers& source);
// Multiplies each field by the same real factors.
void launch_multiply_by_reals(const Numbers& spectrum, const void* factors);

}  // namespace fleetfft::bench
