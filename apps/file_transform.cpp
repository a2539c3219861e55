#include "file_transform.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "fleetfft/plan.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

template <class Value>
void override_each(std::vector<Value>& values, const std::vector<Value>& given, const char* option,
                   const std::vector<int>& axes) {
  if (given.size() == 1)
    std::fill(values.begin(), values.end(), given.front());
  else if (given.size() == values.size())
    values = given;
  else if (!given.empty())
    refuse("{} has {} entries, but the transformed axes are {}; give one for each, or one for all", option,
           given.size(), fmt::join(axes, ","));
}

Shape along(const Shape& shape, const std::vector<int>& axes) {
  Shape lengths(axes.size());
  std::transform(axes.begin(), axes.end(), lengths.begin(), [&](int axis) { return shape[axis]; });
  return lengths;
}

Options plan_options_for(const Shape& input_shape, const io::Conventions& result, const TransformOptions& flags) {
  Options options = flags.common.plan_options();
  options.axes = result.axes;
  options.kinds = result.kinds;
  options.lengths = result.lengths;
  options.norm = result.norm;
  options.tensor_cores = flags.tensor_cores;
  options.directions = result.is_spectrum ? Directions::forward : Directions::inverse;
  if (!result.is_spectrum && input_shape != result.spectrum_shape())
    options.spectrum_lengths = along(input_shape, result.axes);
  // Padding and cropping move the points, which one buffer could do only by way of as much workspace.
  options.in_place = options.spectrum_lengths.empty() && result.lengths == along(result.real_shape, result.axes);
  options.overwrite_input = !options.in_place;
  return options;
}

std::string way_to_scale_down(const io::Conventions& result) {
  const Norm scaled = result.is_spectrum ? Norm::forward : Norm::backward;
  return result.norm == scaled ? FileJob::kScaleTheInput : "use --norm " + name_of(scaled);
}

}  // namespace

void TransformOptions::override_in(io::Conventions& transform) const {
  override_each(transform.kinds, kinds, "--kinds", transform.axes);
  override_each(transform.lengths, lengths, "--lengths", transform.axes);
  transform.norm = norm.value_or(transform.norm);
}

void add_transform_options(CLI::App& command, TransformOptions& options) {
  add_input_options(command, options, "The axes to transform (default: all); a real field is halved on the last dft");
  add_output_options(command, options.output);
  add_text_option(
      command, "--kinds", "K,K,...", [&options](const std::string& text) { options.kinds = parse_kinds(text); },
      "dft (the default), dct1 to dct4 or dst1 to dst4: one for each transformed axis, or one for all");
  add_text_option(
      command, "--lengths", "N,N,...", [&options](const std::string& text) { options.lengths = parse_lengths(text); },
      "Lengths of the transforms, as NumPy's n and s: IN is padded with zeros or cropped");
  add_enum_option<Norm>(command, "--norm", options.norm, "Which direction is scaled by 1/N (default: backward)");
  command.add_flag("--tensor-cores", options.tensor_cores, "With --precision f16: butterflies on tensor cores");
  add_common_options(command, options.common);
}

void transform_file(const Communicator& world, const io::FieldReader& input, const io::Conventions& result,
                    const TransformOptions& options) {
  const bool forward = result.is_spectrum;
  const Precision precision = options.common.precision.value_or(input.element().precision);
  FileJob job(world, options, input.files());

  const Options plan_options = plan_options_for(input.shape(), result, options);
  Plan plan(world.handle(), result.real_shape, result.domain, precision, plan_options);
  Buffer field;
  Buffer separate_spectrum;
  world.agree([&] {
    field = plan.make_field();
    if (!plan_options.in_place) separate_spectrum = plan.make_spectrum();
  });
  Buffer& spectrum = plan_options.in_place ? field : separate_spectrum;
  job.create_output(result, precision);

  const io::Element element{forward ? result.domain : result.spectrum_domain(), precision};
  job.read(input, forward ? plan.field_layout() : plan.spectrum_layout(), element, forward ? field : spectrum);
  job.compute([&] {
    if (forward)
      plan.forward(field.data(), spectrum.data());
    else
      plan.inverse(spectrum.data(), field.data());
    world.agree([&] { plan.synchronize(); });
  });
  job.write(forward ? plan.spectrum_layout() : plan.field_layout(), forward ? spectrum : field,
            way_to_scale_down(result));
  job.print_summary(fmt::format("{} {} {}", name_of(forward ? Direction::forward : Direction::inverse),
                                name_of(input.shape()), io::name_of_element(element)),
                    plan.summary());
  plan.close();
}

}  // namespace fleetfft
