// What fleetfft records beside the values that it writes. docs/files.md defines the format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleetfft/options.hpp"
#include "io/hdf5.hpp"
#include "io/selection.hpp"

namespace fleetfft::io {

// Readers ignore attributes that they do not know, so only a change of meaning raises this.
inline constexpr Index kFormatVersion = 1;

struct Conventions {
  bool is_spectrum = false;
  Domain domain = Domain::real;  // of the field, also where this describes its spectrum
  Shape real_shape{};            // of the field, likewise
  std::vector<double> box{};     // a length for each axis
  std::vector<int> axes{};       // of the transform that made the data, if one did; a real one halves the last
  Norm norm = Norm::backward;

  Shape stored_shape() const;
  Domain stored_domain() const { return is_spectrum ? Domain::complex : domain; }
  std::string text() const;
  bool operator==(const Conventions&) const = default;
};

void write_conventions(hid_t dataset, const Conventions& conventions);
// None for another program's dataset. Throws where the attributes contradict the dataset or come from a later format.
std::optional<Conventions> read_conventions(hid_t dataset);

// The conventions of a part of a dataset. None where the part cuts a transformed axis, and so is no longer a spectrum.
std::optional<Conventions> select_conventions(const Conventions& whole, const Selection& selection);

}  // namespace fleetfft::io
