// An op on single fields can run in the registers of a sweep, and then takes no trip through shared memory. The sweep
// also stays of the kind `single`, so L2 fusion may still pair it with another.
#pragma once

#include <optional>

#include "plan/fusion/op_chain.hpp"

namespace fleetfft {

bool suits_registers_of(const OpChain& op, const DeviceLimits& limits);

// Returns one sweep that does the work of `first`, the op and `second`, if there is one. One of them may be a plain
// copy.
std::optional<Sweep> with_op_in_registers(const Sweep& first, const Sweep& second, const OpChain& op);

// If `before` ends with the two factors of long columns, and `after` starts with those of their inverse, replaces the
// four by three sweeps with the op in the middle one. Returns whether it did.
bool apply_between_factors(std::vector<Sweep>& before, const OpChain& op, std::vector<Sweep>& after,
                           int arithmetic_bytes, const DeviceLimits& limits);

}  // namespace fleetfft
