// What `forward` and `inverse` share: their arguments, and the way from file to file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common_options.hpp"
#include "io/conventions.hpp"
#include "io/field_reader.hpp"
#include "output_options.hpp"

namespace fleetfft {

struct TransformOptions {
  std::string input;
  std::optional<std::string> imaginary;
  std::vector<int> axes;  // as given
  std::optional<Norm> norm;
  OutputOptions output;
  CommonOptions common;

  // The axes given, or else all, counted from the first. Their order is kept: a real transform halves the last.
  std::vector<int> axes_for(const Shape& shape) const;
};

// Adds IN, --imag, --axes and --norm, with the output's and the common options.
void add_transform_options(CLI::App& command, TransformOptions& options);

// Collective. Writes the transform of `input` that `result` describes: forward where that is a spectrum. The box is
// filled in here.
void transform_file(const Communicator& world, const io::FieldReader& input, io::Conventions result,
                    const TransformOptions& options);

}  // namespace fleetfft
