#include <algorithm>
#include <cmath>

#include "bench/direct_sums.hpp"
#include "bench/job_parts.hpp"

namespace fleetfft::bench {
namespace {

constexpr int kProfiles = 3;

// A field and its spectrum, in one buffer where the case is in place.
class Operands {
 public:
  Operands(const Case& which, const Plan& plan, const Communicator& world) {
    world.agree([&] {
      spectrum_memory_ = plan.make_spectrum();
      if (which.split) imaginary_memory_ = plan.make_spectrum();
      if (!which.in_place) field_memory_ = plan.make_field();
    });
    const Description& mine = plan.description();
    field = {mine.field, which.domain, which.precision, (which.in_place ? spectrum_memory_ : field_memory_).data()};
    spectrum = {mine.spectrum, mine.spectrum_domain, which.precision, spectrum_memory_.data(),
                imaginary_memory_.data()};
  }
  void forward(Plan& plan) const { plan.forward(field.data, {spectrum.data, spectrum.imaginary}); }
  void inverse(Plan& plan) const { plan.inverse({spectrum.data, spectrum.imaginary}, field.data); }
  void keep_only_spectrum() { field_memory_ = Buffer(); }

  Numbers field;
  Numbers spectrum;

 private:
  Buffer spectrum_memory_;
  Buffer imaginary_memory_;
  Buffer field_memory_;
};

// A transform of N points magnifies noise by sqrt(N), so this centres input and output together in f16's range.
double amplitude_of(const Case& which) {
  return which.precision == Precision::f16 ? std::pow(which.points_per_transform(), -0.25) : 1;
}

bool has_large_prime_factor(const Case& which) {
  return std::ranges::any_of(which.transformed_axes(), [&](int axis) {
    return rough_part(logical_length(which.kind_along(axis), which.shape[axis]), 31) > 1;
  });
}

class TransformJob {
 public:
  TransformJob(const Case& which, const Run& run) : case_(which), run_(run), world_(run.world) {
    Options options = run.options;
    options.fields = which.batch;
    options.axes = which.axes;
    options.kinds = which.kinds;
    options.spectrum.split = which.split;
    options.tensor_cores = which.tensor_cores;
    options.in_place = which.in_place;
    result_ = time_planning(which, run, [&] {
      plan_ = std::make_unique<Plan>(world_.handle(), which.shape, which.domain, which.precision, options);
    });
    amplitude_ = amplitude_of(which);
  }

  // Each stage frees its memory for the next, so that the largest fields fit beside the baseline's.
  Result run() {
    describe_plan();
    check_then_time_baseline();
    time_transforms();
    result_.copy_ms = time_copy(case_, run_, plan_->field_layout(), allocate_);
    plan_->close();
    return result_;
  }

 private:
  void describe_plan() {
    const Description& mine = plan_->description();
    result_.plan_summary = plan_->summary();
    result_.wire_bytes = reduce_bytes(world_, mine.wire_bytes, MPI_SUM);
    record_memory(result_, world_, mine.traffic, mine.workspace_bytes);
    result_.operand_bytes = whole_bytes(mine.field, case_.domain, case_.precision) +
                            whole_bytes(mine.spectrum, mine.spectrum_domain, case_.precision);
    result_.calls.resize(2);
    result_.calls[0].name = "forward";
    result_.calls[1].name = "inverse";
  }

  void fill(const Numbers& array) const {
    run_.rig.fill(array, RandomSource{array.domain, amplitude_, case_.precision == Precision::f16});
  }

  void check_then_time_baseline() {
    const bool half = case_.precision == Precision::f16;
    std::unique_ptr<Baseline> baseline;
    std::optional<ErrorSums> sums;
    if (plan_->backend() == Backend::cuda) sums = compare_with_baseline(baseline);
    const double promised = promised_error(case_) * (has_large_prime_factor(case_) ? 2 : 1);
    if (world_.reduce_all(sums ? 1 : 0, MPI_MIN) == 1) {
      // At the same precision, cuFFT's own error is as large as ours.
      record_error(result_, world_, sums.value(), "cuFFT", half ? promised : 2 * promised);
    } else {
      record_error(result_, world_, compare_with_direct_sums(), "direct sums", promised);
    }
    if (world_.size() > 1) return;  // one GPU's time is no baseline for several ranks
    if (half) {
      baseline.reset();
      baseline = run_.rig.make_baseline(case_, allocate_);
    }
    if (baseline) time_baseline(*baseline);
  }

  // A lone rank is left with the `baseline`, which is of f32 at least.
  std::optional<ErrorSums> compare_with_baseline(std::unique_ptr<Baseline>& baseline) {
    Operands data(case_, *plan_, world_);
    fill(data.field);
    data.forward(*plan_);
    plan_->synchronize();
    data.keep_only_spectrum();
    world_.barrier();
    Case reference = case_;
    reference.precision = std::max(case_.precision, Precision::f32);
    std::optional<ErrorSums> sums;
    take_turns(run_, [&] {
      baseline = run_.rig.make_baseline(reference, allocate_);
      if (!baseline) return;
      fill(baseline->field());
      baseline->forward();
      sums = run_.rig.compare(data.spectrum, StoredSource{baseline->spectrum()});
      if (world_.size() > 1) baseline.reset();
    });
    return sums;
  }

  ErrorSums compare_with_direct_sums() {
    const Operands data(case_, *plan_, world_);
    std::optional<SeparablePair> exact;
    world_.agree([&] { exact.emplace(case_, amplitude_, allocate_); });
    run_.rig.fill(data.field, exact->field());
    data.forward(*plan_);
    plan_->synchronize();
    return run_.rig.compare(data.spectrum, exact->spectrum());
  }

  void time_baseline(Baseline& baseline) {
    std::vector<Step> steps{[&] { baseline.forward(); }, [&] { baseline.inverse(); }};
    // An unscaled round trip overflows f16, so the inverse gets noise of its own, whose time is dropped.
    if (case_.precision == Precision::f16) steps.insert(steps.begin() + 1, [&] { fill(baseline.spectrum()); });
    const std::vector<Timing> timings = measure(
        run_.rig, world_, run_.iterations, [&] { fill(baseline.field()); }, steps, case_.calls_per_sample);
    result_.calls.front().baseline = timings.front();
    result_.calls.back().baseline = timings.back();
  }

  // Every round starts from fresh random data, as the baseline's must: its unscaled round trips would overflow.
  void time_transforms() {
    const Operands data(case_, *plan_, world_);
    const std::vector<Timing> timings = measure(
        run_.rig, world_, run_.iterations, [&] { fill(data.field); },
        {[&] { data.forward(*plan_); }, [&] { data.inverse(*plan_); }}, case_.calls_per_sample);
    const Numbers& spectrum = data.spectrum;
    std::vector<std::vector<std::vector<StepTime>>> profiles(timings.size());
    for (int round = 0; round < kProfiles; ++round) {
      profiles[0].push_back(plan_->profile(Direction::forward, data.field.data, {spectrum.data, spectrum.imaginary}));
      profiles[1].push_back(plan_->profile(Direction::inverse, {spectrum.data, spectrum.imaginary}, data.field.data));
    }
    double kernel_ms = 0;
    for (std::size_t call = 0; call < timings.size(); ++call) {
      result_.calls[call].timing = timings[call];
      result_.calls[call].steps = median_steps(profiles[call]);
      for (const StepTime& step : result_.calls[call].steps) kernel_ms += step.exchange ? 0 : step.milliseconds;
    }
    result_.kernel_ms = world_.reduce_all(kernel_ms, MPI_SUM) / static_cast<double>(timings.size());
  }

  const Case& case_;
  const Run& run_;
  const Communicator& world_;
  std::unique_ptr<Plan> plan_;
  const Allocate allocate_ = [this](std::size_t bytes) { return plan_->make_buffer(bytes); };
  double amplitude_ = 1;
  Result result_;
};

}  // namespace

Result run_transform(const Case& which, const Run& run) { return TransformJob(which, run).run(); }

}  // namespace fleetfft::bench
