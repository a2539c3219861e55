#include <csignal>

#include "tests/apps/command.hpp"

namespace fleetfft::test {
namespace {

using Termination = Command;

TEST_F(Termination, NamesTheStageAndLeavesNoTemporaryFile) {
  succeed(kAlone, "fleetfft generate random in.h5 --shape 251x509x257 --precision f32");
  // The temporary file has bytes from the end of planning, when nearly all of the work is still to come.
  const Outcome outcome = run(kAlone,
                              "fleetfft forward in.h5 out.h5 --backend host & "
                              "until [ -s out.h5.partial-* ] || ! kill -0 $!; do :; done; kill -TERM $!; wait $!");
  EXPECT_EQ(outcome.statuses, std::vector{128 + SIGTERM});
  EXPECT_CONTAINS(outcome.errors, "fleetfft: ended by SIGTERM in the ");
  int stages = 0;
  for (const char* stage : {"read stage", "transform stage", "write stage"})
    stages += outcome.errors.find(stage) == std::string::npos ? 0 : 1;
  EXPECT_EQ(stages, 1) << outcome.errors;
  EXPECT_EQ(files_in("."), std::set<std::string>{"in.h5"});
}

}  // namespace
}  // namespace fleetfft::test
