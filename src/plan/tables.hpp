// The constant data of passes, and the binding of their arguments to memory.
#pragma once

#include <functional>
#include <string>

#include "plan/schedule.hpp"

namespace fleetfft {

// Twiddles, pieces and counters, gathered into one block for the device.
class Tables {
 public:
  void add(Pass& pass);
  const std::string& bytes() const { return bytes_; }
  // Points the arguments of the passes at the device's copy of bytes().
  void point_into(void* copy) const;

 private:
  template <class Pointer>
  void append(Pointer& pointer, const std::string& table);

  std::string bytes_;
  std::vector<std::function<void(char*)>> pointers_;
};

// The arguments of one launch.
kernels::PassArguments bind_arguments(const Pass& pass, const Addresses& addresses);

}  // namespace fleetfft
