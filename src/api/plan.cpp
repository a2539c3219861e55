#include "fleetfft/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>

#include "api/blueprint.hpp"
#include "api/checks.hpp"
#include "api/program.hpp"
#include "api/request.hpp"
#include "host/host_device.hpp"
#include "plan/layouts.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"
#include "tune/tuning_file.hpp"

namespace fleetfft {
namespace {

constexpr std::size_t kWorkspaceAlignment = 16;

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
        planning_(watch_planning(wanted.deadline_seconds)),
        problem_on([=](int ranks) { return make_problem(shape, domain, precision, wanted, ranks); }),
        problem(agreed_problem(communicator, problem_on, wanted)),
        placement(place(communicator, wanted)),
        options(settled(shape, domain, precision, wanted)),
        connection(communicator, parent.value_or(MPI_COMM_NULL), placement, options,
                   wanted.field.box || wanted.spectrum.box,
                   [&](const Options& tried) { return checked_blueprint(tried); }),
        program(communicator, placement.device, blueprint.schedules, &connection, options.deadline_seconds) {
    if (!options.caller_workspace) allocate_workspace();
    planning_.reset();
  }

  // Collective.
  void close() {
    placement.device->drain();
    registered_workspace_.reset();
    connection.close();
  }

  // `held` is what this plan has already taken of the memory that it needs.
  Buffer allocate(std::size_t bytes, std::size_t held) const {
    try {
      return {placement.device, bytes};
    } catch (const Error& error) {
      const std::size_t capacity = placement.device->free_bytes() + held + blueprint.description.mapped_bytes;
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
    if (connection.uses(Transport::mpi) && placement.device->is_capturing(stream))
      refuse("the mpi transport blocks the host, so a graph cannot capture it. Use nccl or peer.");
    if (connection.exchanges() && !mpi_is_running()) refuse("a distributed plan cannot run after MPI_Finalize");
    return {{const_cast<void*>(input.data), output.data, workspace_, const_cast<void*>(input.imaginary),
             output.imaginary, nullptr, connection.peers() != nullptr ? connection.peers()->mapped() : nullptr}};
  }

  void run(Direction direction, Operand<const void> input, Operand<void> output, Stream stream) const {
    program.run(static_cast<int>(direction), addresses_for(direction, input, output, stream), stream);
  }

  std::vector<StepTime> profile(Direction direction, Operand<const void> input, Operand<void> output, Stream stream,
                                bool with_exchanges) const {
    return program.profile(static_cast<int>(direction), addresses_for(direction, input, output, stream), stream,
                           with_exchanges);
  }

  CallerArrays arrays_of(int rank) const {
    if (rank < 0 || rank >= communicator.size()) refuse("there is no rank {} among {}", rank, communicator.size());
    return caller_arrays(problem, blueprint.description.grid, rank);
  }

  const Communicator communicator;

 private:
  const std::shared_ptr<Device> host_ = make_host_device();
  std::unique_ptr<Watchdog> planning_;

 public:
  const ProblemOn problem_on;
  const Problem problem;
  const Placement placement;
  const Options options;
  Connection connection;
  Blueprint& blueprint = connection.blueprint;
  const Program program;

 private:
  // Compiling and connecting take their time, which the deadline does not count.
  std::unique_ptr<Watchdog> watch_planning(double deadline_seconds) const {
    constexpr double kAllowanceSeconds = 600;
    if (communicator.size() == 1 || !(deadline_seconds > 0)) return nullptr;
    auto watchdog = std::make_unique<Watchdog>(*host_, communicator.rank(), deadline_seconds + kAllowanceSeconds,
                                               std::vector<std::string>{"planning"});
    watchdog->enter(0, 0, nullptr);
    return watchdog;
  }

  void allocate_workspace() {
    registered_workspace_ = connection.registered_workspace();
    communicator.agree([&] {
      if (!registered_workspace_) own_workspace_ = allocate(blueprint.description.workspace_bytes, 0);
      workspace_ = registered_workspace_ ? registered_workspace_.get() : own_workspace_.data();
    });
  }

  Options settled(const Shape& shape, Domain domain, Precision precision, Options wanted) const {
    wanted.backend = placement.backend();
    wanted = with_tuning(communicator, shape, domain, precision, wanted, placement.device->name());
    communicator.agree([&] {
      wanted.grid = choose_grid(problem, communicator.size(), wanted.decomposition, wanted.grid, placement.nodes);
    });
    return wanted;
  }

  Blueprint checked_blueprint(const Options& tried) const {
    Blueprint made;
    communicator.agree([&] {
      const DeviceLimits limits = placement.device->limits();
      std::size_t capacity = placement.device->capacity(placement.sharers);
      if (tried.memory_limit != 0) capacity = std::min(capacity, tried.memory_limit);
      // The arrays alone may be too large even to plan for.
      std::size_t needed = caller_arrays(problem, tried.grid, communicator.rank()).spectrum.bytes;
      if (needed / 16 <= capacity) {
        made = Blueprint(problem, tried, limits, communicator.size(), communicator.rank());
        needed = made.total_bytes;
      }
      if (needed > capacity) fail_for_memory(problem_on, tried, limits, communicator.size(), needed, capacity);
    });
    return made;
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
  std::shared_ptr<void> registered_workspace_;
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
  return open().profile(direction, input, output, stream, true);
}

std::vector<StepTime> Plan::profile_kernels(Direction direction, Operand<const void> input, Operand<void> output,
                                            Stream stream) {
  return open().profile(direction, input, output, stream, false);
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
Transport Plan::transport() const { return open().connection.transport(false); }
Transport Plan::row_transport() const { return open().connection.transport(true); }
int Plan::device() const { return open().placement.device->ordinal(); }
bool Plan::ranks_share_a_gpu() const { return open().placement.gpus_shared; }

std::string Plan::summary() const {
  return fmt::format("{}, grid {}, {}", open().placement.summary(), name_of(description().grid),
                     open().connection.summary());
}

void Plan::close() {
  if (!implementation_) return;
  const std::unique_ptr<Implementation> closing = std::move(implementation_);
  if (closing->connection.exchanges() && mpi_is_running()) closing->close();
}

const char* version() { return FLEETFFT_VERSION; }

}  // namespace fleetfft
