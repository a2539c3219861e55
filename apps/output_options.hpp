// The arguments of every subcommand that writes a field.
#pragma once

#include <string>
#include <vector>

#include "common_options.hpp"

namespace fleetfft {

struct OutputOptions {
  std::string field;
  std::vector<double> box;  // as given: empty, one length for all axes, or one for each
  bool overwrite = false;

  // A length for each axis of `shape`: those given, else those `inherited` from an input, else 2π.
  std::vector<double> box_for(const Shape& shape, const std::vector<double>& inherited = {}) const;
};

// Adds OUT, --box and --overwrite.
void add_output_options(CLI::App& command, OutputOptions& options);

}  // namespace fleetfft
