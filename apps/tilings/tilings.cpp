// The planner's side of the fit of its cost model; scripts/measure_tilings.py and scripts/fit_tilings.py call it.
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <random>
#include <set>

#include "cuda/compiler.hpp"
#include "cuda/cubins.hpp"
#include "plan/lowering/lowering.hpp"
#include "plan/lowering/tiling.hpp"
#include "runtime/plan_core.hpp"
#include "tilings/jobs.hpp"

namespace fleetfft::tilings {
namespace {

constexpr int kHopper = 90;  // whose limits are the planner's defaults

// Calls visit(name, pass) for each pass. The name tells it from the job's others.
void each_pass(const Blueprint& blueprint, int call, const auto& visit) {
  for (int number = 0; const Step& step : blueprint.schedules[call].steps) {
    const auto& pass = std::get<Pass>(step);
    visit(fmt::format("{}.{} {}", call, number++, kernel_name(pass.recipe).substr(std::size("fleetfft"))), pass);
  }
}

void each_pass(const Job& job, int tiling, const auto& visit) {
  const std::unique_ptr<FrontEnd> front_end = job.make(job.request);
  Strategy strategy = choose_strategy(front_end->problem, job.request.options, {});
  strategy.tiling = tiling;
  const Blueprint blueprint(*front_end, strategy, 0, 0);
  for (int call = 0; call < FrontEnd::kMostCalls; ++call) each_pass(blueprint, call, visit);
}

// Threads and blocks per SM; then for each sweep its radices, lines, and the threads and lines of each mapping.
std::string tiling_name(const kernels::PassRecipe& recipe) {
  std::string name = fmt::format("{}x{}", recipe.threads, recipe.blocks_per_sm);
  for (const kernels::SweepRecipe& sweep : recipe.sweeps) {
    if (sweep.stages == 0) continue;
    const kernels::ThreadMapping& mapping = sweep.mapping;
    name += fmt::format(" {}/{}/{}{}{}", fmt::join(std::span(sweep.radices).first(sweep.stages), "."), sweep.lines,
                        mapping.threads_per_line, mapping.along_points != 0 ? 'r' : 'c', mapping.lines_per_block);
    for (const kernels::MapRecipe& map : sweep.maps)
      if (map.mapping.lines_per_block != mapping.lines_per_block)
        name += fmt::format("/{}", map.mapping.lines_per_block);
  }
  return name;
}

void compile_tilings(const Job& job, const std::vector<int>& places) {
  for (const int place : places) {
    std::set<std::string> stubs;
    each_pass(job, place,
              [&](const std::string& /*name*/, const Pass& pass) { stubs.insert(make_stub(pass, kHopper)); });
    obtain_cubins(Communicator(), stubs);
  }
}

// Its bits are those of finite numbers near 1 in every precision. Zeros would be faster.
Buffer random_buffer(const PlanCore& plan, std::size_t bytes) {
  std::mt19937 engine;
  std::vector<std::uint16_t> block(1 << 20);
  std::ranges::generate(block, [&] { return 0x3f00 | (engine() & 0x80ff); });
  Buffer buffer(plan.placement.device, bytes);
  for (std::size_t done = 0; done < bytes; done += bytes_of(block))
    plan.placement.device->copy(static_cast<char*>(buffer.data()) + done, block.data(),
                                std::min(bytes - done, bytes_of(block)), nullptr);
  plan.placement.device->synchronize(nullptr);
  return buffer;
}

// The shortest time of each pass. The first round warms up.
std::vector<double> time_passes(const PlanCore& plan, int call, const Addresses& addresses) {
  constexpr int kRounds = 4;
  std::vector<double> best(plan.blueprint.schedules[call].steps.size(), std::numeric_limits<double>::infinity());
  for (int round = 0; round <= kRounds; ++round) {
    plan.program.run(call, addresses, nullptr);  // so that the timed launches are queued while the GPU is busy
    const std::vector<StepTime> times = plan.program.profile(call, addresses, nullptr, false);
    for (std::size_t step = 0; round > 0 && step < best.size(); ++step)
      best[step] = std::min(best[step], times[step].milliseconds);
  }
  return best;
}

void time_tilings(Job job, const std::vector<int>& places) {
  job.request.options.backend = Backend::cuda;
  std::array<Buffer, 2> arrays;
  Buffer stored;
  Buffer results;
  for (const int place : places) {
    job.request.options.tiling = place;
    const PlanCore plan(std::nullopt, job.request, job.make);
    const Description& sizes = plan.blueprint.description;
    if (stored.bytes() == 0) {
      const std::size_t bytes = std::max(sizes.field_bytes, sizes.spectrum_bytes);
      for (Buffer* buffer : {arrays.data(), &arrays[1], &stored}) *buffer = random_buffer(plan, bytes + bytes / 8);
      results = random_buffer(plan, 1 << 20);
    }
    for (int call = 0; call < FrontEnd::kMostCalls && !plan.blueprint.schedules[call].name.empty(); ++call) {
      Addresses addresses =
          plan.addresses_for(call, arrays[0].data(), arrays[job.request.options.in_place ? 0 : 1].data());
      addresses.bases[static_cast<int>(Space::results)] = results.data();
      addresses.stored[0] = stored.data();
      addresses.counts_modes = false;
      const std::vector<double> times = time_passes(plan, call, addresses);
      auto time = times.begin();
      each_pass(plan.blueprint, call, [&](const std::string& name, const Pass& pass) {
        fmt::print("{},{},{:.4g}\n", name, tiling_name(pass.recipe), *time++);
      });
    }
  }
}

void print_terms(const Job& job, const std::set<std::string>& wanted) {
  each_pass(job, kUntiled, [&](const std::string& name, const Pass& pass) {
    list_tilings({}, facts_of(pass), pass.recipe, [&](const kernels::PassRecipe& tiled, const TileCost& cost) {
      const std::string row = fmt::format("{},{}", name, tiling_name(tiled));
      if (wanted.empty() || wanted.contains(row))
        fmt::print("{},{},{},{}\n", row, static_cast<int>(cost.model), cost.unfitted, fmt::join(cost.terms, ","));
    });
  });
}

int run(int count, char** arguments) {
  CLI::App app("Times the tilings of a job's kernels, and lists their terms in the cost model");
  std::string job;
  std::vector<int> places;
  std::vector<std::string> rows;
  app.require_subcommand(1);
  const auto add = [&](const char* name, const char* description, const std::function<void()>& work) {
    CLI::App* command = app.add_subcommand(name, description)->callback(work);
    command->add_option("job", job, "As in poisson/320x448x640/real/f32")->required();
    return command;
  };
  for (CLI::App* command :
       {add("compile", "Fill the kernel cache for a Hopper GPU", [&] { compile_tilings(job_named(job), places); }),
        add("time", "Print PASS,TILING,MILLISECONDS", [&] { time_tilings(job_named(job), places); })})
    command->add_option("places", places, "The tilings, by their places in the cost model's order")
        ->required()
        ->check(CLI::NonNegativeNumber);
  add("terms", "Print PASS,TILING,MODEL,UNFITTED COST,TERMS...", [&] {
    print_terms(job_named(job), {rows.begin(), rows.end()});
  })->add_option("rows", rows, "Each is PASS,TILING (default: all)");
  CLI11_PARSE(app, count, arguments);
  return 0;
}

}  // namespace
}  // namespace fleetfft::tilings

int main(int count, char** arguments) {
  try {
    return fleetfft::tilings::run(count, arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tilings: %s\n", error.what());
    return 1;
  }
}
