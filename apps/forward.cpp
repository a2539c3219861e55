#include <CLI/CLI.hpp>
#include <memory>

#include "commands.hpp"
#include "file_transform.hpp"

namespace fleetfft {
namespace {

void run_forward(const Communicator& world, const TransformOptions& options) {
  const io::FieldReader input(world, options.input, options.imaginary);
  const Shape shape = input.shape();
  io::Conventions spectrum{.is_spectrum = true,
                           .domain = input.element().domain,
                           .real_shape = shape,
                           .box = options.output.box_for(shape, input.box())};
  for (const int axis : options.axes_for(shape)) spectrum.add_axis(axis, Kind::dft, shape[axis]);
  options.override_in(spectrum);
  transform_file(world, input, spectrum, options);
}

}  // namespace

void add_forward_command(CLI::App& app, const Communicator& world) {
  const auto options = std::make_shared<TransformOptions>();
  CLI::App& command = *app.add_subcommand("forward", "Transform a field: Fourier, cosine or sine, axis by axis");
  command.footer("Example: mpirun -np 4 fleetfft forward in.h5:/u out.h5:/spectrum");
  add_transform_options(command, *options);
  command.callback([&world, options] { run_forward(world, *options); });
}

}  // namespace fleetfft
