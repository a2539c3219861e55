#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "file_transform.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

struct InverseOptions {
  TransformOptions transform;
  std::optional<Index> real_length;
};

// The length that `forward` halved, unless `axes` leave that axis in Fourier space and the result complex.
std::optional<Index> recorded_real_length(const io::Conventions& spectrum, const std::vector<int>& axes) {
  const int halved = spectrum.axes.back();
  if (spectrum.domain == Domain::complex || std::count(axes.begin(), axes.end(), halved) == 0) return std::nullopt;
  if (axes.back() != halved)
    refuse("--axes is {}, but the spectrum is halved along axis {}; give that axis last, or leave --axes out",
           fmt::join(axes, ","), halved);
  return spectrum.real_shape[halved];
}

// The field whose spectrum the input is: as the flags say, else as `forward` recorded, else by the defaults.
io::Conventions describe_field(const io::FieldReader& input, const InverseOptions& options) {
  const TransformOptions& flags = options.transform;
  if (input.cuts_a_spectrum() && flags.axes.empty())
    refuse("the selection in {} cuts a transformed axis; select along the others, or say what it holds with --axes",
           input.name());

  io::Conventions field{.domain = Domain::complex, .real_shape = input.shape(), .axes = flags.axes_for(input.shape())};
  std::optional<Index> real_length = options.real_length;
  if (const std::optional<io::Conventions>& recorded = input.conventions(); recorded && recorded->is_spectrum) {
    if (flags.axes.empty()) field.axes = recorded->axes;
    if (!real_length) real_length = recorded_real_length(*recorded, field.axes);
    field.norm = recorded->norm;
  }
  field.norm = flags.norm.value_or(field.norm);
  if (!real_length) return field;

  Index& length = field.real_shape[field.axes.back()];
  if (*real_length < 1 || *real_length / 2 + 1 != length)
    refuse("--real-length is {}, but axis {} of {} has {} modes, which come from a length of {} or {}", *real_length,
           field.axes.back(), input.name(), length, std::max<Index>(1, 2 * length - 2), 2 * length - 1);
  length = *real_length;
  field.domain = Domain::real;
  return field;
}

void run_inverse(const Communicator& world, const InverseOptions& options) {
  const io::FieldReader input(world, options.transform.input, options.transform.imaginary);
  transform_file(world, input, describe_field(input, options), options.transform);
}

}  // namespace

void add_inverse_command(CLI::App& app, const Communicator& world) {
  const auto options = std::make_shared<InverseOptions>();
  CLI::App& command = *app.add_subcommand("inverse", "Transform a spectrum back; one from `forward` needs no flags");
  command.footer("Example: mpirun -np 4 fleetfft inverse out.h5:/spectrum back.h5:/u");
  add_transform_options(command, options->transform);
  command
      .add_option("--real-length", options->real_length,
                  "IN is another program's half spectrum, of a real field this long on the halved axis")
      ->type_name("N");
  command.callback([&world, options] { run_inverse(world, *options); });
}

}  // namespace fleetfft
