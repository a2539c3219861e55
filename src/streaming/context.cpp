#include "streaming/context.hpp"

#include <algorithm>

#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft {

Options StreamingContext::on_own_device(Options options) const {
  const std::size_t room = placement.device->free_bytes() / placement.sharers / 10 * 9;
  options.memory_limit = memory_limit == 0 ? room : std::min(room, memory_limit);
  options.backend = placement.backend();
  options.device = placement.device->ordinal();
  options.decomposition = Decomposition::automatic;
  options.grid = {};
  options.transport = options.row_transport = Transport::automatic;
  options.tuning_file.clear();
  options.in_place = false;
  options.overwrite_input = true;
  return options;
}

void StreamingContext::require_host_memory(double bytes) const {
  const Placement host = place(world, {.backend = Backend::host});
  world.agree([&] {
    const double available = static_cast<double>(host.device->free_bytes()) / host.sharers;
    if (bytes > available)
      fail(Status::out_of_memory, "that needs {} per rank, and {} is available to each", name_of_bytes(bytes),
           name_of_bytes(available));
  });
}

std::string StreamingContext::summary() const {
  const int ranks = world.size();
  return fmt::format("{}, streamed from host memory on {} rank{}", placement.summary(), ranks, ranks == 1 ? "" : "s");
}

}  // namespace fleetfft
