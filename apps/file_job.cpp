#include "file_job.hpp"

#include <CLI/CLI.hpp>

#include "io/last_words.hpp"
#include "io/staging.hpp"
#include "plan/problem.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

[[noreturn]] void refuse_overflow(const std::string& output, Precision precision, const std::string& scaling) {
  const Precision wider = precision == Precision::f16 ? Precision::f32 : Precision::f64;
  refuse("the result for {} overflows {}, which ends at {:.5g}; {}{}", output, name_of(precision),
         io::normal_range(precision).largest, scaling,
         wider == precision ? "" : ", or use --precision " + name_of(wider));
}

}  // namespace

std::vector<int> JobOptions::axes_for(const Shape& shape) const { return checked_axes(shape, axes); }

void add_input_options(CLI::App& command, JobOptions& options, const std::string& axes_help) {
  command.add_option("IN", options.input, "FILE[:DATASET][[SELECTION]], as in 'run.h5:/u[0,...]'")
      ->type_name("FIELD")
      ->required();
  add_text_option(
      command, "--imag", "FIELD", [&options](const std::string& text) { options.imaginary = text; },
      "The imaginary part of IN, where it is kept apart");
  add_text_option(
      command, "--axes", "AXES", [&options](const std::string& text) { options.axes = parse_integers(text, "--axes"); },
      axes_help);
}

FileJob::FileJob(const Communicator& world, const JobOptions& options, const std::vector<std::filesystem::path>& inputs)
    : world_(world),
      quiet_(options.common.quiet),
      output_(world, options.output.field, {options.output.overwrite, inputs}),
      stopwatch_(world) {
  enter("plan");
}

void FileJob::enter(const char* stage) const {
  if (world_.rank() == 0) io::name_stage_when_terminated(stage);
}

void FileJob::create_output(const io::Conventions& conventions, Precision precision) {
  seconds_.plan = stopwatch_.lap();
  enter("write");
  output_.create(conventions, precision);
  seconds_.write = stopwatch_.lap();
}

void FileJob::read(const io::FieldReader& input, const Layout& layout, io::Element element, Buffer& buffer) {
  enter("read");
  if (!input.read(layout, element, buffer).all_finite) non_finite_input_ = input.name();
  seconds_.read += stopwatch_.lap();
}

void FileJob::compute(const std::function<void()>& work) {
  enter("transform");
  work();
  seconds_.transform = stopwatch_.lap();
}

void FileJob::write(const Layout& layout, Buffer& buffer, const std::string& scaling) {
  enter("write");
  const io::Element element = output_.element();
  io::Staging staging(buffer, layout, element.bytes());
  output_.write(layout.box, [&](const Box& piece, void* dense) {
    staging.download(piece, dense);
    // From finite inputs, only an overflow makes NaN or infinity.
    if (!non_finite_input_ && !io::peak_of(element.scalars(dense, piece.points())).all_finite)
      refuse_overflow(output_.name(), element.precision, scaling);
  });
  enter(nullptr);
  seconds_.write += stopwatch_.lap();
}

void FileJob::print_summary(const std::string& work, const std::string& placement) const {
  if (world_.rank() != 0) return;
  if (non_finite_input_)
    fmt::print(stderr, "fleetfft: warning: {} holds NaN or infinity, so the result was not checked for overflow\n",
               *non_finite_input_);
  if (!quiet_)
    fmt::print(stderr, "{} -> {} on {}; plan {:.3f} s, read {:.3f} s, transform {:.3f} s, write {:.3f} s\n", work,
               output_.name(), placement, seconds_.plan, seconds_.read, seconds_.transform, seconds_.write);
}

}  // namespace fleetfft
