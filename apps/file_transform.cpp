#include "file_transform.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <numeric>

#include "fleetfft/plan.hpp"
#include "io/field_writer.hpp"
#include "stopwatch.hpp"
#include "support/fail.hpp"

namespace fleetfft {

std::vector<int> TransformOptions::axes_for(const Shape& shape) const {
  const auto count = static_cast<int>(shape.size());
  std::vector<int> chosen(axes.empty() ? count : 0);
  std::iota(chosen.begin(), chosen.end(), 0);
  for (const int given : axes) {
    if (given < -count || given >= count)
      refuse("--axes has {}, but the shape {} has axes 0 to {}", given, name_of(shape), count - 1);
    const int axis = (given + count) % count;
    if (std::count(chosen.begin(), chosen.end(), axis) != 0) refuse("--axes has axis {} twice", axis);
    chosen.push_back(axis);
  }
  return chosen;
}

void add_transform_options(CLI::App& command, TransformOptions& options) {
  command.add_option("IN", options.input, "FILE[:DATASET][[SELECTION]], as in 'run.h5:/u[0,...]'")
      ->type_name("FIELD")
      ->required();
  add_output_options(command, options.output);
  add_text_option(
      command, "--imag", "FIELD", [&options](const std::string& text) { options.imaginary = text; },
      "The imaginary part of IN, where it is kept apart");
  add_text_option(
      command, "--axes", "A,B,...",
      [&options](const std::string& text) { options.axes = parse_integers(text, "--axes"); },
      "The axes to transform (default: all); a real transform halves the last one given");
  add_enum_option<Norm>(command, "--norm", options.norm, "Which direction is scaled by 1/N (default: backward)");
  add_common_options(command, options.common);
}

void transform_file(const Communicator& world, const io::FieldReader& input, io::Conventions result,
                    const TransformOptions& options) {
  const bool forward = result.is_spectrum;
  const Precision precision = options.common.precision.value_or(input.element().precision);
  result.box =
      options.output.box_for(result.real_shape, input.conventions() ? input.conventions()->box : std::vector<double>());
  io::FieldWriter output(world, options.output.field, {options.output.overwrite, input.files()});

  Options plan_options = options.common.plan_options();
  plan_options.axes = result.axes;
  plan_options.norm = result.norm;
  plan_options.in_place = true;
  plan_options.directions = forward ? Directions::forward : Directions::inverse;
  Stopwatch stopwatch(world);
  Plan plan(world.handle(), result.real_shape, result.domain, precision, plan_options);
  Buffer buffer;
  world.agree([&] { buffer = plan.make_field(); });
  const double plan_seconds = stopwatch.lap();

  output.create(result, precision);
  const double create_seconds = stopwatch.lap();

  const io::Element input_element{forward ? result.domain : Domain::complex, precision};
  input.read(forward ? plan.field_layout() : plan.spectrum_layout(), input_element, buffer);
  const double read_seconds = stopwatch.lap();

  if (forward)
    plan.forward(buffer.data(), buffer.data());
  else
    plan.inverse(buffer.data(), buffer.data());
  world.agree([&] { plan.synchronize(); });
  const double transform_seconds = stopwatch.lap();

  output.write(forward ? plan.spectrum_layout() : plan.field_layout(), buffer);
  const double write_seconds = create_seconds + stopwatch.lap();

  if (world.rank() == 0 && !options.common.quiet)
    fmt::print(stderr, "{} {} {} -> {} on {}; plan {:.3f} s, read {:.3f} s, transform {:.3f} s, write {:.3f} s\n",
               name_of(forward ? Direction::forward : Direction::inverse), name_of(input.shape()),
               io::name_of_element(input_element), output.name(), plan.summary(), plan_seconds, read_seconds,
               transform_seconds, write_seconds);
  plan.close();
}

}  // namespace fleetfft
