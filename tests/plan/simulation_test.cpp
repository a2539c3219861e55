#include "tests/plan/simulation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "host/host_passes.hpp"
#include "host/lane_passes.hpp"
#include "kernels/butterfly.cuh"
#include "plan/planner.hpp"
#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

void expect_matches_reference(const Job& job) {
  SCOPED_TRACE(job.name());
  Shape shape = job.shape;
  Options options = job.options;
  if (options.fields > 1) {
    shape.insert(shape.begin(), options.fields);
    for (int& axis : options.axes) ++axis;
  }
  const double most_error =
      options.narrow_wire ? (job.precision == Precision::f32 ? 8e-3 : 2e-6) : tolerance(job.precision, shape, options);
  const Field field = random_field(shape, job.domain, 1, job.precision);
  const Field spectrum = reference_forward(field, job.domain, options);
  const Field not_hermitian = random_field(spectrum.shape, spectrum_domain(job.domain, options), 2, job.precision);
  const Field inverse = reference_inverse(not_hermitian, shape, job.domain, options);
  for (const LauncherMaker executor : {make_block_launcher, make_lane_launcher}) {
    SCOPED_TRACE(executor == make_block_launcher ? "in the GPU's blocks" : "in the CPU's lanes");
    EXPECT_LE(relative_error(simulate(job, Direction::forward, field, executor), spectrum), most_error);
    EXPECT_LE(relative_error(simulate(job, Direction::inverse, not_hermitian, executor), inverse), most_error);
  }
}

std::vector<Step> steps_of(const Job& job, Direction direction) {
  const Problem problem = make_problem(job.shape, job.domain, job.precision, job.options);
  return make_schedule(problem, job.strategy(problem), direction, 0).steps;
}

TEST(Simulation, RandomJobsWithEveryFeatureMatchTheReference) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 600 && !HasFailure(); ++trial)
    expect_matches_reference(random_job_with_every_feature(random, 6, 20000));
}

TEST(Simulation, ThreeAxesInTwoBricksMatchTheReference) {
  std::mt19937 random(9);
  const auto one_of = [&](std::initializer_list<Index> lengths) { return lengths.begin()[random() % lengths.size()]; };
  int in_clusters = 0;
  for (int trial = 0; trial < 44 && !HasFailure(); ++trial) {
    Job job{{one_of({90, 96, 128}), one_of({32, 48}), one_of({30, 31, 62})},
            trial % 2 == 0 ? Domain::real : Domain::complex,
            trial % 4 < 2 ? Precision::f32 : Precision::f64,
            {.fields = one_of({1, 1, 2}), .axes = {0, 1, 2}, .overwrite_input = trial % 5 == 0}};
    if (trial % 3 == 0) job.options.lengths = {job.shape[0] + 3, job.shape[1], job.shape[2] + 2};
    job.limits = {.l2_bytes = 1 << 14, .shared_bytes_a_block = 48 << 10};
    const std::vector<Step> steps = steps_of(job, Direction::forward);
    in_clusters += steps.size() == 2 && std::get<Pass>(steps[1]).recipe.cluster > 1 ? 1 : 0;
    expect_matches_reference(job);
  }
  EXPECT_GE(in_clusters, 8);
}

// The planes are too large for L2, and their rows for a brick.
TEST(Simulation, CombsOfLargePlanesMatchTheReference) {
  std::mt19937 random(10);
  const auto one_of = [&](std::initializer_list<Index> lengths) { return lengths.begin()[random() % lengths.size()]; };
  std::array<int, 2> combed{};
  for (int trial = 0; trial < 32 && !HasFailure(); ++trial) {
    Job job{{one_of({3, 4, 5}), one_of({96, 128}), one_of({192, 256, 280})},
            trial % 2 == 0 ? Domain::real : Domain::complex,
            trial % 4 < 2 ? Precision::f32 : Precision::f64,
            {.fields = one_of({1, 1, 2}), .axes = {0, 1, 2}, .norm = static_cast<Norm>(trial / 4 % 4)}};
    job.options.overwrite_input = trial % 5 == 0;
    if (trial % 3 == 0) job.options.lengths = {job.shape[0] + 1, job.shape[1], job.shape[2] + 2};
    job.limits = {.l2_bytes = 1 << 19, .shared_bytes_a_block = 8 << 10, .cluster_blocks = trial % 7 < 3 ? 1 : 2};
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      const std::vector<Step> steps = steps_of(job, direction);
      const auto has = [&](auto kind) {
        return std::ranges::any_of(steps, [&](const Step& step) { return kind(std::get<Pass>(step).recipe); });
      };
      if (has([](const auto& recipe) { return recipe.is_interleaved(); }) &&
          has([](const auto& recipe) { return recipe.cluster != 0; }))
        ++combed[static_cast<int>(direction)];
    }
    expect_matches_reference(job);
  }
  EXPECT_GE(std::ranges::min(combed), 12);
}

TEST(Simulation, RowsWithADigitOfLongColumnsMatchTheReference) {
  for (const Domain domain : {Domain::complex, Domain::real}) {
    for (const Shape& shape : {Shape{2560, 128}, Shape{2, 2100, 90}}) {
      Job job{
          shape, domain, Precision::f64, {.axes = {std::ssize(shape) == 2 ? 0 : 1, std::ssize(shape) == 2 ? 1 : 2}}};
      job.limits.l2_bytes = 1 << 16;
      EXPECT_NE(std::get<Pass>(steps_of(job, Direction::forward)[0]).recipe.cluster, 0) << job.name();
      expect_matches_reference(job);
    }
  }
}

// Both digits of the first axis share a pass in strips, which divide n/2+1 and not n/2.
TEST(Simulation, RealFieldsWithALongFirstAxisMatchTheReference) {
  const DeviceLimits small{.l2_bytes = 1 << 18, .shared_bytes_a_block = 4096, .cluster_blocks = 0};
  for (const Precision precision : {Precision::f32, Precision::f64})
    for (const Shape& shape : {Shape{128, 32, 126}, Shape{96, 40, 30}})
      expect_matches_reference({shape, Domain::real, precision, {.axes = {0, 1, 2}}, 1, small});
}

TEST(Simulation, EveryTransportChunkingAndWireTypeMatchesTheReference) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 800 && !HasFailure(); ++trial) {
    Job job = trial % 4 == 0 ? random_job_with_every_feature(random, 8, 8000) : random_job(random, 8, 8000);
    vary_exchanges(random, job);
    expect_matches_reference(job);
  }
}

TEST(Simulation, TheCallersOwnBoxesMatchTheReference) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 800 && !HasFailure(); ++trial) {
    Job job = trial % 4 == 0 ? random_job_with_every_feature(random, 8, 4000) : random_job(random, 8, 4000);
    vary_exchanges(random, job);
    give_random_boxes(random, job);
    expect_matches_reference(job);
  }
}

TEST(Simulation, TheCufftEnginesPipelineMatchesTheReference) {
  std::mt19937 random(6);
  for (int trial = 0; trial < 600 && !HasFailure(); ++trial) {
    Job job = random_job(random, 8, 2000);
    if (job.shape.size() == kMaxAxes) continue;
    vary_exchanges(random, job);
    job.options.narrow_wire = false;
    job.options.engine = Engine::cufft;
    job.options.axes.resize(job.shape.size());
    std::iota(job.options.axes.begin(), job.options.axes.end(), 0);
    expect_matches_reference(job);
  }
}

// Lines of three digits, of which the last two share a pass.
TEST(Simulation, VeryLongLinesMatchTheReference) {
  const DeviceLimits small{.l2_bytes = 1 << 18, .shared_bytes_a_block = 4096};
  for (const Index length : {1 << 17, 100003, 2 * 3 * 5 * 7 * 11 * 13 * 4})
    for (const Domain domain : {Domain::complex, Domain::real})
      for (const Shape& shape : {Shape{length}, Shape{length, 2}})
        expect_matches_reference({shape, domain, Precision::f64, {.axes = {0}}, 1, small});
}

TEST(Simulation, RandomJobsMatchTheReference) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 600 && !HasFailure(); ++trial) expect_matches_reference(random_job(random, 12, 20000));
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

// The count of lines chooses among the CPU's instruction sets. The last count leaves a bundle with spare lanes.
TEST(Simulation, EveryRadixMatchesAtEveryWidthOfSimd) {
  const DeviceLimits cpu = lane_executor().limits;
  for (Index length = 2; length <= kernels::kLargestRadix && !HasFailure(); ++length) {
    for (const Index lines : {2, 4, 8, 37}) {
      for (const Precision precision : {Precision::f32, Precision::f64}) {
        expect_matches_reference({{lines, length}, Domain::complex, precision, {.axes = {1}}, 1, cpu});
        expect_matches_reference({{2 * length, lines}, Domain::real, precision, {.axes = {0}}, 1, cpu});
      }
    }
  }
}

}  // namespace
}  // namespace fleetfft::test
