// The steps that all file-to-file subcommands share: plan, read, transform and write.
#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/jobs/conditioning.hpp"
#include "cli/jobs/progress.hpp"
#include "cli/jobs/restoration.hpp"
#include "cli/jobs/series.hpp"
#include "cli/options/job_options.hpp"
#include "io/field_writer.hpp"
#include "streaming/mode_pass.hpp"
#include "streaming/streamed_transform.hpp"

namespace fleetfft {

// Times the phases of a job, shows their progress, reports which one a SIGTERM ended, and keeps bad values out of the
// output. All calls except the accessors are collective.
class FileJob {
 public:
  // Refuses an output that must not be written, such as one of the `inputs`, of which IN comes first. A job may have
  // no input, or no output.
  FileJob(const Communicator& world, const JobOptions& options, std::vector<const Series*> inputs);
  ~FileJob();

  const Communicator& world() const { return world_; }
  const Placement& placement() const { return context_.placement; }
  StreamingContext& streaming() { return context_; }
  Progress& progress() { return progress_; }
  Region region(const Buffer& buffer, const Layout& layout, ElementType element) {
    return {context_.staging, buffer, layout, element};
  }

  // Runs `resident`, which keeps the whole field on the devices. If that runs out of memory while planning, runs
  // `streamed` instead.
  void run(const std::function<void()>& resident, const std::function<void()>& streamed);

  // Both refuse the options that a streamed job cannot follow.
  StreamedTransform plan_streaming(const Shape& shape, ElementType element, const Options& options);
  void check_streaming_options() const;

  // Enforces --memory-limit for a plan that does not enforce it itself.
  void require_within_limit(std::size_t bytes) const;

  // This opens every snapshot, so one that is unlike the first is refused before any work.
  io::OverwriteRules overwrite_rules() const;
  // `conventions` describes the result of one snapshot.
  void create_output(const io::Conventions& conventions, Precision precision, Remedies remedies = {});

  // Does the `work` for each snapshot in turn.
  void for_each_snapshot(const std::function<void(Index snapshot)>& work);
  // Does the same in two steps, so that the next snapshot is read while this one is computed, if there is room for a
  // second set of buffers. `load` opens a snapshot and calls read() into the buffers that it is given. It returns the
  // second step, which must keep the readers alive.
  using Step = std::function<void()>;
  using Load = std::function<Step(Index snapshot, const std::vector<Buffer>& buffers)>;
  void pipeline(const std::vector<Buffer>& buffers, const Load& load);

  // For each snapshot, call the begin_ functions in this order; the time before them counts as planning. `points` is
  // how many points this rank moves in the phase, for the progress bar.
  void begin_reading(Index points);
  // Sets how `input` is conditioned whenever it is read. Call it for every input before read().
  void condition(const io::FieldReader& input, Precision precision, Conditioning conditioning);
  void read(const io::FieldReader& input, const Region& region);
  // Takes the values from `source` instead of a file.
  void fill(const Region& region, const PieceSource& source);
  // The sum of the squares of the conditioned values that were read. It is 0 unless that input is scaled.
  double squares_read(const io::FieldReader& input);
  // Refuses inputs whose values are missing or out of range, and warns of NaN or refuses it.
  void begin_computing(Index points = 0);
  void begin_writing(Index points, Restoration restoration = {});
  void write(const Region& region);
  // Closes the inputs on all ranks, since an append needs its file to itself.
  void close_inputs() const;
  // Publishes the output and prints the summary. `work` is as in "forward 8x8 real f32", and `placement` as in "host,
  // grid 1x1, mpi".
  void finish(const std::string& work, const std::string& placement);

 private:
  struct Input {
    const io::FieldReader* reader;
    Index snapshot;
    Precision precision;
    Conditioning conditioning;
    io::Survey survey{};
    double squares = 0;
  };

  std::optional<io::FieldWriter> open_output() const;
  Input& find(const io::FieldReader& input);
  void enter(const char* phase, Index points);
  void advance(Index points);
  void read_now(Input& known, const Region& region);
  Index snapshots() const { return series_.empty() ? 1 : series_.front()->count(); }
  void end_snapshot();
  std::vector<Buffer> spare_buffers(const std::vector<Buffer>& buffers) const;

  const Communicator& world_;
  const JobOptions& options_;
  std::vector<const Series*> series_;
  std::optional<io::FieldWriter> output_;
  Stopwatch stopwatch_;
  Progress progress_;
  StreamingContext context_;
  Index snapshot_ = 0;       // the one to which calls refer
  std::list<Input> inputs_;  // of this snapshot, and of the next, which another thread may be reading
  std::optional<std::vector<Step>> deferred_reads_;  // while it is set, read() only adds to it
  bool inputs_are_finite_ = true;
  std::optional<Restorer> restorer_;  // set by create_output()
  std::string phase_ = "plan";
  std::map<std::string, double> seconds_;
};

// Collective. Publishes the output, showing the progress of any compression, and then erases the bar.
void publish(io::FieldWriter& output, Progress& progress);

}  // namespace fleetfft
