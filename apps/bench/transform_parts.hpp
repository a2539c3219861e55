// The arrays of a transform, and the timing of one plan on them. All of it is collective.
#pragma once

#include <optional>
#include <vector>

#include "bench/call_times.hpp"

namespace fleetfft::bench {

// The run's options, with the case's own.
Options options_for(const Case& which, const Run& run);

double amplitude_of(const Case& which);
RandomSource noise_for(const Case& which, Domain domain);
void fill_with_noise(const Case& which, Rig& rig, const Numbers& array);

// A field and its spectrum, in one buffer where the case is in place.
class Operands {
 public:
  Operands(const Case& which, const Plan& plan, const Communicator& world);

  void forward(Plan& plan) const { plan.forward(field.data, {spectrum.data, spectrum.imaginary}); }
  void inverse(Plan& plan) const { plan.inverse({spectrum.data, spectrum.imaginary}, field.data); }
  void keep_only_spectrum() { field_memory_ = Buffer(); }

  Numbers field;
  Numbers spectrum;

 private:
  Buffer spectrum_memory_;
  Buffer imaginary_memory_;
  Buffer field_memory_;
};

// The calls are forward and inverse.
CallTimes time_plan(const Case& which, const Run& run, Plan& plan);

// The same for a plan that is only there to compare with: nothing, if the library refuses it or lacks the memory.
std::optional<CallTimes> time_rival(const Case& which, const Run& run, const Options& options);

}  // namespace fleetfft::bench
