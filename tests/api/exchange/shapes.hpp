// The few problems that the tests of exchanges share, as each new kernel takes the GPU half a second to compile.
#pragma once

#include <algorithm>

#include "tests/api/harness/fixture.hpp"

namespace fleetfft::test {

inline Spec small_complex(const Options& options = {}) {
  return {{10, 14, 18}, Domain::complex, Precision::f64, options};
}
inline Spec small_real(const Options& options = {}) { return {{10, 14, 18}, Domain::real, Precision::f32, options}; }

// Collective. Each chunk of an exchange counts.
inline int count_exchanges(Plan& plan, Direction direction, MPI_Comm group) {
  const std::size_t bytes = std::max(plan.description().field_bytes, plan.description().spectrum_bytes);
  const std::vector<StepTime> steps =
      plan.profile(direction, Region(plan, bytes, 0).data(), plan.make_buffer(bytes).data());
  int count = static_cast<int>(std::ranges::count(steps, true, &StepTime::exchange));
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_MAX, group);
  return count;
}

}  // namespace fleetfft::test
