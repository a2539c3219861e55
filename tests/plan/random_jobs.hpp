#pragma once

#include <array>
#include <random>
#include <string>

#include "fleetfft/options.hpp"
#include "plan/problem.hpp"
#include "plan/strategy.hpp"

namespace fleetfft::test {

struct Job {
  Shape shape;
  Domain domain = Domain::complex;
  Precision precision = Precision::f32;
  Options options{};
  int ranks = 1;
  DeviceLimits limits{};
  std::array<std::vector<Box>, 2> boxes{};  // of the field and the spectrum, by rank, where they are given

  Strategy strategy(const Problem& problem) const;
  std::string name() const;
};

// Any axes, grid and placement, on a device whose L2 may be so small that little fields take the paths of large ones.
Job random_job(std::mt19937& random, int most_ranks, Index most_points);

// The same with any lengths, kinds, padding, storage, precision and tiling, and with so little shared memory that short
// lines take the paths of long ones.
Job random_job_with_every_feature(std::mt19937& random, int most_ranks, Index most_points);

// Any transports, chunks and wire type.
void vary_exchanges(std::mt19937& random, Job& job);

// Bricks or pencils of any sizes in any order, for the field, the spectrum or both.
void give_random_boxes(std::mt19937& random, Job& job);

}  // namespace fleetfft::test
