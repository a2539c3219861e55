#include <algorithm>
#include <cmath>
#include <numbers>

#include "cli/commands/commands.hpp"
#include "cli/jobs/file_operator.hpp"
#include "plan/request/second_difference.hpp"
#include "solvers/poisson_steps.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

struct PoissonFlags : FieldOptions {
  std::vector<Boundary> boundaries{Boundary::periodic};
  Stencil stencil = Stencil::spectral;
  std::string faces;
  std::string faces_axis;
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

bool allows_a_constant(Boundary boundary) { return boundary == Boundary::periodic || boundary == Boundary::neumann; }

// Roughly the reciprocal of the Laplacian's smallest non-zero eigenvalue.
long double largest_gain(const InputField& input, const std::vector<Boundary>& boundaries) {
  long double lowest_between_walls = 0;
  long double longest = 0;
  std::vector<long double> free_lengths;
  for (const int axis : input.own_axes()) {
    const long double length = input.box()[axis];
    if (boundaries[axis] == Boundary::free)
      free_lengths.push_back(length);
    else if (!allows_a_constant(boundaries[axis]))
      lowest_between_walls += std::pow(std::numbers::pi / length, 2);
    else if (input.shape()[axis] > 1)
      longest = std::max(longest, length);
  }
  // The potential of a filled box grows as the product of its two shortest sides.
  std::ranges::sort(free_lengths);
  const long double lowest_in_free_space =
      free_lengths.empty() ? 0 : 1 / (free_lengths[0] * free_lengths[free_lengths.size() == 1 ? 0 : 1]);
  const long double lowest = lowest_between_walls + lowest_in_free_space;
  return lowest != 0 ? 1 / lowest : longest != 0 ? std::pow(longest / (2 * std::numbers::pi), 2) : 1;
}

int stretched_axis(const InputField& input, const PoissonFlags& options, Index faces) {
  if (!options.faces_axis.empty()) return input.axis_named(options.faces_axis, "--faces-axis is " + options.faces_axis);
  std::vector<int> fitting = input.own_axes();
  std::erase_if(fitting, [&](int axis) { return input.shape()[axis] + 1 != faces; });
  if (fitting.size() > 1)
    refuse("the {} faces fit several axes of {}; name one with --faces-axis", faces, input.text());
  if (fitting.empty())
    refuse(
        "there are {} faces, which make {} cells, but no axis of {} has that length. Faces include both walls, so they "
        "are one more than the points",
        faces, faces - 1, input.text());
  return fitting[0];
}

// Collective. Puts the faces in `poisson`, and makes their span the box's length along their axis.
void read_faces(const Communicator& world, const io::FieldReader& reader, const PoissonFlags& options,
                InputField& input, PoissonOptions& poisson) {
  if (options.overdensity) refuse("--overdensity takes the mean of even cells, so it does not go with --faces");
  const Shape shape = reader.shape();
  const Index count = points_of(shape);
  if (reader.element().domain != Domain::real || std::ranges::count(shape, count) == 0)
    refuse("--faces takes one list of real coordinates, and {} is {} {}", reader.name(), name_of(shape),
           io::name_of_element(reader.element()));
  const int axis = poisson.stretched_axis = stretched_axis(input, options, count);
  if (count != input.shape()[axis] + 1)
    refuse("there are {} faces, and the {} points along their axis need {}", count, input.shape()[axis],
           input.shape()[axis] + 1);
  poisson.faces.resize(count);
  io::Survey survey;
  world.agree([&] {
    survey = reader.read(whole_box(padded_extents(shape)), {Domain::real, Precision::f64}, poisson.faces.data());
  });
  reader.check_survey(world.rank() == 0 ? survey : io::Survey{}, Precision::f64);
  widths_between(poisson.faces);
  // A length that --box gives for this axis stays, so that the solver refuses it if it differs.
  if (options.output.box.size() != input.own_axes().size())
    input.set_box_length(axis, poisson.faces.back() - poisson.faces.front());
}

void run_poisson(const Communicator& world, const PoissonFlags& options) {
  if (!options.axes.empty()) refuse("poisson solves along all axes; select a part of the field instead of --axes");
  if (options.faces.empty() && !options.faces_axis.empty()) refuse("--faces-axis needs --faces");
  InputField input(world, options);
  const std::vector<Boundary> boundaries = input.on_each_axis(options.boundaries, "--boundary", Boundary::periodic);
  PoissonOptions poisson{.boundaries = options.boundaries, .stencil = options.stencil};
  std::optional<Series> faces;
  if (!options.faces.empty())
    read_faces(world, faces.emplace(world, std::nullopt, options.faces, io::ReadOptions{}).first(), options, input,
               poisson);
  poisson.box = input.box();
  Operation operation{"poisson", input.plan_options()};
  if (std::optional<PoissonSteps> solver = poisson_steps(input.shape(), poisson, operation.options)) {
    operation.steps = std::move(solver->steps);
    operation.options = std::move(solver->options);
  } else {
    operation.why_not_streamed = "a free boundary cannot be streamed";
  }
  operation.gain = largest_gain(input, boundaries);
  // With any other boundary the mean is part of the source, and its potential dominates the result.
  if (std::ranges::all_of(boundaries, allows_a_constant)) operation.mean_axes = input.own_axes();
  operation.make = [&] {
    return make_poisson(world.handle(), input.shape(), input.element().domain, input.element().precision, poisson,
                        input.plan_options());
  };
  if (faces) operation.other_input = &*faces;
  apply_to_file(world, options, input, operation);
}

}  // namespace

void add_poisson_command(CommandLine line) {
  const auto [command, options] =
      line.add(run_poisson, "poisson", "Find the field whose Laplacian is IN",
               "fleetfft poisson rhs.h5 p.h5 --boundary periodic,periodic,neumann --operator fd2");
  add_parsed_option(
      command, "--boundary", "B,B,B", options.boundaries, parse_boundaries,
      "periodic (the default), neumann, dirichlet, neumann-dirichlet, dirichlet-neumann or free: one per axis, or one "
      "for all");
  add_enum_option<Stencil>(command, "--operator", options.stencil,
                           "The exact Laplacian (the default), or that of second-order finite differences");
  add_text_option(
      command, "--faces", "FIELD", [&options = options](const std::string& text) { options.faces = text; },
      "The n + 1 faces of the cells along a stretched axis");
  add_text_option(
      command, "--faces-axis", "AXIS", [&options = options](const std::string& text) { options.faces_axis = text; },
      "That axis, as a number or a direction (default: the one that the faces fit)");
  add_operator_options(command, options);
  command.get_option("--axes")->group("");  // hidden: the option exists only to be refused with advice
}

}  // namespace fleetfft
