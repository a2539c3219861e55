// For f = cos(2x - 3y + z + 1/2), finds the mode (2, -3, 1) and solves Poisson's equation, on any number of ranks.
// The files beside this one do the same in C, Fortran and Python.
#include <cmath>
#include <cstdio>
#include <fleetfft/fleetfft.hpp>
#include <numbers>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  fleetfft::RealPlan<double> plan(MPI_COMM_WORLD, {48, 40, 36}, {.norm = fleetfft::Norm::forward});
  fleetfft::Operator solve = plan.make_operator(fleetfft::inverse_laplacian());
  auto field = plan.make_field();  // in the GPU's memory where there is a GPU
  auto spectrum = plan.make_spectrum();

  const fleetfft::Layout in = plan.field_layout();
  const auto at = [&](int axis, int local) {
    return 2 * std::numbers::pi * (in.box[axis].begin + local) / in.shape[axis];
  };
  std::vector<double> f(field.size());
  for (int i = 0; i < in.box[0].size(); ++i)
    for (int j = 0; j < in.box[1].size(); ++j)
      for (int k = 0; k < in.box[2].size(); ++k)
        f[in.offset(i, j, k)] = std::cos(2 * at(0, i) - 3 * at(1, j) + at(2, k) + 0.5);
  field.upload(f);

  plan.forward(field, spectrum);
  solve(field, field);

  const fleetfft::Layout out = plan.spectrum_layout();
  const auto modes = spectrum.download();
  const auto u = field.download();
  double results[3] = {};
  for (int i = 0; i < out.box[0].size(); ++i)
    for (int j = 0; j < out.box[1].size(); ++j)
      for (int k = 0; k < out.box[2].size(); ++k)
        if (out.wavenumber(0, i) == 2 && out.wavenumber(1, j) == -3 && out.wavenumber(2, k) == 1) {
          results[0] = modes[out.offset(i, j, k)].real();
          results[1] = modes[out.offset(i, j, k)].imag();
        }
  for (std::size_t point = 0; point < u.size(); ++point) results[2] += u[point] * f[point] / plan.description().points;

  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Allreduce(MPI_IN_PLACE, results, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    std::printf("on %s\nmode %.15f %.15f\nmean(u*f) %.15f\n", plan.summary().c_str(), results[0], results[1],
                results[2]);
  solve.close();
  plan.close();
  MPI_Finalize();
}
