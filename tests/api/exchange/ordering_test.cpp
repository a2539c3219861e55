// Exchanges keep their order without the host's help: over long runs, in graphs and on several streams.
#include "tests/api/exchange/barrage.hpp"
#include "tests/api/exchange/shapes.hpp"

namespace fleetfft::test {
namespace {

// Every one of thousands of outputs is kept.
Spec tiny() { return {{4, 6, 10}, Domain::real, Precision::f32}; }

API_SUITE(Endurance);

// NCCL may have only sockets between the ranks.
TEST_P(Endurance, UnsynchronisedTransformsEqualSynchronisedOnes) {
  const int transforms = GetParam().transport == Transport::nccl ? 100 : kSanitized ? 1000 : 10'000;
  const Spec spec = targeted(tiny());
  on_ranks(2, [&](MPI_Comm group) { Barrage(group, spec, transforms).finish(); });
}

TEST_P(Endurance, ReplayedGraphsEqualSynchronisedTransforms) {
  if (GetParam().transport == Transport::mpi) GTEST_SKIP() << "mpi cannot be captured";
  on_ranks(2, [&](MPI_Comm group) {
    Barrage barrage(group, targeted(tiny()), GetParam().transport == Transport::peer ? 1000 : 50);
    barrage.use_graphs();
    barrage.finish();
  });
}

TEST_P(Endurance, MpiRefusesCaptureAndThenStillWorks) {
  if (!on_gpu() || GetParam().transport != Transport::mpi) GTEST_SKIP() << "for mpi on a GPU";
  on_ranks(2, [&](MPI_Comm group) {
    const Spec spec = targeted(tiny());
    Runner runner(group, spec);
    Plan& plan = runner.plan();
    const auto stream = make_stream(plan);
    const Buffer field = plan.make_field();
    const Buffer spectrum = plan.make_spectrum();
    capture(stream.get(),
            [&] { expect_refused("capture", [&] { plan.forward(field.data(), spectrum.data(), stream.get()); }); });
    runner.expect_matches(example_r(spec));
  });
}

API_SUITE(Streams);

TEST_P(Streams, TwoPencilPlansOnTwoStreamsKeepApart) {
  const int transforms = on_gpu() ? 10 : 200;
  on_ranks(4, [&](MPI_Comm group) {
    Barrage first(group, targeted(small_complex({.grid = {2, 2}})), transforms);
    Barrage second(group, targeted(small_complex({.grid = {2, 2}, .chunks = 2})), transforms);
    for (int round = 0; round < transforms; ++round) {
      first.fire();
      second.fire();
    }
    first.finish();
    second.finish();
  });
}

// Chunks travel on a stream of the plan's own, which must join the capture and leave it.
TEST_P(Streams, GraphsOfChunkedPencilsReplay) {
  if (GetParam().transport == Transport::mpi) GTEST_SKIP() << "mpi cannot be captured";
  on_ranks(4, [&](MPI_Comm group) {
    Barrage barrage(group, targeted(small_complex({.grid = {2, 2}, .chunks = 2})), 20);
    barrage.use_graphs();
    barrage.finish();
  });
}

TEST_P(Streams, CallersStreamAndWorkspaceServeOffsetBuffers) {
  for (const Grid grid : {Grid{4, 1}, {2, 2}}) {
    const Spec spec = targeted(small_real({.in_place = true, .grid = grid, .caller_workspace = true}));
    on_ranks(4, [&](MPI_Comm group) {
      Runner runner(group, spec, kGuardBytes);
      const auto stream = make_stream(runner.plan());
      runner.use_stream(stream.get());
      runner.expect_matches(random_example(spec));
    });
  }
}

}  // namespace
}  // namespace fleetfft::test
