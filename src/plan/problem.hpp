#pragma once

#include <string>
#include <vector>

#include "fleetfft/options.hpp"
#include "geometry/box.hpp"

namespace fleetfft {

// A checked request. Several fields become an untransformed first axis, so the planner knows only one array.
struct Problem {
  int axes = 0;
  int first_axis = 0;  // 1 where axis 0 counts the fields
  Extents shape{1, 1, 1, 1};
  std::vector<int> transformed;  // rising
  int real_axis = -1;            // the halved one; -1 for a complex field
  Precision precision = Precision::f32;
  Norm norm = Norm::backward;
  bool in_place = false;
  bool overwrite_input = false;
  SpectrumBoxes spectrum_boxes = SpectrumBoxes::transposed;

  int real_bytes() const { return precision == Precision::f32 ? 4 : 8; }
  int element_bytes(bool real) const { return real_bytes() * (real ? 1 : 2); }
  Index points() const;
  double scale(Direction direction) const;
  std::string name() const;  // "512x512x256 real f32"
};

// Refuses, by name, whatever is wrong with the request.
Problem make_problem(const Shape& shape, Domain domain, Precision precision, const Options& options);

}  // namespace fleetfft
