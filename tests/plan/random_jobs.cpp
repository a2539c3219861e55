#include "tests/plan/random_jobs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "support/names.hpp"

namespace fleetfft::test {

std::string Job::name() const {
  return fmt::format("{} {} {} fields {} axes [{}] norm {} in_place {} overwrite {} natural {} grid {} of {}, L2 {}",
                     name_of(shape), name_of(domain), name_of(precision), options.fields, fmt::join(options.axes, ","),
                     name_of(options.norm), options.in_place, options.overwrite_input,
                     options.spectrum_boxes == SpectrumBoxes::natural, name_of(options.grid), ranks, limits.l2_bytes);
}

Job random_job(std::mt19937& random, int most_ranks, Index most_points) {
  const auto below = [&](std::size_t count) { return static_cast<int>(random() % count); };
  const auto one_in = [&](int count) { return below(count) == 0; };
  const std::vector<Index> lengths{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 15, 16, 20, 21, 27, 32, 35, 48, 64, 70, 150, 288};

  Job job;
  const int axes = one_in(3) ? 1 + below(4) : 3;
  job.options.fields = axes < 4 && one_in(4) ? 2 + below(2) : 1;
  job.shape.resize(axes);
  do {
    for (Index& length : job.shape) length = lengths[below(lengths.size())];
  } while (std::accumulate(job.shape.begin(), job.shape.end(), job.options.fields, std::multiplies()) > most_points);
  for (int axis = 0; axis < axes; ++axis) job.options.axes.push_back(axis);
  if (one_in(3)) {
    std::shuffle(job.options.axes.begin(), job.options.axes.end(), random);
    job.options.axes.resize(1 + below(axes));
  }

  job.domain = one_in(2) ? Domain::real : Domain::complex;
  job.precision = one_in(2) ? Precision::f32 : Precision::f64;
  job.options.norm = static_cast<Norm>(below(4));
  job.options.in_place = one_in(2);
  job.options.overwrite_input = one_in(4);
  job.options.spectrum_boxes = one_in(4) ? SpectrumBoxes::natural : SpectrumBoxes::transposed;
  job.ranks = axes == 1 || one_in(4) ? 1 : 1 + below(most_ranks);
  int columns = axes < 3 ? (one_in(2) ? 1 : job.ranks) : 1 + below(job.ranks);
  while (job.ranks % columns != 0) --columns;
  if (!one_in(4)) job.options.grid = {job.ranks / columns, columns};
  if (!one_in(4)) job.limits.l2_bytes = Index{1} << (10 + below(8));
  return job;
}

}  // namespace fleetfft::test
