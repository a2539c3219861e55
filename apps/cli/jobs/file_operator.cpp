#include "cli/jobs/file_operator.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "support/fail.hpp"

namespace fleetfft {
namespace {

// The summary's text. `removed_means` are the means that the operator removed from the conditioned field.
std::string describe_work(const InputField& input, const Operation& operation, const FieldConditioning& conditioning,
                          const std::vector<std::complex<double>>& removed_means) {
  const PowerOfTwo back(-conditioning.exponent.value_or(0));
  if (input.series().front()->count() > 1) return operation.name + " " + input.text();
  std::vector<std::string> means;
  means.reserve(removed_means.size());
  for (std::complex<double> mean : removed_means) {
    if (conditioning.offsets) mean += conditioning.offsets->at({std::ssize(means)});
    means.push_back(fmt::format("{:.6g}", back.times(mean.real())));
    if (input.element().domain == Domain::complex) means.back() += fmt::format("{:+.6g}i", back.times(mean.imag()));
  }
  return fmt::format("{} {}{}", operation.name, input.text(),
                     means.empty() ? "" : fmt::format(", less its mean {}", fmt::join(means, ",")));
}

FieldConditioning begin_reading(FileJob& job, const InputField& input, const Operation& operation, Index points) {
  job.begin_reading(points);
  const Needs needs{.element = input.element(), .axes = operation.mean_axes, .gain = operation.gain};
  return input.condition(job, input.assess(job.world(), needs), needs);
}

Restoration restoration_for(FileJob& job, const InputField& input, const Operation& operation,
                            const FieldConditioning& conditioning) {
  double squares = 0;
  for (const SharedReader& reader : input.readers()) squares += job.squares_read(*reader);
  const double root_mean_square = std::sqrt(squares / static_cast<double>(points_of(input.shape())));
  Restoration restoration{.exponent = conditioning.exponent,
                          .rounding_noise = static_cast<double>(promised_error(input.element().precision) *
                                                                root_mean_square * operation.gain)};
  if (operation.mean_gain != 0 && conditioning.offsets)
    restoration.add_back = [offsets = input.as_result(*conditioning.offsets), gain = operation.mean_gain](
                               const Box& piece, double* values) { offsets.add_to(piece, values, gain); };
  return restoration;
}

const Shape& output_shape(const InputField& input, const Operation& operation) {
  return operation.output_shape.empty() ? input.shape() : operation.output_shape;
}

void apply_resident(FileJob& job, const InputField& input, const Operation& operation) {
  const ElementType element = input.element();
  Operator fused = operation.make ? operation.make()
                                  : Operator(job.world().handle(), input.shape(), element.domain, element.precision,
                                             operation.steps, {}, operation.options);
  const OperatorDescription& layouts = fused.description();
  std::vector<Buffer> fields;
  Buffer result;
  job.world().agree([&] {
    fields.push_back(fused.make_input());
    result = fused.make_output();
  });
  job.create_output(input.describe_result(output_shape(input, operation), layouts.output.fields), element.precision,
                    operation.remedies);

  std::string work;
  job.pipeline(fields, [&](Index index, const std::vector<Buffer>& buffers) {
    const InputField snapshot = input.snapshot(index);
    const FieldConditioning conditioning = begin_reading(job, snapshot, operation, points_in(layouts.input));
    snapshot.read(job, job.region(buffers.front(), layouts.input, element));
    return [&, snapshot, conditioning, field = buffers.front().data()] {
      job.begin_computing();
      fused(field, result.data());
      job.world().agree([&] { fused.synchronize(); });
      work = describe_work(input, operation, conditioning, fused.removed_means());
      job.begin_writing(points_in(layouts.output), restoration_for(job, snapshot, operation, conditioning));
      job.write(input.as_result(job.region(result, layouts.output, element)));
    };
  });
  job.finish(work, fused.summary());
  fused.close();
}

void apply_streamed(FileJob& job, const InputField& input, const Operation& operation) {
  if (operation.why_not_streamed != nullptr) fail(Status::out_of_memory, "{}", operation.why_not_streamed);
  const ElementType element = input.element();
  const StreamedTransform forward = job.plan_streaming(input.shape(), element, operation.options);
  Options back_options = operation.options;
  std::optional<ModePass> steps;
  if (!operation.steps.empty())
    back_options.fields =
        steps.emplace(job.streaming(), input.shape(), element, operation.options, operation.steps).output_fields();
  const StreamedTransform back = job.plan_streaming(output_shape(input, operation), element, back_options);
  job.create_output(input.describe_result(back.field().shape, back_options.fields), element.precision,
                    operation.remedies);

  std::string work;
  job.for_each_snapshot([&](Index index) {
    const InputField snapshot = input.snapshot(index);
    const FieldConditioning conditioning = begin_reading(job, snapshot, operation, points_in(forward.field().layout));
    HostArray spectrum = forward.first_pass_forward([&](const Region& slab) { snapshot.read(job, slab); });
    job.begin_computing(forward.second_pass_points() + back.second_pass_points());
    forward.second_pass(Direction::forward, spectrum);
    work = describe_work(input, operation, conditioning,
                         steps ? steps->apply(spectrum) : std::vector<std::complex<double>>());
    back.second_pass(Direction::inverse, spectrum);
    job.begin_writing(points_in(back.field().layout), restoration_for(job, snapshot, operation, conditioning));
    back.first_pass_inverse(std::move(spectrum), [&](const Region& slab) { job.write(input.as_result(slab)); });
  });
  job.finish(work, forward.summary());
}

}  // namespace

void add_operator_options(CLI::App& command, FieldOptions& options) {
  add_field_options(command, options);
  add_output_options(command, options.output);
  add_common_options(command, options.common);
}

void apply_to_file(const Communicator& world, const FieldOptions& options, const InputField& input,
                   const Operation& operation) {
  std::vector<const Series*> inputs = input.series();
  if (operation.other_input != nullptr) inputs.push_back(operation.other_input);
  FileJob job(world, options, inputs);
  job.run([&] { apply_resident(job, input, operation); }, [&] { apply_streamed(job, input, operation); });
}

}  // namespace fleetfft
