#pragma once

#include <span>

#include "host/machine.hpp"

namespace fleetfft {

// A mix on consecutive lines, whose places it works out once.
template <class T>
class LineMixer {
 public:
  // `places` is scratch, with room for each line's.
  LineMixer(const ScalarMachine<T>& machine, unsigned first_line, std::span<kernels::Place> places)
      : mixer_{machine}, places_(places), axis_(machine.mixing.axis) {
    for (unsigned line = 0; line < places.size(); ++line) places[line] = mixer_.place_of(first_line + line, 0);
    step_ = mixer_.place_of(first_line, 1).index[axis_] - places[0].index[axis_];
  }

  void apply(int line, int point, const kernels::Complex<T>* in, kernels::Complex<T>* out) const {
    kernels::Place place = places_[line];
    place.index[axis_] += point * step_;
    mixer_.apply(place, in, out);
  }

 private:
  kernels::Mixer<ScalarMachine<T>> mixer_;
  std::span<kernels::Place> places_;
  int axis_;
  int step_ = 0;
};

}  // namespace fleetfft
