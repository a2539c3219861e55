#include <gtest/gtest.h>

#include "fleetfft/plan.hpp"
#include "plan/planner.hpp"
#include "tests/plan/schedule_check.hpp"

namespace fleetfft::test {
namespace {

void expect_sound(const Job& job) {
  EXPECT_EQ(find_fault(job, Direction::forward), "");
  EXPECT_EQ(find_fault(job, Direction::inverse), "");
}

TEST(ScheduleCheck, PencilsOf8192CubedOn4096Ranks) {
  expect_sound({{8192, 8192, 8192}, Domain::complex, Precision::f32, {.grid = {64, 64}}, 4096});
  expect_sound({{8192, 8192, 8192}, Domain::real, Precision::f64, {.in_place = true, .grid = {128, 32}}, 4096});
}

TEST(ScheduleCheck, SlabsOf8192CubedOn4096Ranks) {
  EXPECT_EQ(
      find_fault({{8192, 8192, 8192}, Domain::real, Precision::f32, {.grid = {4096, 1}}, 4096}, Direction::forward),
      "");
}

TEST(ScheduleCheck, OneLineOf2To36PointsOn512Ranks) {
  expect_sound({{Index{1} << 36}, Domain::complex, Precision::f32, {}, 512});
}

TEST(ScheduleCheck, RandomJobs) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 2000 && !HasFailure(); ++trial) expect_sound(random_job(random, 40, Index{1} << 40));
}

TEST(ScheduleCheck, CatchesDamage) {
  const Job job{{12, 10, 8}, Domain::complex, Precision::f32, {.grid = {3, 2}}, 6};
  const auto fault_after = [&](const std::function<void(Schedule&)>& damage) {
    return find_fault(job, Direction::forward, [&](int rank, Schedule& schedule) {
      if (rank == 4) damage(schedule);
    });
  };
  const auto exchange = [](Schedule& schedule) -> Exchange& { return std::get<Exchange>(schedule.steps[3]); };
  EXPECT_EQ(fault_after([](Schedule&) {}), "");
  EXPECT_NE(fault_after([](Schedule& s) { s.workspace_bytes -= 8; }), "");
  EXPECT_NE(fault_after([](Schedule& s) { std::swap(s.steps[1], s.steps[2]); }), "");
  EXPECT_NE(fault_after([](Schedule& s) { std::get<Pass>(s.steps[2]).memory[0][1].pieces[0].origin += 1; }), "");
  EXPECT_NE(fault_after([&](Schedule& s) { exchange(s).receives.pop_back(); }), "");
  EXPECT_NE(fault_after([&](Schedule& s) { std::swap(exchange(s).sends[0].peer, exchange(s).sends[1].peer); }), "");
}

std::size_t count_steps(const Shape& shape, Domain domain, Grid grid, Direction direction) {
  return make_schedule(make_problem(shape, domain, Precision::f32, {}), {grid, {}}, direction, 0).steps.size();
}

TEST(Schedule, TakesTheFewestPassesAndExchanges) {
  for (const Domain domain : {Domain::complex, Domain::real}) {
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      EXPECT_EQ(count_steps({512, 512, 512}, domain, {1, 1}, direction), 2);
      EXPECT_EQ(count_steps({512, 512, 512}, domain, {4, 1}, direction), 2 + 1);
      EXPECT_EQ(count_steps({512, 512, 512}, domain, {2, 2}, direction), 3 + 2);
    }
  }
}

TEST(Schedule, OneRankNeedsAtMost64MiBOfWorkspaceForComplexFields) {
  for (const Index length : {256, 600, 1024, 2048})
    for (const bool in_place : {false, true})
      EXPECT_LE(
          describe({length, length, length}, Domain::complex, Precision::f64, {.in_place = in_place}).workspace_bytes,
          64 << 20);
}

TEST(Schedule, SlabsSendEachPointAtMostOnce) {
  const Description rank = describe({512, 256, 128}, Domain::complex, Precision::f32, {}, 8, 3);
  EXPECT_EQ(rank.wire_bytes, rank.field_bytes / 8 * 7);
}

}  // namespace
}  // namespace fleetfft::test
