// A few plans on however many ranks were launched, small enough for compute-sanitizer.
#include "tests/api/harness/fixture.hpp"

namespace fleetfft::test {
namespace {

API_SUITE(Smoke);

TEST_P(Smoke, SmallFieldMatches) {
  expect_matches(size_of(MPI_COMM_WORLD), {{10, 14, 18}, Domain::real, Precision::f32});
}

// Long enough for several stages through shared memory, with tiles that the lines do not fill.
TEST_P(Smoke, SeveralStagesMatch) {
  for (const Spec& spec : variants({{5, 120, 150}}, 4)) expect_matches(size_of(MPI_COMM_WORLD), spec);
}

TEST_P(Smoke, LongFirstAxisAndOddRealRowsMatch) {
  expect_matches(size_of(MPI_COMM_WORLD), {{1024, 3, 45}, Domain::real, Precision::f64});
}

}  // namespace
}  // namespace fleetfft::test
