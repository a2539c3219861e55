// The choice of back end and transport, and exchanges at their edges.
#include <algorithm>

#include "tests/api/harness/fixture.hpp"

namespace fleetfft::test {
namespace {

API_SUITE(Transports);

TEST_P(Transports, EmptyRanksMayPassNull) {
  on_ranks(7, [&](MPI_Comm group) {
    const Spec spec = targeted({.shape = {4, 6, 10}, .options = {.decomposition = Decomposition::slab}});
    Runner runner(group, spec);
    const Plan& plan = runner.plan();
    EXPECT_EQ(plan.backend(), GetParam().backend);
    EXPECT_EQ(plan.transport(), GetParam().transport);
    // Runner passes the pointers of such buffers.
    int nulls = plan.make_field().data() == nullptr ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &nulls, 1, MPI_INT, MPI_SUM, group);
    EXPECT_EQ(nulls, 3);
    runner.expect_matches(example_r(spec));
  });
}

TEST_P(Transports, MessagesCutIntoPiecesMatch) {
  const ScopedVariable limit("FLEETFFT_PIECE_BYTES", "1000");
  for (const Grid grid : {Grid{2, 1}, {2, 2}})
    expect_r_matches(grid.rows * grid.columns, {.shape = {10, 14, 18}, .options = {.grid = grid}});
}

TEST_P(Transports, DestroyingOnePlanLeavesAnotherWorking) {
  on_ranks(2, [&](MPI_Comm group) {
    const Spec first = targeted({{4, 6, 10}});
    Spec second = first;
    second.options.transport = Transport::mpi;
    for (const auto& [kept, dropped] : {std::pair{first, second}, {second, first}, {first, first}}) {
      Runner survivor(group, kept);
      Runner(group, dropped).expect_matches(example_r(dropped));
      survivor.expect_matches(example_r(kept));
    }
  });
}

TEST_P(Transports, ProfileTimesPassesAndOneSlabExchange) {
  on_ranks(2, [&](MPI_Comm group) {
    Plan plan = make_plan(group, targeted({.shape = {4, 6, 10}, .options = {.grid = {2, 1}, .chunks = 1}}));
    const Region field(plan, plan.description().field_bytes, 0);
    const std::vector<StepTime> steps = plan.profile(Direction::forward, field.data(), plan.make_spectrum().data());
    EXPECT_EQ(std::count_if(steps.begin(), steps.end(), [](const StepTime& step) { return step.exchange; }), 1);
    EXPECT_GE(steps.size(), 3U);
    for (const StepTime& step : steps) EXPECT_TRUE(!step.name.empty() && step.milliseconds >= 0);
  });
}

TEST_P(Transports, AutomaticChoiceWithoutPeerWorksHereAndSaysWhatItIs) {
  const ScopedVariable no_mapping("FLEETFFT_PEER", "0");
  on_ranks(2, [&](MPI_Comm group) {
    const Spec spec{{6, 8, 10}};
    Runner runner(group, spec);
    const Plan& plan = runner.plan();
    const bool staged = has_gpu() && plan.ranks_share_a_gpu();
    EXPECT_EQ(plan.backend(), has_gpu() ? Backend::cuda : Backend::host);
    EXPECT_EQ(plan.transport(), has_gpu() && !staged ? Transport::nccl : Transport::mpi);
    EXPECT_EQ(plan.summary().find("staged through the host") != std::string::npos, staged) << plan.summary();
    runner.expect_matches(example_r(spec));
  });
}

TEST_P(Transports, ForcingWhatCannotWorkIsAnError) {
  on_ranks(2, [&](MPI_Comm group) {
    Spec spec{.shape = {6, 8, 10}, .options = {.backend = Backend::host, .transport = Transport::nccl}};
    const auto plan = [&] { make_plan(group, spec); };
    expect_error(Status::unavailable, "nccl", plan);
    spec.options.transport = Transport::peer;
    expect_error(Status::unavailable, "peer", plan);
    spec.options = {.backend = Backend::cuda, .transport = Transport::nccl};
    if (!has_gpu()) return expect_error(Status::unavailable, "cuda back end cannot run", plan);

    const ScopedVariable one_host("NCCL_HOSTID", "the same on all ranks");
    spec.options.device = 0;
    expect_error(Status::unavailable, "share", plan);
  });
}

}  // namespace
}  // namespace fleetfft::test
