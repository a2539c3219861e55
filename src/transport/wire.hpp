#pragma once

#include <memory>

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

  virtual std::string name() const = 0;
  virtual void exchange(const Exchange& exchange, const Addresses& addresses, Stream stream) = 0;
  // Memory that this wire moves faster, if every rank's every message lies in such memory. Null where it has none.
  virtual std::shared_ptr<void> allocate(std::size_t /*bytes*/) { return nullptr; }
  // Collective: frees whatever the destructor could not free without waiting for other ranks.
  virtual void close() {}
};

// The kernels' stores move the data, into memory that the ranks map from each other.
class PeerWire : public Wire {
 public:
  virtual void* mapped() const = 0;
  // By rank: the bytes from mapped() to that rank's, as this process sees it.
  virtual const std::vector<Index>& distances() const = 0;
};

}  // namespace fleetfft
