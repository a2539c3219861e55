#include <CLI/CLI.hpp>
#include <memory>

#include "commands.hpp"
#include "file_transform.hpp"

namespace fleetfft {
namespace {

void run_forward(const Communicator& world, const TransformOptions& options) {
  const io::FieldReader input(world, options.input, options.imaginary);
  const io::Conventions spectrum{.is_spectrum = true,
                                 .domain = input.element().domain,
                                 .real_shape = input.shape(),
                                 .axes = options.axes_for(input.shape()),
                                 .norm = options.norm.value_or(Norm::backward)};
  transform_file(world, input, spectrum, options);
}

}  // namespace

void add_forward_command(CLI::App& app, const Communicator& world) {
  const auto options = std::make_shared<TransformOptions>();
  CLI::App& command = *app.add_subcommand("forward", "Transform a field: a real one gives the half spectrum");
  command.footer("Example: mpirun -np 4 fleetfft forward in.h5:/u out.h5:/spectrum");
  add_transform_options(command, *options);
  command.callback([&world, options] { run_forward(world, *options); });
}

}  // namespace fleetfft
