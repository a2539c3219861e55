// A job checks and times one kind of work.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/case.hpp"
#include "bench/rig.hpp"
#include "bench/timing.hpp"

namespace fleetfft::bench {

// What all the cases of a run share.
struct Run {
  const Communicator& world;
  Rig& rig;
  Options options;
  int iterations = 0;  // 0: as many as fit a time budget
  bool ranks_share_a_gpu = false;
};

// One of the calls that a job times, such as the forward transform.
struct Call {
  std::string name;
  Timing timing;
  std::optional<Timing> baseline;
  std::vector<StepTime> steps;  // this rank's
  bool in_mean = true;          // of the case's time
};

struct Result {
  Case which;
  std::string plan_summary;
  int ranks = 1;
  bool ranks_share_a_gpu = false;
  std::vector<Call> calls;
  double copy_ms = 0;    // summed over ranks
  double kernel_ms = 0;  // summed over ranks, as a mean over the calls
  double plan_ms = 0;
  double error = 0;  // relative L2
  std::string checked_against;
  double operand_bytes = 0;         // of the whole inputs and outputs of a call
  Traffic traffic;                  // summed over ranks
  Index baseline_length = 0;        // to which a convolution's baseline pads
  std::size_t wire_bytes = 0;       // summed over ranks
  std::size_t workspace_bytes = 0;  // the largest rank's
};

// Jobs are collective, and throw where the result is wrong.
Result run_transform(const Case& which, const Run& run);
Result run_convolution(const Case& which, const Run& run);

}  // namespace fleetfft::bench
