// Routes that start or end in the caller's own boxes.
#pragma once

#include "plan/route.hpp"

namespace fleetfft {

// Checks the boxes of every rank, which count the caller's axes, and puts them in the problem.
void give_boxes(Problem& problem, bool is_spectrum, std::vector<Box> boxes);

// `start` is how the planner itself would spread the field.
Route route_between_boxes(const Problem& problem, const State& start);

}  // namespace fleetfft
