#pragma once

#include <complex>
#include <span>

#include "api/placement.hpp"

namespace fleetfft {

// For Tables, on the CPU executor.
void host_dft(std::vector<std::complex<double>>& line);

// Schedules made ready to run: kernels loaded and tables on the device.
class Program {
 public:
  // Collective. The schedules are bound in place, and must outlive the program.
  Program(const Communicator& communicator, const std::shared_ptr<Device>& device, std::span<Schedule> schedules);

  void run_step(std::size_t schedule, std::size_t step, const Addresses& addresses, Wire* wire, Stream stream) const;

 private:
  std::span<const Schedule> schedules_;
  std::vector<std::vector<Launcher>> launchers_;  // by schedule and step; empty for an exchange
  Buffer tables_;
};

}  // namespace fleetfft
