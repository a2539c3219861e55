// The job that fault_test.sh kills, suspends or competes with.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <thread>

#include "tests/api/exchange/shapes.hpp"

namespace fleetfft::test {
namespace {

API_SUITE(Endless);

TEST_P(Endless, TransformsUntilItIsEnded) {
  const char* folder = std::getenv("FLEETFFT_TEST_FOLDER");
  if (folder == nullptr) GTEST_SKIP() << "only fault_test.sh can end this test";
  Spec spec = targeted(small_complex());
  spec.options.deadline_seconds = 3;
  Runner runner(MPI_COMM_WORLD, spec);
  runner.expect_matches(example_r(spec));
  Plan& plan = runner.plan();
  const Region field(plan, plan.description().field_bytes, 0);
  const Buffer spectrum = plan.make_spectrum();
  ASSERT_TRUE(std::ofstream(fmt::format("{}/rank{}.{}", folder, rank_in(MPI_COMM_WORLD), getpid())));
  for (;;) {
    plan.forward(field.data(), spectrum.data());
    plan.synchronize();
    // A lone competitor would otherwise take every turn on the GPU in full.
    if (size_of(MPI_COMM_WORLD) == 1) std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
}

}  // namespace
}  // namespace fleetfft::test
