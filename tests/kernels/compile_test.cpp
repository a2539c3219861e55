// Compiles the kernels of typical plans for several architectures. NVRTC needs no driver, so these tests run
// everywhere.
#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>

#include "cuda/compiler.hpp"
#include "plan/blueprint.hpp"
#include "plan/front_end/halo.hpp"
#include "plan/front_end/operator.hpp"
#include "plan/front_end/transform.hpp"
#include "plan/request/pipeline.hpp"
#include "plan/request/wavevectors.hpp"

namespace fleetfft {
namespace {

struct Target {
  int architecture;
  DeviceLimits limits;
};

class Compile : public testing::TestWithParam<Target> {
 protected:
  static void expect_compiles(const Shape& shape, Domain domain, Precision precision, const Options& options = {},
                              int ranks = 1) {
    expect_compiles(*make_transform({shape, domain, precision, options, ranks}), ranks);
  }

  static void expect_compiles(const Shape& shape, Precision precision, const OperatorRequest& request,
                              const Options& options = {}) {
    expect_compiles(OperatorFrontEnd({shape, Domain::real, precision, options}, request), 1);
  }

  static void expect_compiles(const FrontEnd& front_end, int ranks) {
    const Problem& problem = front_end.problem;
    const Target& target = GetParam();
    const Blueprint blueprint(front_end, choose_strategy(problem, problem.options, {target.limits, ranks}), 0, 0);
    for (const Schedule& schedule : blueprint.schedules) {
      for (const Step& step : schedule.steps) {
        const auto* pass = std::get_if<Pass>(&step);
        if (pass == nullptr) continue;
        const Compiled compiled = compile(make_stub(*pass, target.architecture));
        SCOPED_TRACE(problem.name + ", " + pass->name + "\n" + compiled.log);
        EXPECT_TRUE(compiled.cubin.starts_with("\177ELF"));
        EXPECT_NE(compiled.cubin.find(".text." + kernel_name(pass->recipe) + '\0'), std::string::npos);
        EXPECT_LE(pass->recipe.cluster, target.limits.cluster_blocks);
        EXPECT_LE(pass->arguments.order.queues(), target.limits.l2_halves);
        EXPECT_LE(pass->recipe.shared_bytes(), target.limits.shared_bytes_per_block);
        // An array of points that did not stay in registers would show as a large stack frame.
        const std::size_t frame = compiled.log.rfind("  ", compiled.log.find("bytes stack frame"));
        EXPECT_LE(std::stoi(compiled.log.substr(frame)), 64);
        EXPECT_EQ(compiled.log.find("warning"), std::string::npos);
      }
    }
  }
};

TEST_P(Compile, CubesOnOneGpu) {
  expect_compiles({512, 512, 512}, Domain::real, Precision::f32);
  expect_compiles({128, 256, 256}, Domain::complex, Precision::f32, {.directions = Directions::forward});
  expect_compiles({600, 600, 600}, Domain::complex, Precision::f64);
}

TEST_P(Compile, KernelsWithoutARecipe) {
  for (const std::string name : {"l2_probe", "paced_messages", "peer_signals"})
    EXPECT_NE(compile(make_lone_stub(name, GetParam().architecture)).cubin.find("fleetfft_" + name), std::string::npos);
}

// The stub is the key of the kernel cache, so a flag from anywhere else would be missing from the key.
TEST_P(Compile, TakesItsFlagsFromTheStub) {
  std::string stub = make_lone_stub("l2_probe", GetParam().architecture);
  const std::string flag = " --ptxas-options=--verbose";
  ASSERT_NE(stub.find(flag), std::string::npos);
  EXPECT_EQ(compile(stub.erase(stub.find(flag), flag.size())).log.find("stack frame"), std::string::npos);
}

TEST_P(Compile, SlabsAndPencils) {
  expect_compiles({2048, 2048, 2048}, Domain::complex, Precision::f32,
                  {.directions = Directions::forward, .transport = Transport::peer}, 8);
  expect_compiles({384, 1024, 500}, Domain::complex, Precision::f32,
                  {.grid = {3, 1}, .transport = Transport::peer, .narrow_wire = true}, 3);
  expect_compiles({4096, 7, 105}, Domain::real, Precision::f64,
                  {.spectrum_boxes = SpectrumBoxes::natural, .grid = {2, 2}}, 4);
}

TEST_P(Compile, FusedPassesBesideAnExchange) {
  if (GetParam().architecture != 90) GTEST_SKIP() << "one architecture is enough";
  expect_compiles({256, 256, 256}, Domain::real, Precision::f32, {.grid = {8, 1}, .transport = Transport::peer}, 8);
  for (const auto& [length, domain] : {std::pair(512, Domain::real), {2048, Domain::complex}})
    expect_compiles({length, length, length}, domain, Precision::f32,
                    {.spectrum_boxes = SpectrumBoxes::last_axis, .transport = Transport::peer}, 8);
}

TEST_P(Compile, Halos) {
  expect_compiles(HaloFrontEnd({{64, 64, 64}, Domain::complex, Precision::f64, {.fields = 3}, 4}, {}), 4);
  expect_compiles(HaloFrontEnd({{8, 1024, 1024}, Domain::real, Precision::f16, {.transport = Transport::peer}, 2}, {}),
                  2);
}

TEST_P(Compile, PrimesAndLongLines) {
  expect_compiles({509, 17 * 19, 1021}, Domain::complex, Precision::f32, {.directions = Directions::forward});
  expect_compiles({64, 65551}, Domain::real, Precision::f64, {.axes = {1}, .directions = Directions::inverse});
  expect_compiles({1 << 24}, Domain::real, Precision::f32, {.directions = Directions::forward}, 4);
}

TEST_P(Compile, BatchesOfSmallFieldsAndLongCosines) {
  if (GetParam().architecture != 90) GTEST_SKIP() << "one architecture is enough";
  const Options batch{.axes = {1, 2, 3}, .directions = Directions::forward};
  expect_compiles({4096, 32, 32, 32}, Domain::complex, Precision::f32, batch);
  expect_compiles({2000, 20, 24, 54}, Domain::real, Precision::f64, batch);
  for (const Kind kind : {Kind::dct2, Kind::dst4})
    expect_compiles({16, 1 << 18}, Domain::real, Precision::f32, {.axes = {1}, .kinds = {kind}});
}

TEST_P(Compile, KindsStorageAndHalfPrecision) {
  expect_compiles(
      {65, 96, 128}, Domain::real, Precision::f32,
      {.kinds = {Kind::dct1, Kind::dst4, Kind::dct2}, .norm = Norm::ortho, .directions = Directions::inverse});
  expect_compiles({192, 4000}, Domain::real, Precision::f16,
                  {.lengths = {192, 4096}, .spectrum = {.split = true}, .tensor_cores = true});
}

TEST_P(Compile, Operators) {
  const Ends spectra{Basis::spectrum, Basis::spectrum};
  const Shape cube{384, 384, 384};
  expect_compiles(cube, Precision::f32, {rotational_term(), spectra},
                  {.fields = 3, .cutoffs = two_thirds_cutoffs(cube)});
  const Code code = FLEETFFT_CODE(out[0] = in[0] * std::exp(-at.parameters[0] * at.k[0]) / (1 + norm(in[0])););
  expect_compiles({96, 128}, Precision::f64, {{user_code(code)}});
  expect_compiles({96, 128}, Precision::f64, {{inverse_laplacian(), stored()}}, {.kinds = {Kind::dct2, Kind::dst2}});
  expect_compiles({96, 128}, Precision::f32, {{}, spectra, ShellOptions{.cross = true, .line_of_sight = 0}});
  Code richer = FLEETFFT_CODE(out[0] = in[0] * at.stored[1] * Real(at.tables[1][at.index[0]] + at.x[1]);
                              at.sums[1] += at.weight * at.stored[0].real() * at.parameters[31];);
  richer.stored = {Domain::real, Domain::complex};
  richer.tables = {{1}, std::vector<double>(96)};
  richer.sums = 2;
  expect_compiles({96, 128}, Precision::f32, {{user_code(code), user_code(richer), gradient()}});
}

TEST_P(Compile, PlaneWaves) {
  const bool is_hopper = GetParam().architecture == 90;
  const Request request = is_hopper ? wave_request({120, 120, 120}, Domain::complex, Precision::f64, {29, 29, 29}, 16)
                                    : wave_request({32, 32, 32}, Domain::real, Precision::f32, {7, 7, 7}, 4);
  expect_compiles({96, 128}, Precision::f32, {{}, {.output = Basis::spectrum, .adds = true}});
  for (const WaveCall call : {WaveCall::potential, WaveCall::density})
    expect_compiles(OperatorFrontEnd(request, wave_operator(call)), 1);
}

TEST_P(Compile, TridiagonalSolves) {
  const auto expect_solve_compiles = [](const Shape& shape, int axis, Precision precision, int ranks) {
    Options options{.kinds = {Kind::none, Kind::none, Kind::none}, .transport = Transport::peer};
    options.grid = {ranks, 1};
    const std::vector<double> ones(shape[axis], 1);
    const Pointwise step = tridiagonal_solve({axis, ones, std::vector<double>(shape[axis], -2), ones, true});
    expect_compiles(OperatorFrontEnd({shape, Domain::complex, precision, options, ranks}, {{step}}), ranks);
  };
  expect_solve_compiles({1024, 256, 256}, 0, Precision::f64, 1);
  if (GetParam().architecture != 90) return;
  expect_solve_compiles({384, 256, 256}, 0, Precision::f64, 8);
  expect_solve_compiles({64, 64, 300}, 2, Precision::f32, 1);
}

TEST_P(Compile, OpsThatAreFactoredAcrossAnExchange) {
  if (GetParam().architecture != 90) GTEST_SKIP() << "one architecture is enough, as these kernels compile slowly";
  const Shape cube{1024, 1024, 1024};
  const Options options{.fields = 3, .cutoffs = two_thirds_cutoffs(cube), .grid = {8, 1}, .transport = Transport::peer};
  expect_compiles(OperatorFrontEnd({cube, Domain::real, Precision::f64, options, 8},
                                   {advection_term(), {Basis::spectrum, Basis::spectrum}}),
                  8);
}

std::vector<Pass> forward_passes(const FrontEnd& front_end) {
  const Problem& problem = front_end.problem;
  const Blueprint blueprint(front_end, choose_strategy(problem, problem.options, {{}, 1}), 0, 0);
  std::vector<Pass> passes;
  for (const Step& step : blueprint.schedules[0].steps) passes.push_back(std::get<Pass>(step));
  return passes;
}

Pass batched_rows(Index length, Domain domain, Precision precision, Options options = {}) {
  options.axes = {1};
  return forward_passes(*make_transform({{64, length}, domain, precision, options, 1})).front();
}

TEST(Stub, TheKernelsNameTellsItsWork) {
  EXPECT_EQ(kernel_name(batched_rows(512, Domain::real, Precision::f32).recipe), "fleetfft_single_f32_r2c512");
  EXPECT_EQ(kernel_name(batched_rows(96, Domain::complex, Precision::f16).recipe), "fleetfft_single_f16_dft96");
  EXPECT_EQ(kernel_name(batched_rows(509, Domain::complex, Precision::f64).recipe), "fleetfft_single_f64_bluestein509");
}

TEST(Stub, NamesTheMembersThatDifferFromTheirDefaults) {
  Pass pass{};
  pass.recipe.threads = 64;
  pass.recipe.sweeps[0].maps[kernels::kOut].element = kernels::Element::split;
  const std::string stub = make_stub(pass, 90);
  EXPECT_NE(stub.find("kRecipe{.threads = 64, .sweeps = {{.maps = {{}, {.element = Element::split}}}}};"),
            std::string::npos)
      << stub;
}

// A member that the stub dropped would let two different recipes share one kernel.
TEST(Stub, DependsOnEveryWordOfTheRecipe) {
  const std::string plain = make_stub({}, 90);
  for (std::size_t index = 0; index < RecipeWords().size(); ++index) {
    auto words = std::bit_cast<RecipeWords>(kernels::PassRecipe{});
    ++words[index];
    Pass pass{};
    pass.recipe = std::bit_cast<kernels::PassRecipe>(words);
    EXPECT_NE(make_stub(pass, 90), plain) << "word " << index;
  }
}

TEST(Stub, LineInformationIsPartOfTheKey) {
  const Pass pass = batched_rows(16, Domain::complex, Precision::f32);
  setenv("FLEETFFT_LINE_INFO", "1", 1);
  const std::string with_lines = make_stub(pass, 90);
  unsetenv("FLEETFFT_LINE_INFO");
  EXPECT_NE(compile(with_lines).cubin.find("butterfly.cuh"), std::string::npos);
  EXPECT_EQ(compile(make_stub(pass, 90)).cubin.find("butterfly.cuh"), std::string::npos);
}

INSTANTIATE_TEST_SUITE_P(Architectures, Compile,
                         testing::Values(Target{80, {40 << 20, 108, 163 << 10, 164 << 10, 1, 1}}, Target{90, {}},
                                         Target{100, {126 << 20, 148, 227 << 10, 228 << 10, 8, 1}}),
                         [](const auto& target) { return "sm_" + std::to_string(target.param.architecture); });

}  // namespace
}  // namespace fleetfft
