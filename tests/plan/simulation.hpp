#pragma once

#include "host/host_device.hpp"
#include "plan/problem.hpp"
#include "tests/plan/random_jobs.hpp"
#include "tests/support/fields.hpp"

namespace fleetfft::test {

Problem problem_of(const Job& job);

// Runs every rank's schedule in this process, in buffers of exactly the stated sizes that start as NaN. Where there
// are several fields, they are the first axis of `input` and of the result. Fails the test if a promised input changes.
Field simulate(const Job& job, Direction direction, const Field& input, LauncherMaker executor);

}  // namespace fleetfft::test
