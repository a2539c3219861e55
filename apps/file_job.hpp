// The way from file to file, for the subcommands that compute one from others.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/placement.hpp"
#include "io/field_writer.hpp"
#include "io/staging.hpp"
#include "job_options.hpp"
#include "progress.hpp"
#include "stopwatch.hpp"

namespace fleetfft {

// Times the stages of a job, shows their progress, names the one that SIGTERM ends, and keeps bad values out of its
// file. All calls but the accessors are collective.
class FileJob {
 public:
  static constexpr const char* kScaleTheInput = "scale the input down";

  // Refuses an output that may not be written, such as one of the `inputs`. The options may name no output.
  FileJob(const Communicator& world, const JobOptions& options, const std::vector<std::filesystem::path>& inputs);
  ~FileJob();

  const Communicator& world() const { return world_; }
  const Placement& placement() const { return placement_; }
  std::size_t memory_limit() const { return options_.memory_limit; }
  Progress& progress() { return progress_; }
  io::Region region(const Buffer& buffer, const Layout& layout, io::Element element) {
    return {staging_, buffer, layout, element};
  }

  // Runs `resident`; or `streamed`, if that finds too little memory on the device before its first stage.
  void run(const std::function<void()>& resident, const std::function<void()>& streamed);

  // For a plan that does not keep to the limit by itself.
  void require_within_limit(std::size_t bytes) const;

  // `scaling` is the way to a smaller result, as in "use --norm forward", for the message on an overflow.
  void create_output(const io::Conventions& conventions, Precision precision, std::string scaling = kScaleTheInput);

  // The stages, in this order; the time before them counts as planning. `points` is how many this rank moves in one.
  void begin_reading(Index points);
  // `adjust` may change each piece on its way.
  void read(const io::FieldReader& input, const io::Region& region, const io::PieceSource& adjust = {});
  // Refuses what was read, if it cannot be computed with.
  void begin_computing(Index points = 0);
  void begin_writing(Index points);
  void write(const io::Region& region);
  // Publishes the output, and prints the summary: what was done and on what, as in "forward 8x8 real f32" and
  // "host, grid 1x1, mpi".
  void finish(const std::string& work, const std::string& placement);

 private:
  struct Input {
    const io::FieldReader* reader;
    Precision precision;
    io::Survey survey;
  };

  void enter(const char* stage, Index points);

  const Communicator& world_;
  const JobOptions& options_;
  std::optional<io::FieldWriter> output_;
  Stopwatch stopwatch_;
  Progress progress_;
  Placement placement_;
  io::Staging staging_;
  std::vector<Input> inputs_;
  bool inputs_are_finite_ = true;
  std::string scaling_;
  std::string stage_ = "plan";
  std::map<std::string, double> seconds_;
};

// Collective. Shows the progress of the compression, if any, and then erases the bar.
void publish(io::FieldWriter& output, Progress& progress);

// Of all its fields, on this rank.
inline Index points_in(const Layout& layout) { return layout.box.points() * layout.fields; }

}  // namespace fleetfft
