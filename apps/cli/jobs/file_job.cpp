#include "cli/jobs/file_job.hpp"

#include <algorithm>
#include <exception>
#include <future>
#include <mutex>
#include <numeric>

#include "io/signals.hpp"
#include "support/fail.hpp"

namespace fleetfft {

FileJob::FileJob(const Communicator& world, const JobOptions& options, std::vector<const Series*> inputs)
    : world_(world),
      options_(options),
      series_(std::move(inputs)),
      output_(open_output()),
      stopwatch_(world),
      progress_(world.rank(), options.progress, options.common.quiet),
      context_{world, place(world, options.plan_options()), options.memory_limit,
               [this](Index points) { advance(points); }} {
  if (options.each) progress_.begin("snapshots", snapshots());
  enter("plan", 0);
}

FileJob::~FileJob() { io::name_phase_when_terminated(nullptr); }

io::OverwriteRules FileJob::overwrite_rules() const {
  io::OverwriteRules rules{.overwrite = options_.output.overwrite, .append = options_.output.append};
  for (const Series* series : series_)
    for (const std::filesystem::path& file : series->files()) rules.inputs.push_back(file);
  return rules;
}

std::optional<io::FieldWriter> FileJob::open_output() const {
  const OutputOptions& output = options_.output;
  if (!output.field) return std::nullopt;
  if (options_.each && output.extras.xdmf) refuse("--xdmf describes one field, so it does not go with --each");
  return std::optional<io::FieldWriter>(std::in_place, world_, *output.field, overwrite_rules(), output.extras);
}

void FileJob::enter(const char* phase, Index points) {
  seconds_[phase_] += stopwatch_.lap();
  phase_ = phase;
  if (world_.rank() == 0) io::name_phase_when_terminated(phase);
  if (options_.each)
    progress_.advance(0);  // draws it again
  else
    progress_.begin(phase, points);
}

// The phases of a series overlap, so its bar counts snapshots instead.
void FileJob::advance(Index points) {
  if (!options_.each) progress_.advance(points);
}

void FileJob::run(const std::function<void()>& resident, const std::function<void()>& streamed) {
  const auto is_early_shortage = [&](const Error& error) {
    return error.status() == Status::out_of_memory && phase_ == "plan";
  };
  std::string shortage;
  try {
    return resident();
  } catch (const Error& error) {
    if (!is_early_shortage(error) || (placement().backend() == Backend::host && options_.memory_limit == 0)) throw;
    shortage = error.what();
  }
  try {
    streamed();
  } catch (const Error& error) {
    if (!is_early_shortage(error)) throw;
    fail(Status::out_of_memory, "{} It cannot be streamed from host memory either: {}", shortage, error.what());
  }
}

StreamedTransform FileJob::plan_streaming(const Shape& shape, ElementType element, const Options& options) {
  StreamedTransform transform(context_, shape, element, options);
  check_streaming_options();
  return transform;
}

// Streaming always divides the field into slabs, which the ranks exchange through MPI with no deadline.
void FileJob::check_streaming_options() const {
  Options given = options_.plan_options();
  const Options unset;
  if (given.decomposition == Decomposition::slab) given.decomposition = unset.decomposition;
  for (Transport* transport : {&given.transport, &given.row_transport})
    if (*transport == Transport::mpi) *transport = unset.transport;
  given.engine = unset.engine;  // allowed: the slabs' plans use it
  given.tuning_file.clear();    // allowed: the file has no entry for a streamed problem
  std::optional<std::string> option = first_strategy_option(given);
  if (world_.size() > 1 && given.deadline_seconds != 0 && given.deadline_seconds != unset.deadline_seconds)
    option = "--deadline";
  if (option) fail(Status::out_of_memory, "{} does not apply to a streamed field; leave it out", *option);
}

void FileJob::require_within_limit(std::size_t bytes) const {
  const double most = world_.reduce_all(static_cast<double>(bytes), MPI_MAX);
  const auto limit = static_cast<double>(options_.memory_limit);
  if (limit != 0 && most > limit)
    fail(Status::out_of_memory, "the job needs {} per rank, and --memory-limit is {}. Use more ranks.",
         name_of_bytes(most), name_of_bytes(limit));
}

void FileJob::create_output(const io::Conventions& conventions, Precision precision, Remedies remedies) {
  restorer_.emplace(output_->name(), precision, std::move(remedies));
  enter("write", 0);
  output_->create(options_.each ? conventions.as_series(snapshots()) : conventions, precision);
}

void FileJob::end_snapshot() {
  if (restorer_) restorer_->refuse_underflow(world_);
  inputs_.remove_if([&](const Input& input) { return input.snapshot == snapshot_; });
  if (options_.each) progress_.advance(1);
}

void FileJob::for_each_snapshot(const std::function<void(Index snapshot)>& work) {
  for (snapshot_ = 0; snapshot_ < snapshots(); ++snapshot_) {
    work(snapshot_);
    end_snapshot();
  }
}

// Returns none on all ranks unless each has room. Host memory counts as free until it is touched, so the spare buffers
// get only a part of what is free.
std::vector<Buffer> FileJob::spare_buffers(const std::vector<Buffer>& buffers) const {
  constexpr std::size_t kPartsOfFreeMemory = 3;
  std::vector<Buffer> spare;
  if (snapshots() == 1 || options_.memory_limit != 0) return spare;
  std::size_t bytes = 0;
  for (const Buffer& buffer : buffers) bytes += buffer.bytes();
  const bool fits = bytes <= placement().device->free_bytes() / placement().sharers / kPartsOfFreeMemory;
  if (world_.reduce_all(fits ? 1 : 0, MPI_MIN) == 0) return spare;
  world_.agree([&] {
    for (const Buffer& buffer : buffers) spare.emplace_back(placement().device, buffer.bytes());
  });
  return spare;
}

void FileJob::pipeline(const std::vector<Buffer>& buffers, const Load& load) {
  const std::vector<Buffer> spare = spare_buffers(buffers);
  if (spare.empty()) return for_each_snapshot([&](Index snapshot) { load(snapshot, buffers)(); });

  Step compute = load(0, buffers);
  for (Index snapshot = 0; snapshot + 1 < snapshots(); ++snapshot) {
    // Opening and closing readers takes no lock on HDF5, so both happen while no other thread runs.
    Step next;
    std::exception_ptr refusal;
    snapshot_ = snapshot + 1;
    deferred_reads_.emplace();
    try {
      next = load(snapshot_, snapshot_ % 2 == 0 ? buffers : spare);
    } catch (const Error&) {  // it reached all ranks, and waits until this snapshot's result is out
      refusal = std::current_exception();
      deferred_reads_->clear();
    }
    std::future<void> reading = std::async(std::launch::async, [reads = *std::exchange(deferred_reads_, std::nullopt)] {
      for (const Step& step : reads) step();
    });
    snapshot_ = snapshot;
    compute();
    end_snapshot();
    if (refusal) std::rethrow_exception(refusal);
    begin_reading(0);
    world_.agree([&] { reading.get(); });
    compute = std::move(next);
  }
  snapshot_ = snapshots() - 1;
  compute();
  end_snapshot();
}

void FileJob::begin_reading(Index points) { enter("read", points); }

void FileJob::condition(const io::FieldReader& input, Precision precision, Conditioning conditioning) {
  inputs_.push_back({&input, snapshot_, precision, std::move(conditioning)});
}

FileJob::Input& FileJob::find(const io::FieldReader& input) {
  const auto found = std::ranges::find_if(
      inputs_, [&](const Input& known) { return known.reader == &input && known.snapshot == snapshot_; });
  if (found == inputs_.end()) throw std::logic_error(input.name() + " was never conditioned");
  return *found;
}

void FileJob::read(const io::FieldReader& input, const Region& region) {
  const Step step = [this, &known = find(input), region] { read_now(known, region); };
  if (deferred_reads_)
    deferred_reads_->push_back(step);
  else
    world_.agree(step);
}

void FileJob::read_now(Input& known, const Region& region) {
  const io::FieldReader& input = *known.reader;
  const Conditioning& conditioning = known.conditioning;
  const ElementType wide{region.element.domain, Precision::f64};
  std::mutex mutex;
  const auto read_piece = [&](const Box& piece, void* dense) {
    io::Survey survey;
    double squares = 0;
    if (conditioning.changes_values()) {  // condition in f64, before rounding to the job's precision
      std::vector<double> values(piece.points() * wide.parts());
      survey = input.read(piece, wide, values.data());
      conditioning.apply(piece, values);
      if (conditioning.exponent) squares = std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0);
      io::convert(io::scalars_of(wide, values.data(), piece.points()), dense, region.element.precision);
    } else {
      survey = input.read(piece, region.element, dense);
    }
    region.upload(piece, dense);
    advance(piece.points());
    const std::lock_guard lock(mutex);
    known.survey.include(survey);
    known.squares += squares;
  };
  const ElementType widest = conditioning.changes_values() ? wide : input.element();
  for_each_piece(region.layout.box, std::max(region.element.bytes(), widest.bytes()), read_piece);
}

void FileJob::fill(const Region& region, const PieceSource& source) {
  world_.agree([&] {
    for_each_piece(region.layout.box, region.element.bytes(), [&](const Box& piece, void* dense) {
      source(piece, dense);
      region.upload(piece, dense);
      advance(piece.points());
    });
  });
}

double FileJob::squares_read(const io::FieldReader& input) { return world_.reduce_all(find(input).squares, MPI_SUM); }

void FileJob::begin_computing(Index points) {
  progress_.erase();
  inputs_are_finite_ = true;
  for (const Input& input : inputs_) {
    if (input.snapshot != snapshot_) continue;
    const std::optional<std::string> non_finite = input.reader->check_survey(input.survey, input.precision);
    if (!non_finite) continue;
    if (options_.refuses_nan)
      refuse("{}; select a part without them, or replace them with --fill-with VALUE", *non_finite);
    inputs_are_finite_ = false;
    if (world_.rank() == 0)
      fmt::print(stderr, "fleetfft: warning: {}. They spread through the result, which is not checked for overflow\n",
                 *non_finite);
  }
  enter("transform", points);
}

void FileJob::begin_writing(Index points, Restoration restoration) {
  if (restorer_) restorer_->begin(std::move(restoration), inputs_are_finite_);
  enter("write", points);
}

void FileJob::write(const Region& region) {
  const auto source = [&](const Box& piece, void* dense) {
    region.download(piece, dense);
    restorer_->restore(piece, io::scalars_of(region.element, dense, piece.points()));
    advance(piece.points());
  };
  output_->write(region.layout.box, source, options_.each ? std::optional(snapshot_) : std::nullopt);
}

void FileJob::close_inputs() const {
  for (const Series* series : series_) series->close();
  world_.barrier();
}

void publish(io::FieldWriter& output, Progress& progress) {
  if (output.compresses()) progress.begin("compress", output.points());
  output.publish([&](Index points) { progress.advance(points); });
  progress.erase();
}

void FileJob::finish(const std::string& work, const std::string& placement) {
  close_inputs();
  if (output_) publish(*output_, progress_);
  seconds_[phase_] += stopwatch_.lap();
  progress_.erase();
  if (world_.rank() != 0 || options_.common.quiet) return;
  fmt::print(stderr, "{}{}{} on {}; plan {:.3f} s, read {:.3f} s, transform {:.3f} s, write {:.3f} s\n",
             options_.each ? fmt::format("{} snapshots: ", snapshots()) : "", work,
             output_ ? " -> " + output_->name() : "", placement, seconds_["plan"], seconds_["read"],
             seconds_["transform"], seconds_["write"]);
}

}  // namespace fleetfft
