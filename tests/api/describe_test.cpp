// Sizes and scales, from describe() and from plans.
#include <cmath>

#include "tests/api/harness/fixture.hpp"

namespace fleetfft::test {
namespace {

API_SUITE(Describe);

TEST_P(Describe, CountsPointsPast32Bits) {
  const Description description = describe({2048, 2048, 2048}, Domain::complex, Precision::f32, {}, 64, 63);
  EXPECT_EQ(description.points, 8'589'934'592);
  EXPECT_EQ(description.forward_scale, 1);
  EXPECT_EQ(description.inverse_scale, std::ldexp(1.0, -33));
  EXPECT_EQ(description.field_bytes, std::size_t{1} << 30);
}

TEST_P(Describe, CountsBytesPast31Bits) {
  const Description description = describe({840, 840, 840}, Domain::real, Precision::f32, {.in_place = true});
  EXPECT_GE(description.field_bytes, 2'376'460'800U);
  EXPECT_EQ(description.spectrum_bytes, description.field_bytes);
}

TEST_P(Describe, NormCountsOnlyTransformedAxes) {
  const Options options{.fields = 3, .axes = {0, 2}, .norm = Norm::ortho};
  const Description description = describe({8, 5, 32}, Domain::real, Precision::f64, options);
  EXPECT_EQ(description.points, 256);
  EXPECT_EQ(description.forward_scale, 1.0 / 16);
  EXPECT_EQ(description.inverse_scale, 1.0 / 16);
}

TEST_P(Describe, OneRankNeedsLittleWorkspaceForComplexCubes) {
  for (const Index side : {256, 500, 768, 1024})
    for (const bool in_place : {false, true})
      EXPECT_LE(describe({side, side, side}, Domain::complex, Precision::f64, {.in_place = in_place}).workspace_bytes,
                std::size_t{64} << 20);
}

TEST_P(Describe, SlabsSendAllButTheirOwnShare) {
  const Description description = describe({64, 32, 48}, Domain::complex, Precision::f32, {.grid = {8, 1}}, 8, 3);
  EXPECT_EQ(description.wire_bytes, description.field_bytes / 8 * 7);
}

TEST_P(Describe, AgreesWithThePlan) {
  for (const Spec& spec : variants({.shape = {10, 7, 12}, .options = {.fields = 2, .grid = {2, 2}}})) {
    on_ranks(4, [&](MPI_Comm group) {
      const Plan plan = make_plan(group, spec);
      const auto facts = [](const Description& d) {
        return std::tuple(d.grid, d.field, d.spectrum, d.field_bytes, d.spectrum_bytes, d.workspace_bytes,
                          d.wire_bytes);
      };
      EXPECT_EQ(facts(plan.description()),
                facts(describe(spec.shape, spec.domain, spec.precision, spec.options, 4, rank_in(group))));
    });
  }
}

}  // namespace
}  // namespace fleetfft::test
