#include "fleetfft/plan.hpp"

#include <fmt/format.h>

#include "api/plan_core.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft {

Plan::Plan(std::unique_ptr<Implementation> implementation) : implementation_(std::move(implementation)) {}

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
  open().program.run(0, open().addresses_for(Direction::forward, field, spectrum, stream), stream);
}

void Plan::inverse(Operand<const void> spectrum, Operand<void> field, Stream stream) {
  open().program.run(1, open().addresses_for(Direction::inverse, spectrum, field, stream), stream);
}

std::vector<StepTime> Plan::profile(Direction direction, Operand<const void> input, Operand<void> output,
                                    Stream stream) {
  return open().program.profile(static_cast<int>(direction), open().addresses_for(direction, input, output, stream),
                                stream, true);
}

std::vector<StepTime> Plan::profile_kernels(Direction direction, Operand<const void> input, Operand<void> output,
                                            Stream stream) {
  return open().program.profile(static_cast<int>(direction), open().addresses_for(direction, input, output, stream),
                                stream, false);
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
