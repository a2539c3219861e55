// Runs the real `fleetfft` program, which lies beside the test program.
#pragma once

#include <string>
#include <vector>

#include "tests/io/files.hpp"

namespace fleetfft::test {

inline constexpr int kAlone = 0;  // a rank count: one process, without mpirun

struct Outcome {
  std::vector<int> statuses;  // one for each rank
  std::string output;
  std::string errors;
};

class Command : public InScratchFolder {
 protected:
  // Each rank's shell runs `line`, as in "fleetfft info in.h5", with its rank in $RANK.
  static Outcome run(int ranks, const std::string& line);
  // Fails the test unless every rank succeeds.
  static Outcome succeed(int ranks, const std::string& line);
  // Expects one message that contains `cause`, a failure on every rank, and no file made, changed or removed.
  static void expect_refusal(int ranks, const std::string& line, const std::string& cause);
  // Expects a dataset of this type, whose values are within the precision's tolerance of `expected`.
  static void expect_field(const std::string& file, const Field& expected, Domain domain, Precision precision,
                           const std::string& dataset = "/field");
};

}  // namespace fleetfft::test
