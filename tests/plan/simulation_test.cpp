// Jobs that are larger, or more particular, than those of the structure-guided draw.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "host/host_device.hpp"
#include "kernels/butterfly.cuh"
#include "support/names.hpp"
#include "tests/plan/schedule_check.hpp"
#include "tests/plan/value_check.hpp"
#include "tests/support/sanitized.hpp"

namespace fleetfft::test {
namespace {

void expect_matches_reference(const Job& job) {
  for (const Direction direction : job.directions())
    EXPECT_EQ(find_wrong_value(job, direction), "") << name_of(direction) << " " << job.name();
}

std::vector<Step> steps_of(const Job& job, Direction direction) { return PlannedJob(job).schedule(direction, 0).steps; }

TEST(Simulation, ThreeAxesInTwoClusterFusedPassesMatchTheReference) {
  std::mt19937 random(9);
  const auto one_of = [&](std::initializer_list<Index> lengths) { return lengths.begin()[random() % lengths.size()]; };
  int in_clusters = 0;
  for (int trial = 0; trial < (kSanitized ? 4 : 44) && !HasFailure(); ++trial) {
    Job job{{one_of({90, 96, 128}), one_of({32, 48}), one_of({30, 31, 62})},
            trial % 2 == 0 ? Domain::real : Domain::complex,
            trial % 4 < 2 ? Precision::f32 : Precision::f64,
            {.fields = one_of({1, 1, 2}), .axes = {0, 1, 2}, .overwrite_input = trial % 5 == 0}};
    if (trial % 3 == 0) job.options.lengths = {job.shape[0] + 3, job.shape[1], job.shape[2] + 2};
    job.limits = {.l2_bytes = 1 << 14, .shared_bytes_per_block = 48 << 10};
    const std::vector<Step> steps = steps_of(job, Direction::forward);
    in_clusters += steps.size() == 2 && std::get<Pass>(steps[1]).recipe.cluster > 1 ? 1 : 0;
    expect_matches_reference(job);
  }
  EXPECT_GE(in_clusters, kSanitized ? 1 : 8);
}

// The planes are too large for L2, and their rows for a cluster tile.
TEST(Simulation, StridedRowsOfLargePlanesMatchTheReference) {
  std::mt19937 random(10);
  const auto one_of = [&](std::initializer_list<Index> lengths) { return lengths.begin()[random() % lengths.size()]; };
  std::array<int, 2> strided{};
  for (int trial = 0; trial < (kSanitized ? 4 : 32) && !HasFailure(); ++trial) {
    Job job{{one_of({3, 4, 5}), one_of({96, 128}), one_of({192, 256, 280})},
            trial % 2 == 0 ? Domain::real : Domain::complex,
            trial % 4 < 2 ? Precision::f32 : Precision::f64,
            {.fields = one_of({1, 1, 2}), .axes = {0, 1, 2}, .norm = static_cast<Norm>(trial / 4 % 4)}};
    job.options.overwrite_input = trial % 5 == 0;
    job.has_spare_memory = trial / 4 % 4 != 3;
    if (trial % 3 == 0) job.options.lengths = {job.shape[0] + 1, job.shape[1], job.shape[2] + 2};
    job.limits = {.l2_bytes = 1 << 19, .shared_bytes_per_block = 8 << 10, .cluster_blocks = trial % 7 < 3 ? 1 : 2};
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      const std::vector<Step> steps = steps_of(job, direction);
      const auto has = [&](auto kind) {
        return std::ranges::any_of(steps, [&](const Step& step) { return kind(std::get<Pass>(step).recipe); });
      };
      if (has([](const auto& recipe) { return recipe.kind == kernels::PassKind::l2_fused; }) &&
          has([](const auto& recipe) { return recipe.cluster != 0; }))
        ++strided[static_cast<int>(direction)];
    }
    expect_matches_reference(job);
  }
  EXPECT_GE(std::ranges::min(strided), kSanitized ? 1 : 12);
}

TEST(Simulation, RowsWithAFactorOfLongColumnsMatchTheReference) {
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

// Both four-step factors of the first axis are L2-fused in strips, which divide n/2+1 and not n/2.
TEST(Simulation, RealFieldsWithALongFirstAxisMatchTheReference) {
  const DeviceLimits small{.l2_bytes = 1 << 18, .shared_bytes_per_block = 4096, .cluster_blocks = 0};
  for (const Precision precision : {Precision::f32, Precision::f64})
    for (const Shape& shape : {Shape{128, 32, 126}, Shape{96, 40, 30}})
      expect_matches_reference({shape, Domain::real, precision, {.axes = {0, 1, 2}}, 1, small});
}

// The real rows between the transform and the copy that pads them have the spectrum's shape, but not its layout.
TEST(Simulation, InPlaceRealRowsAsLongAsTheirSpectraMatchTheReference) {
  for (const Job& job : {Job{{6, 3}, Domain::real, Precision::f64, {.lengths = {6, 2}, .in_place = true}},
                         Job{{6, 4}, Domain::real, Precision::f64, {.lengths = {6, 2}, .in_place = true}},
                         Job{{3, 100},
                             Domain::real,
                             Precision::f32,
                             {.lengths = {3, 64}, .spectrum_lengths = {3, 64}, .in_place = true}}}) {
    expect_matches_reference(job);
    EXPECT_EQ(find_fault(job, Direction::inverse, Detail::elements), "") << job.name();
  }
}

// Rank 4 has one real row, in a buffer that could hold the longer complex line of Bluestein's algorithm.
TEST(Simulation, ALongRealRowIsNotWidenedInPlace) {
  const Options options{.in_place = true, .transport = Transport::peer};
  Job job{{5, 183}, Domain::real, Precision::f64, options, 5, {.shared_bytes_per_block = 2048}};
  job.boxes[1].assign(5, {{{0, 0}, {0, 92}}});
  job.boxes[1][4] = {{{0, 5}, {0, 92}}};
  expect_matches_reference(job);
  EXPECT_EQ(find_fault(job, Direction::forward, Detail::elements), "");
}

// Rank 0 receives its box in parts of the last axis, which look like bands. The copy that places them has no axis.
TEST(Simulation, ACopyIntoGivenBoxesIsNotSkewed) {
  Job job{{6, 5, 66}, Domain::real, Precision::f64, {.grid = {2, 2}, .transport = Transport::peer}, 4};
  job.boxes[1] = {{{{0, 3}, {0, 1}, {0, 34}}},
                  {{{3, 6}, {0, 1}, {0, 34}}},
                  {{{0, 1}, {1, 5}, {0, 34}}},
                  {{{1, 6}, {1, 5}, {0, 34}}}};
  expect_matches_reference(job);
  EXPECT_EQ(find_fault(job, Direction::forward, Detail::elements), "");
}

// Lines of three four-step factors, of which the last two are L2-fused.
TEST(Simulation, VeryLongLinesMatchTheReference) {
  const DeviceLimits small{.l2_bytes = 1 << 18, .shared_bytes_per_block = 4096};
  int turn = 0;
  for (const Index length : {1 << 17, 100003, 2 * 3 * 5 * 7 * 11 * 13 * 4})
    for (const Domain domain : {Domain::complex, Domain::real})
      for (const Shape& shape : {Shape{length}, Shape{length, 2}})
        if (turn++ % 5 == 0 || !kSanitized)
          expect_matches_reference({shape, domain, Precision::f64, {.axes = {0}}, 1, small});
}

TEST(Simulation, EverySmoothLengthMatchesAsRowsAndAsColumns) {
  int turn = 0;
  for (Index length = 1; length <= 4096 && !HasFailure(); ++length) {
    Index rest = length;
    for (const int prime : {2, 3, 5, 7})
      while (rest % prime == 0) rest /= prime;
    if (rest != 1 || (kSanitized && turn++ % 13 != 0)) continue;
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

void expect_sound_and_right(const Job& job) {
  for (const Direction direction : job.directions())
    EXPECT_EQ(find_fault(job, direction, Detail::elements), "") << name_of(direction) << " " << job.name();
  expect_matches_reference(job);
}

// With this little shared memory, half of the shorter lines fits on chip, and the longer ones take several sweeps.
TEST(Simulation, PackedCosinesAndSinesMatchTheReference) {
  int turn = 0;
  for (const Kind kind : {Kind::dct1, Kind::dct2, Kind::dct4, Kind::dst1, Kind::dst2, Kind::dst4}) {
    for (const Index length : {160, 162, 202, 640, 642}) {
      for (const DeviceLimits& limits : {DeviceLimits{.shared_bytes_per_block = 4096}, lane_executor().limits}) {
        const Options options{.axes = {1}, .kinds = {kind}, .norm = turn++ / 2 % 2 == 0 ? Norm::ortho : Norm::backward};
        const Job job{{3, length}, Domain::real, Precision::f64, options, 1, limits};
        EXPECT_NE(std::get<Pass>(steps_of(job, Direction::forward)[0]).recipe.sweeps[0].packs_reals, 0) << job.name();
        expect_sound_and_right(job);
      }
    }
  }
}

TEST(Simulation, TheAdvectionTermInBandsMatchesTheReference) {
  for (const Transport transport : {Transport::peer, Transport::nccl}) {
    for (const Grid grid : {Grid{3, 1}, Grid{2, 2}}) {
      const Options options{.fields = 3,
                            .axes = {0, 1, 2},
                            .grid = grid,
                            .transport = transport,
                            .row_transport = Transport::peer,
                            .chunks = 2};
      Job job{{6, 7, 48}, Domain::real, Precision::f64, options, grid.rows * grid.columns};
      job.request = OperatorRequest{advection_term({6, 7, 48}, {0, 1, 2}), {Basis::spectrum, Basis::spectrum}};
      expect_sound_and_right(job);
    }
  }
}

// With axis 0 whole on every rank, the bands are of that axis, and a head or a tail cuts the rows.
TEST(Simulation, BandsOfTheSlowestAxisWithAHeadOrATailMatchTheReference) {
  for (const Transport transport : {Transport::peer, Transport::mpi})
    for (const Index row : {7, 50})
      expect_sound_and_right({{9, 4, row},
                              Domain::complex,
                              Precision::f64,
                              {.axes = {0, 1, 2}, .grid = {1, 2}, .transport = transport, .chunks = 3},
                              2});
}

// A chunk of 21 reals per row may start at an odd place, where two of them cannot be moved as one complex number.
TEST(Simulation, ChunksOfRealsThatStartOddlyMatchTheReference) {
  Job job{{2, 7, 48}, Domain::real, Precision::f32, {.axes = {0, 1, 2}, .transport = Transport::nccl, .chunks = 2}, 6};
  job.options.kinds = {Kind::dft, Kind::dst4, Kind::dct2};
  job.options.cutoffs = {-1, 2, 20};
  job.options.spectrum_boxes = SpectrumBoxes::natural;
  job.limits = {.l2_bytes = 64, .cluster_blocks = 0};
  expect_sound_and_right(job);
}

// An in-place plan may be called with two buffers, and then the output has no room for the input's three spectra.
TEST(Simulation, AnInPlaceOperatorWithFewerOutputsStaysInsideItsOutput) {
  Job job{{60, 28}, Domain::real, Precision::f64, {.fields = 3, .axes = {0, 1}, .in_place = true}};
  job.request = OperatorRequest{{bilinear({{0, 0, 2, 1}, {0, 1, 2, 1}})}, {Basis::spectrum, Basis::field}};
  expect_sound_and_right(job);
}

// The field's strides keep the first sweep from pairing reals, so its array cannot hold the pairs of a later one.
TEST(Simulation, AnOverwrittenInputKeepsItsGaps) {
  Job job{{1960}, Domain::real, Precision::f64, {.axes = {0}, .field = {.strides = {2}}, .overwrite_input = true}};
  job.request = OperatorRequest{{derivative({2}, {1960}), bilinear({{0, 0, 0, 1}})}, {Basis::field, Basis::spectrum}};
  expect_sound_and_right(job);
}

TEST(Simulation, TheFactorAroundAnOpFitsASmallSharedMemory) {
  Job job{{1080, 8}, Domain::complex, Precision::f64, {.axes = {0, 1}}, 1, {.shared_bytes_per_block = 4096}};
  job.request = OperatorRequest{{inverse_helmholtz(-1, {1080, 8})}};
  expect_sound_and_right(job);
}

TEST(Simulation, ABatchOfSmallFieldsTakesOnePass) {
  for (const Domain domain : {Domain::complex, Domain::real}) {
    for (const Shape& shape : {Shape{16, 16, 16}, Shape{10, 12, 36}}) {
      const Job job{shape, domain, Precision::f32, {.fields = 40, .axes = {0, 1, 2}}, 1, {.l2_bytes = 1 << 19}};
      EXPECT_EQ(steps_of(job, Direction::forward).size(), 1) << job.name();
      expect_sound_and_right(job);
    }
  }
}

TEST(Simulation, AnOperatorHalvesTheLastOfTheAxesThatItIsGiven) {
  Job job{{6, 8}, Domain::real, Precision::f64, {.axes = {1, 0}}};
  job.request = OperatorRequest{{separable({{1, 2, 3, 4}, {}})}};
  expect_matches_reference(job);
}

}  // namespace
}  // namespace fleetfft::test
