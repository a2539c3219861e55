// The exchange between two sweeps: the intersections of two sets of boxes, as messages and as pieces for the kernels.
#pragma once

#include "plan/sweeps.hpp"
#include "plan/view.hpp"

namespace fleetfft {

class Transpose {
 public:
  Transpose(const Problem& problem, const Sweep& from, const Sweep& to, int rank);

  Index send_bytes() const;  // the rank's own piece is stored straight among the received ones
  // Whether the received pieces, one after another, are the gathered array in C order.
  bool arrives_whole() const;

  struct Placed {
    View stored;  // by the sweep before
    Exchange exchange;
    View loaded;  // by the sweep after
  };
  Placed place(Location send, Location receive) const;

 private:
  const Sweep& from_;
  const Sweep& to_;
  int rank_;
  int dimension_;
  int element_bytes_;
  std::string name_;
  LocalArray cut_;
  LocalArray gathered_;
};

}  // namespace fleetfft
