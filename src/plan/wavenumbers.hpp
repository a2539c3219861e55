#pragma once

#include "fleetfft/pointwise.hpp"
#include "plan/problem.hpp"

namespace fleetfft {

// One length for each of `axes`. Refuses any that is not positive.
BoxLengths checked_box(const BoxLengths& box, int axes);

// The modes that a spectrum stores along one transformed axis of a physical box.
class Wavenumbers {
 public:
  Wavenumbers(const Problem& problem, int axis, double box_length);

  Index count() const { return count_; }
  Index period() const { return period_; }  // 0 where no wavenumber is negative
  Index signed_index(Index index) const { return 2 * index < period_ ? index : index - period_; }
  bool is_nyquist(Index index) const { return periodic_ && 2 * std::abs(signed_index(index)) == length_; }
  double k(Index index) const { return unit_ * (static_cast<double>(signed_index(index)) + offset_); }
  double eigenvalue(Index index, Stencil stencil) const;  // of the second derivative
  double spacing() const { return spacing_; }

 private:
  bool periodic_;
  Index length_;
  Index count_;
  Index period_;
  double unit_;
  double offset_;
  double spacing_;
};

}  // namespace fleetfft
