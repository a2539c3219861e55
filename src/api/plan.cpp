#include "fleetfft/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <optional>

#include "api/blueprint.hpp"
#include "api/program.hpp"
#include "plan/layouts.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft {
namespace {

constexpr std::size_t kWorkspaceAlignment = 16;

// All that the ranks must agree on, as they would read it in a message.
std::vector<std::string> terms_of(const Problem& problem, const Options& options) {
  std::vector<int> axes;
  for (const int axis : problem.transformed) axes.push_back(axis - problem.first_axis);
  return {problem.name(),
          fmt::format("axes {}, halving {}", fmt::join(axes, ","), problem.real_axis - problem.first_axis),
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

Problem agreed_problem(const Communicator& communicator, const Shape& shape, Domain domain, Precision precision,
                       const Options& options) {
  Problem problem;
  std::vector<std::string> mine;
  communicator.agree([&] {
    problem = make_problem(shape, domain, precision, options);
    mine = terms_of(problem, options);
  });
  std::vector<std::string> first = mine;
  for (std::string& term : first) communicator.broadcast(term, 0);
  communicator.agree([&] {
    for (std::size_t term = 0; term < mine.size(); ++term)
      if (mine[term] != first[term]) refuse("the ranks disagree: {} here, but {} on rank 0", mine[term], first[term]);
  });
  return problem;
}

std::vector<const Exchange*> exchanges_of(const Blueprint& blueprint) {
  std::vector<const Exchange*> exchanges;
  for (const Schedule& schedule : blueprint.schedules)
    for (const Step& step : schedule.steps)
      if (const auto* exchange = std::get_if<Exchange>(&step)) exchanges.push_back(exchange);
  return exchanges;
}

bool overlap(const void* a, std::size_t a_bytes, const void* b, std::size_t b_bytes) {
  const auto a_start = reinterpret_cast<std::uintptr_t>(a);
  const auto b_start = reinterpret_cast<std::uintptr_t>(b);
  return a_bytes > 0 && b_bytes > 0 && a_start < b_start + b_bytes && b_start < a_start + a_bytes;
}

}  // namespace

class Plan::Implementation {
 public:
  Implementation(std::optional<MPI_Comm> parent, const Shape& shape, Domain domain, Precision precision,
                 const Options& wanted)
      : communicator(parent ? Communicator(*parent) : Communicator()),
        options(wanted),
        problem(agreed_problem(communicator, shape, domain, precision, options)),
        placement(place(communicator, options)),
        blueprint(checked_blueprint()),
        program(communicator, placement.device, blueprint.schedules),
        connection(
            connect(communicator, parent.value_or(MPI_COMM_NULL), placement, options.transport, exchanges_of(blueprint))) {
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
      fail_for_memory(problem, options, placement.device->limits(), communicator.size(), blueprint.total_bytes,
                      capacity);
    }
  }

  void set_workspace(void* workspace, std::size_t bytes) {
    const std::size_t needed = blueprint.description.workspace_bytes;
    if (bytes < needed) refuse("the workspace has {} bytes; the plan needs {}", bytes, needed);
    check_memory("workspace", workspace, needed, kWorkspaceAlignment);
    workspace_ = workspace;
  }

  // Refuses a bad call before anything is launched.
  Addresses addresses_for(Direction direction, const void* input, void* output, Stream stream) const {
    const Description& sizes = blueprint.description;
    const bool forward = direction == Direction::forward;
    const void* field = forward ? input : output;
    const void* spectrum = forward ? output : input;
    if (!includes(options.directions, direction))
      refuse("this plan was made without the {} direction", name_of(direction));
    check_memory("field", field, sizes.field_bytes, problem.element_bytes(false));
    check_memory("spectrum", spectrum, sizes.spectrum_bytes, problem.element_bytes(false));
    if (overlap(field, sizes.field_bytes, spectrum, sizes.spectrum_bytes) && (!problem.in_place || field != spectrum))
      refuse("the field and the spectrum overlap; they may be one buffer only in a plan made with in_place");
    if (workspace_ == nullptr && sizes.workspace_bytes > 0)
      refuse("the plan was made with caller_workspace: call set_workspace() with {} bytes first",
             sizes.workspace_bytes);
    if (overlap(workspace_, sizes.workspace_bytes, field, sizes.field_bytes) ||
        overlap(workspace_, sizes.workspace_bytes, spectrum, sizes.spectrum_bytes))
      refuse("the workspace overlaps the field or the spectrum");
    if (connection.wire && connection.transport == Transport::mpi) {
      if (placement.device->is_capturing(stream))
        refuse("the mpi transport blocks the host, so a graph cannot capture it. Use nccl.");
    }
    if (connection.wire && !mpi_is_running()) refuse("a distributed plan cannot run after MPI_Finalize");
    return {{const_cast<void*>(input), output, workspace_}};
  }

  const std::vector<Step>& steps(Direction direction) const {
    return blueprint.schedules[static_cast<int>(direction)].steps;
  }

  void run_step(Direction direction, std::size_t step, const Addresses& addresses, Stream stream) const {
    program.run_step(static_cast<int>(direction), step, addresses, connection.wire.get(), stream);
  }

  void run(Direction direction, const void* input, void* output, Stream stream) const {
    const Addresses addresses = addresses_for(direction, input, output, stream);
    for (std::size_t step = 0; step < steps(direction).size(); ++step) run_step(direction, step, addresses, stream);
  }

  CallerArrays arrays_of(int rank) const {
    if (rank < 0 || rank >= communicator.size()) refuse("there is no rank {} among {}", rank, communicator.size());
    return caller_arrays(problem, blueprint.description.grid, rank);
  }

  const Communicator communicator;
  const Options options;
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
      if (needed > capacity) fail_for_memory(problem, options, limits, communicator.size(), needed, capacity);
    });
    return std::move(*made);
  }

  void check_memory(const char* role, const void* memory, std::size_t bytes, std::size_t alignment) const {
    if (bytes == 0) return;
    if (memory == nullptr) refuse("the {} is null, but this rank's part has {} bytes", role, bytes);
    if (reinterpret_cast<std::uintptr_t>(memory) % alignment != 0)
      refuse("the {} at {} is not aligned to {} bytes", role, memory, alignment);
    if (!placement.device->can_reach(memory))
      refuse("the {} at {} is not in the memory of GPU {}; copy it there, or use the host back end", role, memory,
             placement.device->ordinal());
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

void Plan::forward(const void* field, void* spectrum, Stream stream) {
  open().run(Direction::forward, field, spectrum, stream);
}

void Plan::inverse(const void* spectrum, void* field, Stream stream) {
  open().run(Direction::inverse, spectrum, field, stream);
}

std::vector<StepTime> Plan::profile(Direction direction, const void* input, void* output, Stream stream) {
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
  const Description& sizes = description();
  if (field_bytes < sizes.field_bytes)
    refuse("the field has {} bytes; this rank's part needs {}", field_bytes, sizes.field_bytes);
  if (spectrum_bytes < sizes.spectrum_bytes)
    refuse("the spectrum has {} bytes; this rank's part needs {}", spectrum_bytes, sizes.spectrum_bytes);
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

Backend Plan::backend() const { return device() >= 0 ? Backend::cuda : Backend::host; }
Transport Plan::transport() const { return open().connection.transport; }
int Plan::device() const { return open().placement.device->ordinal(); }
bool Plan::ranks_share_a_gpu() const { return open().placement.gpus_shared; }

std::string Plan::summary() const {
  const Placement& placement = open().placement;
  return fmt::format("{} ({}), grid {}, {}", name_of(backend()),
                     placement.remark.empty() ? placement.device->name() : placement.remark,
                     name_of(description().grid), open().connection.summary);
}

void Plan::close() {
  if (!implementation_) return;
  const std::unique_ptr<Implementation> closing = std::move(implementation_);
  if (closing->connection.wire && mpi_is_running()) closing->connection.wire->close();
}

const char* version() { return FLEETFFT_VERSION; }

}  // namespace fleetfft
