// Random shapes rarely reach the planner's corners, so these tests draw jobs by the structure of their schedules. They
// plan many small jobs, which is cheap without tiles. A job with a new pair of steps goes through the race checker, and
// one with a new trait or detail is also simulated. Most jobs are variations of one that had a rare trait.
//
//   FLEETFFT_DRAW_SEED=7      takes other jobs
//   FLEETFFT_DRAW_SCALE=10    plans ten times as many
//   FLEETFFT_DRAW_JOB=...     runs only the job that a failure has printed
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <unordered_map>
#include <unordered_set>

#include "fleetfft/error.hpp"
#include "plan/lowering/tiling.hpp"
#include "support/names.hpp"
#include "tests/plan/dice.hpp"
#include "tests/plan/genome.hpp"
#include "tests/plan/schedule_check.hpp"
#include "tests/plan/structure.hpp"
#include "tests/plan/value_check.hpp"
#include "tests/support/sanitized.hpp"

#if FLEETFFT_SANITIZED
#include <sanitizer/common_interface_defs.h>
#endif

namespace fleetfft::test {
namespace {

constexpr double kUsualScale = kSanitized ? 0.04 : 1;
constexpr int kRivals = 4;  // traits drawn at random; the next job is a variation of one with the rarest
constexpr int kBlindJobs = 50;
constexpr int kMostFailures = 3;

double number_from_environment(const char* name, double usual) {
  const char* text = std::getenv(name);
  return text == nullptr ? usual : std::stod(text);
}

const Genome* genome_at_work = nullptr;

std::string rerun_command(const Genome& genome) {
  return fmt::format("FLEETFFT_DRAW_JOB={} plan_tests --gtest_filter=Draw.{}", text_of(genome),
                     testing::UnitTest::GetInstance()->current_test_info()->name());
}

// A wrong schedule may crash the simulation, and then GoogleTest reports nothing.
void name_the_job_on_a_crash() {
  static constexpr auto kReport = [] {
    if (genome_at_work != nullptr) fmt::print(stderr, "Rerun with {}\n", rerun_command(*genome_at_work));
  };
#if FLEETFFT_SANITIZED
  __sanitizer_set_death_callback(kReport);
  const std::array crashes{SIGABRT};  // a failed assertion, which the sanitizers leave alone
#else
  const std::array crashes{SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
#endif
  for (const int crash : crashes) {
    std::signal(crash, [](int number) {
      std::signal(number, SIG_DFL);
      kReport();
      std::raise(number);
    });
  }
}

// Returns whether any of the names is new.
bool add(const std::vector<std::string>& names, std::unordered_set<std::string>& known) {
  const std::size_t before = known.size();
  known.insert(names.begin(), names.end());
  return known.size() > before;
}

class Search {
 public:
  explicit Search(Family family)
      : family_(family), dice_(static_cast<std::uint64_t>(number_from_environment("FLEETFFT_DRAW_SEED", 1))) {
    name_the_job_on_a_crash();
  }
  ~Search() { genome_at_work = nullptr; }

  // The first few jobs are simulated whatever their structure, since some families have few structures.
  void run(int plans, int blind_jobs) {
    blind_jobs_ = blind_jobs;
    while (planned_ < plans && failures_ < kMostFailures) visit(next_genome(), false);
    fmt::print("{} jobs planned and {} refused; {} schedules of {} structures checked; {} of them simulated\n",
               planned_, refused_, checked_, structures_.size(), simulated_);
    EXPECT_LT(refused_, planned_ / 2);
  }

  // With `in_full`, every direction takes both checks, new or not.
  void visit(const Genome& genome, bool in_full) {
    genome_at_work = &genome;
    std::optional<Job> job;
    try {
      job = job_of(family_, genome);
      if (!job) return;
      ++planned_;
      for (const Direction direction : job->directions()) examine(genome, *job, direction, in_full);
    } catch (const Error& error) {
      if (error.status() == Status::invalid_argument && !in_full) {
        ++refused_;
      } else {
        report(error.what(), job ? job->name() : "", genome);
      }
    }
  }

  bool has_checked(const std::string& words) const {
    const auto has_words = [&](const std::string& name) { return name.find(words) != std::string::npos; };
    return std::ranges::any_of(pairs_, has_words) || std::ranges::any_of(details_, has_words) ||
           std::ranges::any_of(numbers_, [&](const auto& trait) { return has_words(trait.first); });
  }

 private:
  struct Trait {
    int uses = 0;  // how many jobs had it, or were variations of one that had it
    Genome last_job{};
  };

  // Returns whether any of the traits is new.
  bool note(const std::vector<std::string>& traits, const Genome& genome) {
    const std::size_t known = traits_.size();
    for (const std::string& name : traits) {
      const auto [entry, is_new] = numbers_.try_emplace(name, traits_.size());
      Trait& trait = is_new ? traits_.emplace_back() : traits_[entry->second];
      trait = {trait.uses + 1, genome};
    }
    return traits_.size() > known;
  }

  Genome next_genome() {
    Genome genome{};
    if (traits_.empty() || dice_.one_in(8)) {
      for (int& gene : genome) gene = dice_.below(kGeneValues);
      return genome;
    }
    Trait* rarest = nullptr;
    for (int drawn = 0; drawn < kRivals; ++drawn) {
      Trait& trait = traits_[dice_.below(std::ssize(traits_))];
      if (rarest == nullptr || trait.uses < rarest->uses) rarest = &trait;
    }
    ++rarest->uses;
    genome = rarest->last_job;
    for (int changes = 2 + dice_.below(4); changes > 0; --changes)
      genome[dice_.below(std::ssize(genome))] = dice_.below(kGeneValues);
    return genome;
  }

  // One rank's schedule decides whether the job is new. The checks then take every rank's.
  void examine(const Genome& genome, const Job& job, Direction direction, bool in_full) {
    PlannedJob planned(job);
    planned.strategy.tiling = kUntiled;
    const Structure structure(planned.schedule(direction, dice_.below(job.ranks)));
    const bool is_new = add(structure.pairs, pairs_);
    const bool has_new_detail = add(structure.details, details_);
    const bool has_new_trait = note(structure.traits, genome) || has_new_detail || in_full;
    const bool simulates = has_new_trait || planned_ <= blind_jobs_;

    if (!is_new && !simulates) return;

    const std::string steps = fmt::format("{}", fmt::join(structure.steps, "; "));
    structures_.insert(steps);
    if (in_full) fmt::print(stderr, "{} {}\n  {}\n", name_of(direction), job.name(), steps);  // in case it crashes
    ++checked_;
    std::string fault = family_ == Family::cufft_engine ? "" : find_fault(job, direction, Detail::elements);
    if (simulates && fault.empty()) {
      ++simulated_;
      fault = find_wrong_value(job, direction);
    }
    if (!fault.empty()) report(fault, fmt::format("{} {}\n  {}", name_of(direction), job.name(), steps), genome);
  }

  void report(const std::string& fault, const std::string& job, const Genome& genome) {
    ++failures_;
    ADD_FAILURE() << fault << ", in job " << planned_ << ":\n  " << job << "\nRerun with " << rerun_command(genome);
  }

  Family family_;
  Dice dice_;
  std::unordered_set<std::string> structures_;
  std::unordered_set<std::string> pairs_;
  std::unordered_set<std::string> details_;
  std::vector<Trait> traits_;
  std::unordered_map<std::string, std::size_t> numbers_;  // of the traits, by name
  int blind_jobs_ = 0;
  int planned_ = 0;
  int refused_ = 0;
  int checked_ = 0;
  int simulated_ = 0;
  int failures_ = 0;
};

// Each of the `corners` must appear in the name of some checked structure. If one does not, the planner's rules have
// changed, and genome.cpp must draw jobs that reach that case again.
void expect_no_fault(Family family, int plans, std::initializer_list<const char*> corners) {
  Search search(family);
  if (const char* genome = std::getenv("FLEETFFT_DRAW_JOB")) return search.visit(genome_of(genome), true);
  const double scale = number_from_environment("FLEETFFT_DRAW_SCALE", kUsualScale);
  search.run(static_cast<int>(scale * plans), static_cast<int>(scale * kBlindJobs));
  if (scale < 1 || testing::Test::HasFailure()) return;
  for (const char* corner : corners) EXPECT_TRUE(search.has_checked(corner)) << corner;
}

TEST(Draw, TransformsOnOneRank) {
  expect_no_fault(Family::one_rank, 100000,
                  {"ring", "packed", "strided(factor,factor)", "strided(factor,dft)", "cluster_fused(factor",
                   "several blocks", "half the butterflies", "contiguous planes", "strided planes", "packed reals"});
}

TEST(Draw, TransformsOnSeveralRanks) {
  expect_no_fault(
      Family::several_ranks, 2000,
      {"ring", "mapped/pieces", "with chunks", "a share of the SMs", "stores in bands of a fast axis, a head",
       "messages in bands of a fast axis, a head", "a tail", "stores in bands of the slowest axis",
       "messages in bands of the slowest axis", "messages in bands of a fast axis after stores in bands",
       "stores in bands of a fast axis after messages in bands", "columns across pieces loaded",
       "columns across pieces stored", "layers across pieces", "layers within pieces", "aligned shares"});
}

TEST(Draw, TransformsInTheCallersOwnBoxes) {
  expect_no_fault(
      Family::own_boxes, 600,
      {"uneven pieces", "mapped", "with chunks", "stores in bands of a fast axis", "messages in bands of a fast axis"});
}

TEST(Draw, OperatorsOnOneRank) {
  expect_no_fault(Family::operators, 2000,
                  {"pointwise", "op_fused(copy,dft)", "op_fused(c2r,r2c)", "sums", "packed", "an op after the load",
                   "an op before the store", "an op between factors"});
}

TEST(Draw, OperatorsOnSeveralRanks) {
  expect_no_fault(Family::distributed_operators, 600,
                  {"pointwise with chunks", "op_fused", "sums", "mapped", "stores in bands of a fast axis",
                   "messages in bands of a fast axis", "op_fused(copy,dft) with the senders' stream"});
}

TEST(Draw, Convolutions) { expect_no_fault(Family::convolutions, 1000, {"hop", "wrap", "factor with window"}); }

TEST(Draw, TheCufftEnginesPipeline) { expect_no_fault(Family::cufft_engine, 300, {"after cufft", "mapped"}); }

}  // namespace
}  // namespace fleetfft::test
