#pragma once

#include <vector>

#include "bench/rig.hpp"
#include "transport/communicator.hpp"

namespace fleetfft::bench {

struct Timing {
  double ms = 0;      // the median
  double spread = 0;  // the interquartile range over the median
  int iterations = 0;
};

// The median time of each step over several profiles of one call.
std::vector<StepTime> median_steps(const std::vector<std::vector<StepTime>>& profiles);

double wall_milliseconds(const Step& step);

// Collective. Times each step, on the slowest rank, over rounds that run `prepare` untimed and then the steps in order.
// With 0 `iterations` their number follows from the time that the warm-up took. With several `calls_per_sample`, a
// sample is the mean of that many back-to-back calls of one step, from an idle device: their launches count.
std::vector<Timing> measure(Rig& rig, const Communicator& ranks, int iterations, const Step& prepare,
                            const std::vector<Step>& steps, int calls_per_sample = 1);

}  // namespace fleetfft::bench
