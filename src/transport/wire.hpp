#pragma once

#include "fleetfft/plan.hpp"
#include "plan/schedule.hpp"

namespace fleetfft {

// Carries out exchanges.
class Wire {
 public:
  Wire() = default;
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;
  virtual ~Wire() = default;

  virtual void exchange(const Exchange& exchange, const Addresses& addresses, Stream stream) = 0;
  // Collective: frees whatever the destructor could not free without waiting for other ranks.
  virtual void close() {}
};

}  // namespace fleetfft
