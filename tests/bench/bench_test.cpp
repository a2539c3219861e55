// What the benchmark checks, records and refuses. Never how fast anything is.
#include <gmock/gmock.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "bench/job.hpp"
#include "commands.hpp"
#include "tests/api/harness/fixture.hpp"

namespace fleetfft::test {
namespace {

// Returns what this rank printed.
std::string run_bench(MPI_Comm group, const std::string& arguments) {
  const Communicator world(group);
  CLI::App app;
  add_bench_command(app, world);
  std::string printed;
  testing::internal::CaptureStdout();
  const auto stop_capturing = [](std::string* text) { *text = testing::internal::GetCapturedStdout(); };
  std::unique_ptr<std::string, decltype(stop_capturing)> capture(&printed, stop_capturing);
  app.parse("bench " + arguments);
  capture.reset();
  return printed;
}

// Calls `check` on rank 0, with the record of one case.
void with_record(int ranks, const std::string& arguments, const std::function<void(const nlohmann::json&)>& check) {
  on_ranks(ranks, [&](MPI_Comm group) {
    const std::string path = testing::TempDir() + "fleetfft-bench-" + std::to_string(getpid()) + ".json";
    const std::string table = run_bench(group, arguments + " --iterations 3 --json " + path);
    if (rank_in(group) != 0) return;
    const nlohmann::json records = nlohmann::json::parse(std::ifstream(path));
    std::filesystem::remove(path);
    ASSERT_EQ(records.size(), 1U);
    EXPECT_THAT(table, testing::HasSubstr(records[0].at("case")));
    check(records[0]);
  });
}

API_SUITE(Bench);

TEST_P(Bench, OneRankRecordsEveryFigure) {
  const std::string arguments = "--shape 12x10x18 --backend " + name_of(GetParam().backend);
  with_record(1, arguments, [](const nlohmann::json& record) {
    EXPECT_EQ(record.at("case"), "transform/12x10x18/c2c/f32");
    for (const char* key : {"ms", "forward_ms", "inverse_ms", "copy_ms", "kernel_ms", "plan_ms", "error"})
      EXPECT_GT(record.at(key).get<double>(), 0) << key;
    for (const char* key : {"suite", "workspace_bytes", "hardware", "fleetfft", "mpi", "forward_steps"})
      EXPECT_TRUE(record.contains(key)) << key;
    EXPECT_EQ(record.at("baseline_ms").is_number(), on_gpu());
    EXPECT_EQ(record.at("iterations"), 3);
    EXPECT_EQ(record.at("wire_bytes"), 0);
  });
}

TEST_P(Bench, RealBatchesAreCheckedInAndOutOfPlaceOnPencils) {
  for (const std::string placement : {"", " --in-place"}) {
    const std::string arguments =
        "--shape 6x7x9 --batch 2 --kind r2c --precision f64 --grid 2x2 --backend " + name_of(GetParam().backend);
    with_record(4, arguments + placement, [](const nlohmann::json& record) {
      EXPECT_EQ(record.at("ranks"), 4);
      EXPECT_EQ(record.at("checked_against"), on_gpu() ? "cuFFT" : "direct sums");
      EXPECT_LT(record.at("error").get<double>(), 4e-15);
      EXPECT_TRUE(record.at("baseline_ms").is_null());
    });
  }
}

TEST_P(Bench, FourAxesAreCheckedByDirectSumsAndWireBytesAreSummed) {
  with_record(2, "--shape 4x6x5x8 --grid 2x1 --backend " + name_of(GetParam().backend),
              [](const nlohmann::json& record) {
                EXPECT_EQ(record.at("checked_against"), "direct sums");
                EXPECT_EQ(record.at("wire_bytes"), 4 * 6 * 5 * 8 * sizeof(std::complex<float>) / 2);
              });
}

TEST_P(Bench, WrongSpectrumFailsTheRun) {
  on_ranks(2, [](MPI_Comm group) {
    const Communicator world(group);
    std::unique_ptr<bench::Rig> rig = bench::make_host_rig();
#ifdef FLEETFFT_CUDA
    if (on_gpu()) rig = bench::make_cuda_rig(make_plan(group, targeted({{12, 10, 18}})).device());
#endif
    // The references do not scale.
    const bench::Run run{world, *rig, targeted({.shape = {}, .options = {.norm = Norm::ortho}}).options};
    expect_error(Status::failure, "is wrong", [&] { bench::run_transform({.suite = "", .shape = {12, 10, 18}}, run); });
  });
}

TEST_P(Bench, ListNamesTheChosenCases) {
  on_ranks(1, [](MPI_Comm group) {
    const std::string cubes = run_bench(group, "--list --suite cubes");
    EXPECT_EQ(std::count(cubes.begin(), cubes.end(), '\n'), 28);
    EXPECT_THAT(run_bench(group, "--list --suite cubes --filter /50[0-9]x --kind r2c --precision f64"),
                testing::MatchesRegex("cubes +transform/500x500x500/r2c/f64\n"));
  });
}

TEST_P(Bench, BadRequestsAreNamed) {
  on_ranks(2, [](MPI_Comm group) {
    expect_error(Status::invalid_argument, "nothing to run", [&] { run_bench(group, ""); });
    expect_error(Status::invalid_argument, "no case", [&] { run_bench(group, "--suite cubes --filter 123"); });
    expect_error(Status::invalid_argument, "regular expression", [&] { run_bench(group, "--filter ("); });
    expect_error(Status::failure, "cannot write", [&] { run_bench(group, "--shape 8 --json /dev/null/a.json"); });
  });
}

}  // namespace
}  // namespace fleetfft::test
