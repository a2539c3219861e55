// What a transform may read and write, and what it makes of odd values.
#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/api/harness/fixture.hpp"

namespace fleetfft::test {
namespace {

// Calls `test` with a plan for R on one rank and on pencils.
void with_real_plans(Spec spec, const std::function<void(Runner&, const Example&)>& test) {
  spec.shape = {6, 8, 10};
  spec.domain = Domain::real;
  for (const Grid grid : {Grid{1, 1}, {2, 2}}) {
    spec.options.grid = grid;
    on_ranks(grid.rows * grid.columns, [&](MPI_Comm group) {
      Runner runner(group, spec);
      test(runner, example_r(spec));
    });
  }
}

API_SUITE(Buffers);

TEST_P(Buffers, RealPencilsStayInsideBuffersOfTheQueriedSize) {
  const Spec spec = targeted({{10, 14, 18}, Domain::real, Precision::f32, {.grid = {3, 2}, .caller_workspace = true}});
  on_ranks(6, [&](MPI_Comm group) { Runner(group, spec, kGuardBytes).expect_matches(example_r(spec)); });
}

TEST_P(Buffers, NanInTheWorkspaceDoesNotMatterOnAnyGrid) {
  for (const Grid grid : grids_of(4))
    expect_r_matches(4, {{6, 8, 10}, Domain::real, Precision::f64, {.grid = grid, .caller_workspace = true}});
}

TEST_P(Buffers, OddAndEvenRealRowsKeepTheirGuardsAndIgnoreTheirPadding) {
  for (const Index row : {9, 10}) {
    for (const bool in_place : {false, true}) {
      for (const Grid grid : {Grid{1, 1}, {2, 2}}) {
        const Options options{.in_place = in_place, .grid = grid, .caller_workspace = true};
        const Spec spec = targeted({{5, 7, row}, Domain::real, Precision::f32, options});
        on_ranks(grid.rows * grid.columns, [&](MPI_Comm group) {
          Runner runner(group, spec, kGuardBytes);
          EXPECT_EQ(runner.plan().field_layout().strides[1], in_place ? 2 * (row / 2 + 1) : row);
          runner.expect_matches(random_example(spec));
        });
      }
    }
  }
}

// Runner compares the input, bit for bit, after each call.
TEST_P(Buffers, RealInverseKeepsItsInput) {
  with_real_plans(targeted({}), [](Runner& runner, const Example& r) {
    for (int round = 0; round < 2; ++round) runner.expect_output(Direction::inverse, r.spectrum, r.field);
  });
}

TEST_P(Buffers, OverwritingTheInputMatches) {
  with_real_plans(targeted({.shape = {}, .options = {.overwrite_input = true}}),
                  [](Runner& runner, const Example& r) { runner.expect_matches(r); });
}

TEST_P(Buffers, InPlacePlanAlsoTakesTwoBuffers) {
  with_real_plans(targeted({.shape = {}, .options = {.in_place = true}}), [](Runner& runner, const Example& r) {
    runner.use_two_buffers();
    runner.expect_matches(r);
  });
}

TEST_P(Buffers, NonHermitianSpectrumGivesNumPysFieldOnEveryGrid) {
  for (const Grid grid : {Grid{1, 1}, {4, 1}, {2, 2}, {1, 4}}) {
    const Options options{.directions = Directions::inverse, .grid = grid};
    expect_matches(grid.rows * grid.columns, {{6, 8, 10}, Domain::real, Precision::f64, options});
  }
}

TEST_P(Buffers, NanAndInfinityReachEveryModeAndNotTheNextTransform) {
  with_real_plans(targeted({}), [](Runner& runner, const Example& r) {
    using Limits = std::numeric_limits<long double>;
    for (const long double poison : {Limits::quiet_NaN(), Limits::infinity()}) {
      Field field = r.field;
      field.values[field.offset({4, 5, 3})] = poison;
      const std::vector<Exact> modes = runner.transform(Direction::forward, field).values;
      const auto is_finite = [](Exact mode) { return std::isfinite(mode.real()) && std::isfinite(mode.imag()); };
      EXPECT_EQ(std::count_if(modes.begin(), modes.end(), is_finite), 0);
      runner.expect_matches(r);
    }
  });
}

TEST_P(Buffers, HugeValuesMatchAndDenormalOnesAreNotFlushed) {
  with_real_plans(targeted({.shape = {}, .precision = Precision::f32}), [](Runner& runner, const Example& r) {
    runner.expect_output(Direction::forward, scaled(r.field, 114), scaled(r.spectrum, 114));
    runner.expect_output(Direction::inverse, scaled(r.spectrum, 114), scaled(r.field, 114));
    // These values have about 14 significant bits.
    const Field faint = runner.transform(Direction::forward, scaled(r.field, -136));
    EXPECT_LE(relative_error(faint, scaled(r.spectrum, -136)), 1e-3);
  });
}

}  // namespace
}  // namespace fleetfft::test
