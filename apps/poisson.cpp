#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "file_operator.hpp"
#include "fleetfft/solvers.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

struct PoissonFlags : FieldOptions {
  std::vector<Boundary> boundaries{Boundary::periodic};
  Stencil stencil = Stencil::spectral;
};

std::vector<Boundary> parse_boundaries(const std::string& text) {
  const std::map<std::string, Boundary>& known = names<Boundary>();
  std::vector<Boundary> boundaries;
  for (std::string word : split_list(text, ",")) {
    std::replace(word.begin(), word.end(), '-', '_');
    if (!known.contains(word))
      refuse(
          "--boundary has '{}'; give periodic, neumann, dirichlet, neumann-dirichlet, dirichlet-neumann or free, "
          "between commas",
          word);
    boundaries.push_back(known.at(word));
  }
  return boundaries;
}

void run_poisson(const Communicator& world, const PoissonFlags& options) {
  if (!options.axes.empty()) refuse("poisson solves along all axes; select a part of the field instead of --axes");
  const InputField input(world, options);
  const PoissonOptions poisson{input.box(), input.on_each_axis(options.boundaries, "--boundary", Boundary::periodic),
                               options.stencil};
  Operation operation{"poisson", input.plan_options(), {inverse_laplacian(input.box(), options.stencil)}};
  operation.make = [&] {
    return make_poisson(world.handle(), input.shape(), input.element().domain, input.element().precision, poisson,
                        input.plan_options());
  };
  if (std::count(poisson.boundaries.begin(), poisson.boundaries.end(), Boundary::periodic) != std::ssize(input.shape()))
    operation.why_not_streamed = "only periodic boundaries can be";
  apply_to_file(world, options, input, operation);
}

}  // namespace

void add_poisson_command(CLI::App& app, const Communicator& world) {
  const auto options = std::make_shared<PoissonFlags>();
  CLI::App& command = add_command(app, "poisson", "Find the field whose Laplacian is IN",
                                  "fleetfft poisson rhs.h5 p.h5 --boundary periodic,periodic,neumann --operator fd2",
                                  [&world, options] { run_poisson(world, *options); });
  add_text_option(
      command, "--boundary", "B,B,B",
      [options](const std::string& text) { options->boundaries = parse_boundaries(text); },
      "periodic (the default), neumann, dirichlet, neumann-dirichlet, dirichlet-neumann or free: one an axis, or one "
      "for all");
  add_enum_option<Stencil>(command, "--operator", options->stencil,
                           "The exact Laplacian (the default), or that of second-order finite differences");
  add_operator_options(command, *options);
  command.get_option("--axes")->group("");  // only there to be refused with advice
}

}  // namespace fleetfft
