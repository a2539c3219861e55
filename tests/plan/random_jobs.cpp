#include "tests/plan/random_jobs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "api/blueprint.hpp"
#include "fleetfft/plan.hpp"
#include "support/names.hpp"

namespace fleetfft::test {

Strategy Job::strategy(const Problem& problem) const {
  Strategy chosen = strategy_for(problem, options, limits, ranks);
  chosen.spare_bytes = options.norm == Norm::none ? 0 : Index{1} << 40;  // any draw will do
  return chosen;
}

std::string Job::name() const {
  std::vector<std::string> kinds;
  for (const Kind kind : options.kinds) kinds.push_back(name_of(kind));
  const auto storage = [](const Storage& of) { return fmt::format("{}+{} split {}", of.strides, of.offset, of.split); };
  return fmt::format(
      "{} {} {} fields {} axes {} kinds {} lengths {} modes {} norm {} in_place {} overwrite {} natural {} tensor {} "
      "field {} spectrum {} grid {} of {}, L2 {} in {}, shared {}, clusters of {}, tiling {}, {} and {} in {} chunks, "
      "narrow "
      "{}, boxes {} {}",
      name_of(shape), name_of(domain), name_of(precision), options.fields, options.axes, kinds, options.lengths,
      options.spectrum_lengths, name_of(options.norm), options.in_place, options.overwrite_input,
      options.spectrum_boxes == SpectrumBoxes::natural, options.tensor_cores, storage(options.field),
      storage(options.spectrum), name_of(options.grid), ranks, limits.l2_bytes, limits.l2_halves,
      limits.shared_bytes_a_block, limits.cluster_blocks, options.tiling, name_of(options.transport),
      name_of(options.row_transport), options.chunks, options.narrow_wire, boxes[0].size(), boxes[1].size());
}

Job random_job(std::mt19937& random, int most_ranks, Index most_points) {
  const auto below = [&](std::size_t count) { return static_cast<int>(random() % count); };
  const auto one_in = [&](int count) { return below(count) == 0; };
  const std::vector<Index> lengths{1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 12,  14,
                                   15, 16, 20, 21, 27, 32, 35, 48, 64, 70, 150, 288};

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
  job.limits.cluster_blocks = std::array{0, 0, 1, 8}[below(4)];
  job.limits.l2_halves = one_in(4) ? 1 : 2;
  return job;
}

Job random_job_with_every_feature(std::mt19937& random, int most_ranks, Index most_points) {
  const auto below = [&](Index count) { return static_cast<Index>(random() % count); };
  const auto one_in = [&](int count) { return below(count) == 0; };
  Job job = random_job(random, most_ranks, most_points / 4);
  Options& options = job.options;
  const auto axes = static_cast<Index>(job.shape.size());
  if (axes == 1) {
    job.ranks = 1 + static_cast<int>(below(most_ranks));
    options.grid = {};
  }
  Index& stretched = job.shape[below(axes)];
  const Index room =
      most_points / std::accumulate(job.shape.begin(), job.shape.end(), options.fields, std::multiplies());
  stretched = one_in(2) ? stretched * std::max<Index>(1, 4 * below(room / 4 + 1)) : 1 + below(stretched * room);

  const bool has_kinds = one_in(2);
  const bool has_lengths = one_in(4);
  const bool has_modes = one_in(6);
  for (const int axis : options.axes) {
    const auto resized = [&] { return one_in(2) ? job.shape[axis] : 1 + below(job.shape[axis] * 3 / 2); };
    const Index length = has_lengths ? resized() : job.shape[axis];
    if (has_lengths) options.lengths.push_back(length);
    if (has_modes) options.spectrum_lengths.push_back(resized());
    const Kind kind = one_in(4) ? Kind::dft : static_cast<Kind>(1 + below(8));
    if (has_kinds) options.kinds.push_back(kind == Kind::dct1 && length == 1 ? Kind::dst1 : kind);
  }
  if (one_in(5)) {
    job.precision = Precision::f16;
    options.norm = Norm::ortho;
    options.tensor_cores = one_in(2);
  }

  // Strides that suit the whole array suit every rank's part.
  const Description whole =
      describe(job.shape, job.domain, job.precision,
               {options.fields, options.axes, options.kinds, options.lengths, options.spectrum_lengths});
  const bool split = one_in(4);
  options.field.split = split && job.domain == Domain::complex;
  options.spectrum.split =
      split && whole.spectrum_domain == Domain::complex && (options.field.split || !options.in_place);
  for (const bool is_spectrum : {false, true}) {
    if (!one_in(4)) continue;
    Storage& storage = is_spectrum ? options.spectrum : options.field;
    std::vector<Index> order(axes);
    std::iota(order.rbegin(), order.rend(), 0);
    if (one_in(3)) std::shuffle(order.begin(), order.end(), random);
    storage.strides.resize(axes);
    storage.offset = below(4);
    Index stride = one_in(4) ? 2 : 1;
    for (const Index axis : order) {
      storage.strides[axis] = stride;
      stride *= (is_spectrum ? whole.spectrum : whole.field).shape[axis] + below(3);
    }
  }
  if (one_in(2)) job.limits.shared_bytes_a_block = 4096 << below(3);
  options.tiling = one_in(2) ? 0 : static_cast<int>(below(30));
  return job;
}

void vary_exchanges(std::mt19937& random, Job& job) {
  const std::array transports{Transport::nccl, Transport::mpi, Transport::peer};
  job.options.transport = transports[random() % 3];
  job.options.row_transport = transports[random() % 3];
  job.options.chunks = static_cast<int>(random() % 5);
  job.options.narrow_wire = job.precision != Precision::f16 && random() % 5 == 0;
}

void give_random_boxes(std::mt19937& random, Job& job) {
  const auto below = [&](Index count) { return static_cast<int>(random() % count); };
  const Options& options = job.options;
  const Description whole =
      describe(job.shape, job.domain, job.precision,
               {options.fields, options.axes, options.kinds, options.lengths, options.spectrum_lengths});
  const int sides = job.shape.size() == 1 ? 3 : 1 + below(3);
  for (const int side : {0, 1}) {
    if ((sides >> side & 1) == 0) continue;
    std::vector<Box>& boxes = job.boxes[side] = {side == 0 ? whole.field.box : whole.spectrum.box};
    const int kept_whole = below(2 * std::ssize(job.shape));
    while (std::ssize(boxes) < job.ranks) {
      Box& box = boxes[below(std::ssize(boxes))];
      const int axis = below(std::ssize(job.shape));
      if (axis == kept_whole && job.shape.size() > 1) continue;
      Box other = box;
      box[axis].end = other[axis].begin = box[axis].begin + below(box[axis].size() + 1);
      boxes.push_back(other);
    }
    std::shuffle(boxes.begin(), boxes.end(), random);
    (side == 0 ? job.options.field : job.options.spectrum).box = boxes[0];
  }
}

}  // namespace fleetfft::test
