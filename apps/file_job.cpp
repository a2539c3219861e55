#include "file_job.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "io/last_words.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

[[noreturn]] void refuse_overflow(const std::string& output, Precision precision, const std::string& scaling) {
  const Precision wider = precision == Precision::f16 ? Precision::f32 : Precision::f64;
  refuse("the result for {} overflows {}, which ends at {:.5g}; {}{}", output, name_of(precision),
         io::normal_range(precision).largest, scaling,
         wider == precision ? "" : ", or use --precision " + name_of(wider));
}

std::optional<io::FieldWriter> open_output(const Communicator& world, const OutputOptions& options,
                                           const std::vector<std::filesystem::path>& inputs) {
  if (!options.field) return std::nullopt;
  return std::optional<io::FieldWriter>(std::in_place, world, *options.field,
                                        io::OverwriteRules{options.overwrite, inputs}, options.extras);
}

}  // namespace

FileJob::FileJob(const Communicator& world, const JobOptions& options, const std::vector<std::filesystem::path>& inputs)
    : world_(world),
      options_(options),
      output_(open_output(world, options.output, inputs)),
      stopwatch_(world),
      progress_(world.rank(), options.progress, options.common.quiet),
      placement_(place(world, options.plan_options())),
      staging_(placement_.device) {
  enter("plan", 0);
}

FileJob::~FileJob() { io::name_stage_when_terminated(nullptr); }

void FileJob::enter(const char* stage, Index points) {
  seconds_[stage_] += stopwatch_.lap();
  stage_ = stage;
  if (world_.rank() == 0) io::name_stage_when_terminated(stage);
  progress_.begin(stage, points);
}

void FileJob::run(const std::function<void()>& resident, const std::function<void()>& streamed) {
  const auto is_early_shortage = [&](const Error& error) {
    return error.status() == Status::out_of_memory && stage_ == "plan";
  };
  std::string shortage;
  try {
    return resident();
  } catch (const Error& error) {
    if (!is_early_shortage(error) || (placement_.backend() == Backend::host && memory_limit() == 0)) throw;
    shortage = error.what();
  }
  try {
    streamed();
  } catch (const Error& error) {
    if (!is_early_shortage(error)) throw;
    fail(Status::out_of_memory, "{} It cannot be streamed from host memory either: {}", shortage, error.what());
  }
}

void FileJob::require_within_limit(std::size_t bytes) const {
  const double most = world_.reduce_all(static_cast<double>(bytes), MPI_MAX);
  const auto limit = static_cast<double>(memory_limit());
  if (limit != 0 && most > limit)
    fail(Status::out_of_memory, "a rank needs {}, and --memory-limit is {}. Use more ranks.", name_of_bytes(most),
         name_of_bytes(limit));
}

void FileJob::create_output(const io::Conventions& conventions, Precision precision, std::string scaling) {
  scaling_ = std::move(scaling);
  enter("write", 0);
  output_->create(conventions, precision);
}

void FileJob::begin_reading(Index points) { enter("read", points); }

void FileJob::read(const io::FieldReader& input, const io::Region& region, const io::PieceSource& adjust) {
  auto known = std::find_if(inputs_.begin(), inputs_.end(), [&](const Input& each) { return each.reader == &input; });
  if (known == inputs_.end()) known = inputs_.insert(known, {&input, region.element.precision, {}});
  std::mutex mutex;
  world_.agree([&] {
    const std::size_t point_bytes = std::max(region.element.bytes(), input.element().bytes());
    io::for_each_piece(region.layout.box, point_bytes, [&](const Box& piece, void* dense) {
      const io::Survey survey = input.read(piece, region.element, dense);
      if (adjust) adjust(piece, dense);
      region.upload(piece, dense);
      progress_.advance(piece.points());
      const std::lock_guard lock(mutex);
      known->survey.include(survey);
    });
  });
}

void FileJob::begin_computing(Index points) {
  for (const Input& input : inputs_) {
    const std::optional<std::string> non_finite = input.reader->judge(input.survey, input.precision);
    if (!non_finite) continue;
    if (options_.refuses_nan)
      refuse("{}; select a part without them, or replace them with --fill-with VALUE", *non_finite);
    inputs_are_finite_ = false;
    progress_.erase();
    if (world_.rank() == 0)
      fmt::print(stderr, "fleetfft: warning: {}. They spread through the result, which is not checked for overflow\n",
                 *non_finite);
  }
  enter("transform", points);
}

void FileJob::begin_writing(Index points) { enter("write", points); }

void FileJob::write(const io::Region& region) {
  output_->write(region.layout.box, [&](const Box& piece, void* dense) {
    region.download(piece, dense);
    // From finite inputs, only an overflow makes NaN or infinity.
    if (inputs_are_finite_ && !std::isfinite(io::largest_magnitude(region.element.scalars(dense, piece.points()))))
      refuse_overflow(output_->name(), region.element.precision, scaling_);
    progress_.advance(piece.points());
  });
}

void publish(io::FieldWriter& output, Progress& progress) {
  if (output.compresses()) progress.begin("compress", output.points());
  output.publish([&](Index points) { progress.advance(points); });
  progress.erase();
}

void FileJob::finish(const std::string& work, const std::string& placement) {
  if (output_) publish(*output_, progress_);
  seconds_[stage_] += stopwatch_.lap();
  progress_.erase();
  if (world_.rank() != 0 || options_.common.quiet) return;
  fmt::print(stderr, "{}{} on {}; plan {:.3f} s, read {:.3f} s, transform {:.3f} s, write {:.3f} s\n", work,
             output_ ? " -> " + output_->name() : "", placement, seconds_["plan"], seconds_["read"],
             seconds_["transform"], seconds_["write"]);
}

}  // namespace fleetfft
