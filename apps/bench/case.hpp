// What the benchmark can run.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "fleetfft/convolution.hpp"
#include "fleetfft/options.hpp"

namespace fleetfft::bench {

struct Case {
  std::string suite;  // empty for a case given on the command line
  std::string job = "transform";
  Shape shape;
  Index batch = 1;
  std::vector<int> axes{};    // never negative; empty means all, or the last for a convolution
  std::vector<Kind> kinds{};  // one for each of the axes; empty means dft
  Domain domain = Domain::complex;
  Precision precision = Precision::f32;
  bool in_place = false;
  bool split = false;  // of the spectrum
  bool tensor_cores = false;
  bool user_code = false;  // restates the inverse Laplacian of a poisson job
  Index taps = 0;          // of each signal's own filter; 0 unless the case is a convolution
  ConvolutionMode mode = ConvolutionMode::full;
  int calls_per_sample = 1;   // more where one call is too short to time
  bool in_suite_mean = true;  // of speed-ups over the baseline
  std::string group{};        // a part of the suite that has a mean of its own
  // The `ranks` suite fixes these two; other cases take the command line's.
  Decomposition decomposition = Decomposition::automatic;
  Transport transport = Transport::automatic;
  // For a transport that is slow where ranks share a GPU. There it is checked on this shape, and only kernels are
  // timed.
  Shape stand_in_shape{};

  bool is_on_ranks() const { return transport != Transport::automatic; }
  bool is_solver() const { return job != "transform" && job != "convolve"; }
  std::string name() const;  // as in "transform/512x512x512/r2c/f32"

  // The members below expect a case that the library has agreed to plan.
  std::vector<int> transformed_axes() const;
  Kind kind_along(int axis) const;  // of a transformed axis
  bool is_plain_dft() const;
  Index points() const;                // of the whole batch
  Index points_per_transform() const;  // the product of the transformed lengths
  double flops() const;                // by convention 5 N log2 N a transform, for real fields too

  Index signal_length() const { return shape[transformed_axes().back()]; }
  Index first_output() const;  // the first that the mode keeps, of those of a full convolution
  Index outputs() const;       // for each signal
};

// The period of the sequence that a transform of this kind sees in `length` points.
Index logical_length(Kind kind, Index length);

// What is left of a positive number once its prime factors up to `largest_prime` are divided out.
Index rough_part(Index number, Index largest_prime);

// "c2c" and "r2c".
const std::map<std::string, Domain>& domains();

inline constexpr std::uint32_t kDefaultSeed = 1;

// The cases of all suites, a suite at a time. The seed draws those of `random`.
std::vector<Case> suite_cases(std::uint32_t seed = kDefaultSeed);

// In order of size, and none with the shape of a case that is `taken`.
std::vector<Case> random_cases(std::uint32_t seed, const std::vector<Case>& taken);

}  // namespace fleetfft::bench
