// Arrays that fill a GPU, checked whole against closed forms. The host runs small ones of the same form.
#ifdef FLEETFFT_CUDA
#include <cuda_runtime_api.h>
#endif

#include "tests/api/harness/closed_forms.hpp"
#include "tests/api/harness/fixture.hpp"

namespace fleetfft::test {
namespace {

const Options kForwardInPlace{.in_place = true, .directions = Directions::forward};

Spec single_precision(const Shape& shape, const Options& options = {}) {
  return {shape, Domain::complex, Precision::f32, options};
}

class Huge : public ApiTest {
 protected:
  void SetUp() override {
    ApiTest::SetUp();
#ifdef FLEETFFT_CUDA
    cudaDeviceProp gpu{};
    if (on_gpu() && cudaGetDeviceProperties(&gpu, 0) == cudaSuccess && gpu.totalGlobalMem < std::size_t{60} << 30)
      GTEST_SKIP() << "needs a GPU with 60 GiB";
#endif
  }
};
INSTANTIATE_FOR_TARGETS(Huge);

TEST_P(Huge, BatchedInverseIsScaledPast31Bits) {
  const Options options{.fields = 3, .in_place = true, .directions = Directions::inverse};
  const Spec spec = targeted(single_precision(Shape(3, on_gpu() ? 900 : 30), options));
  const Product ones = [](int /*axis*/, Index /*index*/) { return 1.0; };
  const Product impulse = [](int /*axis*/, Index index) { return index == 0 ? 1.0 : 0.0; };
  on_ranks(1, [&](MPI_Comm group) {
    Plan plan = make_plan(group, spec);
    EXPECT_LE(expect_product(group, plan, spec, Direction::inverse, ones, impulse), 1e-6);
  });
}

TEST_P(Huge, PointsPast32BitsMatchOnOneRank) {
  const Shape shape = on_gpu() ? Shape{1280, 2048, 1680} : Shape{40, 64, 42};
  on_ranks(1, [&](MPI_Comm group) {
    const Description mine = expect_chirps_match(group, targeted(single_precision(shape, kForwardInPlace)));
    EXPECT_TRUE(!on_gpu() || mine.field.box.points() > Index{1} << 32);
  });
}

TEST_P(Huge, MessagesPast4GiBMatch) {
  const Shape shape = on_gpu() ? Shape{1280, 1024, 1680} : Shape{40, 32, 42};
  on_ranks(2, [&](MPI_Comm group) {
    const Description mine = expect_chirps_match(group, targeted(single_precision(shape, kForwardInPlace)));
    EXPECT_TRUE(!on_gpu() || mine.wire_bytes > std::size_t{1} << 32);
  });
}

TEST_P(Huge, TheLongestPromisedLineMatches) {
  const Spec spec = targeted(single_precision({Index{1} << (on_gpu() ? 27 : 17)}));
  on_ranks(1, [&](MPI_Comm group) { expect_chirps_match(group, spec); });
}

TEST_P(Huge, ALineOverFourRanksMatchesAndEachHoldsItsShare) {
  const Index length = Index{1} << (on_gpu() ? 26 : 18);
  const double share = static_cast<double>(length) * sizeof(std::complex<float>) / 4;
  on_ranks(4, [&](MPI_Comm group) {
    const Description mine = expect_chirps_match(group, targeted(single_precision({length})));
    EXPECT_LE(mine.field_bytes, 1.05 * share);
    EXPECT_LE(mine.spectrum_bytes, 1.05 * share);
    EXPECT_LE(mine.workspace_bytes, 3.15 * share);
  });
}

TEST_P(Huge, ManyLinesMatchInSingleAndHalfPrecisionAndOnTensorCores) {
  const Shape shape{on_gpu() ? 16384 : 64, 4096};
  on_ranks(1, [&](MPI_Comm group) {
    expect_chirps_match(group, targeted(single_precision(shape, {.axes = {1}})));
    for (const bool tensor_cores : {false, true})
      expect_chirps_match(
          group, targeted({shape, Domain::complex, Precision::f16, {.axes = {1}, .tensor_cores = tensor_cores}}));
  });
}

}  // namespace
}  // namespace fleetfft::test
