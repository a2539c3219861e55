// NumPy's and SciPy's transforms, computed by FFTW in long double. They share no code with the library.
// Not thread-safe.
#pragma once

#include <vector>

#include "fleetfft/convolution.hpp"
#include "tests/support/fields.hpp"

namespace fleetfft::test {

// Of the options, these heed only axes, kinds, lengths, spectrum_lengths and norm. A real field is halved along the
// last `dft` of the axes, and its inverse is irfftn's, also of a spectrum that is not Hermitian.
Field reference_forward(Field field, Domain domain, const Options& options = {});
Field reference_inverse(Field spectrum, const Shape& field_shape, Domain domain, const Options& options = {});

// For plain DFTs. No axes means all.
Field reference_forward(Field field, Domain domain, const std::vector<int>& axes, Norm norm);
Field reference_inverse(Field spectrum, const Shape& field_shape, Domain domain, const std::vector<int>& axes,
                        Norm norm);

Domain spectrum_domain(Domain field_domain, const Options& options);

// The most relative L2 error for this transform, which is more for large primes and on tensor cores.
double tolerance(Precision precision, const Shape& field_shape, const Options& options);

// By direct summation. `filters` has the taps along the axis, and on each other axis the signals' length or 1.
Field reference_convolution(const Field& signals, const Field& filters, const ConvolutionOptions& options);

}  // namespace fleetfft::test
