// `forward` and `inverse` on the default back end. A launch is slow on a GPU, so each checks several things.
#include <numbers>

#include "tests/apps/command.hpp"
#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

using Transform = Command;

TEST_F(Transform, RealFieldGoesThereAndBackOnOtherRankCounts) {
  const Field field = random_field({12, 10, 15}, Domain::real, 1);
  write_dataset("in.h5", "/u", field, H5T_IEEE_F32LE);
  const Outcome outcome = succeed(4, "fleetfft forward in.h5:/u out.h5:/spectrum");
  expect_field("out.h5", reference_forward(field, Domain::real), Domain::complex, Precision::f32, "/spectrum");
  for (const char* part : {"forward 12x10x15 real f32", "grid 4x1", "read ", "transform ", "write "})
    EXPECT_CONTAINS(outcome.errors, part);

  EXPECT_EQ(succeed(kAlone, "fleetfft inverse out.h5 back.h5 --quiet").errors, "");
  expect_field("back.h5", field, Domain::real, Precision::f32);
  EXPECT_EQ(files_in("."), (std::set<std::string>{"in.h5", "out.h5", "back.h5"}));
}

TEST_F(Transform, ComplexFieldOnPencilsKeepsItsNormAndBox) {
  const Field field = random_field({7, 9, 20}, Domain::complex, 2);
  write_dataset("in.h5", "/u", field, compound_type(H5T_IEEE_F64BE, "real", "imag"), {4, 4, 4});
  succeed(6, "fleetfft forward in.h5 out.h5 --grid 2x3 --norm ortho --box 1,2.5,3");
  expect_field("out.h5", reference_forward(field, Domain::complex, {}, Norm::ortho), Domain::complex, Precision::f64);
  succeed(3, "fleetfft inverse out.h5 back.h5");
  expect_field("back.h5", field, Domain::complex, Precision::f64);
  EXPECT_CONTAINS(succeed(kAlone, "fleetfft info back.h5").output, "norm ortho; box 1,2.5,3");
}

TEST_F(Transform, PlaneWaveLandsInNaturalOrder) {
  const Shape shape{10, 6, 4};
  const Field wave = make_field(shape, [](const Indices& at) {
    return std::polar(1.0L, 2 * std::numbers::pi_v<long double> * (at[0] / 10.0L + at[1] / 3.0L + at[2] * 0.75L));
  });
  write_dataset("in.h5", "/u", wave, compound_type(H5T_IEEE_F64LE));
  succeed(4, "fleetfft forward in.h5 out.h5 --grid 2x2");
  const Field peak = make_field(shape, [](const Indices& at) { return at == Indices{1, 2, 3} ? 240 : 0; });
  expect_field("out.h5", peak, Domain::complex, Precision::f64);
}

TEST_F(Transform, RanksThatOwnNothingTakePartInTheWrite) {
  write_dataset("in.h5", "/u", field_r({4, 6, 10}), H5T_STD_I16LE);
  succeed(1, "fleetfft forward in.h5 one.h5");
  succeed(7, "fleetfft forward in.h5 seven.h5 --decomposition slab");
  expect_field("seven.h5", read_dataset("one.h5"), Domain::complex, Precision::f64);
  EXPECT_LT(std::abs(read_dataset("seven.h5").at({1, 1, 1}) - Exact(-0.565012204, 65.917113595)), 1e-8);
}

TEST_F(Transform, SmallPiecesGiveTheSameFiles) {
  const Field field = field_r({10, 14, 18});
  write_dataset("in.h5", "/u", field);
  for (const int ranks : {1, 2}) {
    succeed(ranks, "FLEETFFT_PIECE_BYTES=1000 fleetfft forward in.h5 out.h5 --overwrite");
    expect_field("out.h5", reference_forward(field, Domain::real), Domain::complex, Precision::f64);
  }
  // Less than a row.
  succeed(3, "FLEETFFT_PIECE_BYTES=100 fleetfft inverse out.h5 back.h5");
  expect_field("back.h5", field, Domain::real, Precision::f64);
}

TEST_F(Transform, ChosenAxesOfFourAreRecorded) {
  const Field field = random_field({3, 8, 7, 6}, Domain::real, 3);
  write_dataset("in.h5", "/u", field);
  succeed(2, "fleetfft forward --axes -2,1 in.h5 out.h5 --norm forward --precision f32");
  expect_field("out.h5", reference_forward(field, Domain::real, {2, 1}, Norm::forward), Domain::complex,
               Precision::f32);
  succeed(2, "fleetfft inverse 'out.h5[2]' back.h5");
  const Field last = make_field({8, 7, 6}, [&](const Indices& at) { return field.at({2, at[0], at[1], at[2]}); });
  expect_field("back.h5", last, Domain::real, Precision::f32);
}

TEST_F(Transform, AnotherProgramsHalfSpectrumInTwoParts) {
  const Field pairs = random_field({6, 5, 2}, Domain::real, 4);
  write_dataset("in.h5", "/s", pairs);
  const Field spectrum = make_field({6, 5}, [&](const Indices& at) {
    return Exact(pairs.at({at[0], at[1], 0}).real(), pairs.at({at[0], at[1], 1}).real());
  });
  succeed(2, "fleetfft inverse 'in.h5[...,0]' out.h5 --imag 'in.h5[...,1]' --real-length 9 --norm none");
  expect_field("out.h5", reference_inverse(spectrum, {6, 9}, Domain::real, {}, Norm::none), Domain::real,
               Precision::f64);
}

TEST_F(Transform, AHalfSpectrumMayComeBackAlongSomeAxes) {
  const Field field = random_field({6, 5, 8}, Domain::real, 5);
  write_dataset("in.h5", "/u", field);
  succeed(1, "fleetfft forward in.h5 out.h5 --backend host");
  succeed(2, "fleetfft inverse out.h5 mixed.h5 --axes 0 --backend host");
  expect_field("mixed.h5", reference_forward(field, Domain::real, {.axes = {1, 2}}), Domain::complex, Precision::f64);
  expect_refusal(2, "fleetfft inverse out.h5 back.h5 --axes 2,1,0", "halved along axis 2");
  expect_refusal(2, "fleetfft inverse 'out.h5[:3]' back.h5", "cuts a transformed axis");
}

TEST_F(Transform, WithNoGpuTheHostRunsAndCudaIsRefused) {
  const Field field = random_field({60}, Domain::real, 6);
  write_dataset("in.h5", "/u", field);
  expect_refusal(2, "CUDA_VISIBLE_DEVICES= fleetfft forward in.h5 out.h5 --backend cuda", "cuda");
  EXPECT_CONTAINS(succeed(1, "CUDA_VISIBLE_DEVICES= fleetfft forward in.h5 out.h5").errors, " on host");
  expect_field("out.h5", reference_forward(field, Domain::real), Domain::complex, Precision::f64);
}

}  // namespace
}  // namespace fleetfft::test
