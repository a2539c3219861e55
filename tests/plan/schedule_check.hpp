#pragma once

#include <functional>
#include <string>

#include "plan/schedule.hpp"
#include "tests/plan/random_jobs.hpp"

namespace fleetfft::test {

// Checks every rank's schedule without allocating a field: the boxes cover each point once, each send meets its
// receive, each access is in bounds, and each step reads exactly what the step before left, which nothing overwrites.
// It knows DFTs of lengths with small factors, in dense arrays.
// Returns the first fault, or nothing. `tamper` may damage a rank's schedule first.
std::string find_fault(const Job& job, Direction direction, const std::function<void(int, Schedule&)>& tamper = {});

}  // namespace fleetfft::test
