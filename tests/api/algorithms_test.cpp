// A sample of lengths that reaches each algorithm on a first, a middle and a last axis, on one rank and on several.
#include "tests/api/harness/closed_forms.hpp"
#include "tests/api/harness/fixture.hpp"

namespace fleetfft::test {
namespace {

// Transforms one axis of three, the other two being short.
Spec lines_of(Index length, int axis, Domain domain, Precision precision, Kind kind = Kind::dft) {
  Spec spec{{2, 2, 3}, domain, precision, {.axes = {axis}, .kinds = {kind}}};
  spec.shape[axis] = length;
  return spec;
}

API_SUITE(Primes);

TEST_P(Primes, ButterfliesFrom11To31Match) {
  int ranks = 1;
  for (const Shape& shape : {Shape{11, 13, 17}, {19, 23, 29}, {31, 22, 39}, {17, 19, 62}, {143, 2, 93}}) {
    for (const Spec& spec : variants({shape})) expect_matches(ranks, spec);
    ranks = 5 - ranks;
  }
}

TEST_P(Primes, BluesteinOnChipMatchesOnEveryAxis) {
  for (const int ranks : {1, 4})
    for (const Shape& shape : {Shape{37, 41, 43}, {127, 3, 2 * 37}, {2, 509, 15}})
      for (const Spec& spec : variants({shape})) expect_matches(ranks, spec);
}

TEST_P(Primes, LargePrimesMatchInEachPosition) {
  for (const Index length : {1021, 4099})
    for (const int axis : {0, 1, 2})
      for (const Spec& spec : variants(lines_of(length, axis, Domain::complex, Precision::f32)))
        expect_matches(1 + axis % 2, spec);
}

API_SUITE(LongLines);

TEST_P(LongLines, TwoSweepsMatchInEachPosition) {
  for (const int axis : {0, 1, 2}) {
    expect_matches(1, lines_of(axis == 2 ? 32768 : 8192, axis, Domain::complex, Precision::f32));
    Spec spec = lines_of(axis == 2 ? 9900 : 6006, axis, Domain::complex, Precision::f64);
    spec.options = {.in_place = axis != 1};
    expect_matches(3, spec);
  }
}

TEST_P(LongLines, ThreeSweepsMatchInEachPosition) {
  constexpr Index kLength = 4'300'800;
  const auto check = [](int ranks, const Shape& shape, int axis) {
    const Spec spec = targeted({shape, Domain::complex, Precision::f32, {.axes = {axis}, .in_place = ranks > 1}});
    on_ranks(ranks, [&](MPI_Comm group) { expect_chirps_match(group, spec); });
  };
  if (kSanitized) return check(1, {1, kLength}, 1);
  check(2, {2, kLength}, 1);
  check(1, {kLength, 2}, 0);
  check(1, {2, kLength, 2}, 1);
}

TEST_P(LongLines, BluesteinMatchesInEachPosition) {
  expect_large_matches(1, lines_of(8209, 0, Domain::complex, Precision::f64));
  expect_large_matches(3, lines_of(2 * 10007, 1, Domain::complex, Precision::f32));
  expect_large_matches(1, lines_of(65551, 2, Domain::complex, Precision::f32));
  expect_large_matches(3, {{5, 16411}});
}

API_SUITE(LongRealLines);

TEST_P(LongRealLines, EvenOddAndPrimeLengthsMatchInEachPosition) {
  for (const int axis : {0, 1, 2}) {
    const Precision precision = axis == 1 ? Precision::f64 : Precision::f32;
    Spec even = lines_of(axis == 2 ? 65536 : 12000, axis, Domain::real, precision);
    even.options.in_place = axis == 2;
    expect_matches(1 + axis % 2, even);
    expect_matches(2 - axis % 2, lines_of(axis == 2 ? 19683 : 5625, axis, Domain::real, precision));
  }
  expect_matches(1, lines_of(16411, 2, Domain::real, Precision::f64));
  expect_matches(2, {{3, 40000}, Domain::real});
}

TEST_P(LongRealLines, EachCosineAndSineKindMatches) {
  const Index lengths[] = {18000, 4374, 5625, 36000};
  int turn = 0;
  for (const Kind kind : std::span(kKinds).subspan(1)) {
    // The GPU takes one position for each kind.
    for (int position = 0; position < (on_gpu() || kSanitized ? 1 : 3); ++position, ++turn) {
      const int axis = turn % 3;
      const Index length = axis == 2 ? lengths[turn % 2 * 3] + turn % 4 / 3 : lengths[1 + turn % 2];
      expect_matches(1 + turn % 2, lines_of(length, axis, turn % 5 == 4 ? Domain::complex : Domain::real,
                                            turn % 4 < 2 ? Precision::f64 : Precision::f32, kind));
    }
  }
}

// On a GPU each rank holds over half of the L2 cache, so two sweeps are L2-fused.
API_SUITE(L2FusedPasses);

TEST_P(L2FusedPasses, TheSweepsOfLongLinesMatch) {
  const Index batch = on_gpu() ? 64 : 4;
  for (const int ranks : {1, 2}) {
    on_ranks(ranks, [&](MPI_Comm group) {
      const auto check = [&](const Shape& shape, const std::vector<int>& axes) {
        expect_chirps_match(group,
                            targeted({shape, Domain::complex, Precision::f32, {.axes = axes, .in_place = ranks > 1}}));
      };
      check({batch * ranks, 65536}, {1});
      check({8192, 8 * batch * ranks}, {});
      if (ranks == 1) check({batch / 2, 8192, 16}, {1});
    });
  }
}

TEST_P(L2FusedPasses, LongRealLinesMatch) {
  expect_large_matches(1, {{on_gpu() ? 52 : 3, 65536}, Domain::real, Precision::f64, {.axes = {1}}});
}

TEST_P(L2FusedPasses, PlanesOfPrimesAndOfCosinesMatch) {
  const Index planes = on_gpu() ? 107 : 4;
  expect_large_matches(1, {{planes, 121, 130}});
  const Options cosines{.kinds = {Kind::dst2, Kind::dct2, Kind::dct2}};
  expect_large_matches(1, {{planes, 160, 200}, Domain::real, Precision::f64, cosines});
}

TEST_P(L2FusedPasses, BatchesOfSmallFieldsMatch) {
  const Index fields = on_gpu() ? 260 : 3;
  expect_large_matches(1, {{fields, 32, 32, 32}, Domain::complex, Precision::f32, {.axes = {1, 2, 3}}});
  expect_large_matches(1, {{fields, 20, 24, 54}, Domain::real, Precision::f64, {.axes = {1, 2, 3}}});
}

TEST_P(L2FusedPasses, PlanesInHalfPrecisionMatch) {
  const Spec spec = targeted({{on_gpu() ? 112 : 2, 256, 256}, Domain::complex, Precision::f16});
  on_ranks(1, [&](MPI_Comm group) { expect_chirps_match(group, spec); });
}

}  // namespace
}  // namespace fleetfft::test
