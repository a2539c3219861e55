// How netCDF and the CF conventions store a value: scaled, and with a mark where there is none.
#pragma once

#include <optional>
#include <vector>

#include "io/hdf5.hpp"
#include "io/scalars.hpp"

namespace fleetfft::io {

// Values of one kind that cannot be computed with.
struct Tally {
  Index count = 0;
  Index first = 0;  // the lowest index among them

  void include(const Tally& other);
};

// What was found in some values.
struct Survey {
  double largest = 0;  // magnitude among the others
  Tally non_finite;
  Tally fills;

  void include(const Survey& other);
};

class Packing {
 public:
  // `replacement`, if given, stands in for fill values, NaN and infinity.
  Packing(hid_t dataset, std::optional<double> replacement);

  bool changes_values() const { return scale_ != 1 || offset_ != 0 || replacement_; }
  // Turns stored values into those that they stand for, in place. The indices count scalars.
  Survey unpack(const Scalars& scalars) const;

 private:
  double scale_ = 1;
  double offset_ = 0;
  std::vector<double> fills_;
  std::optional<double> replacement_;
};

}  // namespace fleetfft::io
