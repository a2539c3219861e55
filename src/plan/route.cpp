#include "plan/route.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft {
namespace {

class RouteBuilder {
 public:
  RouteBuilder(const Problem& problem, Grid grid) : problem_(problem) {
    state_ = {{problem.shape, grid}, problem.real, scalar_bytes(problem.precision)};
    for (const int dimension : {0, 1})
      if (state_.distribution.parts(dimension) > 1)
        state_.distribution.split_axes[dimension] = problem.grid_axes[dimension];
  }

  Route forward() {
    if (problem_.is_spread_line()) return spread_line();
    bool halved = problem_.real_axis < 0;
    for (int axis = problem_.axes - 1; axis >= 0; --axis) {
      if (problem_.kinds[axis] == Kind::dft && !std::exchange(halved, true)) transform(problem_.real_axis);
      if (axis != problem_.real_axis && has_work(axis)) transform(axis);
    }
    if (problem_.spectrum_boxes == SpectrumBoxes::natural) undo_exchanges();
    if (route_.empty()) add_leg(whole_axis(), false);
    return route_;
  }

 private:
  bool has_work(int axis) const {
    const bool one_point = problem_.shape[axis] * problem_.lengths[axis] * problem_.spectrum_shape[axis] == 1;
    return problem_.kinds[axis] && (problem_.kinds[axis] != Kind::dft || !one_point || problem_.filtering);
  }

  // The six-step algorithm: columns, then rows, between three transposes.
  Route spread_line() {
    const int rows = problem_.first_axis;
    transform(rows);
    transform(rows + 1);
    exchange(0, rows + 1);
    add_leg(rows, false);
    return route_;
  }

  void add_leg(int axis, bool transforms) {
    const State before = state_;
    if (transforms) {
      state_.distribution.shape[axis] = problem_.spectrum_shape[axis];
      if (problem_.kinds[axis] == Kind::dft) state_.real = problem_.has_real_spectrum();
      if (problem_.filtering && problem_.filtering->transforms_filters)
        state_.scalar_bytes = problem_.arithmetic_bytes();
    }
    route_.push_back({axis, transforms, before, state_});
  }

  // The last leg's axis, whose stores can pack for nothing; else the longest that no rank cuts.
  int whole_axis() const {
    if (!route_.empty() && state_.distribution.shape[route_.back().axis] > 1) return route_.back().axis;
    int best = -1;
    for (int axis = problem_.first_axis; axis < problem_.axes; ++axis)
      if (state_.distribution.dimension_of(axis) == Distribution::kWhole &&
          (best < 0 || state_.distribution.shape[axis] > state_.distribution.shape[best]))
        best = axis;
    return best;
  }

  void exchange(int dimension, int cut_axis) {
    if (route_.empty() || route_.back().axis != cut_axis) add_leg(cut_axis, false);
    state_.distribution.split_axes[dimension] = cut_axis;
  }

  void transform(int axis) {
    if (const int dimension = state_.distribution.dimension_of(axis); dimension != Distribution::kWhole) {
      exchange(dimension, whole_axis());
      gathered_.emplace_back(dimension, axis);
    }
    add_leg(axis, true);
  }

  void undo_exchanges() {
    for (; !gathered_.empty(); gathered_.pop_back()) {
      const auto [dimension, axis] = gathered_.back();
      const int regained = state_.distribution.split_axes[dimension];
      exchange(dimension, axis);
      add_leg(regained, false);
    }
  }

  const Problem& problem_;
  State state_;
  Route route_;
  std::vector<std::pair<int, int>> gathered_;  // each exchange's grid dimension, and the axis that it made whole
};

// In passes over the largest share. A second grid dimension keeps the last two axes from sharing a pass.
double cost_of(const Problem& problem, Grid grid) {
  constexpr double kExchangePasses = 4;
  const Route route = make_route(problem, grid, Direction::forward);
  double cost = grid.columns > 1 ? static_cast<double>(route.front().after.distribution.box_of(0).points()) : 0;
  for (std::size_t index = 0; index < route.size(); ++index) {
    const bool exchanged = index + 1 < route.size() && exchange_between(route[index].after, route[index + 1].before);
    const auto share = static_cast<double>(route[index].after.distribution.box_of(0).points());
    cost += share * (exchanged ? 1 + kExchangePasses : 1);
  }
  return cost;
}

}  // namespace

Route make_route(const Problem& problem, Grid grid, Direction direction) {
  Route route = RouteBuilder(problem, grid).forward();
  if (direction == Direction::forward) return route;
  std::reverse(route.begin(), route.end());
  for (Leg& leg : route) std::swap(leg.before, leg.after);
  return route;
}

Grid choose_grid(const Problem& problem, int ranks, Decomposition decomposition, Grid wanted) {
  const int axes = problem.is_line ? 1 : problem.axes - problem.first_axis;
  if (wanted != Grid{}) {
    if (wanted.rows < 1 || wanted.columns < 1 || Index{wanted.rows} * wanted.columns != ranks)
      refuse("the grid {} does not match the {} rank{}: its rows times its columns must be {}", name_of(wanted), ranks,
             ranks == 1 ? "" : "s", ranks);
    if (wanted.columns > 1 && decomposition == Decomposition::slab)
      refuse("the grid {} is not a slab decomposition, which is {}x1", name_of(wanted), ranks);
    if (wanted.columns > 1 && axes < (wanted.rows > 1 ? 3 : 2))
      refuse("the grid {} needs {} axes, and {} has {}; use {}x1", name_of(wanted), wanted.rows > 1 ? "three" : "two",
             problem.name, axes, ranks);
    return wanted;
  }

  Grid best{ranks, 1};
  if (decomposition == Decomposition::slab || axes < 3) return best;
  const bool pencil = decomposition == Decomposition::pencil;
  double least = pencil ? std::numeric_limits<double>::infinity() : cost_of(problem, best);
  for (int columns = 2; columns <= (pencil ? ranks / 2 : ranks); ++columns) {
    if (ranks % columns != 0) continue;
    const Grid grid{ranks / columns, columns};
    // Among equals, the squarest grid has the fewest messages.
    const double cost = cost_of(problem, grid) + grid.rows + grid.columns;
    if (cost < least) std::tie(least, best) = std::pair(cost, grid);
  }
  return best;
}

}  // namespace fleetfft
