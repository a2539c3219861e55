// The spectral derivative of a periodic field, on any number of ranks, with or without a GPU:
//
//   mpirun -np 4 build/bin/example_derivative
//
// It differentiates u = sin(2x) cos(3y) sin(z) along y, and compares with the exact result.
#include <mpi.h>

#include <cmath>
#include <fleetfft/fleetfft.hpp>
#include <iostream>
#include <numbers>
#include <vector>

namespace {

using fleetfft::Index;
using fleetfft::Layout;

// A Layout says which box of the global array this rank holds, and where each of its points is stored.
template <class Visit>
void for_each_point(const Layout& layout, Visit visit) {
  for (Index i = 0; i < layout.box[0].size(); ++i)
    for (Index j = 0; j < layout.box[1].size(); ++j)
      for (Index k = 0; k < layout.box[2].size(); ++k) visit(i, j, k);
}

// This rank's part of f(x, y, z) on [0, 2 pi)^3.
template <class Function>
std::vector<double> sample(const Layout& layout, Function f) {
  const auto coordinate = [&](int axis, Index local) {
    return 2 * std::numbers::pi * static_cast<double>(layout.box[axis].begin + local) /
           static_cast<double>(layout.shape[axis]);
  };
  std::vector<double> values(layout.box.points());
  for_each_point(layout, [&](Index i, Index j, Index k) {
    values[layout.offset(i, j, k)] = f(coordinate(0, i), coordinate(1, j), coordinate(2, k));
  });
  return values;
}

double error_of_derivative(MPI_Comm communicator) {
  // Planning is collective. The arrays are in the GPU's memory where there is a GPU.
  fleetfft::RealPlan<double> plan(communicator, {48, 40, 36});
  auto field = plan.make_field();
  auto spectrum = plan.make_spectrum();

  field.upload(sample(plan.field_layout(), [](auto x, auto y, auto z) { return sin(2 * x) * cos(3 * y) * sin(z); }));
  plan.forward(field, spectrum);

  // The spectrum is split differently from the field, so its layout gives the wavenumbers. A GPU solver would pass
  // the layout and spectrum.data() to a kernel of its own instead of copying.
  const Layout layout = plan.spectrum_layout();
  auto modes = spectrum.download();
  for_each_point(layout, [&](Index i, Index j, Index k) {
    const Index ky = layout.wavenumber(1, j);
    const bool nyquist = 2 * ky == -layout.shape[1];  // has no real derivative
    modes[layout.offset(i, j, k)] *= std::complex<double>(0, nyquist ? 0 : static_cast<double>(ky));
  });
  spectrum.upload(modes);
  plan.inverse(spectrum, field);  // scales by 1/N

  const std::vector<double> computed = field.download();
  const std::vector<double> exact =
      sample(plan.field_layout(), [](auto x, auto y, auto z) { return -3 * sin(2 * x) * sin(3 * y) * sin(z); });
  double squares = 0;
  for (std::size_t point = 0; point < exact.size(); ++point) squares += std::pow(computed[point] - exact[point], 2);
  MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, communicator);
  return std::sqrt(squares / static_cast<double>(plan.description().points));
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  bool right = false;
  try {
    const double error = error_of_derivative(MPI_COMM_WORLD);
    if (rank == 0) std::cout << "RMS error of du/dy: " << error << '\n';
    right = error < 1e-13;
  } catch (const fleetfft::Error& error) {  // planning fails in the same way on every rank
    if (rank == 0) std::cerr << error.what() << '\n';
  }
  MPI_Finalize();
  return right ? 0 : 1;
}
