// What the benchmark needs from a back end, besides the library's plans.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bench/case.hpp"
#include "bench/points.hpp"
#include "fleetfft/plan.hpp"

namespace fleetfft::bench {

using Step = std::function<void()>;  // enqueues work on the default stream
using Facts = std::map<std::string, std::string>;

// Another library's transform of the whole random field, in memory of its own.
class Baseline {
 public:
  virtual ~Baseline() = default;
  virtual void fill() = 0;
  virtual void forward() = 0;
  virtual void inverse() = 0;
  // Compares one rank's part of a spectrum with the result of forward().
  virtual ErrorSums compare(const void* spectrum, const Layout& layout) = 0;
};

class Rig {
 public:
  virtual ~Rig() = default;
  virtual void fill(const Case& which, void* field, const Layout& layout) = 0;
  virtual void copy(void* target, const void* source, std::size_t bytes) = 0;
  // Runs the steps back to back, waits for them, and returns the milliseconds of each.
  virtual std::vector<double> time(const std::vector<Step>& steps) = 0;
  // Null where there is none, or it does not fit in memory. `plan` supplies the memory.
  virtual std::unique_ptr<Baseline> make_baseline(const Case& which, const Plan& plan) = 0;
  // The hardware and the versions of its libraries.
  virtual Facts facts() const = 0;
};

std::unique_ptr<Rig> make_host_rig();
std::unique_ptr<Rig> make_cuda_rig(int device);

}  // namespace fleetfft::bench
