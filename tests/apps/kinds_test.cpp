// Cosine and sine kinds.
#include "support/names.hpp"
#include "tests/apps/command.hpp"
#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

using Kinds = Command;

TEST_F(Kinds, MixWithDftAxesAndAreRecorded) {
  const Field field = random_field({6, 11, 9, 5}, Domain::real, 1);
  write_dataset("in.h5", "/u", field);
  succeed(3, "fleetfft forward in.h5 out.h5 --axes 0,1,3 --kinds 'DST-I, dft, dct2' --norm ortho");
  const Options options{.axes = {0, 1, 3}, .kinds = {Kind::dst1, Kind::dft, Kind::dct2}, .norm = Norm::ortho};
  expect_field("out.h5", reference_forward(field, Domain::real, options), Domain::complex, Precision::f64);
  EXPECT_CONTAINS(succeed(kAlone, "fleetfft info out.h5").output, "kinds dst1,dft,dct2; lengths 6,11,5");

  succeed(2, "fleetfft inverse out.h5 back.h5 --backend host");
  expect_field("back.h5", field, Domain::real, Precision::f64);
  succeed(2, "fleetfft inverse out.h5 part.h5 --axes 3,0 --backend host");
  expect_field("part.h5", reference_forward(field, Domain::real, {1}, Norm::ortho), Domain::complex, Precision::f64);
  expect_refusal(2, "fleetfft inverse out.h5 other.h5 --kinds dft", "halved along axis 1");
}

TEST_F(Kinds, OneForAllGivesARealFieldARealSpectrum) {
  const Field field = random_field({7, 10}, Domain::real, 2);
  write_dataset("in.h5", "/u", field, H5T_IEEE_F32LE);
  for (const Kind kind :
       {Kind::dct1, Kind::dct2, Kind::dct3, Kind::dct4, Kind::dst1, Kind::dst2, Kind::dst3, Kind::dst4}) {
    SCOPED_TRACE(name_of(kind));
    succeed(2, "fleetfft forward in.h5 out.h5 --backend host --overwrite --kinds " + name_of(kind));
    expect_field("out.h5", reference_forward(field, Domain::real, {.kinds = {kind, kind}}), Domain::real,
                 Precision::f32);
  }
  succeed(3, "fleetfft inverse out.h5 back.h5 --backend host");
  expect_field("back.h5", field, Domain::real, Precision::f32);
}

TEST_F(Kinds, AnotherProgramsCoefficientsKeepTheirDomain) {
  for (const Domain domain : {Domain::real, Domain::complex}) {
    const Field spectrum = random_field({5, 12}, domain, 3);
    const std::string dataset = name_of(domain);
    write_dataset("in.h5", dataset, spectrum,
                  domain == Domain::real ? H5T_IEEE_F64LE : hid_t{compound_type(H5T_IEEE_F64LE)});
    succeed(2, "fleetfft inverse in.h5:" + dataset + " out.h5 --kinds dct3,dst2 --backend host --overwrite");
    expect_field("out.h5", reference_inverse(spectrum, spectrum.shape, domain, {.kinds = {Kind::dct3, Kind::dst2}}),
                 domain, Precision::f64);
  }
}

}  // namespace
}  // namespace fleetfft::test
