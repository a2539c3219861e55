// The types of a dataset's elements, in the file and in memory.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "fleetfft/options.hpp"
#include "io/hdf5.hpp"
#include "io/scalars.hpp"

namespace fleetfft::io {

// What a field is made of in memory.
struct Element {
  Domain domain = Domain::real;
  Precision precision = Precision::f64;

  std::size_t parts() const { return domain == Domain::real ? 1 : 2; }
  std::size_t bytes() const { return parts() * scalar_bytes(precision); }
  Scalars scalars(void* dense, std::size_t points) const { return {dense, points * parts(), precision}; }
  bool operator==(const Element&) const = default;
};

std::string name_of_element(Element element);  // "complex f32"

// Returns the bytes of the array called `name`, and refuses one whose size overflows.
Index require_addressable(const Shape& shape, Element element, const std::string& name);

// The names of the real and the imaginary member of a compound type.
using MemberNames = std::array<std::string, 2>;

struct StoredType {
  std::string name;                // "int16", "complex f64", "text"
  std::optional<Element> element;  // that which holds its values best; none where they are not numbers
  MemberNames members;             // of a compound
};

StoredType type_of_dataset(hid_t dataset);

// HDF5 converts compounds member by member, matching their names.
Handle make_memory_type(Element element, const MemberNames& members = {"r", "i"});
// That in which a dataset of numbers is read.
Handle make_reading_type(const StoredType& type);

}  // namespace fleetfft::io
