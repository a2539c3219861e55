// For f = cos(2x - 3y + z + 1/2), finds the mode (2, -3, 1) and solves Poisson's equation, on any number of ranks.
#include <fleetfft/fleetfft.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(fleetfft_status status) {
  if (status == FLEETFFT_SUCCESS) return;
  fprintf(stderr, "%s\n", fleetfft_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static int extent(const fleetfft_layout* layout, int axis) { return layout->end[axis] - layout->begin[axis]; }

static double at(const fleetfft_layout* layout, int axis, int local) {
  return 2 * acos(-1) * (layout->begin[axis] + local) / layout->shape[axis];
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const fleetfft_problem problem = {{3, {48, 40, 36}}, FLEETFFT_REAL, FLEETFFT_F64, fleetfft_ranks_of(MPI_COMM_WORLD)};
  const fleetfft_options options = {.size = sizeof options, .norm = FLEETFFT_NORM_FORWARD};
  const fleetfft_step step = {.size = sizeof step, .rule = FLEETFFT_INVERSE_LAPLACIAN};
  const fleetfft_operator_options operation = {.size = sizeof operation, .steps = &step, .step_count = 1};
  fleetfft_plan *plan, *solve;
  check(fleetfft_plan_transform(&plan, &problem, &options));
  check(fleetfft_make_operator(&solve, plan, &operation));

  fleetfft_description description = {.size = sizeof description};
  check(fleetfft_get_description(plan, &description));
  const fleetfft_layout *in = &description.input, *out = &description.output;
  fleetfft_buffer *field, *spectrum;  // in the GPU's memory where there is a GPU
  check(fleetfft_make_buffer(&field, plan, in->bytes));
  check(fleetfft_make_buffer(&spectrum, plan, out->bytes));

  double *f = malloc(in->bytes), *u = malloc(in->bytes), *modes = malloc(out->bytes);
  for (int i = 0; i < extent(in, 0); ++i)
    for (int j = 0; j < extent(in, 1); ++j)
      for (int k = 0; k < extent(in, 2); ++k)
        f[fleetfft_offset(in, i, j, k, 0)] = cos(2 * at(in, 0, i) - 3 * at(in, 1, j) + at(in, 2, k) + 0.5);
  check(fleetfft_upload(field, f, in->bytes, 0));

  check(fleetfft_forward(plan, fleetfft_buffer_data(field), fleetfft_buffer_data(spectrum), NULL));
  check(fleetfft_apply(solve, fleetfft_buffer_data(field), fleetfft_buffer_data(field), NULL));

  check(fleetfft_download(spectrum, modes, out->bytes, 0));
  check(fleetfft_download(field, u, in->bytes, 0));
  double results[3] = {0};
  for (int i = 0; i < extent(out, 0); ++i)
    for (int j = 0; j < extent(out, 1); ++j)
      for (int k = 0; k < extent(out, 2); ++k)
        if (fleetfft_wavenumber(out, 0, i) == 2 && fleetfft_wavenumber(out, 1, j) == -3 &&
            fleetfft_wavenumber(out, 2, k) == 1) {
          results[0] = modes[2 * fleetfft_offset(out, i, j, k, 0)];
          results[1] = modes[2 * fleetfft_offset(out, i, j, k, 0) + 1];
        }
  for (size_t point = 0; point < in->bytes / sizeof *u; ++point) results[2] += u[point] * f[point] / description.points;

  int rank;
  const char* summary;
  check(fleetfft_get_summary(plan, &summary));
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Allreduce(MPI_IN_PLACE, results, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("on %s\nmode %.15f %.15f\nmean(u*f) %.15f\n", summary, results[0], results[1], results[2]);

  free(f), free(u), free(modes);
  fleetfft_destroy_buffer(field), fleetfft_destroy_buffer(spectrum);
  check(fleetfft_close(solve)), check(fleetfft_close(plan));
  fleetfft_destroy(solve), fleetfft_destroy(plan);
  MPI_Finalize();
}
