#include "plan/algorithm/sweeps.hpp"

#include <algorithm>

#include "plan/algorithm/four_step.hpp"
#include "plan/algorithm/lengths.hpp"
#include "plan/algorithm/radices.hpp"
#include "plan/cost/link_use.hpp"
#include "plan/cost/tuning.hpp"
#include "plan/fusion/op_chain.hpp"

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;
using kernels::PrePost;
using kernels::Side;

// One axis's transform, as a complex DFT between a pre-processing and a post-processing step.
struct Method {
  kernels::SweepRecipe recipe;
  std::array<PrePost, 2> preposts{};
  std::array<Index, 2> extents{};  // by side: how many points of the axis it reads or writes
  bool inverse = false;
};

Method method_for(Kind kind, Index length, bool halves, bool inverse) {
  Method method{
      {.length = static_cast<int>(length), .dft_length = static_cast<int>(length)}, {}, {length, length}, inverse};
  kernels::SweepRecipe& recipe = method.recipe;
  if (kind == Kind::dft) {
    if (!halves) return method;
    method.extents[inverse ? kIn : kOut] = length / 2 + 1;
    if (length % 2 != 0) return method;
    recipe.dft_length /= 2;
    method.preposts =
        inverse ? std::array{PrePost::real_pre, PrePost::unpack} : std::array{PrePost::pack, PrePost::real_post};
    return method;
  }
  recipe.sine = kind >= Kind::dst1;
  recipe.type = static_cast<int>(kind) - static_cast<int>(recipe.sine != 0 ? Kind::dst1 : Kind::dct1) + 1;
  if (inverse && (recipe.type == 2 || recipe.type == 3)) recipe.type = 5 - recipe.type;
  method.inverse = recipe.type == 3;
  method.preposts = recipe.type == 1   ? std::array{PrePost::extend, PrePost::trim}
                    : recipe.type == 3 ? std::array{PrePost::unrotate, PrePost::deinterleave}
                                       : std::array{PrePost::interleave, PrePost::rotate};
  if (recipe.type == 1) recipe.dft_length = 2 * (recipe.length + (recipe.sine != 0 ? 1 : -1));
  return method;
}

const State& state_on(const Sweep& sweep, Side side) { return side == kIn ? sweep.before : sweep.after; }

// Gives a map a window if its positions, which run up to `reach`, go beyond the stored points or the `wanted` ones.
void set_window(Sweep& sweep, Side side, Index reach, Index wanted) {
  const Index stored =
      state_on(sweep, side).distribution.shape[sweep.axis] / (sweep.paired[side] ? 2 : 1) + sweep.recipe.maps[side].gap;
  if (std::min(stored, wanted) < reach) sweep.recipe.maps[side].window = static_cast<int>(std::min(stored, wanted));
}

class Expander {
 public:
  Expander(const Problem& problem, const Strategy& strategy, Direction direction, Route route, const LocalArray& field)
      : problem_(problem),
        strategy_(strategy),
        direction_(direction),
        inverse_(direction == Direction::inverse),
        field_(field),
        route_(std::move(route)) {}

  std::vector<Sweep> run() {
    for (std::size_t stage = 0; stage < route_.size(); ++stage) {
      if (!route_[stage].transforms) {
        sweeps_.push_back(copy_sweep(route_[stage].axis, route_[stage].before, route_[stage].after));
      } else {
        add_transform(stage);
      }
    }
    if (problem_.is_spread_line()) join_factors();
    if (problem_.options.narrow_wire) narrow_exchanges();
    // The scale goes on the first sweep, which keeps every later value as far from overflow as the result is.
    if (scaled_ == 0) sweeps_.front().scale = problem_.scale(direction_);
    return sweeps_;
  }

 private:
  // Whether a stage's reals can be loaded or stored as complex pairs, which saves the step that packs them.
  bool pairs_up(std::size_t stage, Side side) const {
    const int axis = route_[stage].axis;
    const bool has_pieces =
        side == kIn ? stage > 0 && exchange_between(route_[stage - 1].after, route_[stage].before)
                    : stage + 1 < route_.size() && exchange_between(route_[stage].after, route_[stage + 1].before);
    const State& state = side == kIn ? route_[stage].before : route_[stage].after;
    return !has_pieces && is_rows(state.distribution.shape, axis) && problem_.shape[axis] % 2 == 0 &&
           field_.pairs_up(axis);
  }

  // Real lines that fit on chip are better taken two at a time, which needs a second transformed axis. Without one, a
  // GPU is still bound by its memory, but a CPU by its arithmetic.
  bool gains_by_packing(Index dft_length, const LineRoom& room) const {
    if (dft_length % 2 != 0 || dft_length < 4) return false;
    const std::vector<int> factors = room.dft_factors(dft_length);
    const bool is_long = (factors.empty() ? room.convolution_factors(2 * dft_length - 1) : factors).size() > 1;
    return is_long || (!limits_.is_gpu() &&
                       std::ranges::count_if(problem_.kinds, [](auto kind) { return kind.has_value(); }) == 1);
  }

  void add_transform(std::size_t index) {
    const RouteStage& stage = route_[index];
    const int axis = stage.axis;
    const bool halves = axis == problem_.real_axis && !problem_.is_spread_line();
    Method method = method_for(problem_.kinds[axis].value_or(Kind::dft), problem_.lengths[axis], halves, inverse_);
    method.recipe.orthogonal = method.recipe.type != 0 && problem_.options.norm == Norm::ortho;

    const bool is_remote = index + 1 < route_.size() && link_between(stage, route_[index + 1], strategy_).aligns_runs;
    const LineRoom room(limits_, problem_.arithmetic_bytes(), is_rows(stage.before.distribution.shape, axis),
                        is_remote ? tuning::kShortestRemoteRun : tuning::kShortestRun);
    if (method.recipe.type != 0 && stage.before.real && gains_by_packing(method.recipe.dft_length, room)) {
      method.recipe.packs_reals = 1;
      method.recipe.dft_length /= 2;
    }

    Sweep whole{axis, stage.before, stage.after, method.recipe};
    Index& produced = whole.after.distribution.shape[axis];
    if (inverse_ || problem_.cutoffs[axis] < 0) produced = std::min(produced, method.extents[kOut]);
    for (const Side side : {kIn, kOut}) {
      whole.paired[side] =
          (method.preposts[side] == PrePost::pack || method.preposts[side] == PrePost::unpack) && pairs_up(index, side);
      if (whole.paired[side]) method.preposts[side] = PrePost::none;
    }
    Sweeps sweeps = sweeps_for(whole, method, room);
    if (problem_.kinds[axis] == Kind::dft && 2 * problem_.cutoffs[axis] == problem_.lengths[axis])
      (inverse_ ? sweeps.front() : sweeps.back()).recipe.maps[spectral_side()].nyquist =
          static_cast<int>(problem_.cutoffs[axis]);
    if (halves && inverse_ && method.recipe.length % 2 != 0) {
      sweeps.front().recipe.maps[kIn].half_spectrum = 1;
      sweeps.front().real_length = method.recipe.length;
    }
    if (problem_.precision == Precision::f16) sweeps.back().scale = next_half_scale(index);
    sweeps.front().work_bytes = largest_bytes(stage.before) + largest_bytes(stage.after);
    sweeps_.insert(sweeps_.end(), sweeps.begin(), sweeps.end());
    if (whole.after != stage.after) sweeps_.push_back(copy_sweep(axis, whole.after, stage.after));
  }

  Side spectral_side() const { return inverse_ ? kIn : kOut; }

  // With a cutoff, only the low wavenumbers of either sign are stored, and the map skips the gap between them.
  void set_band(kernels::MapRecipe& map, int axis) const {
    const Index gap = problem_.lengths[axis] - problem_.spectrum_shape[axis];
    if (problem_.cutoffs[axis] < 0 || problem_.kinds[axis] != Kind::dft || axis == problem_.real_axis || gap == 0)
      return;
    map.band = static_cast<int>(problem_.cutoffs[axis] + 1);
    map.gap = static_cast<int>(gap);
  }

  bool waits_for_a_butterfly(const State& state, Index length) const {
    const Index points = whole_box(state.distribution.shape).points() / state.distribution.ranks();
    return limits_.is_gpu() && points < tuning::kFewPointsPerSm * limits_.multiprocessors &&
           length < tuning::kLongestFastColumn && !is_smooth(length, tuning::kLargestQuickPrime);
  }

  Sweeps sweeps_for(Sweep whole, const Method& method, const LineRoom& room) const {
    const int axis = whole.axis;
    const int bytes = problem_.arithmetic_bytes();
    const Index length = method.recipe.dft_length;
    const bool is_factor = problem_.is_spread_line() && axis == problem_.first_axis;
    std::vector<int> factors = is_factor ? std::vector{method.recipe.length} : room.dft_factors(length);
    const bool bluestein = factors.empty() || (!is_factor && waits_for_a_butterfly(whole.before, length));
    if (bluestein) factors = whole.tables.bluestein_factors = room.convolution_factors(2 * length - 1);

    // A line of several sweeps does not fit on chip, so its pre- and post-processing are sweeps of their own.
    std::array<std::optional<Sweep>, 2> lone_preposts;
    for (const Side side : {kIn, kOut}) {
      if (factors.size() == 1 || method.preposts[side] == PrePost::none) continue;
      const State processed = complex_state(whole.before, axis, length, bytes);
      Sweep& prepost = lone_preposts[side].emplace(Sweep{axis, whole.before, whole.after, method.recipe});
      (side == kIn ? prepost.after : prepost.before) = (side == kIn ? whole.before : whole.after) = processed;
      prepost.recipe.maps[kIn].prepost = method.preposts[side];
      set_window(prepost, side, method.extents[side], method.extents[side]);
    }

    Sweeps sweeps = bluestein ? cyclic_convolution(whole, factors, bytes) : four_step_dft(whole, factors, bytes);
    const Index reach = sweeps[0].tables.root_order;
    for (std::size_t link = 0; link < sweeps.size(); ++link)
      sweeps[link].paired = {whole.paired[kIn] && link == 0, whole.paired[kOut] && link + 1 == sweeps.size()};
    for (const Side side : {kIn, kOut}) {
      Sweep& end = side == kIn ? sweeps.front() : sweeps.back();
      kernels::MapRecipe& map = end.recipe.maps[side];
      map.swaps = method.inverse != (bluestein && side == kOut);
      map.chirps = bluestein;
      map.prepost = lone_preposts[side] ? PrePost::none : method.preposts[side];
      if (side == spectral_side()) set_band(map, axis);
      const bool has_prepost = map.prepost != PrePost::none;
      set_window(end, side, has_prepost ? method.extents[side] : reach, has_prepost ? method.extents[side] : length);
    }
    if (problem_.options.tensor_cores && sweeps.size() == 1 && !bluestein && method.recipe.type == 0 &&
        !problem_.is_spread_line())
      sweeps[0].recipe.tensor_cores = suits_tensor_cores(sweeps[0].recipe.points);
    if (lone_preposts[kIn]) sweeps.insert(sweeps.begin(), *lone_preposts[kIn]);
    if (lone_preposts[kOut]) sweeps.push_back(*lone_preposts[kOut]);
    return sweeps;
  }

  // Returns the scale for a stage of an fp16 transform. Between two axes the array is kept at half the largest scale
  // that cannot overflow. Two bounds are known for its values: the inputs times the lengths transformed so far, and the
  // results divided by the norm's scale. The second does not hold if a later stage crops results away.
  double next_half_scale(std::size_t stage) {
    done_ *= static_cast<double>(problem_.logical_length(route_[stage].axis));
    bool is_last = true;
    bool crops = false;
    for (std::size_t later = stage + 1; later < route_.size(); ++later) {
      if (!route_[later].transforms) continue;
      const int axis = route_[later].axis;
      is_last = false;
      crops |= inverse_ ? problem_.shape[axis] < problem_.lengths[axis]
                        : problem_.spectrum_shape[axis] < problem_.modes(axis);
    }
    const double scale = problem_.scale(direction_);
    const double before = scaled_ == 0 ? 1 : scaled_;
    scaled_ = is_last ? scale : std::max(crops ? 0 : scale, 1 / done_) / 2;
    return scaled_ / before;
  }

  void narrow_exchanges() {
    for (std::size_t index = 1; index < sweeps_.size(); ++index) {
      if (!exchange_between(sweeps_[index - 1].after, sweeps_[index].before)) continue;
      for (State* state : {&sweeps_[index - 1].after, &sweeps_[index].before}) {
        state->narrow = true;
        state->scalar_bytes /= 2;
      }
    }
  }

  // Adds the twiddles that make one four-step FFT of a spread line's two axes.
  void join_factors() {
    const int rows = problem_.first_axis;
    const auto columns = std::find_if(sweeps_.begin(), sweeps_.end(),
                                      [&](const Sweep& sweep) { return sweep.axis == rows && !sweep.is_copy(); });
    const Side spectral = spectral_side();
    columns->recipe.maps[spectral].twiddled = 1;
    columns->axis_twiddles[rows + 1] = 1;
    columns->tables.root_order = problem_.points();
    if (!problem_.real) return;
    Sweep& end = inverse_ ? sweeps_.front() : sweeps_.back();
    end.recipe.maps[spectral].half_spectrum = 1;
    end.axis_twiddles[rows + 1] = problem_.shape[rows];
    end.real_length = problem_.points();
  }

  const Problem& problem_;
  const Strategy& strategy_;
  const DeviceLimits& limits_ = strategy_.limits;
  Direction direction_;
  bool inverse_;
  const LocalArray& field_;
  Route route_;
  std::vector<Sweep> sweeps_;
  double done_ = 1;    // the product of the logical lengths so far
  double scaled_ = 0;  // the fp16 scale so far; 0 before the first
};

}  // namespace

bool Sweep::joins_fields() const { return op && op->recipe.joins_fields(); }
bool Sweep::is_in_parts() const { return op && op->interfaces; }

Sweep copy_sweep(int axis, const State& before, const State& after) {
  Sweep sweep{axis, before, after};
  sweep.recipe.length = axis == kByBoxes ? 1 : static_cast<int>(after.distribution.shape[axis]);
  sweep.in_place = true;
  if (axis != kByBoxes) set_window(sweep, kIn, sweep.recipe.length, sweep.recipe.length);
  return sweep;
}

std::vector<Sweep> make_sweeps(const Problem& problem, const Strategy& strategy, Direction direction, Route route,
                               const LocalArray& field) {
  return Expander(problem, strategy, direction, std::move(route), field).run();
}

}  // namespace fleetfft
