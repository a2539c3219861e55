#include "streaming/mode_pass.hpp"

#include <algorithm>

#include "streaming/layout_axes.hpp"

namespace fleetfft {
namespace {

constexpr std::size_t kLargestUsefulPart = std::size_t{1} << 29;

OperatorRequest request_for(const std::vector<Pointwise>& steps, const std::optional<ShellOptions>& shells = {}) {
  const Ends ends{Basis::spectrum, Basis::spectrum};
  return {steps, ends, shells};
}

// Adds numbers_of(result) for each of a part's results in turn.
void add_to(std::vector<double>& totals, const auto& results, const auto& numbers_of) {
  std::size_t next = 0;
  for (const auto& result : results)
    for (const double number : numbers_of(result))
      (next++ < totals.size() ? totals[next - 1] : totals.emplace_back()) += number;
}

// A shell in a form that can be added up over parts.
constexpr std::size_t kTotalsOfAShell = 7;
std::array<double, kTotalsOfAShell> totals_of_shell(const Shell& shell) {
  const auto modes = static_cast<double>(shell.modes);
  return {modes,
          modes * shell.mean_k,
          shell.power.real(),
          shell.power.imag(),
          modes * shell.mean_mu,
          shell.quadrupole,
          shell.hexadecapole};
}

Shell shell_of(const double* totals) {
  const double modes = std::max(totals[0], 1.0);
  return {std::llround(totals[0]), totals[1] / modes, {totals[2], totals[3]}, totals[4] / modes, totals[5], totals[6]};
}

}  // namespace

ModePass::ModePass(StreamingContext& context, const Shape& shape, ElementType element, const Options& options,
                   const std::vector<Pointwise>& steps)
    : ModePass(context, shape, element, options, request_for(steps)) {}

ModePass::ModePass(StreamingContext& context, const Shape& shape, ElementType element, const Options& options,
                   const ShellOptions& shells)
    : ModePass(context, shape, element, options, request_for(shells.steps, shells)) {}

ModePass::ModePass(StreamingContext& context, const Shape& shape, ElementType element, const Options& options,
                   OperatorRequest request)
    : context_(context),
      field_{shape, element.domain, element.precision,
             context.on_own_device(
                 {.fields = options.fields, .axes = options.axes, .kinds = options.kinds, .norm = options.norm})},
      request_(std::move(request)) {
  context.world.agree([&] {
    const Pipeline pipeline = make_pipeline(make_problem(field_, true), request_, 1);
    const Problem& problem = pipeline.input.problem;
    modes_.assign(problem.spectrum_shape.begin() + 1, problem.spectrum_shape.begin() + problem.axes);
    output_fields_ = pipeline.output.problem.shape[0];
    Index most_fields = output_fields_;
    for (const PipelineStage& stage : pipeline.stages) {
      most_fields = std::max(most_fields, stage.before.problem.shape[0]);
      if (stage.op->recipe.form == kernels::OpForm::tridiagonal) solved_axis_ = stage.op->solved_axis;
    }
    constexpr int kArrays = 3;  // the input, the output or second spectrum, and workspace
    const std::size_t line_bytes =
        kArrays * most_fields * with_whole_lines({}).points() * 2 * problem.arithmetic_bytes();
    lines_per_part_ = std::max<std::size_t>(1, std::min(field_.options.memory_limit, kLargestUsefulPart) / line_bytes);
  });
}

bool ModePass::can_sum(const ShellOptions& shells) {
  return shells.binned == Basis::spectrum &&
         std::ranges::all_of(shells.steps, [](const Pointwise& step) { return step.basis == Basis::spectrum; });
}

Box ModePass::with_whole_lines(Box lines) const {
  if (solved_axis_ && lines.points() > 0) lines[*solved_axis_] = {0, modes_[*solved_axis_]};
  return lines;
}

void ModePass::for_each_part(const HostArray& spectrum,
                             const std::function<void(Operator*, const Region&)>& work) const {
  const Communicator& world = context_.world;
  Box lines = spectrum.layout().box;
  if (solved_axis_ && lines.points() > 0) lines[*solved_axis_] = {0, 1};
  const Pieces parts(lines, 1, lines_per_part_);
  const auto rounds = static_cast<Index>(world.reduce_all(static_cast<double>(parts.count()), MPI_MAX));
  OperatorRequest request = request_;
  Buffer input;
  for (Index round = 0; round < rounds; ++round) {
    std::optional<Operator> steps;
    world.agree([&] {
      if (round >= parts.count()) return;
      request.part = with_whole_lines(parts[round]);
      steps.emplace(std::nullopt, field_.shape, field_.domain, field_.precision, field_.options, request);
      if (round == 0) input = steps->make_input();  // no later part is larger
    });
    const Layout layout = steps ? steps->description().input : dense_layout(kNoPoints, spectrum.layout().axes, 1);
    const Region part{context_.staging, input, layout, spectrum.region().element};
    spectrum.load(part);
    work(steps ? &*steps : nullptr, part);
  }
}

void ModePass::sum_over_ranks(std::vector<double>& values) const {
  values.resize(static_cast<std::size_t>(context_.world.reduce_all(static_cast<double>(values.size()), MPI_MAX)));
  context_.world.sum_all(values);
}

std::vector<std::complex<double>> ModePass::apply(HostArray& spectrum) const {
  const Communicator& world = context_.world;
  const auto axes = static_cast<int>(modes_.size());
  if (solved_axis_) {
    Shape lines = modes_;
    lines[*solved_axis_] = 1;
    spectrum.rearrange(
        dense_layout(with_whole_lines(share_of(lines, world.rank(), world.size())), axes, spectrum.layout().fields));
  }
  std::optional<HostArray> resized;
  if (output_fields_ != spectrum.layout().fields)
    resized.emplace(world, dense_layout(spectrum.layout().box, axes, output_fields_), spectrum.region().element);
  Buffer output;
  std::vector<double> totals;  // the parts of each mean in turn
  for_each_part(spectrum, [&](Operator* steps, const Region& part) {
    world.agree([&] {
      if (steps == nullptr) return;
      if (output.bytes() == 0) output = steps->make_output();
      (*steps)(part.buffer.data(), output.data());
      steps->synchronize();
      add_to(totals, steps->removed_means(), [](std::complex<double> mean) {
        return std::array{mean.real(), mean.imag()};
      });
    });
    (resized ? *resized : spectrum)
        .store({part.staging, output, steps != nullptr ? steps->description().output : part.layout, part.element});
  });
  if (resized) spectrum = std::move(*resized);
  sum_over_ranks(totals);
  std::vector<std::complex<double>> means;
  for (std::size_t first = 0; first < totals.size(); first += 2) means.emplace_back(totals[first], totals[first + 1]);
  return means;
}

std::vector<Shell> ModePass::sum(const HostArray& spectrum, const HostArray& other) const {
  const bool crosses = request_.shells->cross;
  Buffer second;
  std::vector<double> totals;
  for_each_part(spectrum, [&](Operator* steps, const Region& part) {
    if (crosses) {
      context_.world.agree([&] {
        if (steps != nullptr && second.bytes() == 0) second = steps->make_buffer(steps->description().stored_bytes);
      });
      other.load({part.staging, second, steps != nullptr ? steps->description().stored : part.layout, part.element});
    }
    context_.world.agree([&] {
      if (steps != nullptr)
        add_to(totals, Shells(std::move(*steps))(part.buffer.data(), second.data()), totals_of_shell);
    });
  });
  sum_over_ranks(totals);
  std::vector<Shell> shells;
  for (std::size_t first = 0; first < totals.size(); first += kTotalsOfAShell)
    shells.push_back(shell_of(&totals[first]));
  return shells;
}

}  // namespace fleetfft
