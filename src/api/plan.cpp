#include "fleetfft/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>

#include "api/blueprint.hpp"
#include "api/checks.hpp"
#include "api/program.hpp"
#include "plan/layouts.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft {
namespace {

constexpr std::size_t kWorkspaceAlignment = 16;

// All that the ranks must agree on.
std::vector<std::string> terms_of(const Problem& problem, const Options& options) {
  std::string transforms;
  for (int axis = 0; axis < problem.axes; ++axis)
    if (const std::optional<Kind> kind = problem.kinds[axis])
      transforms += fmt::format(" {} on axis {} of length {} with {} modes;", name_of(*kind),
                                problem.callers_axis(axis), problem.lengths[axis], problem.spectrum_shape[axis]);
  return {problem.name,
          fmt::format("axes with{} halving {}", transforms, problem.real_axis - problem.first_axis),
          fmt::format("tensor_cores {}", options.tensor_cores),
          "norm " + name_of(options.norm),
          fmt::format("in_place {}", options.in_place),
          fmt::format("spectrum_boxes {}", static_cast<int>(options.spectrum_boxes)),
          fmt::format("directions {}", static_cast<int>(options.directions)),
          "back end " + name_of(options.backend),
          "decomposition " + name_of(options.decomposition),
          "grid " + name_of(options.grid),
          "transport " + name_of(options.transport),
          fmt::format("pieces of {} bytes", piece_limit())};
}

Problem agreed_problem(const Communicator& communicator, const ProblemOn& problem_on, const Options& options) {
  Problem problem;
  std::vector<std::string> terms;
  communicator.agree([&] {
    problem = problem_on(communicator.size());
    terms = terms_of(problem, options);
  });
  check_agreement(communicator, terms);
  return problem;
}

std::vector<const Exchange*> exchanges_of(const Blueprint& blueprint) {
  std::vector<const Exchange*> exchanges;
  for (const Schedule& schedule : blueprint.schedules)
    for (const Step& step : schedule.steps)
      if (const auto* exchange = std::get_if<Exchange>(&step)) exchanges.push_back(exchange);
  return exchanges;
}

// An array's buffer, and that of its imaginary parts, which has no bytes unless it is split.
std::array<Extent, 2> extents_of(const char* role, Operand<const void> operand, bool split, std::size_t bytes) {
  if (bytes > 0 && split != (operand.imaginary != nullptr))
    refuse("the {} was planned {}, so give it as {}", role, split ? "split" : "in one array",
           split ? "{real parts, imaginary parts}" : "one pointer");
  return {{{role, operand.data, bytes}, {role, operand.imaginary, split ? bytes : 0}}};
}

}  // namespace

class Plan::Implementation {
 public:
  Implementation(std::optional<MPI_Comm> parent, const Shape& shape, Domain domain, Precision precision,
                 const Options& wanted)
      : communicator(parent ? Communicator(*parent) : Communicator()),
        options(wanted),
        problem_on([=](int ranks) { return make_problem(shape, domain, precision, wanted, ranks); }),
        problem(agreed_problem(communicator, problem_on, options)),
        placement(place(communicator, options)),
        blueprint(checked_blueprint()),
        program(communicator, placement.device, blueprint.schedules),
        connection(connect(communicator, parent.value_or(MPI_COMM_NULL), placement, options.transport,
                           exchanges_of(blueprint))) {
    communicator.agree([&] {
      if (!options.caller_workspace) own_workspace_ = allocate(blueprint.description.workspace_bytes, 0);
      workspace_ = own_workspace_.data();
    });
  }

  // `held` is what this plan has already taken of the memory that it needs.
  Buffer allocate(std::size_t bytes, std::size_t held) const {
    try {
      return {placement.device, bytes};
    } catch (const Error& error) {
      const std::size_t capacity = placement.device->free_bytes() + held;
      if (error.status() != Status::out_of_memory || capacity >= blueprint.total_bytes) throw;
      fail_for_memory(problem_on, options, placement.device->limits(), communicator.size(), blueprint.total_bytes,
                      capacity);
    }
  }

  void set_workspace(void* workspace, std::size_t bytes) {
    const std::size_t needed = blueprint.description.workspace_bytes;
    if (bytes < needed) refuse("the workspace has {} bytes; the plan needs {}", bytes, needed);
    Extent{"workspace", workspace, needed}.check(*placement.device, kWorkspaceAlignment);
    workspace_ = workspace;
  }

  // Refuses a bad call before anything is launched.
  Addresses addresses_for(Direction direction, Operand<const void> input, Operand<void> output, Stream stream) const {
    const bool forward = direction == Direction::forward;
    const Operand<const void> written(output.data, output.imaginary);
    if (!includes(options.directions, direction))
      refuse("this plan was made without the {} direction", name_of(direction));
    check_buffers(forward ? input : written, forward ? written : input);
    if (connection.wire && connection.transport == Transport::mpi) {
      if (placement.device->is_capturing(stream))
        refuse("the mpi transport blocks the host, so a graph cannot capture it. Use nccl.");
    }
    if (connection.wire && !mpi_is_running()) refuse("a distributed plan cannot run after MPI_Finalize");
    return {
        {const_cast<void*>(input.data), output.data, workspace_, const_cast<void*>(input.imaginary), output.imaginary}};
  }

  const std::vector<Step>& steps(Direction direction) const {
    return blueprint.schedules[static_cast<int>(direction)].steps;
  }

  void run_step(Direction direction, std::size_t step, const Addresses& addresses, Stream stream) const {
    program.run_step(static_cast<int>(direction), step, addresses, connection.wire.get(), stream);
  }

  void run(Direction direction, Operand<const void> input, Operand<void> output, Stream stream) const {
    const Addresses addresses = addresses_for(direction, input, output, stream);
    for (std::size_t step = 0; step < steps(direction).size(); ++step) run_step(direction, step, addresses, stream);
  }

  CallerArrays arrays_of(int rank) const {
    if (rank < 0 || rank >= communicator.size()) refuse("there is no rank {} among {}", rank, communicator.size());
    return caller_arrays(problem, blueprint.description.grid, rank);
  }

  const Communicator communicator;
  const Options options;
  const ProblemOn problem_on;
  const Problem problem;
  const Placement placement;
  Blueprint blueprint;
  const Program program;
  const Connection connection;

 private:
  Blueprint checked_blueprint() const {
    std::optional<Blueprint> made;
    communicator.agree([&] {
      const DeviceLimits limits = placement.device->limits();
      std::size_t capacity = placement.device->capacity(placement.sharers);
      if (options.memory_limit != 0) capacity = std::min(capacity, options.memory_limit);
      // The arrays alone may be too large even to plan for.
      const Grid grid = choose_grid(problem, communicator.size(), options.decomposition, options.grid);
      std::size_t needed = caller_arrays(problem, grid, communicator.rank()).spectrum.bytes;
      if (needed / 16 <= capacity)
        needed = made.emplace(problem, options, limits, communicator.size(), communicator.rank()).total_bytes;
      if (needed > capacity) fail_for_memory(problem_on, options, limits, communicator.size(), needed, capacity);
    });
    return std::move(*made);
  }

  void check_buffers(Operand<const void> field, Operand<const void> spectrum) const {
    const Description& sizes = blueprint.description;
    const Extent workspace{"workspace", workspace_, sizes.workspace_bytes};
    if (workspace_ == nullptr && workspace.bytes > 0)
      refuse("the plan was made with caller_workspace: call set_workspace() with {} bytes first", workspace.bytes);
    const auto fields = extents_of("field", field, problem.field.split, sizes.field_bytes);
    const auto spectra = extents_of("spectrum", spectrum, problem.spectrum.split, sizes.spectrum_bytes);
    for (const auto& parts : {fields, spectra}) {
      const std::size_t alignment = scalar_bytes(problem.precision) * std::size_t{parts[1].bytes > 0 ? 1U : 2U};
      for (const Extent& part : parts) {
        part.check(*placement.device, alignment);
        if (part.overlaps(workspace)) refuse("the workspace overlaps the {}", part.role);
      }
      if (parts[1].bytes > 0 && parts[0].memory == parts[1].memory)
        refuse("the {}'s real and imaginary parts overlap", parts[0].role);
    }
    if (problem.in_place && field.data == spectrum.data && field.imaginary == spectrum.imaginary) return;
    for (const Extent& part : fields)
      if (part.overlaps(spectra[0]) || part.overlaps(spectra[1]))
        refuse("the field and the spectrum overlap; they may be one buffer only in a plan made with in_place");
  }

  Buffer own_workspace_;
  void* workspace_ = nullptr;
};

Plan::Plan(MPI_Comm communicator, const Shape& shape, Domain domain, Precision precision, const Options& options)
    : implementation_(std::make_unique<Implementation>(communicator, shape, domain, precision, options)) {}

Plan::Plan(const Shape& shape, Domain domain, Precision precision, const Options& options)
    : implementation_(std::make_unique<Implementation>(std::nullopt, shape, domain, precision, options)) {}

Plan::Plan(Plan&&) noexcept = default;
Plan& Plan::operator=(Plan&&) noexcept = default;
Plan::~Plan() = default;

Plan::Implementation& Plan::open() const {
  if (!implementation_) refuse("the plan is closed");
  return *implementation_;
}

void Plan::forward(Operand<const void> field, Operand<void> spectrum, Stream stream) {
  open().run(Direction::forward, field, spectrum, stream);
}

void Plan::inverse(Operand<const void> spectrum, Operand<void> field, Stream stream) {
  open().run(Direction::inverse, spectrum, field, stream);
}

std::vector<StepTime> Plan::profile(Direction direction, Operand<const void> input, Operand<void> output,
                                    Stream stream) {
  const Implementation& plan = open();
  const Addresses addresses = plan.addresses_for(direction, input, output, stream);
  const std::vector<Step>& steps = plan.steps(direction);
  const std::vector<double> milliseconds = plan.placement.device->time(
      steps.size(), [&](std::size_t step) { plan.run_step(direction, step, addresses, stream); }, stream);
  std::vector<StepTime> times;
  for (std::size_t step = 0; step < steps.size(); ++step)
    times.push_back({std::visit([](const auto& work) { return work.name; }, steps[step]),
                     std::holds_alternative<Exchange>(steps[step]), milliseconds[step]});
  return times;
}

void Plan::synchronize(Stream stream) { open().placement.device->synchronize(stream); }

void Plan::check_sizes(std::size_t field_bytes, std::size_t spectrum_bytes) const {
  check_size("field", field_bytes, description().field_bytes);
  check_size("spectrum", spectrum_bytes, description().spectrum_bytes);
}

void Plan::check_spectrum_domain(Domain expected) const {
  if (description().spectrum_domain != expected)
    refuse("with these kinds the spectrum is {}: use a {}", name_of(description().spectrum_domain),
           expected == Domain::real ? "RealPlan" : "RealToRealPlan");
}

Buffer Plan::make_field() const { return open().allocate(description().field_bytes, description().workspace_bytes); }

Buffer Plan::make_spectrum() const {
  return open().allocate(description().spectrum_bytes, description().workspace_bytes);
}

Buffer Plan::make_buffer(std::size_t bytes) const { return {open().placement.device, bytes}; }

void Plan::set_workspace(void* workspace, std::size_t bytes) { open().set_workspace(workspace, bytes); }

const Description& Plan::description() const { return open().blueprint.description; }

Layout Plan::field_layout(int rank) const { return public_layout(open().problem, open().arrays_of(rank).field, false); }

Layout Plan::spectrum_layout(int rank) const {
  return public_layout(open().problem, open().arrays_of(rank).spectrum, true);
}

Backend Plan::backend() const { return open().placement.backend(); }
Transport Plan::transport() const { return open().connection.transport; }
int Plan::device() const { return open().placement.device->ordinal(); }
bool Plan::ranks_share_a_gpu() const { return open().placement.gpus_shared; }

std::string Plan::summary() const {
  return fmt::format("{}, grid {}, {}", open().placement.summary(), name_of(description().grid),
                     open().connection.summary);
}

void Plan::close() {
  if (!implementation_) return;
  const std::unique_ptr<Implementation> closing = std::move(implementation_);
  if (closing->connection.wire && mpi_is_running()) closing->connection.wire->close();
}

const char* version() { return FLEETFFT_VERSION; }

}  // namespace fleetfft
