#include "tests/apps/command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>

namespace fleetfft::test {
namespace {

namespace fs = std::filesystem;

std::map<fs::path, std::string> all_file_bytes() {
  std::map<fs::path, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator("."))
    if (entry.is_regular_file()) files[entry.path()] = file_bytes(entry.path());
  return files;
}

}  // namespace

Outcome Command::run(int ranks, const std::string& line) {
  // The script itself succeeds, so mpirun kills no rank: each must end by itself and leave its own status.
  const fs::path record = fs::absolute(".record");
  fs::create_directory(record);
  std::ofstream(record / "script") << fmt::format(
      "PATH='{0}':$PATH RANK=$OMPI_COMM_WORLD_RANK\n({1}) >>'{2}/output' 2>>'{2}/errors'\necho $? >>'{2}/statuses'\n",
      program_folder().string(), line, record.string());
  const std::string launcher =
      ranks == kAlone ? "" : fmt::format("'{}/tests/launch.sh' {} ", source_folder().string(), ranks);
  EXPECT_EQ(std::system((launcher + "bash .record/script </dev/null").c_str()), 0) << line;

  std::ifstream statuses(record / "statuses");
  Outcome outcome{{std::istream_iterator<int>(statuses), std::istream_iterator<int>()},
                  file_bytes(record / "output"),
                  file_bytes(record / "errors")};
  fs::remove_all(record);
  return outcome;
}

Outcome Command::succeed(int ranks, const std::string& line) {
  Outcome outcome = run(ranks, line);
  EXPECT_EQ(outcome.statuses, std::vector(std::max(ranks, 1), 0)) << line << "\n" << outcome.errors;
  return outcome;
}

void Command::expect_refusal(int ranks, const std::string& line, const std::string& cause) {
  SCOPED_TRACE(line);
  const auto files = all_file_bytes();
  const Outcome outcome = run(ranks, line);
  EXPECT_EQ(outcome.statuses, std::vector(std::max(ranks, 1), 1));
  EXPECT_CONTAINS(outcome.errors, cause);
  EXPECT_TRUE(outcome.errors.starts_with("fleetfft: ")) << outcome.errors;
  EXPECT_EQ(std::count(outcome.errors.begin(), outcome.errors.end(), '\n'), 1) << outcome.errors;
  EXPECT_TRUE(all_file_bytes() == files) << "a file was made, changed or removed";
}

void Command::expect_field(const std::string& file, const Field& expected, Domain domain, Precision precision,
                           const std::string& dataset) {
  const io::Handle half = float16_type();
  const hid_t scalar = std::array<hid_t, 3>{half, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE}[static_cast<int>(precision)];
  EXPECT_TRUE(has_type(file, dataset, domain == Domain::real ? scalar : hid_t{compound_type(scalar)})) << file;
  EXPECT_LE(relative_error(read_dataset(file, dataset), expected), tolerance(precision)) << file;
}

}  // namespace fleetfft::test
