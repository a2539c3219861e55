// Norms, axes, fields and directions: one at a time, then in random combinations.
#include <algorithm>
#include <numeric>
#include <random>

#include "tests/api/harness/fixture.hpp"

namespace fleetfft::test {
namespace {

API_SUITE(PlanOptions);

TEST_P(PlanOptions, EveryNormScalesAsNumPyDoes) {
  for (const int ranks : {1, 4})
    for (const Norm norm : {Norm::backward, Norm::forward, Norm::ortho, Norm::none})
      for (const Spec& spec : variants({.shape = {6, 5, 8}, .options = {.norm = norm}})) expect_matches(ranks, spec);
}

TEST_P(PlanOptions, SeveralFieldsMatch) {
  for (const Grid grid : {Grid{1, 1}, {4, 1}, {2, 2}})
    for (const Spec& spec : variants({.shape = {6, 5, 8}, .options = {.fields = 3, .grid = grid}}, 2))
      expect_matches(grid.rows * grid.columns, spec);
}

TEST_P(PlanOptions, ChosenAxesMatchAndTheLastListedIsHalved) {
  const std::vector<std::vector<int>> choices{{0}, {1}, {-1}, {0, 1}, {0, 2}, {1, 2}, {2, 0}, {-1, -3, 1}};
  for (const Grid grid : on_gpu() ? std::vector{Grid{2, 2}} : std::vector<Grid>{{1, 1}, {4, 1}, {2, 2}, {1, 4}})
    for (const std::vector<int>& axes : choices)
      for (const Spec& spec : variants({.shape = {6, 5, 8}, .options = {.axes = axes, .grid = grid}}))
        expect_matches(grid.rows * grid.columns, spec);
}

TEST_P(PlanOptions, OneTwoAndFourAxesMatch) {
  for (const Spec& spec : variants({{360}}, 2)) expect_matches(1, spec);
  for (const Shape& shape : {Shape{35, 48}, {4, 6, 5, 8}})
    for (const int ranks : {1, 3})
      for (const Spec& spec : variants({shape})) expect_matches(ranks, spec);
}

TEST_P(PlanOptions, PlansForOneDirectionMatch) {
  for (const Directions directions : {Directions::forward, Directions::inverse})
    for (const Spec& spec : variants({.shape = {6, 5, 8}, .options = {.directions = directions}}, 2))
      expect_matches(4, spec);
}

class SpecSource {
 public:
  Spec draw(int ranks) {
    Spec spec;
    Options& options = spec.options;
    const Index axes = ranks == 1 ? pick({1, 2, 3, 3, 4}) : pick({2, 3, 3, 3, 4});
    for (Index axis = 0; axis < axes; ++axis)
      spec.shape.push_back(axes == 4 ? pick({1, 2, 3, 5, 6, 8}) : pick({1, 2, 3, 4, 5, 7, 9, 12, 16, 21, 30, 40}));
    spec.domain = pick({Domain::complex, Domain::real});
    spec.precision = pick({Precision::f32, Precision::f64});
    options.fields = axes == 4 ? 1 : pick({1, 1, 2, 3});
    if (pick({false, true})) options.axes = some_of(static_cast<int>(axes));
    options.norm = pick({Norm::backward, Norm::forward, Norm::ortho, Norm::none});
    options.in_place = pick({false, false, true});
    options.overwrite_input = pick({false, false, true});
    options.spectrum_boxes = pick({SpectrumBoxes::transposed, SpectrumBoxes::natural});
    options.caller_workspace = pick({false, true});
    const std::vector<Grid> grids = grids_of(ranks);
    if (axes >= 3 && pick({false, true, true})) options.grid = grids[engine_() % grids.size()];
    return spec;
  }

 private:
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return std::data(choices)[engine_() % choices.size()];
  }

  std::vector<int> some_of(int count) {
    std::vector<int> axes(count);
    std::iota(axes.begin(), axes.end(), 0);
    std::shuffle(axes.begin(), axes.end(), engine_);
    axes.resize(1 + engine_() % count);
    return axes;
  }

  std::mt19937 engine_{2024};
};

API_SUITE(RandomOptions);

TEST_P(RandomOptions, Match) {
  SpecSource source;
  for (int ranks = 1; ranks <= 6; ++ranks) {
    for (int draw = 0; draw < (on_gpu() ? 4 : 150); ++draw) {
      const Spec spec = source.draw(ranks);
      SCOPED_TRACE(text_of(spec));
      expect_matches(ranks, spec);
    }
  }
}

}  // namespace
}  // namespace fleetfft::test
