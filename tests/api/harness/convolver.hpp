// Runs a convolution on whole arrays, as Runner does a plan.
#pragma once

#include "fleetfft/convolution.hpp"
#include "tests/api/harness/memory.hpp"

namespace fleetfft::test {

struct ConvolutionSpec {
  Shape shape;
  Index taps = 1;
  Domain domain = Domain::complex;
  Precision precision = Precision::f32;
  ConvolutionOptions options{};
};

// All members are collective.
class Convolver {
 public:
  Convolver(MPI_Comm communicator, ConvolutionSpec spec, Backend backend);

  Convolution& convolution() { return convolution_; }

  // The caller's copy of the filters is spoilt afterwards, so only their kept spectra can serve.
  void set_random_filters(std::uint64_t seed);
  // Compares with direct summation, and returns the largest absolute error.
  double expect_random_signals_match(std::uint64_t seed);
  double expect_matches();  // both of the above

 private:
  Format format(const Layout& layout, std::size_t bytes) const;

  MPI_Comm communicator_;
  ConvolutionSpec spec_;
  Convolution convolution_;
  Field filters_;
};

}  // namespace fleetfft::test
