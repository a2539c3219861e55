// How options and sizes are spelt in messages, files and on the command line.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <type_traits>

#include "fleetfft/options.hpp"

namespace fleetfft {

// Every value of an option by its name.
template <class Enum>
const std::map<std::string, Enum>& names();

template <class Enum>
std::enable_if_t<std::is_enum_v<Enum>, std::string> name_of(Enum value) {
  for (const auto& entry : names<Enum>())
    if (entry.second == value) return entry.first;
  return "?";
}

std::string name_of(const Shape& shape);  // "512x512x256"
std::string name_of(Grid grid);           // "2x4"
std::string name_of_bytes(double bytes);  // "1.5 GiB"

}  // namespace fleetfft
