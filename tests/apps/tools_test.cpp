// `generate`, `info` and `compare`.
#include <cmath>
#include <limits>
#include <numbers>

#include "tests/apps/command.hpp"

namespace fleetfft::test {
namespace {

using Tools = Command;
constexpr long double kTurn = 2 * std::numbers::pi_v<long double>;

TEST_F(Tools, GenerateTaylorGreen) {
  succeed(3, "fleetfft generate taylor-green u.h5 --shape 8x6x10");
  succeed(2, "fleetfft generate taylor-green v.h5 --shape 8,6,10 --component 1 --precision f32");
  const Field u = make_field({8, 6, 10}, [](const Indices& at) {
    return std::sin(kTurn * at[0] / 8) * std::cos(kTurn * at[1] / 6) * std::cos(kTurn * at[2] / 10);
  });
  const Field v = make_field(u.shape, [](const Indices& at) {
    return -std::cos(kTurn * at[0] / 8) * std::sin(kTurn * at[1] / 6) * std::cos(kTurn * at[2] / 10);
  });
  EXPECT_LT(relative_error(read_dataset("u.h5"), u), 1e-15);
  EXPECT_LT(relative_error(read_dataset("v.h5"), v), 1e-7);
  EXPECT_TRUE(has_type("v.h5", "/field", H5T_NATIVE_FLOAT));
}

TEST_F(Tools, GeneratePlaneWave) {
  succeed(4, "fleetfft generate plane-wave w.h5:/w --shape 3x17x5 --mode 1,-20,2 --complex");
  const Field wave = make_field({3, 17, 5}, [](const Indices& at) {
    return std::polar(1.0L, kTurn * (at[0] / 3.0L - 20 * at[1] / 17.0L + 2 * at[2] / 5.0L));
  });
  EXPECT_LT(relative_error(read_dataset("w.h5", "/w"), wave), 1e-15);
}

TEST_F(Tools, GenerateRandomIsUniformAndTheSameOnAnyRankCount) {
  succeed(kAlone, "fleetfft generate random one.h5 --shape 4x30x50 --seed 7");
  succeed(5, "FLEETFFT_PIECE_BYTES=1000 fleetfft generate random five.h5 --shape 4x30x50 --seed 7");
  succeed(1, "fleetfft generate random other.h5 --shape 4x30x50 --seed 8");
  const Field field = read_dataset("one.h5");
  EXPECT_TRUE(file_bytes("five.h5") == file_bytes("one.h5"));
  EXPECT_NEAR(relative_error(read_dataset("other.h5"), field), std::numbers::sqrt2, 0.05);  // uncorrelated
  std::complex<double> mean = 0;
  std::complex<double> mean_square = 0;
  for (const Exact& value : field.values) {
    mean += value / 6000.0L;
    mean_square += value * value / 6000.0L;
  }
  EXPECT_NEAR(mean.real(), 0, 0.03);
  EXPECT_NEAR(mean_square.real(), 1.0 / 3, 0.02);
}

TEST_F(Tools, InfoListsEveryDatasetOnce) {
  succeed(1, "fleetfft generate random f.h5:/u --shape 4x6x10 --complex --precision f32 --box 2");
  write_dataset("f.h5", "/more/counts", field_r({2, 3, 4}), H5T_STD_I16BE);
  write_dataset("f.h5", "/title", {{3}, {}}, H5T_C_S1);
  EXPECT_EQ(succeed(2, "fleetfft info f.h5").output,
            "/more/counts  2x3x4  int16\n"
            "/title        not a field: text\n"
            "/u            4x6x10  complex f32  field; box 2,2,2; format 1\n");
}

TEST_F(Tools, CompareMeasuresAndJudges) {
  const Field twos = make_field({4, 5, 5}, [](const Indices&) { return 2; });
  Field other = twos;
  other.values.front() += 3;
  other.values.back() += Exact(0, 4);
  write_dataset("f.h5", "/b", twos, H5T_STD_I8LE);
  write_dataset("f.h5", "/a", other, compound_type(H5T_IEEE_F32LE));
  other.values[50] = std::numeric_limits<double>::quiet_NaN();
  write_dataset("f.h5", "/nan", other);

  EXPECT_EQ(succeed(3, "fleetfft compare f.h5:/a f.h5:/b --tolerance 0.26").output,
            "relative L2 error 2.500e-01, max abs difference 4.000e+00\n");
  expect_refusal(3, "fleetfft compare f.h5:/a f.h5:/b --tolerance 0.24", "above the tolerance 0.24");
  expect_refusal(3, "fleetfft compare f.h5:/nan f.h5:/b --tolerance 1", "f.h5:/nan holds NaN");
  expect_refusal(1, "fleetfft compare 'f.h5:/a[0]' f.h5:/b", "is 5x5, but f.h5:/b is 4x5x5");
}

TEST_F(Tools, HelpIsPrintedOnce) {
  const std::string help = succeed(2, "fleetfft inverse --help").output;
  EXPECT_CONTAINS(help, "--real-length");
  EXPECT_EQ(help.find("Usage:"), help.rfind("Usage:"));
}

}  // namespace
}  // namespace fleetfft::test
