// Factors the length of one sweep into radices, and shares the butterflies out among threads.
#pragma once

#include <vector>

#include "fleetfft/layout.hpp"
#include "kernels/recipe.cuh"

namespace fleetfft {

// The radix stages of a line, and how many threads work on it.
struct Factoring {
  std::vector<int> radices;
  int threads_per_line = 1;
  int points_per_thread = 1;
  double instructions = 0;  // per point, counting those of idle threads
  // In the stages that touch no memory, neighbouring threads take neighbouring lines, even of rows.
  bool across = false;
};

enum class Butterflies { complex, hermitian, on_tensor_cores };

inline Butterflies butterflies_of(const kernels::SweepRecipe& sweep) {
  return sweep.tensor_cores != 0 ? Butterflies::on_tensor_cores
         : sweep.hermitian != 0  ? Butterflies::hermitian
                                 : Butterflies::complex;
}

// For a line that is a plane; see SweepRecipe::row_points.
struct PlaneRows {
  int points = 1;
  int largest_first_radix = 0;
};

// Whether every prime factor has a butterfly.
bool has_butterflies(Index length);
bool is_smooth(Index length, int largest_prime);
// Whether the length is a product of the radices that tensor cores take.
bool suits_tensor_cores(int length);

// For each number of threads per line, returns the factorings that no other beats in both instructions and points per
// thread, the cheapest first. They keep to `most_points_per_thread` if any can. `with_wasteful` adds those that spend
// many instructions in order to use many threads, which suits small problems.
std::vector<Factoring> factorings_of(int points, int most_points_per_thread, Butterflies kind = Butterflies::complex,
                                     bool with_wasteful = false, PlaneRows rows = {});

}  // namespace fleetfft
