// What the benchmark can run.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fleetfft/options.hpp"

namespace fleetfft::bench {

struct Case {
  std::string suite;  // empty for a case given on the command line
  std::string job = "transform";
  Shape shape;
  Index batch = 1;
  Domain domain = Domain::complex;
  Precision precision = Precision::f32;
  bool in_place = false;

  std::string name() const;  // as in "transform/512x512x512/r2c/f32"
  std::size_t scalar_bytes() const { return precision == Precision::f32 ? sizeof(float) : sizeof(double); }
  int scalars_per_point() const { return domain == Domain::real ? 1 : 2; }
  // The size of the whole job, over all ranks and without padding.
  double field_bytes() const;
  double spectrum_bytes() const;
  double flops() const;  // by convention 5 N log2 N, for real fields too
};

// "c2c" and "r2c".
const std::map<std::string, Domain>& kinds();

// The cases of all suites, a suite at a time.
std::vector<Case> suite_cases();

}  // namespace fleetfft::bench
