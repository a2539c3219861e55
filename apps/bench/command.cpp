// `fleetfft bench`: its options, and the choice of cases.
#include <regex.h>

#include <CLI/CLI.hpp>
#include <set>

#include "bench/job.hpp"
#include "bench/report.hpp"
#include "commands.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace bench {
namespace {

using Job = Result (*)(const Case&, const Run&);

const std::map<std::string, Job>& jobs() {
  static const std::map<std::string, Job> all{{"transform", run_transform}};
  return all;
}

struct Request {
  CommonOptions common;
  std::string suite;
  std::string shape;
  std::string job = "transform";
  std::string kind;
  Index batch = 1;
  bool in_place = false;
  std::string filter;
  bool list = false;
  int iterations = 0;
  std::string json;
};

bool matches(const std::string& pattern, const std::string& name) {
  regex_t expression;
  if (regcomp(&expression, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    refuse("--filter '{}' is not a regular expression; try one like '(512|768)x.*r2c'", pattern);
  const bool found = regexec(&expression, name.c_str(), 0, nullptr, 0) == 0;
  regfree(&expression);
  return found;
}

Case single_case(const Request& request) {
  return {.suite = "",
          .job = request.job,
          .shape = parse_shape(request.shape),
          .batch = request.batch,
          .domain = request.kind.empty() ? Domain::complex : kinds().at(request.kind),
          .precision = request.common.precision.value_or(Precision::f32)};
}

std::vector<Case> chosen_cases(const Request& request) {
  if (request.suite.empty() && request.shape.empty() && request.filter.empty() && !request.list)
    refuse("nothing to run: give --suite NAME or --shape AxBxC, or --list to see the cases");
  std::vector<Case> cases = request.shape.empty() ? suite_cases() : std::vector{single_case(request)};
  for (Case& which : cases) which.in_place |= request.in_place;
  std::erase_if(cases, [&](const Case& which) {
    return (!request.suite.empty() && which.suite != request.suite) ||
           (!request.kind.empty() && which.domain != kinds().at(request.kind)) ||
           which.precision != request.common.precision.value_or(which.precision) ||
           !matches(request.filter, which.name());
  });
  if (cases.empty())
    refuse("no case matches the filter '{}' and the other options; --list names them all", request.filter);
  return cases;
}

// A tiny plan finds the back end, and keeps the start-up of CUDA and NCCL out of the first case's planning time.
std::unique_ptr<Rig> start_rig(Options options, const Communicator& world) {
  options.directions = Directions::forward;
  Plan plan(world.handle(), {2, 2, 2}, Domain::complex, Precision::f32, options);
  [[maybe_unused]] const int device = plan.device();
  plan.close();
#ifdef FLEETFFT_CUDA
  if (device >= 0) return make_cuda_rig(device);
#endif
  return make_host_rig();
}

Facts facts_of(const Rig& rig) {
  char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  check_mpi(MPI_Get_library_version(mpi, &length), "MPI_Get_library_version");
  const std::string mpi_version(mpi);
  Facts facts = rig.facts();
  facts["fleetfft"] = version();
  facts["mpi"] = mpi_version.substr(0, mpi_version.find_first_of(",\n"));
  return facts;
}

void run_cases(const std::vector<Case>& cases, const Request& request, const Communicator& world) {
  const std::unique_ptr<Rig> rig = start_rig(request.common.plan_options(), world);
  const Run run{world, *rig, request.common.plan_options(), request.iterations};
  const Facts facts = facts_of(*rig);
  const bool prints = world.rank() == 0 && !request.common.quiet;
  std::vector<Result> results;
  // Saving first finds a bad path at once, and saving after each case keeps the results of a run that is cut short.
  const auto save = [&] {
    world.agree([&] {
      if (world.rank() == 0 && !request.json.empty()) write_json(request.json, results, facts);
    });
  };
  save();
  for (const Case& which : cases) {
    results.push_back(jobs().at(which.job)(which, run));
    if (prints) print_last_row(results);
    save();
  }
  if (prints) print_suite_figures(results);
}

void serve(const Request& request, const Communicator& world) {
  const std::vector<Case> cases = chosen_cases(request);
  if (!request.list) {
    run_cases(cases, request, world);
  } else if (world.rank() == 0) {
    for (const Case& which : cases) fmt::print("{:<10} {}\n", which.suite, which.name());
  }
}

void add_options(CLI::App& command, Request& request) {
  std::set<std::string> suites;
  for (const Case& which : suite_cases()) suites.insert(which.suite);
  auto* suite = command.add_option("--suite", request.suite, "Run a suite of cases")->check(CLI::IsMember(suites));
  auto* shape = command.add_option("--shape", request.shape, "Run one case")->type_name("AxBxC")->excludes(suite);
  command.add_option("--job", request.job, "What to time")->check(CLI::IsMember(jobs()))->needs(shape);
  command.add_option("--batch", request.batch, "Fields transformed together")->check(CLI::PositiveNumber)->needs(shape);
  command.add_option("--kind", request.kind, "The case's kind (default c2c), or the one to keep of a suite")
      ->check(CLI::IsMember(kinds()));
  command.add_flag("--in-place", request.in_place, "Keep the field and its spectrum in one buffer");
  command.add_option("--filter", request.filter, "Keep the cases whose names match")->type_name("REGEX");
  command.add_flag("--list", request.list, "Name the cases instead of running them");
  command.add_option("--iterations", request.iterations, "Timed runs of each case (default: 5 to 100, by its size)")
      ->check(CLI::PositiveNumber);
  command.add_option("--json", request.json, "Also write the results here")->type_name("FILE");
  add_common_options(command, request.common);
}

}  // namespace
}  // namespace bench

void add_bench_command(CLI::App& app, const Communicator& world) {
  const auto request = std::make_shared<bench::Request>();
  CLI::App* command = app.add_subcommand("bench", "Check and time transforms, beside cuFFT and a plain copy");
  bench::add_options(*command, *request);
  command->callback([request, &world] { bench::serve(*request, world); });
}

}  // namespace fleetfft
