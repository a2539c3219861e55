// A few plans on however many ranks were launched, small enough for compute-sanitizer.
#include "tests/api/harness/convolver.hpp"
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

TEST_P(Smoke, PrimeButterfliesAndBluesteinMatch) {
  expect_matches(size_of(MPI_COMM_WORLD), {{37, 22, 41}, Domain::complex, Precision::f32});
  expect_matches(size_of(MPI_COMM_WORLD), {{13, 74}, Domain::real, Precision::f64});
}

TEST_P(Smoke, CosineAndSineKindsMatch) {
  for (const auto& kinds :
       {std::vector{Kind::dct1, Kind::dst3, Kind::dct2}, std::vector{Kind::dct4, Kind::dst4, Kind::dst1}})
    expect_matches(size_of(MPI_COMM_WORLD), {{6, 45, 40}, Domain::real, Precision::f32, {.kinds = kinds}});
}

TEST_P(Smoke, LongLinesMatch) {
  const int ranks = size_of(MPI_COMM_WORLD);
  expect_matches(ranks, {{9900}});
  expect_matches(ranks, {{18000}, Domain::real});
  expect_matches(ranks, {.shape = {8209, 2}, .options = {.axes = {0}}});
  expect_matches(ranks, {.shape = {2, 18000}, .domain = Domain::real, .options = {.axes = {1}, .kinds = {Kind::dct2}}});
}

TEST_P(Smoke, HalfPrecisionMatchesWithAndWithoutTensorCores) {
  for (const bool tensor_cores : {false, true})
    expect_matches(size_of(MPI_COMM_WORLD),
                   {{48, 256}, Domain::complex, Precision::f16, {.tensor_cores = tensor_cores}});
}

TEST_P(Smoke, SplitStridedAndPaddedArraysMatch) {
  const Options options{.lengths = {8, 50}, .field = {.strides = {47, 1}, .offset = 3}, .spectrum = {.split = true}};
  expect_matches(size_of(MPI_COMM_WORLD), {{6, 45}, Domain::real, Precision::f32, options});
}

TEST_P(Smoke, ConvolutionsMatch) {
  for (const Domain domain : {Domain::real, Domain::complex})
    Convolver(MPI_COMM_WORLD, {{3, 5000}, 9, domain}, GetParam().backend).expect_matches();
  const ConvolutionSpec long_filter{{2, 20100}, 20001, Domain::complex, Precision::f32, {ConvolutionMode::valid}};
  Convolver(MPI_COMM_WORLD, long_filter, GetParam().backend).expect_matches();
}

// Too large for L2, so on one rank the middle axis gets a four-step split, and both passes are cluster-fused.
TEST_P(Smoke, ClusterFusedPassesMatch) {
  expect_large_matches(
      1, {{on_gpu() ? 256 : 4, 256, 52}, Domain::complex, Precision::f32, {.directions = Directions::forward}});
}

// A rank holds just over half of an H100's L2 cache, so two sweeps are L2-fused, with odd rows in a ring.
TEST_P(Smoke, L2FusedPassWithARingMatches) {
  const int ranks = size_of(MPI_COMM_WORLD);
  const Shape shape{Index{on_gpu() ? 25 : 2} * ranks, 256, 525};
  expect_large_matches(ranks, {shape, Domain::real, Precision::f64, {.directions = Directions::inverse}});
}

}  // namespace
}  // namespace fleetfft::test
