#pragma once

#include "plan/layouts.hpp"
#include "plan/schedule.hpp"

namespace fleetfft {

// What one side of a sweep touches: an array, or with pieces the messages that an exchange makes of it.
struct View {
  LocalArray array;
  PortMemory memory;
};

}  // namespace fleetfft
