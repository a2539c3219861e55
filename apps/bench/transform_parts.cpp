#include "bench/transform_parts.hpp"

#include <cmath>

#include "bench/job_parts.hpp"

namespace fleetfft::bench {
namespace {

constexpr int kProfiles = 3;

// Gives the forward and the inverse call their steps, by Plan::profile or Plan::profile_kernels.
void profile_calls(std::vector<Call>& calls, Plan& plan, decltype(&Plan::profile) profile, const Operands& data) {
  const Numbers& spectrum = data.spectrum;
  std::vector<std::vector<StepTime>> profiles[2];
  for (int round = 0; round < kProfiles; ++round) {
    profiles[0].push_back(
        (plan.*profile)(Direction::forward, data.field.data, {spectrum.data, spectrum.imaginary}, nullptr));
    profiles[1].push_back(
        (plan.*profile)(Direction::inverse, {spectrum.data, spectrum.imaginary}, data.field.data, nullptr));
  }
  for (const int call : {0, 1}) {
    calls[call].steps = median_steps(profiles[call]);
    calls[call].timeline = profiles[call].back();
  }
}

double mean_step_ms(const std::vector<Call>& calls, bool of_exchanges) {
  double sum = 0;
  for (const Call& call : calls)
    for (const StepTime& step : call.steps) sum += step.exchange == of_exchanges ? step.milliseconds : 0;
  return sum / static_cast<double>(calls.size());
}

}  // namespace

Options options_for(const Case& which, const Run& run) {
  Options options = run.options;
  options.fields = which.batch;
  options.axes = which.axes;
  options.kinds = which.kinds;
  options.spectrum.split = which.split;
  options.tensor_cores = which.tensor_cores;
  options.in_place = which.in_place;
  if (which.is_on_ranks()) {
    options.decomposition = which.decomposition;
    options.transport = which.transport;
  }
  return options;
}

// A transform of N points magnifies noise by sqrt(N), so this centres input and output together in f16's range.
double amplitude_of(const Case& which) {
  return which.precision == Precision::f16 ? std::pow(which.points_per_transform(), -0.25) : 1;
}

void fill_with_noise(const Case& which, Rig& rig, const Numbers& array) {
  rig.fill(array, RandomSource{array.domain, amplitude_of(which), which.precision == Precision::f16});
}

Operands::Operands(const Case& which, const Plan& plan, const Communicator& world) {
  world.agree([&] {
    spectrum_memory_ = plan.make_spectrum();
    if (which.split) imaginary_memory_ = plan.make_spectrum();
    if (!which.in_place) field_memory_ = plan.make_field();
  });
  const Description& mine = plan.description();
  field = {mine.field, which.domain, which.precision, (which.in_place ? spectrum_memory_ : field_memory_).data()};
  spectrum = {mine.spectrum, mine.spectrum_domain, which.precision, spectrum_memory_.data(), imaginary_memory_.data()};
}

bool times_only_kernels(const Case& which, const Run& run) {
  return run.ranks_share_a_gpu && !which.stand_in_shape.empty();
}

PlanTimes time_plan(const Case& which, const Run& run, Plan& plan) {
  const Operands data(which, plan, run.world);
  const Step fill = [&] { fill_with_noise(which, run.rig, data.field); };
  PlanTimes times;
  times.calls = {{.name = "forward"}, {.name = "inverse"}};
  const bool only_kernels = times_only_kernels(which, run);
  if (!only_kernels) {
    // Every round starts from fresh random data, as the baseline's must: its unscaled round trips would overflow.
    const std::vector<Timing> timings =
        measure(run.rig, run.world, run.iterations, fill, {[&] { data.forward(plan); }, [&] { data.inverse(plan); }},
                which.calls_per_sample);
    for (const int call : {0, 1}) times.calls[call].timing = timings[call];
    profile_calls(times.calls, plan, &Plan::profile, data);
    times.exchange_ms = run.world.reduce_all(mean_step_ms(times.calls, true), MPI_MAX);
  }
  std::vector<Call> kernels = times.calls;
  if (run.ranks_share_a_gpu) {
    take_turns(run, [&] {
      fill();
      profile_calls(kernels, plan, &Plan::profile_kernels, data);
    });
  }
  times.kernel_ms = run.world.reduce_all(mean_step_ms(kernels, false), MPI_SUM);
  if (only_kernels) times.calls = kernels;
  return times;
}

std::optional<PlanTimes> time_rival(const Case& which, const Run& run, const Options& options) {
  try {
    Plan plan = run.world.size() == 1 ? Plan(which.shape, which.domain, which.precision, options)
                                      : Plan(run.world.handle(), which.shape, which.domain, which.precision, options);
    PlanTimes times = time_plan(which, run, plan);
    plan.close();
    return times;
  } catch (const Error& error) {
    if (error.status() == Status::failure) throw;
    return std::nullopt;
  }
}

}  // namespace fleetfft::bench
