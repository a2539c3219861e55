#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "file_job.hpp"
#include "fleetfft/convolution.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

struct ConvolveOptions : JobOptions {
  std::string kernel;
  ConvolutionMode mode = ConvolutionMode::full;
  bool correlate = false;
};

struct Filters {
  Index taps;
  bool per_signal;
};

int signal_axis(const Shape& shape, const ConvolveOptions& options) {
  if (options.axes.size() > 1)
    refuse("--axes is {}, but convolve works along one axis; for a separable kernel, run it once for each",
           fmt::join(options.axes, ","));
  return options.axes_for(shape).back();
}

Filters filters_in(const io::FieldReader& kernel, const io::FieldReader& signals, int axis) {
  const Shape shape = kernel.shape();
  if (shape.size() == 1) return {shape.front(), false};
  Shape for_each = signals.shape();
  Shape for_all(for_each.size(), 1);
  const Index taps = shape.size() == for_each.size() ? shape[axis] : shape.back();
  for_each[axis] = for_all[axis] = taps;
  if (shape != for_all && shape != for_each)
    refuse("the kernel {} is {}, but the signals are {} along axis {}; give one line of taps{}", kernel.name(),
           name_of(shape), name_of(signals.shape()), axis,
           for_each == for_all ? "" : fmt::format(", or {} for a filter of {} each", name_of(for_each), taps));
  return {taps, shape != for_all};
}

// The one filter in `filters`, as a kernel of one axis sees it.
Layout as_line(const Layout& filters, int axis) {
  Layout line;
  line.axes = 1;
  line.shape[0] = filters.shape[axis];
  line.box[0] = filters.box.points() == 0 ? Range{0, 0} : filters.box[axis];
  line.strides[0] = filters.strides[axis];
  line.origin = filters.origin;
  return line;
}

io::Conventions describe_result(const io::FieldReader& signals, const Layout& result, Domain domain, int axis,
                                const OutputOptions& options) {
  const Shape shape(result.shape, result.shape + result.axes);
  std::vector<double> box = signals.box();  // whose points keep their spacing
  if (!box.empty()) box[axis] *= static_cast<double>(shape[axis]) / static_cast<double>(signals.shape()[axis]);
  return {.domain = domain, .real_shape = shape, .box = options.box_for(shape, box)};
}

void run_convolve(const Communicator& world, const ConvolveOptions& options) {
  const io::FieldReader input(world, options.input, options.imaginary);
  const io::FieldReader kernel(world, options.kernel);
  const int axis = signal_axis(input.shape(), options);
  const Filters filters = filters_in(kernel, input, axis);
  const io::Element element{
      input.element().domain == Domain::real ? kernel.element().domain : Domain::complex,
      options.common.precision.value_or(std::max(input.element().precision, kernel.element().precision))};
  std::vector<std::filesystem::path> files = input.files();
  for (const std::filesystem::path& file : kernel.files()) files.push_back(file);
  FileJob job(world, options, files);

  Convolution convolution(world.handle(), input.shape(), filters.taps, element.domain, element.precision,
                          {.mode = options.mode,
                           .correlate = options.correlate,
                           .axis = axis,
                           .filter_per_signal = filters.per_signal,
                           .backend = options.common.backend});
  const ConvolutionDescription& layouts = convolution.description();
  Buffer signals;
  Buffer taps;
  Buffer result;
  world.agree([&] {
    signals = convolution.make_signals();
    taps = convolution.make_filters();
    result = convolution.make_result();
  });
  job.create_output(describe_result(input, layouts.result, element.domain, axis, options.output), element.precision);

  job.read(kernel, kernel.shape().size() == 1 ? as_line(layouts.filters, axis) : layouts.filters, element, taps);
  job.read(input, layouts.signals, element, signals);
  job.compute([&] {
    world.agree([&] {  // the ranks exchange nothing, so one may fail alone
      convolution.set_filters(taps.data());
      convolution.apply(signals.data(), result.data());
      convolution.synchronize();
    });
  });
  job.write(layouts.result, result);
  job.print_summary(
      fmt::format("{} {} {} with {} taps, {}", options.correlate ? "correlate" : "convolve", name_of(input.shape()),
                  io::name_of_element(element), filters.taps, name_of(options.mode)),
      convolution.summary());
}

}  // namespace

void add_convolve_command(CLI::App& app, const Communicator& world) {
  const auto options = std::make_shared<ConvolveOptions>();
  CLI::App& command = *app.add_subcommand("convolve", "Convolve or correlate signals with a filter, along one axis");
  command.footer("Example: mpirun -np 4 fleetfft convolve in.h5:/signals fir.h5:/taps out.h5 --mode same");
  add_input_options(command, *options, "The one axis along which the signals run (default: the last)");
  command.add_option("KERNEL", options->kernel, "One filter for all signals, or an array with one for each")
      ->type_name("FIELD")
      ->required();
  add_output_options(command, options->output);
  add_enum_option<ConvolutionMode>(command, "--mode", options->mode, "Which outputs to keep (default: full)");
  command.add_flag("--correlate", options->correlate, "Correlate: the filter is reversed and conjugated");
  add_common_options(command, options->common);
  command.callback([&world, options] { run_convolve(world, *options); });
}

}  // namespace fleetfft
