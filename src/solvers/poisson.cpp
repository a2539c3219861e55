#include <algorithm>
#include <cmath>

#include "fleetfft/solvers.hpp"
#include "plan/request/second_difference.hpp"
#include "plan/request/tridiagonal.hpp"
#include "plan/request/wavenumbers.hpp"
#include "runtime/checks.hpp"
#include "solvers/free_space.hpp"
#include "solvers/poisson_steps.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

// By Unknowns, then by Boundary.
constexpr std::array<std::array<Kind, 6>, 2> kKinds{
    {{Kind::dft, Kind::dct2, Kind::dst2, Kind::dct4, Kind::dst4, Kind::dft},
     {Kind::dft, Kind::dct1, Kind::dst1, Kind::dct3, Kind::dst3, Kind::dft}}};

// One of the axes that the equation has derivatives along.
struct EquationAxis {
  int number;
  Boundary boundary;
  bool at_faces;
  std::array<double, 2> wall_values;
  bool is_stretched;

  Kind kind() const { return kKinds[at_faces ? 1 : 0].at(static_cast<int>(boundary)); }
  bool has_wall_values() const { return wall_values != std::array<double, 2>{}; }
};

template <class Entry>
Entry entry_of(const std::vector<Entry>& list, const char* name, std::size_t entry, std::size_t axes) {
  if (list.size() > 1 && list.size() != axes)
    refuse("there are {} {}; give one, or one for each of the {} axes", list.size(), name, axes);
  return list.empty() ? Entry{} : list[list.size() == 1 ? 0 : entry];
}

class Equation {
 public:
  Equation(const Shape& shape, const PoissonOptions& poisson, const Options& options)
      : shape_(shape), poisson_(poisson), options_(options) {
    refuse_transform_options("the Poisson solver", options);
    const std::vector<int> numbers = checked_axes(shape, options.axes);
    box_ = checked_box(poisson.box, static_cast<int>(shape.size()));
    options_.axes.clear();
    options_.kinds.assign(shape.size(), Kind::none);
    const int stretched = poisson.stretched_axis + (poisson.stretched_axis < 0 ? static_cast<int>(shape.size()) : 0);
    for (std::size_t entry = 0; entry < numbers.size(); ++entry)
      add({numbers[entry], entry_of(poisson.boundaries, "boundaries", entry, numbers.size()),
           entry_of(poisson.unknowns, "places of unknowns", entry, numbers.size()) == Unknowns::faces,
           entry_of(poisson.wall_values, "pairs of wall values", entry, numbers.size()),
           !poisson.faces.empty() && numbers[entry] == stretched});
    if (poisson.faces.empty() && poisson.stretched_axis != 0) refuse("the stretched axis has no faces");
    if (!poisson.faces.empty() && std::ranges::none_of(axes_, &EquationAxis::is_stretched))
      refuse("the faces are for axis {}, which is not one of the equation's axes", poisson.stretched_axis);
    if (!free_axes_.empty()) check_free_space();
  }

  bool has_free_axes() const { return !free_axes_.empty(); }
  FreeSpaceEquation in_free_space() const { return {box_, poisson_.stencil, free_axes_, options_}; }
  const Options& options() const { return options_; }

  std::vector<Pointwise> steps() const {
    std::vector<Pointwise> steps;
    if (std::ranges::any_of(axes_, &EquationAxis::has_wall_values)) steps.push_back(wall_sources());
    const auto stretched = std::ranges::find_if(axes_, &EquationAxis::is_stretched);
    steps.push_back(stretched == axes_.end() ? inverse_helmholtz(poisson_.shift, box_, poisson_.stencil)
                                             : tridiagonal_solve(difference_along(*stretched).system, poisson_.shift,
                                                                 box_, poisson_.stencil));
    return steps;
  }

 private:
  void add(const EquationAxis& axis) {
    check_finite("wall values", axis.wall_values);
    if (axis.has_wall_values() && axis.kind() == Kind::dft)
      refuse("axis {} has wall values, but no walls", axis.number);
    if (axis.has_wall_values() && !axis.is_stretched && poisson_.stencil != Stencil::fd2)
      refuse("the wall values of axis {} need the fd2 stencil", axis.number);
    if (axis.boundary == Boundary::free) free_axes_.push_back(axis.number);
    if (!axis.is_stretched) options_.kinds[axis.number] = axis.kind();
    axes_.push_back(axis);
  }

  void check_free_space() {
    std::ranges::sort(free_axes_);
    if (poisson_.stencil != Stencil::spectral && free_axes_.size() == axes_.size())
      refuse("the fd2 stencil applies to the axes that are not free, and there is none");
    if (poisson_.shift != 0 || !poisson_.faces.empty() || std::ranges::any_of(axes_, &EquationAxis::has_wall_values))
      refuse("an equation with a free axis takes no shift, faces or wall values");
  }

  SecondDifference difference_along(const EquationAxis& axis) const {
    const Index points = shape_[axis.number];
    const Index cells = cells_for(axis.kind(), points);
    if (points < 1 || cells < 1 || points > kLongestLine)
      refuse("axis {} has {} points, which make {} cells", axis.number, points, cells);
    const double length = box_[axis.number];
    if (!axis.is_stretched)
      return second_difference(axis.number, axis.kind(), axis.at_faces, even_widths(axis.kind(), points, length));
    const std::vector<double>& faces = poisson_.faces;
    if (std::ssize(faces) != cells + 1)
      refuse("there are {} faces, and the {} points of axis {} at the cells' {} need {}", faces.size(), points,
             axis.number, axis.at_faces ? "faces" : "centres", cells + 1);
    const std::vector<double> widths = widths_between(faces);
    // The tolerance allows for faces that were stored in f32.
    const double tolerance = 1e-6 * std::max(std::abs(faces.front()), std::abs(faces.back()));
    if (!poisson_.box.empty() && std::abs(faces.back() - faces.front() - length) > tolerance)
      refuse("the faces span {}, but the box is {} long on axis {}", faces.back() - faces.front(), length, axis.number);
    return second_difference(axis.number, axis.kind(), axis.at_faces, widths);
  }

  // The wall values become a part of the source, at the points next to the walls.
  Pointwise wall_sources() const {
    Code code = FLEETFFT_CODE(
        out[0] = in[0] + (at.tables[0][at.index[0]] + at.tables[1][at.index[1]] + at.tables[2][at.index[2]]););
    code.tables.assign(kernels::kSpaceAxes, {0});
    for (int axis = 0; axis < std::min<int>(std::ssize(shape_), kernels::kSpaceAxes); ++axis)
      code.tables[axis].resize(std::clamp<Index>(shape_[axis], 1, kLongestLine));
    for (const EquationAxis& axis : axes_) {
      if (!axis.has_wall_values() || axis.number >= kernels::kSpaceAxes) continue;
      const std::array<double, 2> sources = difference_along(axis).wall_sources;
      code.tables[axis.number].front() += sources[0] * axis.wall_values[0];
      code.tables[axis.number].back() += sources[1] * axis.wall_values[1];
    }
    return user_code(code, 1, 1, {}, Basis::field);
  }

  const Shape& shape_;
  const PoissonOptions& poisson_;
  Options options_;  // with the kind of each axis
  BoxLengths box_;
  std::vector<EquationAxis> axes_;
  std::vector<int> free_axes_;
};

}  // namespace

std::optional<PoissonSteps> poisson_steps(const Shape& shape, const PoissonOptions& poisson, const Options& options) {
  const Equation equation(shape, poisson, options);
  if (equation.has_free_axes()) return {};
  return PoissonSteps{equation.steps(), equation.options()};
}

Operator make_poisson(Ranks ranks, const Shape& shape, Domain domain, Precision precision,
                      const PoissonOptions& poisson, const Options& options) {
  const Communicator world = communicator_of(ranks);
  std::optional<Equation> equation;
  std::vector<Pointwise> steps;
  world.agree([&] { steps = equation.emplace(shape, poisson, options).steps(); });
  check_agreement(world, {equation->has_free_axes() ? "a free axis" : "no free axis"});
  if (equation->has_free_axes())
    return make_free_space_solver(world, ranks, shape, domain, precision, equation->in_free_space());
  return {ranks, shape, domain, precision, steps, {}, equation->options()};
}

}  // namespace fleetfft
