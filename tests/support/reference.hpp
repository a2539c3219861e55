// NumPy's transforms, computed by FFTW in long double. They share no code with the library. Not thread-safe.
#pragma once

#include <vector>

#include "tests/support/fields.hpp"

namespace fleetfft::test {

// fftn, or rfftn for a real field, which halves the last of `axes`. No axes means all.
Field reference_forward(Field field, Domain domain, const std::vector<int>& axes = {}, Norm norm = Norm::backward);

// ifftn, or irfftn for a real field, also of a spectrum that is not Hermitian. `shape` is the field's.
Field reference_inverse(Field spectrum, const Shape& shape, Domain domain, const std::vector<int>& axes = {},
                        Norm norm = Norm::backward);

}  // namespace fleetfft::test
