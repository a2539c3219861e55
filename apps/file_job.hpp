// What the subcommands that compute one file from others share: their arguments, and the way from file to file.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common_options.hpp"
#include "io/field_reader.hpp"
#include "io/field_writer.hpp"
#include "output_options.hpp"
#include "stopwatch.hpp"

namespace fleetfft {

struct JobOptions {
  std::string input;
  std::optional<std::string> imaginary;
  std::vector<int> axes;  // as given
  OutputOptions output;
  CommonOptions common;

  // The axes given, or else all, counted from the first. Their order is kept.
  std::vector<int> axes_for(const Shape& shape) const;
};

// Adds IN, --imag and --axes.
void add_input_options(CLI::App& command, JobOptions& options, const std::string& axes_help);

// Times the stages of a job, names the one that SIGTERM ends, and keeps an overflow out of its file. All calls are
// collective, and come in the order in which they are declared. The time before create_output() counts as planning.
class FileJob {
 public:
  static constexpr const char* kScaleTheInput = "scale the input down";

  // Refuses an output that may not be written, such as one of the `inputs`.
  FileJob(const Communicator& world, const JobOptions& options, const std::vector<std::filesystem::path>& inputs);

  void create_output(const io::Conventions& conventions, Precision precision);
  // Once for each input.
  void read(const io::FieldReader& input, const Layout& layout, io::Element element, Buffer& buffer);
  // `work` returns when the result is ready.
  void compute(const std::function<void()>& work);
  // `scaling` is the way to a smaller result, as in "use --norm forward", for the message on an overflow.
  void write(const Layout& layout, Buffer& buffer, const std::string& scaling = kScaleTheInput);
  // What was done and on what, as in "forward 8x8 real f32" and "host, grid 1x1, mpi".
  void print_summary(const std::string& work, const std::string& placement) const;

 private:
  void enter(const char* stage) const;

  const Communicator& world_;
  bool quiet_;
  io::FieldWriter output_;
  std::optional<std::string> non_finite_input_;  // the name of one that holds NaN or infinity
  Stopwatch stopwatch_;
  struct {
    double plan = 0;
    double read = 0;
    double transform = 0;
    double write = 0;
  } seconds_;
};

}  // namespace fleetfft
