#include "plan/lowering/loops.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "plan/cost/tuning.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

using kernels::Element;
using kernels::kIn;
using kernels::kOut;
using kernels::Side;

// Kernels hold strides and line numbers in 32 bits, and a last partial tile counts a little further.
constexpr Index kMost32Bit = (Index{1} << 32) - (1 << 16);
constexpr int kFactor = -1;

struct Loop {
  Index count = 1;
  std::array<Index, 2> offsets{};
  std::array<Index, 2> positions{};
  Index twiddle = 0;
  Index filter = 0;
  Index nyquist = 0;
  int axis = kFactor;
  int factored_axis = kFactor;  // for a loop over a factor

  // The same loop taken `factor` steps at a time.
  Loop coarser(Index factor) const {
    return {count / factor,
            {offsets[kIn] * factor, offsets[kOut] * factor},
            {positions[kIn] * factor, positions[kOut] * factor},
            twiddle * factor,
            filter * factor,
            nyquist * factor,
            axis,
            factored_axis};
  }
  bool steps_like(const Loop& other) const {
    return std::tie(offsets, positions, twiddle, filter, nyquist) ==
           std::tie(other.offsets, other.positions, other.twiddle, other.filter, other.nyquist);
  }
};

class SweepLowering {
 public:
  SweepLowering(const Dataflow& flow, const SweepJob& job, Pass& pass, int index)
      : flow_(flow),
        sweep_(*job.sweep),
        views_(job.views),
        recipe_(pass.recipe.sweeps[index] = sweep_.recipe),
        arguments_(pass.arguments.sweeps[index]),
        memory_(pass.memory[index] = {views_[kIn].memory, views_[kOut].memory}),
        box_(views_[kIn].array.box) {
    for (const Side side : {kIn, kOut}) describe_map(side);
  }

  void run(const LineOrder& order) {
    if (order.partner != kernels::kNoAxis) pair_lines(order.partner);
    list_loops();
    if (order.other != nullptr) take_layers_from(*order.other);
    if (order.row_stride > 1) stride_rows(order.strided_axis, order.row_stride);
    std::erase_if(loops_, [](const Loop& loop) { return loop.count == 1; });
    if (order.padded_row != 0) {
      recipe_.padded_rows = 1;
      arguments_.padded_row = kernels::Divisor(order.padded_row);
      arguments_.row_lines = std::exchange(loops_.back().count, order.padded_row);
    }
    if (order.strip_width != 0) form_strips(order.strip_width);
    // Where nothing needs the lines in C order, lines with neighbouring numbers should be neighbours in memory.
    if (!order.keeps_order && order.padded_row == 0 && !has_pieces() && !has_lists() && sweep_.factor_loops.empty())
      std::stable_sort(loops_.begin(), loops_.end(), [](auto& a, auto& b) { return a.offsets[kIn] > b.offsets[kIn]; });
    merge_loops();
    write_arguments();
  }

 private:
  bool has_pieces() const { return !memory_[kIn].pieces.empty() || !memory_[kOut].pieces.empty(); }
  bool has_lists() const { return views_[kIn].array.listed || views_[kOut].array.listed; }
  // Whether the loop's stride on that side depends on the length of the piece, or of the list.
  bool is_outer(const Loop& loop, Side side) const {
    return is_outer(loop.axis != kFactor ? loop.axis : loop.factored_axis, side);
  }
  bool is_outer(int axis, Side side) const {
    if (views_[side].array.listed) return axis == 0;
    return !memory_[side].pieces.empty() && axis != kFactor && axis < views_[side].cut_axis;
  }
  // Whether the exchange cuts another axis than the sweep's, so that each line lies in one piece.
  bool is_cut_across(Side side) const { return !memory_[side].pieces.empty() && views_[side].cut_axis != sweep_.axis; }

  void describe_map(Side side) {
    const LocalArray& array = views_[side].array;
    kernels::MapRecipe& map = recipe_.maps[side];
    map.element = array.real ? Element::real : array.split ? Element::split : Element::complex;
    map.encoding = array.narrow              ? kernels::Encoding::narrow
                   : array.scalar_bytes == 2 ? kernels::Encoding::half
                                             : kernels::Encoding::plain;
    map.length = sweep_.axis == kByBoxes ? 1 : static_cast<int>(array.box[sweep_.axis].size());
    map.pieces = static_cast<int>(memory_[side].pieces.size());
    map.last_apart = views_[side].has_last_apart;
    map.uneven = !memory_[side].owners.empty();
    map.adds = array.adds;
    map.listed = array.listed;
    map.mirrors = array.mirrors;
    strides_[side] = views_[side].map_strides();
    if (array.listed) strides_[side][0] = 1;
    if (recipe_.row_points != 0) {
      map.length = recipe_.points;
      strides_[side][sweep_.axis] = strides_[side][sweep_.axis + 1];
      box_[sweep_.axis + 1] = {0, 1};
    }
    if (sweep_.paired[side]) {
      read_pairs(side, sweep_.axis);
      map.length /= 2;
    }
  }

  void read_pairs(Side side, int axis) {
    recipe_.maps[side].element = Element::complex;
    for (Index& stride : strides_[side]) stride /= 2;
    strides_[side][axis] = 1;
  }

  void pair_lines(int partner) {
    box_[partner].end -= box_[partner].size() / 2;
    for (const Side side : {kIn, kOut}) {
      if (recipe_.maps[side].in_shared != 0) continue;
      if (recipe_.maps[side].pieces == 0 && views_[side].array.pairs_up(partner)) {
        read_pairs(side, partner);
        continue;
      }
      recipe_.maps[side].element = Element::split;
      memory_[side].imaginary = memory_[side].base + strides_[side][partner] * views_[side].array.scalar_bytes;
      strides_[side][partner] *= 2;
    }
  }

  // A step that the kernel would ignore is left at zero, so that it does not keep two loops from merging.
  void list_loops() {
    const bool twiddled =
        recipe_.maps[kIn].twiddled != 0 || recipe_.maps[kOut].twiddled != 0 || sweep_.real_length != 0;
    const bool filters = recipe_.operation == kernels::Operation::convolve;
    for (int axis = 0; axis < kMaxAxes; ++axis) {
      if (axis != sweep_.axis) {
        loops_.push_back({box_[axis].size(),
                          {strides_[kIn][axis], strides_[kOut][axis]},
                          {},
                          sweep_.axis_twiddles[axis],
                          sweep_.axis_filters[axis],
                          views_[kIn].apart_strides[axis] + views_[kOut].apart_strides[axis],
                          axis});
        for (const Side side : {kIn, kOut})
          loops_.back().positions[side] = is_cut_across(side) && axis == views_[side].cut_axis;
        arguments_.first.twiddle += box_[axis].begin * sweep_.axis_twiddles[axis];
        continue;
      }
      for (const FactorLoop& factor : sweep_.factor_loops) {
        Loop& loop =
            loops_.emplace_back(Loop{factor.count, {}, {}, twiddled ? factor.twiddle : 0, filters ? factor.filter : 0});
        loop.factored_axis = axis;
        for (const Side side : {kIn, kOut}) {
          kernels::MapRecipe& map = recipe_.maps[side];
          loop.offsets[side] = factor.positions[side] * strides_[side][axis];
          if (factor.count == 1 || is_cut_across(side) || (map.window | map.pieces | map.chirps | map.band) == 0)
            continue;
          loop.positions[side] = factor.positions[side];
          map.shifted = 1;
        }
      }
    }
  }

  // In a cluster-fused pass, the loop over the other sweep's axis is replaced by that sweep's factor loops. What
  // remains of the axis is the other sweep's points, which are this sweep's layers.
  void take_layers_from(const Sweep& other) {
    const auto whole =
        std::find_if(loops_.begin(), loops_.end(), [&](const Loop& loop) { return loop.axis == other.axis; });
    const Loop step = *whole;
    const auto spaced = [&](Index count, std::array<Index, 2> positions) {
      return Loop{.count = count,
                  .offsets = {step.offsets[kIn] * positions[kIn], step.offsets[kOut] * positions[kOut]},
                  .factored_axis = other.axis};
    };
    std::vector<Loop> factor_loops;
    Index points = step.count;
    for (const FactorLoop& factor : other.factor_loops) {
      factor_loops.push_back(spaced(factor.count, factor.positions));
      points /= factor.count;
    }
    loops_.insert(loops_.erase(whole), factor_loops.begin(), factor_loops.end());
    for (const Side side : {kIn, kOut}) {
      arguments_.maps[side].layer_stride = step.offsets[side] * other.recipe.maps[side].point_step;
      recipe_.maps[side].outer_layers = is_outer(step, side);
      recipe_.maps[side].cut_layers = step.positions[side] != 0;
    }
    recipe_.layers = static_cast<int>(points);
  }

  // Reorders the loop over `axis` so that it takes every `row_stride`-th index before it moves on to the next set.
  void stride_rows(int axis, Index row_stride) {
    const auto whole = std::ranges::find(loops_, axis, &Loop::axis);
    const Loop teeth = whole->coarser(row_stride);
    whole->count = row_stride;
    loops_.insert(whole + 1, teeth);
  }

  // Moves the factor loops inside the loops over other axes, with one strip of the fastest loop inside them.
  void form_strips(Index width) {
    Loop strip = loops_.back();
    loops_.back() = strip.coarser(width);
    loops_.back().axis = strip.axis == kFactor ? kMaxAxes : strip.axis;
    std::stable_partition(loops_.begin(), loops_.end(), [](const Loop& loop) { return loop.axis != kFactor; });
    strip.count = width;
    loops_.push_back(strip);
    std::erase_if(loops_, [](const Loop& loop) { return loop.count == 1; });
  }

  void merge_loops() {
    std::vector<Loop> merged;
    for (Loop loop : loops_) {
      if (!merged.empty() && merged.back().steps_like(loop.coarser(loop.count)) &&
          is_outer(merged.back(), kIn) == is_outer(loop, kIn) &&
          is_outer(merged.back(), kOut) == is_outer(loop, kOut)) {
        loop.count *= merged.back().count;
        merged.pop_back();
      }
      merged.push_back(loop);
    }
    loops_ = merged.empty() ? std::vector<Loop>(1) : merged;
  }

  void write_arguments() {
    Index lines = 1;
    for (const Loop& loop : loops_) lines *= loop.count;
    if (lines > kMost32Bit)
      fail(Status::out_of_memory, "{} has {} lines along axis {} on one rank; the limit is 2^32. Use more ranks.",
           flow_.subject, lines, flow_.axis_name(sweep_.axis));
    recipe_.loops = static_cast<int>(loops_.size());
    recipe_.scaled = sweep_.scale != 1;
    arguments_.lines = lines;
    arguments_.scale = sweep_.scale;
    arguments_.real_length = sweep_.real_length;
    for (std::size_t index = 0; index < loops_.size(); ++index) {
      const Loop& loop = loops_[index];
      arguments_.loops[index] = {kernels::Divisor(loop.count),
                                 {{loop.offsets[kIn], loop.offsets[kOut]},
                                  {static_cast<int>(loop.positions[kIn]), static_cast<int>(loop.positions[kOut])},
                                  loop.twiddle,
                                  loop.filter,
                                  loop.nyquist}};
    }
    for (const Side side : {kIn, kOut}) write_map(side);
  }

  void write_map(Side side) {
    kernels::MapRecipe& map = recipe_.maps[side];
    const Index axis_stride = sweep_.axis == kByBoxes ? 1 : strides_[side][sweep_.axis];
    const Index stride = map.length == 1 && map.window == 0 && map.band == 0 ? 1 : axis_stride * map.point_step;
    map.outer_points = is_outer(sweep_.axis, side);
    const Index widest = stride * (map.outer_points != 0 ? box_[views_[side].cut_axis].size() : 1);
    if (widest > kMost32Bit)
      refuse("{} has {} elements between two points along axis {}; the limit is 2^32", flow_.subject, widest,
             flow_.axis_name(sweep_.axis));
    const Loop& fastest = loops_.back();
    // A kernel with a constant stride serves fewer shapes, but a cluster-fused one serves few anyway.
    const bool is_fixed = stride == 1 || (recipe_.layers != 0 && stride <= std::numeric_limits<int>::max());
    map.stride = is_fixed ? static_cast<int>(stride) : 0;
    map.mapping.along_points = fastest.count == 1 || is_outer(fastest, side) || stride < fastest.offsets[side];
    map.outer_loops =
        static_cast<int>(std::count_if(loops_.begin(), loops_.end(), [&](auto& l) { return is_outer(l, side); }));
    arguments_.maps[side].point_stride = stride;
    arguments_.maps[side].wrap_offset = (map.band != 0 ? map.gap : map.length) * axis_stride;
    arguments_.first.offsets[side] = map.first_position * axis_stride;
    if (!is_cut_across(side)) return;
    map.length = static_cast<int>(box_[views_[side].cut_axis].size());  // a "position" then counts along the cut axis
    map.point_step = 0;
    map.shifted = 1;
  }

  const Dataflow& flow_;
  const Sweep& sweep_;
  const std::array<ArrayView, 2>& views_;
  kernels::SweepRecipe& recipe_;
  kernels::SweepArguments& arguments_;
  std::array<MapMemory, 2>& memory_;
  Box box_;
  std::array<Strides, 2> strides_{};
  std::vector<Loop> loops_;
};

}  // namespace

// Lines are paired only along an axis that is transformed anyway, since a NaN or a huge value in one signal of a batch
// must not reach another.
int partner_of_lines(const Dataflow& flow, const SweepJob& job, int plane_axis) {
  const Sweep& sweep = *job.sweep;
  const Box& box = job.views[kIn].array.box;
  int partner = kMaxAxes - 1;
  while (partner >= 0 && (partner == sweep.axis || box[partner].size() == 1)) --partner;
  const bool has_pieces = !job.views[kIn].memory.pieces.empty() || !job.views[kOut].memory.pieces.empty();
  const bool pairs = sweep.before.real && sweep.after.real && sweep.recipe.packs_reals == 0 &&
                     partner >= std::max(0, plane_axis) && flow.is_transformed[partner] &&
                     box[partner].size() % 2 == 0 && !(has_pieces && partner < sweep.axis);
  return pairs ? partner : kernels::kNoAxis;
}

Index padded_row_of(const Dataflow& flow, const SweepJob& job) {
  const int last = flow.axes - 1;
  if (const auto [grain, lead, ends_rows] = job.skew; grain != 0)
    return kernels::round_up<Index>(job.views[kOut].array.box[last].size() - lead + (ends_rows ? grain - 1 : 0), grain);
  if (job.sweep->axis == last || job.sweep->axis == kByBoxes || job.sweep->before.real || job.sweep->after.real)
    return 0;
  // Misaligned stores cost more than misaligned loads.
  const LocalArray& out = job.views[kOut].array;
  const bool stores_line_up =
      job.views[kOut].map_strides()[job.sweep->axis] * out.element_bytes() % tuning::kShortestRun == 0;
  return out.padded_row != 0 || stores_line_up ? out.padded_row : job.views[kIn].array.padded_row;
}

void lower_sweep(const Dataflow& flow, const SweepJob& job, const LineOrder& order, Pass& pass, int index) {
  SweepLowering(flow, job, pass, index).run(order);
  pass.tables[index] = job.sweep->tables;
  if (job.skew.grain == 0) return;
  const LocalArray& out = job.views[kOut].array;
  pass.recipe.sweeps[index].skew_grain = job.skew.grain;
  pass.arguments.sweeps[index].skew = {static_cast<unsigned>(out.origin),
                                       static_cast<unsigned>(out.strides[flow.axes - 2]), job.skew.lead};
}

}  // namespace fleetfft
