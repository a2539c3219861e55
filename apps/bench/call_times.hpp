// Times a job's calls as wholes, and step by step. Collective.
#pragma once

#include "bench/job.hpp"

namespace fleetfft::bench {

// One call of a plan or an operator, on arrays that are already chosen.
struct ProfiledCall {
  using Profile = std::function<std::vector<StepTime>()>;

  std::string name;
  Step run;
  Profile profile;
  Profile profile_kernels;
};

struct CallTimes {
  std::vector<Call> calls;
  double kernel_ms = 0;  // these two as in Result
  std::optional<double> exchange_ms;
};

// A round runs `prepare` and then the calls in order. Where ranks share a GPU, each one's kernels are also timed while
// the others wait.
CallTimes time_calls(const Case& which, const Run& run, const Step& prepare, const std::vector<ProfiledCall>& calls);

void record_times(Result& result, const CallTimes& times);

// Whether the case's transport is too slow here to run on its field.
bool times_only_kernels(const Case& which, const Run& run);

}  // namespace fleetfft::bench
