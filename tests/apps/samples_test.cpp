// Files that other programs wrote, kept outside the repository, against what SciPy makes of them.
#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "io/text.hpp"
#include "tests/apps/command.hpp"
#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

// A row of expected.csv.
struct Sample {
  explicit Sample(const std::vector<std::string>& cells)
      : file(cells.at(0)),
        dataset(cells.at(1)),
        shape(cells.at(2)),
        sum(std::stold(cells.at(3)), std::stold(cells.at(4))),
        sum_of_squares(std::stold(cells.at(5))),
        coefficient(std::stold(cells.at(7)), std::stold(cells.at(8))) {
    std::istringstream indices(cells.at(6));
    for (Index& index : coefficient_at) indices >> index;
  }

  std::string file;
  std::string dataset;
  std::string shape;
  Exact sum;
  long double sum_of_squares;
  Exact coefficient;
  Indices coefficient_at{};
};

class Samples : public Command {
 protected:
  void SetUp() override { require_outside_data(folder); }

  std::string field_of(const std::string& file, const std::string& dataset) const {
    return fmt::format("'{}:{}'", (folder / file).string(), dataset);
  }

  void check(const Sample& sample, int ranks) const {
    const std::string field = field_of(sample.file, sample.dataset);
    SCOPED_TRACE(field);
    if (sample.file.starts_with("hdf5v2") && H5_VERS_MAJOR < 2)
      return expect_refusal(ranks, "fleetfft forward " + field + " out.h5", "need HDF5 2");

    succeed(ranks, fmt::format("fleetfft forward {} out.h5 --precision f64 --backend host --overwrite", field));
    const Field spectrum = read_dataset("out.h5");
    const long double tolerance = 1e-12 * std::sqrt(sample.sum_of_squares);
    EXPECT_LT(std::abs(spectrum.at({}) - sample.sum), tolerance);
    EXPECT_LT(std::abs(spectrum.at(sample.coefficient_at) - sample.coefficient), tolerance);
  }

  const std::filesystem::path folder = source_folder() / "../shared/data/hdf5";
};

TEST_F(Samples, GiveTheExpectedCoefficients) {
  std::ifstream table(folder / "expected.csv");
  std::string row;
  std::getline(table, row);
  int rows = 0;
  for (; std::getline(table, row); ++rows)
    for (const int ranks : {kAlone, 3}) check(Sample(io::split_and_trim(row, ",")), ranks);
  EXPECT_GT(rows, 10);
}

TEST_F(Samples, EveryStoredTypeGivesTheSameTransform) {
  const Field ramp = make_field({7, 5, 3}, [](const Indices& at) { return 15 * at[0] + 3 * at[1] + at[2]; });
  for (const char* dataset :
       {"float/float16", "float/float32", "float/float64", "int/int8", "int/int16", "int/int32"}) {
    succeed(kAlone,
            "fleetfft forward --precision f64 --overwrite " + field_of("chunked_3d_f16_int.hdf5", dataset) + " out.h5");
    expect_field("out.h5", reference_forward(ramp, Domain::real), Domain::complex, Precision::f64);
  }
}

TEST_F(Samples, WhatIsNoFieldIsNamed) {
  for (const int ranks : {kAlone, 3}) {
    const auto expect_named = [&](const char* file, const char* dataset, const char* cause) {
      expect_refusal(ranks, "fleetfft forward " + field_of(file, dataset) + " out.h5", cause);
    };
    expect_named("openpmd_thetamode.h5", "data/1/meshes/B/t", "/B/t is a group that stands for a constant");
    expect_named("matlab_array.mat", "empty", "/empty is an empty MATLAB array");
    expect_named("matlab_array.mat", "string", "/string is MATLAB text");
  }
}

}  // namespace
}  // namespace fleetfft::test
