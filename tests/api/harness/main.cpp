// Runs the same tests on every rank. Rank 0 prints the progress, and any rank its failures.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <string_view>
#include <thread>

#include "tests/api/harness/fixture.hpp"

namespace fleetfft::test {
namespace {

constexpr int kSkipped = 77;  // ctest's SKIP_RETURN_CODE

class RankListener final : public testing::EmptyTestEventListener {
 public:
  RankListener() { MPI_Comm_dup(MPI_COMM_WORLD, &meeting_); }

 private:
  void OnTestPartResult(const testing::TestPartResult& part) override {
    if (!part.failed() || rank_in(meeting_) == 0) return;
    fmt::print(stderr, "rank {}: {}:{}: {}\n", rank_in(meeting_), part.file_name() != nullptr ? part.file_name() : "?",
               part.line_number(), part.message());
  }

  // Ranks that a test leaves out sleep here, off the cores. One that failed may have left the others waiting for it
  // in a collective call, so it ends the job unless they come soon.
  void OnTestEnd(const testing::TestInfo& test) override {
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 20s;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(meeting_, &request);
    for (int met = 0; MPI_Test(&request, &met, MPI_STATUS_IGNORE) == MPI_SUCCESS && met == 0;) {
      if (test.result()->Failed() && std::chrono::steady_clock::now() > deadline) {
        fmt::print(stderr, "rank {} failed in {}, and the others are stuck\n", rank_in(meeting_), test.name());
        MPI_Abort(MPI_COMM_WORLD, 1);
      }
      std::this_thread::sleep_for(2ms);
    }
  }

  MPI_Comm meeting_ = MPI_COMM_NULL;
};

int run_tests() {
  const int failed = RUN_ALL_TESTS();
  const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  if (failed != 0 || GTEST_FLAG_GET(list_tests)) return failed;
  if (tests.test_to_run_count() == 0) return 1;  // a mistyped filter must not pass
  return tests.successful_test_count() == 0 ? kSkipped : 0;
}

int run_tests_on_all_ranks() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (rank_in(MPI_COMM_WORLD) != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new RankListener);
  const int status = run_tests();
  int failed = status == 1 ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Finalize();
  return failed != 0 ? 1 : status;
}

}  // namespace
}  // namespace fleetfft::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const bool test_starts_mpi = std::count(argv, argv + argc, std::string_view("--no-mpi-init")) > 0;
  return test_starts_mpi ? fleetfft::test::run_tests() : fleetfft::test::run_tests_on_all_ranks();
}
