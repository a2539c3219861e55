#include "support/names.hpp"
#include "tests/apps/command.hpp"
#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

using Convolve = Command;

TEST_F(Convolve, RealSignalsWithOneFilter) {
  const Field signals = random_field({5, 1000}, Domain::real, 1);
  const Field filter = random_field({1, 16}, Domain::real, 2);
  write_dataset("in.h5", "/u", signals, H5T_IEEE_F32LE);
  write_dataset("in.h5", "/h", {{16}, filter.values}, H5T_IEEE_F32LE);
  const Outcome outcome = succeed(2, "fleetfft convolve in.h5:/u in.h5:/h out.h5:/y");
  expect_field("out.h5", reference_convolution(signals, filter, {}), Domain::real, Precision::f32, "/y");
  for (const char* part : {"convolve 5x1000 real f32 with 16 taps, full -> out.h5:/y on ", "read ", "write "})
    EXPECT_CONTAINS(outcome.errors, part);
}

TEST_F(Convolve, EveryModeWithAFilterForEachSignal) {
  const Field signals = random_field({3, 47, 5}, Domain::complex, 3);
  const Field filters = random_field({3, 6, 5}, Domain::complex, 4);
  write_dataset("in.h5", "/u", signals, compound_type(H5T_IEEE_F64LE));
  write_dataset("h.h5", "/h", filters, compound_type(H5T_IEEE_F64LE));
  int ranks = 1;
  for (const auto& mode : names<ConvolutionMode>()) {
    for (const bool correlate : {false, true}) {
      const std::string flags = mode.first + (correlate ? " --correlate" : "");
      SCOPED_TRACE(flags);
      succeed(ranks++ % 7, "fleetfft convolve in.h5 h.h5 out.h5 --axes -2 --backend host --overwrite --mode " + flags);
      const ConvolutionOptions options{.mode = mode.second, .correlate = correlate, .axis = 1};
      expect_field("out.h5", reference_convolution(signals, filters, options), Domain::complex, Precision::f64);
    }
  }
}

TEST_F(Convolve, MixedInputsArePromoted) {
  const Field real = random_field({40, 2}, Domain::real, 5);
  const Field complex = random_field({9, 1}, Domain::complex, 6);
  write_dataset("in.h5", "/real", real, H5T_IEEE_F32LE);
  write_dataset("in.h5", "/complex", complex, compound_type(H5T_IEEE_F64LE));
  for (const std::string kernel : {"in.h5:/complex", "'in.h5:/complex[:,0]'"}) {
    succeed(3, "fleetfft convolve in.h5:/real " + kernel + " out.h5 --axes 0 --backend host --overwrite");
    expect_field("out.h5", reference_convolution(real, complex, {.axis = 0}), Domain::complex, Precision::f64);
  }

  // A lone signal, and a filter that is longer.
  succeed(2, "fleetfft convolve 'in.h5:/complex[:,0]' 'in.h5:/real[:,1]' line.h5 --backend host --precision f16");
  const Field filter = make_field({40}, [&](const Indices& at) { return real.at({at[0], 1}); });
  expect_field("line.h5", reference_convolution({{9}, complex.values}, filter, {}), Domain::complex, Precision::f16);
}

TEST_F(Convolve, KeepsTheSpacingOfItsPoints) {
  succeed(1, "fleetfft generate random in.h5 --shape 2x10 --box 1,5");
  succeed(1, "fleetfft convolve in.h5 'in.h5[0,:3]' out.h5 --mode Valid --backend host");
  EXPECT_CONTAINS(succeed(kAlone, "fleetfft info out.h5").output, "2x8  f64  field; box 1,4;");
}

TEST_F(Convolve, RefusesWhatItCannotDo) {
  write_dataset("in.h5", "/u", field_r({4, 6, 10}));
  write_dataset("h.h5", "/h", field_r({4, 2, 12}));
  const std::string start = "fleetfft convolve --backend host in.h5 ";
  expect_refusal(2, start + "h.h5 out.h5 --axes 2", "give one line of taps, or 4x6x12 for a filter of 12 each");
  expect_refusal(2, start + "'h.h5[0]' out.h5", "is 2x12, but the field is 4x6x10 and is convolved along 0,1,2");
  expect_refusal(2, start + "'h.h5[0,0]' out.h5 --axes 1,2", "give the kernel those axes");
  expect_refusal(2, start + "'h.h5[0,0]' out.h5 --axes 3", "axis 3 is out of range");
  expect_refusal(2, start + "'h.h5[0,0]' out.h5 --mode valid", "12 taps");
  expect_refusal(2, start + "'h.h5[0,0]' h.h5:/h --overwrite", "is the input");
}

}  // namespace
}  // namespace fleetfft::test
