// One line on several ranks.
#include "tests/api/harness/fixture.hpp"

namespace fleetfft::test {
namespace {

class SpreadLine : public ApiTest {
 protected:
  // Expects the right results, and boxes that follow one another in rank order, of which the first `holders` have
  // points.
  static void expect_held_by(int holders, int ranks, const Spec& spec) {
    on_ranks(ranks, [&](MPI_Comm group) {
      SCOPED_TRACE(text_of(spec));
      Runner runner(group, targeted(spec));
      runner.expect_matches(random_example(spec));
      for (const bool of_field : {true, false}) {
        Index next = 0;
        for (int rank = 0; rank < ranks; ++rank) {
          const Layout layout = of_field ? runner.plan().field_layout(rank) : runner.plan().spectrum_layout(rank);
          EXPECT_EQ(layout.box.points() > 0, rank < holders) << "rank " << rank;
          if (layout.box.points() == 0) continue;
          EXPECT_EQ(layout.box[0].begin, next);
          EXPECT_LE(layout.box.points(), 2 * layout.shape[0] / holders);
          next = layout.box[0].end;
        }
      }
    });
  }
};
INSTANTIATE_FOR_TARGETS(SpreadLine);

TEST_P(SpreadLine, SmoothLengthsAreSharedInNaturalOrder) {
  for (const int ranks : on_gpu() ? std::vector{4} : std::vector{2, 3, 4})
    for (const Index length : {4096, 30030})
      for (const Spec& spec : variants({{length}}, 2)) expect_held_by(ranks, ranks, spec);
}

TEST_P(SpreadLine, OddLengthsAndThoseWithALargePrimeAreShared) {
  for (const Index length : {2025, 64 * 127})
    for (const Spec& spec : variants({.shape = {length}, .options = {.norm = Norm::ortho}}, 2))
      expect_held_by(4, 4, spec);
}

TEST_P(SpreadLine, HalfPrecisionSplitArraysAndSeveralFieldsMatch) {
  expect_held_by(4, 4, {{4096}, Domain::complex, Precision::f16});
  expect_matches(4, {{3600}, Domain::real, Precision::f32, {.spectrum = {.split = true}}});
  expect_matches(4, {{3600}, Domain::complex, Precision::f32, {.fields = 3}});
}

TEST_P(SpreadLine, ShortLinesMatch) {
  for (const Index length : on_gpu() ? Shape{12} : Shape{1, 2, 3, 4, 6, 8, 9, 12, 16, 18, 25, 64})
    for (const Spec& spec : variants({{length}})) expect_matches(4, spec);
}

TEST_P(SpreadLine, WhatCannotBeSharedLiesOnTheFirstRank) {
  for (const Spec& request : {Spec{{1009}}, Spec{.shape = {1024}, .options = {.kinds = {Kind::dct2}}},
                              Spec{.shape = {1000}, .options = {.lengths = {1024}}}})
    for (const Spec& spec : variants(request)) expect_held_by(1, 4, spec);
}

}  // namespace
}  // namespace fleetfft::test
