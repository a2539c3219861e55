#include "plan/route.hpp"

#include <algorithm>
#include <limits>

#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft {
namespace {

using kernels::Operation;

class RouteBuilder {
 public:
  RouteBuilder(const Problem& problem, Grid grid) : problem_(problem) {
    state_ = {{problem.shape, grid}, problem.real_axis >= 0};
    for (const int dimension : {0, 1})
      if (state_.distribution.parts(dimension) > 1)
        state_.distribution.split_axes[dimension] = problem.first_axis + dimension;
  }

  Route forward() {
    if (state_.real) transform(problem_.real_axis, Operation::real_forward);
    for (int axis = problem_.axes - 1; axis >= 0; --axis)
      if (axis != problem_.real_axis && problem_.shape[axis] > 1 &&
          std::binary_search(problem_.transformed.begin(), problem_.transformed.end(), axis))
        transform(axis, Operation::dft);
    if (problem_.spectrum_boxes == SpectrumBoxes::natural) undo_exchanges();
    if (route_.empty()) sweep(whole_axis(), Operation::copy);
    return route_;
  }

 private:
  void sweep(int axis, Operation operation) {
    const State before = state_;
    if (operation == Operation::real_forward) {
      state_.distribution.shape[axis] = problem_.shape[axis] / 2 + 1;
      state_.real = false;
    }
    route_.push_back({axis, operation, before, state_});
  }

  // The last sweep's axis, whose stores can pack for nothing; else the longest that no rank cuts.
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
    if (route_.empty() || route_.back().axis != cut_axis) sweep(cut_axis, Operation::copy);
    state_.distribution.split_axes[dimension] = cut_axis;
  }

  void transform(int axis, Operation operation) {
    if (const int dimension = state_.distribution.dimension_of(axis); dimension != Distribution::kWhole) {
      exchange(dimension, whole_axis());
      gathered_.emplace_back(dimension, axis);
    }
    sweep(axis, operation);
  }

  void undo_exchanges() {
    for (; !gathered_.empty(); gathered_.pop_back()) {
      const auto [dimension, axis] = gathered_.back();
      const int regained = state_.distribution.split_axes[dimension];
      exchange(dimension, axis);
      sweep(regained, Operation::copy);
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
    const bool exchanged = exchange_follows(route, index);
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
  for (Leg& leg : route) {
    std::swap(leg.before, leg.after);
    if (leg.operation == Operation::real_forward) leg.operation = Operation::real_inverse;
  }
  return route;
}

bool exchange_follows(const Route& route, std::size_t index) {
  return index + 1 < route.size() &&
         route[index].after.distribution.split_axes != route[index + 1].before.distribution.split_axes;
}

Grid choose_grid(const Problem& problem, int ranks, Decomposition decomposition, Grid wanted) {
  const int axes = problem.axes - problem.first_axis;
  if (axes == 1 && ranks > 1) refuse("{} has one axis, which cannot be spread over {} ranks", problem.name(), ranks);
  if (wanted != Grid{}) {
    if (wanted.rows < 1 || wanted.columns < 1 || Index{wanted.rows} * wanted.columns != ranks)
      refuse("the grid {} does not match the {} rank{}: its rows times its columns must be {}", name_of(wanted), ranks,
             ranks == 1 ? "" : "s", ranks);
    if (wanted.columns > 1 && decomposition == Decomposition::slab)
      refuse("the grid {} is not a slab decomposition, which is {}x1", name_of(wanted), ranks);
    if (wanted.rows > 1 && wanted.columns > 1 && axes < 3)
      refuse("the grid {} needs three axes, and {} has {}; use {}x1", name_of(wanted), problem.name(), axes, ranks);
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
