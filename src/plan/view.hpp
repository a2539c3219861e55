#pragma once

#include "plan/layouts.hpp"
#include "plan/schedule.hpp"

namespace fleetfft {

// What one side of a sweep touches: an array, or with pieces the messages that an exchange makes of it.
struct View {
  LocalArray array;
  PortMemory memory;

  // For a sweep along `axis`. With pieces, the strides of slower axes are those of a piece with one point a line.
  Strides port_strides(int axis) const;
  // The same memory, for a smaller box. With pieces, only axes slower than the sweep's may shrink.
  View part(const Box& box, int axis) const;
};

}  // namespace fleetfft
