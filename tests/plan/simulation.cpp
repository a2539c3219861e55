#include "tests/plan/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "fleetfft/half.hpp"
#include "plan/lowering/tables.hpp"
#include "runtime/program.hpp"
#include "tests/plan/cufft_stand_in.hpp"
#include "tests/plan/footprints.hpp"
#include "tests/plan/interleaving.hpp"

namespace fleetfft::test {
namespace {

using Bytes = std::vector<unsigned char>;
using Parts = std::array<Bytes, 2>;  // the second is empty unless the array is split
constexpr unsigned char kNaN = 0xff;

// One rank's part of a whole array.
struct Operand {
  Layout layout;
  LocalArray array;
  int first_axis;  // 1 where the whole array's axis 0 counts the fields

  Parts allocate(Index least_bytes = 0) const {
    const Index bytes = std::max(array.bytes, least_bytes);
    return {Bytes(bytes, kNaN), Bytes(array.split ? bytes : 0, kNaN)};
  }

  Shape whole_shape() const {
    Shape shape(layout.shape, layout.shape + layout.axes);
    if (first_axis == 1) shape.insert(shape.begin(), layout.fields);
    return shape;
  }

  // Calls visit(indices, 0 or 1, address) for the real part of each point, and for any imaginary part.
  template <class Visit>
  void each_scalar(Parts& memory, Visit visit) const {
    for (Index number = 0; number < layout.fields * layout.box.points(); ++number) {
      Indices indices{};
      Index offset = layout.origin;
      Index rest = number;
      for (int axis = layout.axes - 1; axis >= 0; rest /= layout.box[axis--].size()) {
        indices[first_axis + axis] = layout.box[axis].begin + rest % layout.box[axis].size();
        offset += rest % layout.box[axis].size() * layout.strides[axis];
      }
      indices[0] += rest;
      offset = (offset + rest * layout.field_stride) * array.element_bytes();
      visit(indices, 0, &memory[0].at(offset));
      if (!array.real) visit(indices, 1, array.split ? &memory[1].at(offset) : &memory[0][offset + array.scalar_bytes]);
    }
  }

  // Calls body(scalar) with a value of the array's scalar type.
  template <class Body>
  void with_scalar(Body body) const {
    array.scalar_bytes == 2 ? body(Half()) : array.scalar_bytes == 4 ? body(0.0F) : body(0.0);
  }

  void scatter(const Field& whole, Parts& memory) const {
    with_scalar([&]<class T>(T /*scalar*/) {
      each_scalar(memory, [&](const Indices& indices, int part, unsigned char* address) {
        const Exact& value = whole.at(indices);
        using Wide = std::conditional_t<sizeof(T) == 8, double, float>;
        *reinterpret_cast<T*>(address) = T(static_cast<Wide>(part == 0 ? value.real() : value.imag()));
      });
    });
  }

  void gather(Parts& memory, Field& whole) const {
    with_scalar([&]<class T>(T /*scalar*/) {
      each_scalar(memory, [&](const Indices& indices, int part, const unsigned char* address) {
        Exact& value = whole.values[whole.offset(indices)];
        const long double scalar = *reinterpret_cast<const T*>(address) + 0.0;
        value = part == 0 ? Exact(scalar) : Exact(value.real(), scalar);
      });
    });
  }

  void erase(Parts& memory) const {
    each_scalar(memory, [&](const Indices& /*indices*/, int /*part*/, unsigned char* address) {
      std::fill_n(address, array.scalar_bytes, kNaN);
    });
  }
};

Operand operand_of(const CallerArray& array, int first_axis) { return {array.layout, array, first_axis}; }

void require_gaps_intact(const Parts& erased) {
  for (const Bytes& part : erased) require(std::ranges::count(part, kNaN) == std::ssize(part), "a gap changed");
}

class Rank {
 public:
  Rank(const PlannedJob& job, Direction direction, int rank, Buffers buffers)
      : schedule_(job.schedule(direction, rank)),
        input_(operand_of(schedule_.signature.arrays[0], job.front_end->problem.first_axis)),
        output_(operand_of(schedule_.signature.arrays[1], job.front_end->problem.first_axis)),
        has_one_buffer_(schedule_.signature.in_place && buffers == Buffers::shared),
        source_(input_.allocate(has_one_buffer_ ? output_.array.bytes : 0)),
        target_(has_one_buffer_ ? Parts() : output_.allocate()),
        workspace_(schedule_.workspace_bytes, kNaN),
        mapped_(schedule_.mapped_bytes, kNaN) {
    if (job.pipeline() != nullptr) results_.resize(job.pipeline()->results);
  }

  const Schedule& schedule() const { return schedule_; }
  const Operand& output() const { return output_; }
  const std::vector<double>& results() const { return results_; }
  Parts& result() { return has_one_buffer_ ? source_ : target_; }

  void set_input(const Field& whole) {
    input_.scatter(whole, source_);
    original_ = source_;
  }
  void clear_output() {
    const Shape shape = output_.whole_shape();
    output_.scatter({shape, std::vector<Exact>(count_points(shape))}, result());
  }
  void set_stored(Bytes stored) { stored_ = std::move(stored); }

  Addresses addresses() {
    return {{source_[0].data(), result()[0].data(), workspace_.data(), source_[1].data(), result()[1].data(),
             stored_.data(), mapped_.data(), results_.data()},
            {stored_.data()}};
  }

  // It erases the arrays' points, so it comes after the result is gathered.
  void check_callers_memory() {
    require(has_one_buffer_ || schedule_.signature.overwrite_input || source_ == original_, "the input changed");
    input_.erase(source_);
    output_.erase(result());
    if (input_.array.has_gaps) require_gaps_intact(source_);
    // An in-place plan may use the input's places in the output's buffer, whether or not the input is there.
    if (!schedule_.signature.in_place || (has_one_buffer_ && output_.array.has_gaps)) require_gaps_intact(result());
  }

 private:
  Schedule schedule_;
  Operand input_;
  Operand output_;
  bool has_one_buffer_;
  Parts source_;
  Parts target_;
  Parts original_;
  Bytes workspace_;
  Bytes mapped_;
  Bytes stored_;
  std::vector<double> results_;
};

void run_all(std::vector<Rank>& ranks, LauncherMaker executor, std::optional<std::uint64_t> seed = {}) {
  std::vector<Calls> calls(ranks.size());
  std::ranges::transform(ranks, calls.begin(), [](const Rank& rank) { return Calls{&rank.schedule()}; });
  std::vector<void*> mapped_spaces(ranks.size());
  std::ranges::transform(ranks, mapped_spaces.begin(), [](Rank& rank) { return rank.addresses()[{Space::mapped}]; });
  const auto launch = [&](int rank, const Pass& pass) {
    launch_pass(pass, ranks[rank].addresses(), mapped_spaces, executor);
  };
  const auto deliver = [&](const Message& sent, const Message& received) {
    std::memcpy(ranks[sent.peer].addresses()[received.location], ranks[received.peer].addresses()[sent.location],
                sent.bytes);
  };
  interleave(calls, seed, {launch, deliver});
}

Bytes spectra_of_filters(const PlannedJob& convolution, int rank, const Field& filters, LauncherMaker executor) {
  std::vector<Rank> alone;
  alone.emplace_back(convolution, Direction::inverse, rank, Buffers::apart).set_input(filters);
  run_all(alone, executor);
  return alone[0].result()[0];
}

Bytes stored_part(const PipelineStage& stage, Grid grid, int rank, const Field& whole) {
  const Operand stored = operand_of(stored_array(stage, grid, rank), 1);
  Parts memory = stored.allocate();
  stored.scatter(whole, memory);
  return memory[0];
}

Field shell_powers(const PipelineStage& stage, const std::vector<Rank>& ranks) {
  const PointwiseOp& op = *stage.op;
  const long double scale = power_scale(stage);
  Field powers{{op.shells()}, std::vector<Exact>(op.shells())};
  for (const Rank& rank : ranks) {
    for (Index shell = 0; shell < op.shells(); ++shell) {
      const auto sums = totals_of(shell, op, &rank.results()[0]);
      powers.values[shell] += Exact(sums[kernels::kRealPower], sums[kernels::kImaginaryPower]) * scale;
    }
  }
  return powers;
}

}  // namespace

void launch_pass(Pass pass, const Addresses& addresses, const std::vector<void*>& mapped_spaces,
                 LauncherMaker executor) {
  if (pass.recipe.kind == kernels::PassKind::cufft) return run_cufft_call(pass, addresses);
  std::vector<Index> distances(mapped_spaces.size());
  std::ranges::transform(mapped_spaces, distances.begin(), [&](const void* other) {
    return reinterpret_cast<Index>(other) - reinterpret_cast<Index>(addresses[{Space::mapped}]);
  });
  aim_at_peers(pass, distances);
  Tables tables(host_dft);
  tables.add(pass);
  Bytes copy(tables.bytes().begin(), tables.bytes().end());
  tables.point_into(copy.data());
  executor(pass)(bind_arguments(pass, addresses), nullptr);
}

Field simulate(const Job& job, Direction direction, const Operands& operands, LauncherMaker executor, Buffers buffers,
               std::optional<std::uint64_t> seed) {
  const PlannedJob planned(job);
  std::vector<Rank> ranks;
  ranks.reserve(job.ranks);
  for (int number = 0; number < job.ranks; ++number) {
    Rank& rank = ranks.emplace_back(planned, direction, number, buffers);
    rank.set_input(operands.input);
    if (job.filters) rank.set_stored(spectra_of_filters(planned, number, operands.stored, executor));
    if (const PipelineStage* stage = job.request ? planned.pipeline()->storing_stage() : nullptr)
      rank.set_stored(stored_part(*stage, planned.strategy.grid, number, operands.stored));
  }
  // An operator that adds starts from zeros and runs twice, so the second call must keep what the first left.
  const bool adds = job.request && job.request->ends.adds;
  if (adds) {
    for (Rank& rank : ranks) rank.clear_output();
    run_all(ranks, executor, seed);
    for (Rank& rank : ranks) rank.set_input(operands.input);
  }
  run_all(ranks, executor, seed);

  Field result{ranks[0].output().whole_shape(), {}};
  result.values.assign(count_points(result.shape), NAN);
  for (Rank& rank : ranks) {
    rank.output().gather(rank.result(), result);
    rank.check_callers_memory();
  }
  for (Exact& value : result.values) value /= adds ? 2 : 1;
  return job.request && job.request->shells ? shell_powers(planned.pipeline()->stages.back(), ranks) : result;
}

}  // namespace fleetfft::test
