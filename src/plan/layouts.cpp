#include "plan/layouts.hpp"

#include <algorithm>

namespace fleetfft {

LocalArray dense_array(const Problem& problem, const State& state, int rank) {
  const Box box = state.distribution.box_of(rank);
  return {box, dense_strides(extents_of(box)), state.real, box.points() * problem.element_bytes(state.real)};
}

bool pads_rows(const Problem& problem) { return problem.in_place && problem.real_axis == problem.axes - 1; }

CallerArrays caller_arrays(const Problem& problem, Grid grid, int rank) {
  const Route route = make_route(problem, grid, Direction::forward);
  LocalArray field = dense_array(problem, route.front().before, rank);
  LocalArray spectrum = dense_array(problem, route.back().after, rank);
  if (pads_rows(problem) && route.front().axis == problem.real_axis) {
    const LocalArray halved = dense_array(problem, route.front().after, rank);
    for (int axis = 0; axis < problem.real_axis; ++axis) field.strides[axis] = 2 * halved.strides[axis];
    field.bytes = halved.bytes;
  }
  if (problem.in_place) field.bytes = spectrum.bytes = std::max(field.bytes, spectrum.bytes);
  return {field, spectrum};
}

Layout public_layout(const Problem& problem, const LocalArray& array, bool is_spectrum) {
  Layout layout;
  layout.axes = problem.axes - problem.first_axis;
  for (int axis = 0; axis < layout.axes; ++axis) {
    layout.shape[axis] = problem.shape[problem.first_axis + axis];
    layout.box[axis] = array.box[problem.first_axis + axis];
    layout.strides[axis] = array.strides[problem.first_axis + axis];
  }
  layout.fields = problem.first_axis == 0 ? 1 : problem.shape[0];
  layout.field_stride = problem.first_axis == 0 ? array.box[0].size() * array.strides[0] : array.strides[0];
  if (is_spectrum && problem.real_axis >= 0) {
    layout.halved_axis = problem.real_axis - problem.first_axis;
    layout.shape[layout.halved_axis] = problem.shape[problem.real_axis] / 2 + 1;
  }
  return layout;
}

}  // namespace fleetfft
