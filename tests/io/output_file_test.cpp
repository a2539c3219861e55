#include "io/output_file.hpp"

#include <csignal>

#include "tests/io/files.hpp"

namespace fleetfft::test {
namespace {

using OutputFileDeathTest = InScratchFolder;

TEST_F(OutputFileDeathTest, TerminationRemovesTheTemporaryFile) {
  const auto write_until_terminated = [] {
    const io::OutputFile file(io::parse_field_name("out.h5:/u"), {});
    if (std::filesystem::exists(file.temporary_path())) std::raise(SIGTERM);
  };
  EXPECT_EXIT(write_until_terminated(), testing::KilledBySignal(SIGTERM), "");
  EXPECT_TRUE(files_in(".").empty());
}

}  // namespace
}  // namespace fleetfft::test
