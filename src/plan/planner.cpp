#include "plan/planner.hpp"

#include <algorithm>
#include <optional>

#include "plan/planes.hpp"
#include "plan/scratch.hpp"
#include "plan/transpose.hpp"

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;

// Where the data rests between a sweep and the next.
enum class Rest {
  temporary,  // a new array, or an exchange's buffers
  source,     // where the sweep read it
  output,     // already in the caller's output, on which every later sweep works in place
  ring,       // a few planes at a time, in L2
};

// What one rank decides about a sweep.
struct Hop {
  int pass = 0;
  bool shares_pass_with_next = false;
  PlaneGroups groups;
  std::optional<Transpose> transpose;
  Rest rest = Rest::temporary;
  Exchange exchange;
};

View callers_view(const LocalArray& array, Space space, Space imaginary) {
  const Index start = array.origin * array.element_bytes();
  return {array, {.base = {space, start}, .imaginary = {imaginary, start}}};
}

class Planner {
 public:
  Planner(const Problem& problem, const Strategy& strategy, Direction direction, int rank)
      : problem_(problem), strategy_(strategy), rank_(rank) {
    const CallerArrays arrays = caller_arrays(problem, strategy.grid, rank);
    const bool forward = direction == Direction::forward;
    input_ = callers_view(forward ? arrays.field : arrays.spectrum, Space::input, Space::input_imaginary);
    output_ = callers_view(forward ? arrays.spectrum : arrays.field, Space::output, Space::output_imaginary);
    lines_stay_put_ = !problem.in_place || lines_stay_put(problem, arrays);
    sweeps_ = make_sweeps(problem, strategy, direction, arrays.field);
    if (sweeps_.size() == 1 && !first_may_write_output())
      sweeps_.push_back(copy_sweep(sweeps_[0].axis, sweeps_[0].after, sweeps_[0].after));
    hops_.resize(sweeps_.size());
    for (const Sweep& sweep : sweeps_) jobs_.push_back({&sweep, {}});
  }

  Schedule plan() {
    group_into_passes();
    choose_rests();
    place_views();
    return emit();
  }

 private:
  int last() const { return static_cast<int>(sweeps_.size()) - 1; }
  // Pass p runs at moment 2p, and the exchange after it at 2p + 1.
  int moment(int sweep) const { return 2 * hops_[sweep].pass; }
  bool first_may_write_output() const { return !problem_.in_place || (lines_stay_put_ && sweeps_[0].in_place); }
  bool keeps_array(int sweep) const { return sweeps_[sweep].in_place && sweeps_[sweep].before == sweeps_[sweep].after; }

  void group_into_passes() {
    for (int sweep = 0; sweep < last(); ++sweep) {
      Hop& hop = hops_[sweep];
      const Sweep& next = sweeps_[sweep + 1];
      if (exchange_between(sweeps_[sweep].after, next.before)) {
        hop.transpose.emplace(problem_, sweeps_[sweep], next, rank_);
      } else if ((sweep == 0 || !hops_[sweep - 1].shares_pass_with_next) &&
                 (sweep > 0 || lines_stay_put_ || will_exchange())) {
        const auto groups = plane_groups(sweeps_[sweep], next, dense_array(next.before, rank_), strategy_.limits);
        hop.shares_pass_with_next = groups.has_value();
        hop.groups = groups.value_or(PlaneGroups{});
      }
      hops_[sweep + 1].pass = hop.pass + (hop.shares_pass_with_next ? 0 : 1);
    }
  }

  // Then the first pass leaves the output alone.
  bool will_exchange() const {
    return std::any_of(sweeps_.begin(), sweeps_.end(),
                       [&](auto& s) { return exchange_between(sweeps_[0].before, s.before); });
  }

  // Half spectra can wait in the padded real rows that they become.
  bool fills_padded_rows(int sweep) const {
    return sweep == last() && problem_.in_place && lines_stay_put_ && sweeps_[sweep].in_place &&
           sweeps_[sweep].axis == problem_.real_axis &&
           input_.array.box == dense_array(sweeps_[sweep].before, rank_).box &&
           input_.array.scalar_bytes == sweeps_[sweep].before.scalar_bytes && output_.array.real;
  }

  bool can_rest_in_output(int sweep) const {
    const Hop& hop = hops_[sweep];
    if (sweep + 1 < last() && hops_[sweep + 1].transpose) return false;
    if (!keeps_array(sweep + 1) && !fills_padded_rows(sweep + 1)) return false;
    if (hop.transpose && !(hop.transpose->arrives_whole() && output_.array.is_dense() && keeps_array(last())))
      return false;
    if (problem_.is_spread_line()) return false;  // whose last box may be cut short
    if (!problem_.in_place || hop.pass > 0) return true;
    return !hop.transpose && (sweep == 0 ? first_may_write_output() : lines_stay_put_);
  }

  bool can_rest_in_source(int sweep) const {
    if (sweep == last() || hops_[sweep].transpose || hops_[sweep].rest == Rest::output || !keeps_array(sweep))
      return false;
    if (sweep == 0) return problem_.overwrite_input;
    const Hop& before = hops_[sweep - 1];
    return before.rest != Rest::ring && (!before.transpose || before.transpose->arrives_whole());
  }

  void choose_rests() {
    for (int sweep = last() - 1; sweep >= 0 && can_rest_in_output(sweep); --sweep) hops_[sweep].rest = Rest::output;
    for (int sweep = 0; sweep < last(); ++sweep) {
      Hop& hop = hops_[sweep];
      if (hop.rest == Rest::output) continue;
      // Planes that the second sweep does not overwrite would be written back to memory for nothing.
      if (hop.shares_pass_with_next && hop.groups.strip_width == 0 && !can_rest_in_source(sweep + 1)) {
        hop.rest = Rest::ring;
      } else if (can_rest_in_source(sweep)) {
        hop.rest = Rest::source;
      }
    }
  }

  // The last moment at which anything reads the array that `sweep` reads.
  int last_read(int sweep) const {
    while (sweep < last() && hops_[sweep].rest == Rest::source) ++sweep;
    return moment(sweep);
  }

  void lend_callers_buffers() {
    int first_writer = 0;
    while (first_writer < last() && hops_[first_writer].rest != Rest::output) ++first_writer;
    const auto is_whole = [](const LocalArray& array) { return !array.has_gaps && !array.split; };
    if (is_whole(output_.array) && (!problem_.in_place || is_whole(input_.array)))
      scratch_.lend(Space::output, output_.array.bytes, {problem_.in_place ? 1 : 0, moment(first_writer) - 1});
    if (problem_.overwrite_input && is_whole(input_.array))
      scratch_.lend(Space::input, input_.array.bytes, {last_read(0) + 1, moment(last())});
  }

  View resting_view(int sweep) {
    const LocalArray array = dense_array(sweeps_[sweep + 1].before, rank_);
    switch (hops_[sweep].rest) {
      case Rest::source:
        return jobs_[sweep].views[kIn];
      case Rest::output:
        return keeps_array(last()) ? output_ : callers_view(input_.array, Space::output, Space::output_imaginary);
      case Rest::ring: {
        const LocalArray ring = ring_array(array, problem_.axes - 1, strategy_.limits, hops_[sweep].groups);
        return {ring, {scratch_.take(ring.bytes, {moment(sweep), moment(sweep)}, ring.scalar_bytes)}};
      }
      case Rest::temporary:
        break;
    }
    return {array, {scratch_.take(array.bytes, {moment(sweep), last_read(sweep + 1)}, array.scalar_bytes)}};
  }

  void place_views() {
    lend_callers_buffers();
    jobs_.front().views[kIn] = input_;
    jobs_.back().views[kOut] = output_;
    for (int sweep = 0; sweep < last(); ++sweep) {
      Hop& hop = hops_[sweep];
      const View rest = resting_view(sweep);
      if (!hop.transpose) {
        jobs_[sweep].views[kOut] = jobs_[sweep + 1].views[kIn] = rest;
        continue;
      }
      const Location send =
          scratch_.take(hop.transpose->send_bytes(), {moment(sweep), moment(sweep) + 1}, rest.array.scalar_bytes);
      Transpose::Placed placed = hop.transpose->place(send, rest.memory.base);
      jobs_[sweep].views[kOut] = std::move(placed.stored);
      jobs_[sweep + 1].views[kIn] = hop.transpose->arrives_whole() ? rest : std::move(placed.loaded);
      hop.exchange = std::move(placed.exchange);
    }
  }

  Schedule emit() {
    Schedule schedule;
    for (int sweep = 0; sweep <= last(); ++sweep) {
      const Hop& hop = hops_[sweep];
      const std::span<const SweepJob> jobs(&jobs_[sweep], hop.shares_pass_with_next ? 2 : 1);
      if (jobs[0].views[kIn].array.box.points() > 0)
        schedule.steps.emplace_back(lower(problem_, strategy_, jobs, hop.groups));
      schedule.traffic.read_bytes += dense_array(sweeps_[sweep].before, rank_).bytes;
      if (hop.shares_pass_with_next) ++sweep;
      schedule.traffic.written_bytes += dense_array(sweeps_[sweep].after, rank_).bytes;
      if (hops_[sweep].transpose) schedule.steps.emplace_back(std::move(hops_[sweep].exchange));
    }
    schedule.workspace_bytes = scratch_.workspace_bytes();
    return schedule;
  }

  const Problem& problem_;
  const Strategy& strategy_;
  int rank_;
  View input_;
  View output_;
  bool lines_stay_put_ = true;
  std::vector<Sweep> sweeps_;
  std::vector<Hop> hops_;
  std::vector<SweepJob> jobs_;
  Scratch scratch_{scalar_bytes(problem_.precision)};
};

}  // namespace

Schedule make_schedule(const Problem& problem, const Strategy& strategy, Direction direction, int rank) {
  return Planner(problem, strategy, direction, rank).plan();
}

}  // namespace fleetfft
