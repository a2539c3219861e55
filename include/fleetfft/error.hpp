#pragma once

#include <stdexcept>
#include <string>

namespace fleetfft {

enum class Status {
  invalid_argument = 1,  // the request is wrong, or past a stated limit
  unavailable,           // the request is sound, but this machine or build cannot serve it
  out_of_memory,
  failure,  // CUDA, NCCL, MPI, HDF5 or the system reported an error
};

// The one exception that the library throws. Planning throws the same one on every rank. A transform never waits for
// the host, so it refuses a bad buffer only on the rank that gave it.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

}  // namespace fleetfft
