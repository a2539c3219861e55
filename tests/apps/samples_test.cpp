// Files that other programs wrote, kept outside the repository, against what SciPy makes of them.
#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "io/text.hpp"
#include "tests/apps/command.hpp"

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

  void check(const Sample& sample) const {
    const std::string field = field_of(sample.file, sample.dataset);
    SCOPED_TRACE(field);
    if (sample.file.starts_with("hdf5v2") && H5_VERS_MAJOR < 2)
      return expect_refusal(1, "fleetfft forward " + field + " out.h5", "need HDF5 2");

    succeed(3, fmt::format("fleetfft forward {} out.h5 --precision f64 --backend host --overwrite", field));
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
  for (; std::getline(table, row); ++rows) check(Sample(io::split_and_trim(row, ",")));
  EXPECT_GT(rows, 10);
}

TEST_F(Samples, AConstantStoredAsAGroupIsNamed) {
  expect_refusal(1, "fleetfft forward " + field_of("openpmd_thetamode.h5", "data/1/meshes/B/t") + " out.h5",
                 "/data/1/meshes/B/t is a group");
}

}  // namespace
}  // namespace fleetfft::test
