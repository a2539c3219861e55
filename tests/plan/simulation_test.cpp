#include "tests/plan/simulation.hpp"

#include <gtest/gtest.h>

#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

void expect_matches_reference(const Job& job) {
  SCOPED_TRACE(job.name());
  Shape shape = job.shape;
  std::vector<int> axes = job.options.axes;
  if (job.options.fields > 1) {
    shape.insert(shape.begin(), job.options.fields);
    for (int& axis : axes) ++axis;
  }
  const Field field = random_field(shape, job.domain, 1);
  const Field spectrum = reference_forward(field, job.domain, axes, job.options.norm);
  EXPECT_LE(relative_error(simulate(job, Direction::forward, field), spectrum), tolerance(job.precision));

  const Field not_hermitian = random_field(spectrum.shape, Domain::complex, 2);
  EXPECT_LE(relative_error(simulate(job, Direction::inverse, not_hermitian),
                           reference_inverse(not_hermitian, shape, job.domain, axes, job.options.norm)),
            tolerance(job.precision));
}

TEST(Simulation, RandomJobsMatchTheReference) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 1500 && !HasFailure(); ++trial) expect_matches_reference(random_job(random, 12, 20000));
}

TEST(Simulation, EverySmoothLengthMatchesAsRowsAndAsColumns) {
  for (Index length = 1; length <= 4096 && !HasFailure(); ++length) {
    Index rest = length;
    for (const int prime : {2, 3, 5, 7})
      while (rest % prime == 0) rest /= prime;
    if (rest != 1) continue;
    for (const Domain domain : {Domain::complex, Domain::real}) {
      for (const Precision precision : {Precision::f32, Precision::f64}) {
        expect_matches_reference({{3, length}, domain, precision, {.axes = {1}}});
        expect_matches_reference({{length, 3}, domain, precision, {.axes = {0}}});
      }
    }
  }
}

}  // namespace
}  // namespace fleetfft::test
