#include "plan/planner.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "plan/lowering.hpp"
#include "plan/scratch.hpp"
#include "plan/transpose.hpp"
#include "plan/tuning.hpp"

namespace fleetfft {
namespace {

using kernels::divide_up;
using kernels::kIn;
using kernels::kOut;
using kernels::Operation;

// Where the data rests between a leg and the next.
enum class Rest {
  temporary,  // a new array, or an exchange's buffers
  source,     // where the leg read it
  output,     // already in the caller's output, on which every later leg works in place
  ring,       // a few planes at a time, in L2
};

// A leg, and what one rank decides about it.
struct Hop {
  int pass = 0;
  bool shares_pass_with_next = false;
  PlaneGroups groups;
  std::optional<Transpose> transpose;
  Rest rest = Rest::temporary;
  Exchange exchange;
};

class Planner {
 public:
  Planner(const Problem& problem, const Strategy& strategy, Direction direction, int rank)
      : problem_(problem),
        strategy_(strategy),
        direction_(direction),
        rank_(rank),
        route_(make_route(problem, strategy.grid, direction)) {
    const CallerArrays arrays = caller_arrays(problem, strategy.grid, rank);
    input_ = direction == Direction::forward ? arrays.field : arrays.spectrum;
    output_ = direction == Direction::forward ? arrays.spectrum : arrays.field;
    if (!lines_stay_put() && route_.size() == 1)
      route_.push_back({route_[0].axis, Operation::copy, route_[0].after, route_[0].after});
    hops_.resize(route_.size());
    jobs_.resize(route_.size());
  }

  Schedule plan() {
    group_into_passes();
    choose_rests();
    place_views();
    return emit();
  }

 private:
  int last_leg() const { return static_cast<int>(route_.size()) - 1; }
  double of_l2(double share) const { return share * static_cast<double>(strategy_.limits.l2_bytes); }
  // Pass p runs at moment 2p, and the exchange after it at 2p + 1.
  int moment(int leg) const { return 2 * hops_[leg].pass; }
  // False where input and output may be one buffer, yet a line's spectrum would land on other lines.
  bool lines_stay_put() const { return !problem_.in_place || problem_.real_axis < 0 || pads_rows(problem_); }

  // Two sweeps share a pass where the data is too large to stay in L2 between launches, but their planes are not.
  std::optional<PlaneGroups> plane_groups(int leg) const {
    const Leg& first = route_[leg];
    const Leg& second = route_[leg + 1];
    if (first.operation == Operation::copy || second.operation == Operation::copy || !lines_stay_put()) return {};
    const LocalArray between = dense_array(problem_, first.after, rank_);
    if (static_cast<double>(between.bytes) <= of_l2(tuning::kL2Share)) return {};
    PlaneGroups groups{.planes = 1};
    for (int axis = 0; axis < std::min(first.axis, second.axis); ++axis) groups.planes *= between.box[axis].size();
    const double plane_bytes = static_cast<double>(between.bytes) / static_cast<double>(groups.planes);
    if (plane_bytes > of_l2(tuning::kL2Share)) return {};
    groups.planes_a_group = std::max<Index>(1, static_cast<Index>(of_l2(tuning::kGroupShare) / plane_bytes));
    groups.lag = of_l2(tuning::kLagShare) / (static_cast<double>(groups.planes_a_group) * plane_bytes);
    return groups;
  }

  void group_into_passes() {
    for (int leg = 0; leg < last_leg(); ++leg) {
      Hop& hop = hops_[leg];
      if (exchange_follows(route_, leg)) {
        hop.transpose.emplace(problem_, route_[leg], route_[leg + 1], rank_);
      } else if (leg == 0 || !hops_[leg - 1].shares_pass_with_next) {
        const std::optional<PlaneGroups> groups = plane_groups(leg);
        hop.shares_pass_with_next = groups.has_value();
        hop.groups = groups.value_or(PlaneGroups{});
      }
      hops_[leg + 1].pass = hop.pass + (hop.shares_pass_with_next ? 0 : 1);
    }
  }

  bool keeps_shape(int leg) const { return route_[leg].before.real == route_[leg].after.real; }

  bool can_rest_in_output(int leg) const {
    const Hop& hop = hops_[leg];
    const bool next_is_last = leg + 1 == last_leg();
    if (!next_is_last && (hops_[leg + 1].rest != Rest::output || hops_[leg + 1].transpose)) return false;
    const bool pads = route_[leg + 1].operation == Operation::real_inverse && pads_rows(problem_);
    if (!keeps_shape(leg + 1) && !pads) return false;
    if (hop.transpose && !hop.transpose->arrives_whole()) return false;
    const bool input_is_being_read = problem_.in_place && hop.pass == 0;
    return !input_is_being_read || (!hop.transpose && lines_stay_put());
  }

  bool can_rest_in_source(int leg) const {
    if (hops_[leg].transpose || !keeps_shape(leg)) return false;
    if (leg == 0) return problem_.overwrite_input;
    const Hop& before = hops_[leg - 1];
    return before.rest != Rest::ring && (!before.transpose || before.transpose->arrives_whole());
  }

  void choose_rests() {
    for (int leg = last_leg() - 1; leg >= 0 && can_rest_in_output(leg); --leg) hops_[leg].rest = Rest::output;
    for (int leg = 0; leg < last_leg(); ++leg) {
      Hop& hop = hops_[leg];
      if (hop.rest == Rest::output) continue;
      if (hop.shares_pass_with_next) {
        hop.rest = Rest::ring;
      } else if (can_rest_in_source(leg)) {
        hop.rest = Rest::source;
      }
    }
  }

  // The last moment at which anything reads the array that `leg` reads.
  int last_read(int leg) const {
    while (leg < last_leg() && hops_[leg].rest == Rest::source) ++leg;
    return moment(leg);
  }

  void lend_callers_buffers() {
    int first_writer = 0;
    while (first_writer < last_leg() && hops_[first_writer].rest != Rest::output) ++first_writer;
    scratch_.lend(Space::output, output_.bytes, {problem_.in_place ? 1 : 0, moment(first_writer) - 1});
    if (problem_.overwrite_input) scratch_.lend(Space::input, input_.bytes, {last_read(0) + 1, moment(last_leg())});
  }

  // Rows start on cache lines. The slots cover the first sweep's lead, and slack for the second to finish.
  View ring_view(int leg) {
    PlaneGroups& groups = hops_[leg].groups;
    LocalArray array = dense_array(problem_, route_[leg].after, rank_);
    Extents padded = extents_of(array.box);
    const Index line_elements = 128 / problem_.element_bytes(false);
    Index& row = padded[problem_.axes - 1];
    if (row > 8 * line_elements) row = kernels::round_up(row, line_elements);
    array.strides = dense_strides(padded);
    groups.ring_slots =
        std::min(static_cast<Index>(std::ceil(2 + groups.lag * (1 + tuning::kRingSlackShare / tuning::kLagShare))), divide_up(groups.planes, groups.planes_a_group));
    const Index plane_bytes = padded[0] * array.strides[0] / groups.planes * problem_.element_bytes(false);
    array.bytes = groups.ring_slots * groups.planes_a_group * plane_bytes;
    return {array, {scratch_.take(array.bytes, {moment(leg), moment(leg)}), {}, {}}};
  }

  View resting_view(int leg) {
    const LocalArray array = dense_array(problem_, route_[leg + 1].before, rank_);
    switch (hops_[leg].rest) {
      case Rest::source:
        return jobs_[leg].views[kIn];
      case Rest::output:
        return {array, {{Space::output, 0}, {}, {}}};
      case Rest::ring:
        return ring_view(leg);
      case Rest::temporary:
        break;
    }
    return {array, {scratch_.take(array.bytes, {moment(leg), last_read(leg + 1)}), {}, {}}};
  }

  void place_views() {
    lend_callers_buffers();
    jobs_.front().views[kIn] = {input_, {{Space::input, 0}, {}, {}}};
    jobs_.back().views[kOut] = {output_, {{Space::output, 0}, {}, {}}};
    for (int leg = 0; leg < last_leg(); ++leg) {
      Hop& hop = hops_[leg];
      const View rest = resting_view(leg);
      if (!hop.transpose) {
        jobs_[leg].views[kOut] = jobs_[leg + 1].views[kIn] = rest;
        continue;
      }
      const Location send = scratch_.take(hop.transpose->send_bytes(), {moment(leg), moment(leg) + 1});
      Transpose::Placed placed = hop.transpose->place(send, rest.memory.base);
      jobs_[leg].views[kOut] = std::move(placed.stored);
      jobs_[leg + 1].views[kIn] = std::move(placed.loaded);
      hop.exchange = std::move(placed.exchange);
    }
  }

  Schedule emit() {
    for (int leg = 0; leg <= last_leg(); ++leg) {
      jobs_[leg].axis = route_[leg].axis;
      jobs_[leg].operation = route_[leg].operation;
      jobs_[leg].inverse = direction_ == Direction::inverse;
    }
    // Scaling first keeps every later value as far from overflow as the result is.
    jobs_.front().scale = problem_.scale(direction_);

    Schedule schedule;
    for (int leg = 0; leg <= last_leg(); ++leg) {
      const Hop& hop = hops_[leg];
      const std::span<const SweepJob> jobs(&jobs_[leg], hop.shares_pass_with_next ? 2 : 1);
      if (jobs[0].views[kIn].array.box.points() > 0)
        schedule.steps.emplace_back(lower(problem_, strategy_, jobs, hop.groups));
      if (hop.shares_pass_with_next) ++leg;
      if (hops_[leg].transpose) schedule.steps.emplace_back(std::move(hops_[leg].exchange));
    }
    schedule.workspace_bytes = scratch_.workspace_bytes();
    return schedule;
  }

  const Problem& problem_;
  const Strategy& strategy_;
  Direction direction_;
  int rank_;
  Route route_;
  LocalArray input_;
  LocalArray output_;
  std::vector<Hop> hops_;
  std::vector<SweepJob> jobs_;
  Scratch scratch_;
};

}  // namespace

Schedule make_schedule(const Problem& problem, const Strategy& strategy, Direction direction, int rank) {
  return Planner(problem, strategy, direction, rank).plan();
}

}  // namespace fleetfft
