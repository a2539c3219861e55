#include <algorithm>
#include <cmath>

#include "api/green.hpp"
#include "fleetfft/solvers.hpp"
#include "kernels/mix_recipe.cuh"
#include "plan/lengths.hpp"
#include "plan/wavenumbers.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

constexpr std::array kKinds{Kind::dft, Kind::dct2, Kind::dst2, Kind::dct4, Kind::dst4, Kind::dft};  // by Boundary

// Hockney's method: a convolution with the Green's function along the free axes, which are doubled, for each mode of
// the other axes.
class FreeSpace {
 public:
  FreeSpace(Ranks ranks, const Shape& shape, Domain domain, Precision precision, const PoissonOptions& poisson,
            Options options)
      : ranks_(ranks), precision_(precision), poisson_(poisson), options_(std::move(options)), step_(stored()) {
    int size = 1;
    if (ranks) MPI_Comm_size(*ranks, &size);
    options_.lengths = shape;
    for (int axis = 0; axis < std::ssize(shape); ++axis)
      if (is_free(axis))
        options_.lengths[axis] = 2 * next_seven_smooth(std::clamp<Index>(shape[axis], 1, kLongestLine));
    problem_ = make_problem(shape, domain, precision, options_, size, true);
    step_.real_factors = true;
    // The last transform's axis is whole on every rank, unless the caller has other boxes in mind.
    for (int axis = 0; axis < std::ssize(shape); ++axis)
      if (is_free(axis) && axis + 1 != problem_.real_axis && !options_.field.box && (size == 1 || axis == 0))
        step_.even_axes.push_back(axis);
    solver_.emplace(ranks, shape, domain, precision, std::vector{step_}, Ends{}, options_);
  }

  Operator finish() {
    Operator& solver = solver_.value();
    solver.set_stored(green_spectrum(solver.description().stored, solver));
    return std::move(solver);
  }

 private:
  bool is_free(int axis) const { return poisson_.boundaries[axis] == Boundary::free; }

  // The function is even, so a DCT-I gives the half of a spectrum that is stored, and the whole is real.
  Buffer green_spectrum(const Layout& stored, const Operator& solver) const {
    Options options{.norm = Norm::none,
                    .field = {.split = true},
                    .spectrum = {.split = true, .box = stored.box},
                    .overwrite_input = true,
                    .directions = Directions::forward,
                    .backend = solver.backend(),
                    .transport = Transport::mpi,
                    .deadline_seconds = options_.deadline_seconds,
                    .device = solver.device()};
    const Shape shape(stored.shape, stored.shape + stored.axes);
    for (int axis = 0; axis < stored.axes; ++axis)
      options.kinds.push_back(!is_free(axis) ? Kind::none
                              : axis == stored.halved_axis || std::ranges::count(step_.even_axes, axis) != 0
                                  ? Kind::dct1
                                  : Kind::dft);
    Plan plan = ranks_ ? Plan(*ranks_, shape, Domain::complex, precision_, options)
                       : Plan(shape, Domain::complex, precision_, options);
    std::array parts{plan.make_field(), plan.make_field(), plan.make_spectrum(), plan.make_spectrum()};
    precision_ == Precision::f32 ? fill<float>(plan.field_layout(), parts[0], parts[1])
                                 : fill<double>(plan.field_layout(), parts[0], parts[1]);
    plan.forward({parts[0].data(), parts[1].data()}, {parts[2].data(), parts[3].data()});
    plan.synchronize();
    plan.close();
    return std::move(parts[2]);
  }

  template <class T>
  void fill(const Layout& layout, Buffer& real_parts, Buffer& imaginary_parts) const {
    std::vector<T> values(real_parts.bytes() / sizeof(T));
    imaginary_parts.upload(values.data(), imaginary_parts.bytes());
    std::vector<double> spacings;
    std::array<std::vector<double>, kernels::kSpaceAxes> measures;  // cells from the origin, or kappa^2
    for (int axis = 0; axis < kernels::kSpaceAxes; ++axis) {
      if (axis >= layout.axes) {
        measures[axis] = {0};
        continue;
      }
      const Wavenumbers modes(problem_, axis + 1, poisson_.box[axis]);
      if (is_free(axis)) spacings.push_back(poisson_.box[axis] / static_cast<double>(problem_.shape[axis + 1]));
      for (Index index = layout.box[axis].begin; index < layout.box[axis].end; ++index)
        measures[axis].push_back(is_free(axis) ? static_cast<double>(std::min(index, options_.lengths[axis] - index))
                                               : -modes.eigenvalue(index, poisson_.stencil));
    }
    const Green green(spacings);
    std::vector<double> cells;
    T* next = values.data();
    for (const double first : measures[0]) {
      for (const double second : measures[1]) {
        for (const double third : measures[2]) {
          const std::array along{first, second, third};
          double square = 0;
          cells.clear();
          for (int axis = 0; axis < layout.axes; ++axis)
            is_free(axis) ? cells.push_back(along[axis]) : void(square += along[axis]);
          *next++ = static_cast<T>(green(cells, std::sqrt(square)));
        }
      }
    }
    real_parts.upload(values.data(), real_parts.bytes());
  }

  Ranks ranks_;
  Precision precision_;
  const PoissonOptions& poisson_;
  Options options_;
  Pointwise step_;
  Problem problem_;
  std::optional<Operator> solver_;
};

}  // namespace

Operator make_poisson(Ranks ranks, const Shape& shape, Domain domain, Precision precision,
                      const PoissonOptions& poisson, Options options) {
  PoissonOptions full = poisson;
  full.box = checked_box(poisson.box, static_cast<int>(shape.size()));
  if (full.boundaries.size() <= 1)
    full.boundaries.assign(shape.size(), poisson.boundaries.empty() ? Boundary::periodic : poisson.boundaries[0]);
  if (full.boundaries.size() != shape.size())
    refuse("there are {} boundaries; give one, or one for each of the {} axes", full.boundaries.size(), shape.size());
  options = for_all_modes(options);
  for (const Boundary boundary : full.boundaries) options.kinds.push_back(kKinds.at(static_cast<int>(boundary)));
  if (std::ranges::count(full.boundaries, Boundary::free) != 0)
    return FreeSpace(ranks, shape, domain, precision, full, options).finish();
  return {ranks, shape, domain, precision, {inverse_laplacian(full.box, full.stencil)}, {}, options};
}

}  // namespace fleetfft
