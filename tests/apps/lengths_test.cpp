// Padding, cropping, awkward lengths and fields of one axis.
#include "tests/apps/command.hpp"
#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

using Lengths = Command;

// The first `shape` points of `field`, and zeros beyond its end.
Field resized(const Field& field, const Shape& shape) {
  return make_field(shape, [&](const Indices& at) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      if (at[axis] >= field.shape[axis]) return Exact();
    return field.at(at);
  });
}

TEST_F(Lengths, PaddingComesOffAgainAndCroppingStays) {
  const Field field = random_field({10, 3, 12}, Domain::real, 1);
  write_dataset("in.h5", "/u", field);
  succeed(3, "fleetfft forward in.h5 out.h5 --axes 0,2 --lengths 5,18 --box 4");
  expect_field("out.h5", reference_forward(resized(field, {5, 3, 18}), Domain::real, {.axes = {0, 2}}), Domain::complex,
               Precision::f64);

  succeed(2, "fleetfft inverse out.h5 back.h5 --backend host");
  expect_field("back.h5", resized(field, {5, 3, 12}), Domain::real, Precision::f64);
  EXPECT_CONTAINS(succeed(kAlone, "fleetfft info back.h5").output, "box 2,4,4");
  succeed(2, "fleetfft inverse out.h5 padded.h5 --lengths 5,18 --backend host");
  expect_field("padded.h5", resized(field, {5, 3, 18}), Domain::real, Precision::f64);
  EXPECT_CONTAINS(succeed(kAlone, "fleetfft info padded.h5").output, "box 2,4,6");
}

TEST_F(Lengths, OfAnotherProgramsSpectrumAreNumPys) {
  const Field spectrum = random_field({8, 5}, Domain::complex, 2);
  write_dataset("in.h5", "/s", spectrum, compound_type(H5T_IEEE_F64LE));
  succeed(2, "fleetfft inverse in.h5 full.h5 --lengths 7 --backend host");
  expect_field("full.h5", reference_inverse(resized(spectrum, {7, 7}), {7, 7}, Domain::complex), Domain::complex,
               Precision::f64);
  for (const std::string real_length : {"20", "9"}) {
    succeed(3, "fleetfft inverse in.h5 half.h5 --lengths 6,20 --backend host --overwrite --real-length " + real_length);
    expect_field("half.h5", reference_inverse(resized(spectrum, {6, 11}), {6, 20}, Domain::real), Domain::real,
                 Precision::f64);
  }
}

TEST_F(Lengths, ALongLineIsSpreadOverTheRanks) {
  const Field line = random_field({3 << 16}, Domain::complex, 3);
  write_dataset("in.h5", "/u", line, compound_type(H5T_IEEE_F32LE));
  succeed(3, "fleetfft forward in.h5 out.h5");
  expect_field("out.h5", reference_forward(line, Domain::complex), Domain::complex, Precision::f32);
  succeed(5, "FLEETFFT_PIECE_BYTES=100000 fleetfft inverse out.h5 back.h5 --backend host");
  expect_field("back.h5", line, Domain::complex, Precision::f32);
}

TEST_F(Lengths, AnyRealLineRunsOnSeveralRanks) {
  for (const Index length : {1, 1009, 100000}) {
    SCOPED_TRACE(length);
    const Field line = random_field({length}, Domain::real, 4);
    std::filesystem::remove("in.h5");
    write_dataset("in.h5", "/u", line);
    succeed(4, "fleetfft forward in.h5 out.h5 --backend host --overwrite");
    succeed(3, "fleetfft inverse out.h5 back.h5 --backend host --overwrite");
    const double most = tolerance(Precision::f64, line.shape, {});
    EXPECT_LE(relative_error(read_dataset("out.h5"), reference_forward(line, Domain::real)), most);
    EXPECT_LE(relative_error(read_dataset("back.h5"), line), most);
  }
}

}  // namespace
}  // namespace fleetfft::test
