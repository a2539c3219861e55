// `plan`, and the model behind it.
#include <cmath>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "fleetfft/model.hpp"
#include "tests/apps/command.hpp"

namespace fleetfft::test {
namespace {

using Json = nlohmann::json;

class DryRun : public Command {
 protected:
  static constexpr const char* kNoLatency =
      " --launch-latency 0 --node-latency 0 --network-latency 0 --message-latency 0";

  static Json plan(const std::string& flags) {
    succeed(kAlone, "fleetfft plan --json plan.json " + flags);
    return Json::parse(file_bytes("plan.json"));
  }

  // For each line of a file of measurements, the model's error as a fraction of the measured time.
  static std::map<std::string, double> errors_on(const std::string& name) {
    std::ifstream file(source_folder() / "tests/tune" / name);
    std::map<std::string, double> errors;
    for (std::string line; std::getline(file, line);)
      if (!line.starts_with('#'))
        errors[line] = plan(line.substr(line.find(' ')))["ms"].get<double>() / std::stod(line) - 1;
    return errors;
  }

  static double waiting_ms(const Json& result) {
    return result["ms"].get<double>() - result["kernel_ms"].get<double>();
  }
};

TEST(Model, IsWithinFifteenPercentOfEveryMeasuredCube) {
  std::ifstream file(source_folder() / "tests/tune/h100_cubes.txt");
  int cases = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    Index length = 0;
    std::string kind;
    std::string precision;
    double measured = 0;
    std::istringstream(line) >> length >> kind >> precision >> measured;
    const Estimate result = estimate(Shape(3, length), kind == "r2c" ? Domain::real : Domain::complex,
                                     precision == "f64" ? Precision::f64 : Precision::f32, {}, 1);
    EXPECT_NEAR((result.forward.milliseconds + result.inverse.milliseconds) / 2 / measured, 1, 0.15) << line;
    ++cases;
  }
  EXPECT_EQ(cases, 28);
}

TEST_F(DryRun, IsWithinFifteenPercentOnAverageOfShapesThatItWasNotFittedTo) {
  const auto errors = errors_on("h100_one_rank.txt");
  ASSERT_EQ(errors.size(), 11);
  double sum = 0;
  for (const auto& [line, error] : errors) {
    EXPECT_LT(std::abs(error), 0.4) << line;
    sum += std::abs(error);
  }
  EXPECT_LT(sum / static_cast<double>(errors.size()), 0.15);
}

TEST_F(DryRun, IsWithinTenPercentOfEveryEmulatedRank) {
  const auto errors = errors_on("h100_links.txt");
  EXPECT_EQ(errors.size(), 12);
  for (const auto& [line, error] : errors) EXPECT_LT(std::abs(error), 0.1) << line;
}

TEST_F(DryRun, PrintsStepsMemoryAndWireBytesOnce) {
  const std::string text = succeed(2, "fleetfft plan --shape 1024 --ranks 8").output;
  for (const char* part : {"1024x1024x1024 complex f32 on 8 ranks, grid 8x1, peer", "(field 1 GiB, spectrum 1 GiB",
                           "wire bytes per rank: 896 MiB", "--node-rate 450", "transform 0", "exchange", "modelled"})
    EXPECT_CONTAINS(text, part);
  EXPECT_EQ(text.find("memory per rank"), text.rfind("memory per rank"));
}

TEST_F(DryRun, AnExchangeTakesItsBytesOverTheSlowerLink) {
  // Each of 16 ranks sends 32 MiB to each other one.
  const std::string job = std::string("--shape 1024 --ranks 16 --grid 16x1 --transport nccl --chunks 1") + kNoLatency;
  const double message_mb = 1e-6 * (32 << 20);
  EXPECT_NEAR(waiting_ms(plan(job + " --network-rate 10")), 8 * message_mb / 10, 1e-6);
  EXPECT_NEAR(waiting_ms(plan(job + " --network-rate 10 --narrow-wire")), 4 * message_mb / 10, 0.5);
  EXPECT_NEAR(waiting_ms(plan(job + " --gpus-a-node 16 --node-rate 100")), 15 * message_mb / 100, 1e-6);
}

TEST_F(DryRun, ChunksAndPeerStoresHideWorkButNeverBeatTheLink) {
  const std::string job = "--shape 2048 --ranks 8 --machine a100 ";
  const double wire_ms = 1e-6 * 7 * (1 << 30) / 300;
  const Json whole = plan(job + "--transport nccl --chunks 1");
  for (const char* overlapped : {"--transport nccl --chunks 4", "--transport peer"}) {
    const Json result = plan(job + overlapped);
    EXPECT_EQ(result["wire_bytes"], Index{7} << 30);
    EXPECT_LT(result["ms"], whole["ms"]) << overlapped;
    EXPECT_GT(result["ms"], wire_ms) << overlapped;
    EXPECT_GT(waiting_ms(result), 0) << overlapped;
  }
}

TEST_F(DryRun, ThousandsOfRanksKeepRowsInANode) {
  const Json result = plan("--shape 8192 --kind r2c --ranks 4096 --grid 512x8");
  EXPECT_EQ(result["transport"], "nccl");
  EXPECT_EQ(result["row_transport"], "peer");
  EXPECT_EQ(result["field_bytes"], Index{4} << 27);
}

TEST_F(DryRun, TakesALineThatOnlySeveralRanksCanHold) {
  EXPECT_CONTAINS(succeed(kAlone, "fleetfft plan --shape 536870912, --ranks 8 --json plan.json").output,
                  "536870912 complex f32 on 8 ranks");
  EXPECT_EQ(Json::parse(file_bytes("plan.json"))["field_bytes"], Index{1} << 29);
}

TEST(Model, RefusesTheOptionsThatItCannotFollow) {
  const auto model = [](const Options& options) {
    return estimate({64, 64, 64}, Domain::complex, Precision::f32, options, 2);
  };
  EXPECT_THROW(model({.backend = Backend::host}), Error);
  EXPECT_THROW(model({.tuning_file = "t.json"}), Error);
  const std::size_t needed = model({}).total_bytes;
  EXPECT_EQ(model({.memory_limit = needed}).total_bytes, needed);
  EXPECT_THROW(model({.memory_limit = needed / 2}), Error);
}

TEST_F(DryRun, BadRequestsAreRefused) {
  const std::string line = "fleetfft plan --shape 64 ";
  expect_refusal(kAlone, line + "--ranks 0", "the job has 0 ranks; it must have 1 to 1048576");
  expect_refusal(kAlone, line + "--ranks 6 --grid 2x2", "does not match the 6 ranks");
  expect_refusal(kAlone, line + "--node-rate 0", "the node rate is 0 GB/s");
  expect_refusal(kAlone, line + "--network-latency nan", "a latency is nan");
  expect_refusal(kAlone, line + "--gpus-a-node 0", "a node has 0 GPUs");
  expect_refusal(2, line + "--json nowhere/plan.json", "cannot write nowhere/plan.json");
}

}  // namespace
}  // namespace fleetfft::test
