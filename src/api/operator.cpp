#include "fleetfft/operator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "plan/front_end/operator.hpp"
#include "runtime/plan_core.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft {
namespace {

// User code on a GPU gets its numbers in the plan's precision.
void check_range(const char* what, std::span<const double> values, Backend backend, Precision precision) {
  for (const double value : values)
    if (backend == Backend::cuda && precision == Precision::f32 && std::isfinite(value) &&
        std::abs(value) > std::numeric_limits<float>::max())
      refuse("the {} {} does not fit the f32 of user code on a GPU; give its square root, or use f64", what, value);
}

// Refuses user code that lacks its half for the back end. Compiling would say so less clearly, or not at all.
void check_code(const Pipeline& pipeline, Backend backend) {
  const bool on_host = backend == Backend::host;
  for (const PipelineStage& stage : pipeline.stages) {
    if (!stage.op || stage.op->recipe.form != kernels::OpForm::code) continue;
    const Code& code = stage.op->code;
    if (on_host ? !code.callable && !code.batch : code.source.empty())
      refuse("the user code has no {}, which the {} back end needs", on_host ? "callable" : "CUDA source",
             name_of(backend));
    for (const std::vector<double>& table : code.tables)
      check_range("table entry", table, backend, stage.before.problem.precision);
  }
}

const StoredArray& stored_array_numbered(const OperatorDescription& description, int array) {
  const std::vector<StoredArray>& arrays = description.stored_arrays;
  if (arrays.empty()) refuse("the operator has no step that reads a stored array");
  if (array < 0 || array >= std::ssize(arrays))
    refuse("there is no stored array {}; the operator reads {}, numbered from 0", array, arrays.size());
  return arrays[array];
}

}  // namespace

Operator::Operator(Ranks ranks, const Shape& shape, Domain domain, Precision precision,
                   const std::vector<Pointwise>& steps, const Ends& ends, const Options& options)
    : Operator(ranks, shape, domain, precision, options, OperatorRequest{steps, ends}) {}

Operator::Operator(Ranks ranks, const Shape& shape, Domain domain, Precision precision, const Options& options,
                   const OperatorRequest& request)
    : Plan(std::make_unique<Implementation>(
          ranks, Request{shape, domain, precision, options},
          [request](const Request& on) { return std::make_unique<OperatorFrontEnd>(on, request); })) {
  const Implementation& core = open();
  const Description& whole = core.blueprint.description;
  description_ = {.grid = whole.grid,
                  .input = whole.field,
                  .output = whole.spectrum,
                  .stored = {},
                  .input_domain = core.blueprint.schedules[0].signature.arrays[0].domain(),
                  .output_domain = whole.spectrum_domain,
                  .input_bytes = whole.field_bytes,
                  .output_bytes = whole.spectrum_bytes,
                  .workspace_bytes = whole.workspace_bytes,
                  .mapped_bytes = whole.mapped_bytes,
                  .wire_bytes = whole.wire_bytes,
                  .traffic = whole.traffic};
  core.communicator.agree([&] {
    check_code(pipeline(), backend());
    for (const PipelineStage& stage : pipeline().stages)
      if (stage.op && !stage.op->rows.empty())
        check_shift(stage, whole.grid, static_cast<double>(stage.op->shift / stage.op->shift_factor));
    for (int number = 0; number < pipeline().stored_arrays; ++number) {
      const PipelineStage& stage = *pipeline().storing_stage(number);
      const CallerArray array =
          stored_array(stage, whole.grid, core.communicator.rank(), number - stage.op->recipe.first_stored);
      description_.stored_arrays.push_back({array.layout, array.domain(), static_cast<std::size_t>(array.bytes)});
    }
    if (!description_.stored_arrays.empty()) {
      const StoredArray& first = description_.stored_arrays[0];
      description_.stored = first.layout;
      description_.stored_domain = first.domain;
      description_.stored_bytes = first.bytes;
    }
    if (pipeline().results == 0) return;
    const std::vector<double> zeros(pipeline().results);
    results_ = make_buffer(bytes_of(zeros));
    results_.upload(zeros.data(), results_.bytes());
    adds_to_results_ = pipeline().sums > 0 || request.shells;
  });
}

const Pipeline& Operator::pipeline() const { return dynamic_cast<const OperatorFrontEnd&>(*open().front_end).pipeline; }

// Refuses a bad call, and otherwise sets its sums to zero.
Addresses Operator::begin_call(Operand<const void> input, Operand<void> output, Stream stream) {
  const Implementation& core = open();
  Addresses addresses = core.addresses_for(0, input, output);
  for (std::size_t array = 0; array < description_.stored_arrays.size(); ++array) {
    const Extent stored{"", stored_[array], description_.stored_arrays[array].bytes};
    if (stored_[array] == nullptr && stored.bytes > 0)
      refuse("the operator has no stored array {}yet: call set_stored()", array == 0 ? "" : fmt::format("{} ", array));
    if (stored.overlaps({"", output.data, description_.output_bytes})) refuse("the stored array overlaps the output");
  }
  addresses.bases[static_cast<int>(Space::results)] = results_.data();
  addresses.stored = stored_;
  addresses.parameters = parameters_;
  addresses.shift = shift_;
  addresses.counts_modes = counts_modes_;
  if (adds_to_results_) {
    core.connection.check_call(stream);
    core.placement.device->clear(results_.data(), results_.bytes(), stream);
  }
  return addresses;
}

void Operator::operator()(Operand<const void> input, Operand<void> output, Stream stream) {
  open().program.run(0, begin_call(input, output, stream), stream);
}

std::vector<StepTime> Operator::profile(Operand<const void> input, Operand<void> output, Stream stream) {
  return open().program.profile(0, begin_call(input, output, stream), stream, true);
}

std::vector<StepTime> Operator::profile_kernels(Operand<const void> input, Operand<void> output, Stream stream) {
  return open().program.profile(0, begin_call(input, output, stream), stream, false);
}

void Operator::set_parameters(std::span<const double> parameters) {
  if (parameters.size() > parameters_.size())
    refuse("there are {} parameters; the limit is {}", parameters.size(), parameters_.size());
  const auto is_code = [](const PipelineStage& stage) {
    return stage.op && stage.op->recipe.form == kernels::OpForm::code;
  };
  if (std::ranges::none_of(pipeline().stages, is_code)) refuse("the operator has no user code to read parameters");
  check_range("parameter", parameters, backend(), open().request.precision);
  std::fill(std::ranges::copy(parameters, parameters_.begin()).out, parameters_.end(), 0);
}

void Operator::set_shift(double shift) {
  const auto has_shift = [](const PipelineStage& stage) { return stage.op && stage.op->shift_factor != 0; };
  if (const auto count = std::ranges::count_if(pipeline().stages, has_shift); count != 1)
    refuse("set_shift() needs one inverse Helmholtz step or tridiagonal solve, and the operator has {}", count);
  if (!std::isfinite(shift)) refuse("the Helmholtz shift is {}; it must be finite", shift);
  if (shift != shift_) check_shift(*std::ranges::find_if(pipeline().stages, has_shift), description_.grid, shift);
  shift_ = shift;
}

void Operator::set_stored(const void* values, int array) {
  const Implementation& core = open();
  const StoredArray& stored = stored_array_numbered(description_, array);
  const int alignment = scalar_bytes(core.request.precision) * (stored.domain == Domain::real ? 1 : 2);
  Extent{"stored array", values, stored.bytes}.check(*core.placement.device, alignment);
  stored_[array] = values;
}

void Operator::set_stored(Buffer values, int array) {
  check_size("stored array", values.bytes(), stored_array_numbered(description_, array).bytes);
  set_stored(values.data(), array);
  owned_stored_[array] = std::move(values);
}

std::vector<double> Operator::summed_results(Stream stream) {
  synchronize(stream);
  std::vector<double> results(results_.bytes() / sizeof(double));
  results_.download(results.data(), results_.bytes());
  open().communicator.sum_all(results);
  return results;
}

std::vector<double> Operator::sums(Stream stream) {
  std::vector<double> totals(pipeline().sums);
  if (totals.empty()) return totals;
  const std::vector<double> results = summed_results(stream);
  for (int copy = 0; copy < kernels::kSumCopies; ++copy)
    for (std::size_t sum = 0; sum < totals.size(); ++sum)
      totals[sum] += results[pipeline().first_sum() + Index{copy} * kMostSums + sum];
  return totals;
}

std::vector<std::complex<double>> Operator::removed_means(Stream stream) {
  const PipelineStage* stage = pipeline().reporting_stage();
  if (stage == nullptr || stage->op->recipe.records == 0 || (shift_ ? *shift_ : stage->op->shift) != 0) return {};
  const Problem& problem = stage->before.problem;
  long double scale = problem.amplitude_scale() * stage->unit;
  for (const std::optional<Kind>& kind : problem.kinds)
    if (problem.options.norm == Norm::ortho && kind && kind != Kind::dft)
      scale *= std::numbers::sqrt2;  // SciPy's edge weight
  const std::vector<double> parts = summed_results(stream);
  std::vector<std::complex<double>> means;
  for (Index part = 0; part < pipeline().first_sum(); part += 2)
    means.emplace_back(parts[part] * scale, problem.real ? 0 : parts[part + 1] * scale);
  return means;
}

const OperatorDescription& Operator::description() const { return description_; }
Buffer Operator::make_input() const { return make_field(); }
Buffer Operator::make_output() const { return make_spectrum(); }

Operator Plan::make_operator(const Pointwise& step, const Ends& ends) const {
  return make_operator(std::vector{step}, ends);
}

Operator Plan::make_operator(const std::vector<Pointwise>& steps, const Ends& ends) const {
  return make_operator_for({steps, ends});
}

Operator Plan::make_operator_for(OperatorRequest steps) const {
  const Implementation& core = open();
  Options options = core.request.options;
  options.grid = description().grid;
  options.device = device();
  options.tuning_file.clear();
  options.tiling = 0;  // the plan's tiling was chosen for other kernels
  steps.has_plans_options = true;
  return {core.ranks(), core.request.shape, core.request.domain, core.request.precision, options, steps};
}

Shape two_thirds_cutoffs(const Shape& shape) {
  Shape cutoffs;
  for (const Index length : shape) cutoffs.push_back((length - 1) / 3);
  return cutoffs;
}

}  // namespace fleetfft
