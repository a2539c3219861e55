#include <cmath>

#include "bench/job.hpp"
#include "bench/separable_check.hpp"
#include "support/fail.hpp"

namespace fleetfft::bench {
namespace {

constexpr int kProfiles = 3;

// A field and its spectrum, in one buffer where the case is in place.
class Operands {
 public:
  Operands(const Case& which, const Plan& plan, const Communicator& world) : in_place_(which.in_place) {
    world.agree([&] {
      spectrum_ = plan.make_spectrum();
      if (!in_place_) separate_field_ = plan.make_field();
    });
  }
  void* field() const { return in_place_ ? spectrum_.data() : separate_field_.data(); }
  void* spectrum() const { return spectrum_.data(); }
  void keep_only_spectrum() { separate_field_ = Buffer(); }

 private:
  bool in_place_;
  Buffer spectrum_;
  Buffer separate_field_;
};

class TransformJob {
 public:
  TransformJob(const Case& which, const Run& run) : case_(which), run_(run), world_(run.world) {
    Options options = run.options;
    options.fields = which.batch;
    options.in_place = which.in_place;
    world_.barrier();
    result_.plan_ms = world_.reduce_all(wall_milliseconds([&] {
                                          plan_ = std::make_unique<Plan>(world_.handle(), which.shape, which.domain,
                                                                         which.precision, options);
                                        }),
                                        MPI_MAX);
  }

  // Each stage frees its memory for the next, so that the largest fields fit beside the baseline's.
  Result run() {
    describe_plan();
    check_then_time_baseline();
    time_transforms();
    time_copy();
    plan_->close();
    return result_;
  }

 private:
  void describe_plan() {
    const Description& mine = plan_->description();
    result_.which = case_;
    result_.plan_summary = plan_->summary();
    result_.ranks = world_.size();
    result_.ranks_share_a_gpu = plan_->ranks_share_a_gpu();
    result_.wire_bytes = reduce_bytes(mine.wire_bytes, MPI_SUM);
    result_.workspace_bytes = reduce_bytes(mine.workspace_bytes, MPI_MAX);
    result_.calls.resize(2);
    result_.calls[0].name = "forward";
    result_.calls[1].name = "inverse";
  }

  std::size_t reduce_bytes(std::size_t bytes, MPI_Op operation) const {
    return static_cast<std::size_t>(world_.reduce_all(static_cast<double>(bytes), operation));
  }

  // Runs work that needs a GPU to itself.
  void take_turns(const Step& work) const {
    const int turns = result_.ranks_share_a_gpu ? world_.size() : 1;
    for (int turn = 0; turn < turns; ++turn) {
      world_.agree([&] {
        if (world_.rank() % turns == turn) work();
      });
    }
  }

  void fill(void* field) const { run_.rig.fill(case_, field, plan_->field_layout()); }

  void check_then_time_baseline() {
    std::unique_ptr<Baseline> baseline;
    std::optional<ErrorSums> sums;
    if (plan_->backend() == Backend::cuda) {
      Operands data(case_, *plan_, world_);
      fill(data.field());
      plan_->forward(data.field(), data.spectrum());
      plan_->synchronize();
      data.keep_only_spectrum();
      world_.barrier();
      take_turns([&] {
        baseline = run_.rig.make_baseline(case_, *plan_);
        if (!baseline) return;
        baseline->fill();
        baseline->forward();
        sums = baseline->compare(data.spectrum(), plan_->spectrum_layout());
        // One GPU's time is no baseline for several ranks.
        if (world_.size() > 1) baseline.reset();
      });
    }
    if (world_.reduce_all(sums ? 1 : 0, MPI_MIN) == 1) {
      judge(sums.value(), "cuFFT", 2);  // cuFFT's own error is as large as ours
    } else {
      judge(check_with_separable_field(case_, *plan_), "direct sums", 1);
    }
    if (!baseline) return;
    const std::vector<Timing> timings = measure(run_.rig, world_, run_.iterations, [&] { baseline->fill(); },
                                                {[&] { baseline->forward(); }, [&] { baseline->inverse(); }});
    for (std::size_t call = 0; call < timings.size(); ++call) result_.calls[call].baseline = timings[call];
  }

  void judge(const ErrorSums& sums, const std::string& reference, double slack) {
    const double tolerance = slack * (case_.precision == Precision::f32 ? 1e-6 : 2e-15);
    result_.error = std::sqrt(world_.reduce_all(sums.error, MPI_SUM) / world_.reduce_all(sums.expected, MPI_SUM));
    result_.checked_against = reference;
    if (std::isnan(result_.error) || result_.error > tolerance) {
      fail(Status::failure, "{} is wrong: its relative L2 error against {} is {:.2e}, and the tolerance {:.0e}",
           case_.name(), reference, result_.error, tolerance);
    }
  }

  // Every round starts from fresh random data, as the baseline's must: its unscaled round trips would overflow.
  void time_transforms() {
    const Operands data(case_, *plan_, world_);
    const std::vector<Timing> timings = measure(run_.rig, world_, run_.iterations, [&] { fill(data.field()); },
                                                {[&] { plan_->forward(data.field(), data.spectrum()); },
                                                 [&] { plan_->inverse(data.spectrum(), data.field()); }});
    std::vector<std::vector<std::vector<StepTime>>> profiles(timings.size());
    for (int round = 0; round < kProfiles; ++round) {
      profiles[0].push_back(plan_->profile(Direction::forward, data.field(), data.spectrum()));
      profiles[1].push_back(plan_->profile(Direction::inverse, data.spectrum(), data.field()));
    }
    double kernel_ms = 0;
    for (std::size_t call = 0; call < timings.size(); ++call) {
      result_.calls[call].timing = timings[call];
      result_.calls[call].steps = median_steps(profiles[call]);
      for (const StepTime& step : result_.calls[call].steps) kernel_ms += step.exchange ? 0 : step.milliseconds;
    }
    result_.kernel_ms = world_.reduce_all(kernel_ms, MPI_SUM) / static_cast<double>(timings.size());
  }

  void time_copy() {
    const std::size_t bytes = local_points(plan_->field_layout()) * case_.scalars_per_point() * case_.scalar_bytes();
    double milliseconds = 0;
    take_turns([&] {
      const Buffer source = plan_->make_field();
      const Buffer target = plan_->make_buffer(bytes);
      const Step copy = [&] { run_.rig.copy(target.data(), source.data(), bytes); };
      fill(source.data());
      milliseconds = measure(run_.rig, Communicator(), run_.iterations, copy, {copy}).front().ms;
    });
    result_.copy_ms = world_.reduce_all(milliseconds, MPI_SUM);
  }

  const Case& case_;
  const Run& run_;
  const Communicator& world_;
  std::unique_ptr<Plan> plan_;
  Result result_;
};

}  // namespace

Result run_transform(const Case& which, const Run& run) { return TransformJob(which, run).run(); }

}  // namespace fleetfft::bench
